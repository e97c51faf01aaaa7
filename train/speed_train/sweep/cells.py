"""One cell of a sweep, as a job for a worker that may share no disk with us."""

import dataclasses
import tempfile
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from speed_agents.evaluation import Evaluation
from speed_agents.hosting.bundle import Bundle
from speed_agents.players import load
from speed_agents.policies.network import Network
from speed_agents.policies.spelling import Spelling
from speed_agents.policy import Player
from speed_env.reflexes import scaled
from speed_env.support.extras import require_extra
from speed_train.learning.config import Config
from speed_train.learning.plan import Plan
from speed_train.learning.start import network_to_start_from


class Cell(NamedTuple):
    delay_ms: int
    lag_ms: float
    seed: int

    def __str__(self) -> str:
        return f"{self.delay_ms}ms{f'-lag{self.lag_ms}' * bool(self.lag_ms)}-seed{self.seed}"

    def plan(self, sweep: Plan) -> Plan:
        """The chain keeps its proportion to the reaction, so one delay gives the sweep's own reflexes."""
        own = scaled(sweep.config.learners_reflexes[0], self.delay_ms, digits=3)
        reflexes = dataclasses.replace(own, lag_ms=self.lag_ms, lag_jitter=own.lag_jitter * bool(self.lag_ms))
        return Plan.of(sweep.config.changed({"reflexes": str(reflexes), "seed": self.seed}), sweep.opponents)


@dataclass(frozen=True)
class CellJob:
    cell: Cell
    config: Config
    opponent: Player | Bundle
    """A player, or the files of a bot."""
    start: Network | None

    @classmethod
    def of(cls, cell: Cell, sweep: Plan, is_remote: bool) -> "CellJob":
        spelling = Spelling.parse(sweep.config.opponent[0])
        opponent: Player | Bundle = sweep.opponents[0]
        if is_remote and spelling.is_code:
            file = spelling.existing_file()
            opponent = Bundle.of(file, file.parent if spelling.suffix == ".toml" else None)
        start = network_to_start_from(sweep.config.init) if sweep.config.init else None
        return cls(cell, cell.plan(sweep).config, opponent, start)


@dataclass(frozen=True)
class CellResult:
    network: Network
    result: Evaluation
    steps: int


def train_cell(job: CellJob) -> CellResult:
    require_extra("train")
    from speed_train.learning.trainer import Trainer

    with tempfile.TemporaryDirectory() as scratch:
        trainer = Trainer(Plan.of(job.config, (_opponent(job, Path(scratch)),)))
        if job.start:
            trainer.start_from(job.start)
        while trainer.progress < 1:
            trainer.train_stage()
        chosen = trainer.choose()
        (result,) = trainer.measure(chosen, str(job.cell), also_at_equal_reflexes=False)
    return CellResult(chosen.actor, result, trainer.steps)


def _opponent(job: CellJob, scratch: Path) -> Player:
    if isinstance(job.opponent, Player):
        return job.opponent
    (spelling,) = job.config.opponent
    job.opponent.unpack(scratch)
    name = PureWindowsPath(spelling).name  # It splits at either slash, whichever system sent the job.
    return dataclasses.replace(load(scratch / name), name=spelling)
