"""Starting or resuming a run, for `speed train`, `speed exploit` and `speed_train.train` alike."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from speed_agents.evaluation import Evaluation
from speed_agents.players import load
from speed_agents.policy import Player
from speed_env.support.extras import require_extra
from speed_train.learning.config import Config
from speed_train.learning.plan import Plan
from speed_train.runs.run_folder import RunFolder


@dataclass(frozen=True)
class Run:
    """A finished run."""

    folder: Path
    player: Player
    """The best policy, as its file gives it."""
    results: list[Evaluation]
    """Against each opponent, on deals that neither training nor selection saw."""
    curve: list[dict[str, float]]
    """The rows of `curve.csv`."""
    settings: dict[str, Any]
    """All of them, with the seed. `train(**run.settings)` repeats the run."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.results))

    def __repr__(self) -> str:
        return f"<Run in {self.folder}: {self}>"

    def _repr_png_(self) -> bytes:
        """A notebook shows the learning curve."""
        return RunFolder(self.folder).picture.read_bytes()


class Stopped(KeyboardInterrupt):
    """Ctrl-C ended a run that can be resumed."""

    def __init__(self, folder: Path) -> None:
        super().__init__(f"stopped; go on with speed_train.train(resume={str(folder)!r})")
        self.folder = folder


def launch(
    settings: Mapping[str, Any],
    defaults: Config,
    is_resumed: bool,
    overwrite: bool,
    prefix: str = "",
    quiet: bool = False,
) -> Run:
    """`prefix` starts a new folder's name."""
    named, config = RunFolder.chosen(settings, defaults, is_resumed, overwrite)
    plan = Plan.of(config)
    require_extra("train")
    if not quiet:
        print(plan, file=sys.stderr)  # Before the seconds that torch takes to load.
    from speed_train.learning.trainer import Trainer
    from speed_train.runs.run import train_in

    trainer = Trainer(plan)
    folder = named or RunFolder.new(config, prefix)
    with folder.claimed(plan.config, is_resumed, overwrite):
        try:
            results = train_in(folder, trainer, quiet)
        except KeyboardInterrupt:
            raise Stopped(folder.path) from None
    curve = [point._asdict() for point in trainer.curve]
    return Run(folder.path.absolute(), load(folder.best.absolute()), results, curve, plan.config.settings())
