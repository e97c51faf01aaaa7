"""One cell of a sweep, as a job for a worker that may share no disk with us."""

import dataclasses
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from speed_agents.evaluation import Evaluation
from speed_agents.players import load
from speed_agents.policies.network import Network
from speed_agents.policies.spelling import Spelling
from speed_agents.policy import Player
from speed_agents.tournament.duel import duellists
from speed_agents.tournament.jobs import Conditions
from speed_agents.tournament.worker_bots import Bundle
from speed_env.reflexes import scaled
from speed_env.support.extras import require_extra
from speed_train.learning.config import Config
from speed_train.learning.plan import Plan
from speed_train.learning.start import policy_to_start_from


class Cell(NamedTuple):
    delay_ms: int
    lag_ms: float
    seed: int

    def __str__(self) -> str:
        lag = f"-lag{self.lag_ms}" if self.lag_ms else ""
        return f"{self.delay_ms}ms{lag}-seed{self.seed}"

    def config(self, sweep: Config) -> Config:
        """The chain keeps its proportion to the reaction, so one delay gives the sweep's own reflexes."""
        own = scaled(sweep.learners_reflexes[0], self.delay_ms, digits=3)
        reflexes = dataclasses.replace(
            own, lag_ms=self.lag_ms, lag_jitter=own.lag_jitter if self.lag_ms else 0
        )
        return sweep.changed({"reflexes": reflexes, "seed": self.seed, "threads": sweep.threads or 1})


@dataclass(frozen=True)
class CellJob:
    cell: Cell
    config: Config
    opponent: Player | Bundle
    """A player, or the files of a bot."""
    start: Network | None


def jobs_for(cells: list[Cell], sweep: Plan, is_remote: bool) -> Iterator[CellJob]:
    """Files are read once, so that every cell gets the same ones."""
    spelling = Spelling.parse(sweep.config.opponent[0])
    opponent: Player | Bundle = sweep.opponents[0]
    if is_remote and spelling.is_code:
        with duellists(sweep.config.opponent[:1], Conditions(sweep.config.round_rules, 0), are_sent=True) as (
            entrant,
        ):
            assert entrant.files
            opponent = Bundle.of(entrant.files.folder)
    start = policy_to_start_from(sweep.config.init)[0] if sweep.config.init and cells else None
    return (CellJob(cell, cell.config(sweep.config), opponent, start) for cell in cells)


@dataclass(frozen=True)
class CellResult:
    network: Network
    result: Evaluation
    steps: int


def train_cell(job: CellJob) -> CellResult:
    require_extra("train")
    from speed_train.learning.trainer import Trainer

    with tempfile.TemporaryDirectory() as scratch:
        trainer = Trainer(Plan(job.config, (_opponent(job, Path(scratch)),)))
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
    for file in filter(Path.is_file, scratch.rglob("*")):  # A program is run in place here.
        file.chmod(0o755)
    name = PureWindowsPath(spelling).name  # It splits at either slash, whichever system sent the job.
    return dataclasses.replace(load(scratch / name), name=spelling)
