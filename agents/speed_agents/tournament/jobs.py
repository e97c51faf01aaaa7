"""A job is a fixed run of one pairing's deals. This is what a worker does with it."""

import functools
import math
import os
import threading
from dataclasses import asdict, dataclass, field
from typing import Any

from threadpoolctl import ThreadpoolController

from speed_agents.driver.batch import MAX_LOGGED, Driver
from speed_agents.evaluation import PAIRS_IN_A_BATCH, Score, check_charge, half_points, play_pairs
from speed_agents.hosting.bundle import Bundle
from speed_agents.hosting.forfeits import ForfeitingChooser
from speed_agents.hosting.host import BotError, Traces
from speed_agents.hosting.timing import TimeLimits
from speed_agents.policies.bot_class import BotPolicy
from speed_agents.policies.scripted import Scripted
from speed_agents.policy import Player
from speed_agents.tournament import worker_bots
from speed_agents.tournament.entering.entrants import Entrant
from speed_env.errors import InputError, number
from speed_env.replay import Replay
from speed_env.rules import Rules, preset_of
from speed_env.support.formats import ENV_VERSION, Document

DEFAULT_GAMES = 1_000
DEFAULT_MOVE_TIMEOUT_S = 2.0
DEFAULT_MAX_FAILURES = 10
MAX_TIMEOUT_S = 86_400
DEALS_APART = 10**10
"""Each pairing has deals of its own, so that the pairings' errors are independent in the fit of ratings."""


Pairing = tuple[int, int]
"""Two places in the list of entrants, the lower first."""


@dataclass(frozen=True)
class Conditions:
    """What all the games of a tournament are played under."""

    rules: Rules
    seed: int
    move_timeout_s: float = DEFAULT_MOVE_TIMEOUT_S
    game_timeout_s: float | None = None
    charge_thinking: float = 0.0
    env_version: int = ENV_VERSION

    def __post_init__(self) -> None:
        for kind in ("move", "game")[: 1 if self.game_timeout_s is None else 2]:
            given = getattr(self, f"{kind}_timeout_s")
            checked = number(f"the {kind} timeout, in seconds,", given, 0.001, MAX_TIMEOUT_S)
            object.__setattr__(self, f"{kind}_timeout_s", checked)
        object.__setattr__(self, "charge_thinking", check_charge(self.charge_thinking))

    @property
    def time_limits(self) -> TimeLimits:
        return TimeLimits(self.move_timeout_s, self.game_timeout_s or math.inf)

    @property
    def document(self) -> Document:
        """What every command's JSON says of them."""
        return {"preset": preset_of(self.rules), "rules": asdict(self.rules), "seed": self.seed}


@dataclass(frozen=True)
class Job:
    sides: tuple[Entrant, Entrant]
    deals: range
    conditions: Conditions
    pairing: Pairing = (0, 1)
    failure_limits: tuple[int, int] = (DEFAULT_MAX_FAILURES, DEFAULT_MAX_FAILURES)
    """A side that reaches its limit forfeits the rest."""
    keeps_samples: bool = False
    hosts_kept: int = 2
    bundles: tuple[Bundle | str | None, ...] = (None, None)
    """For a worker without our disk: each bot's files, or their digest if it may have them already."""

    @property
    def pairs(self) -> range:
        """Its deals, counted from 0 within the pairing."""
        return range(start := self.deals.start % DEALS_APART, start + len(self.deals))


@dataclass(frozen=True)
class Failure:
    side: int
    game: int | None
    """Counted from 0 within the job. None: the bot did not load, and nothing was played."""
    reason: str
    traceback: str


@dataclass(frozen=True)
class Sample:
    """A game that a report may show."""

    game: int
    winner: int
    """A side."""
    is_forfeit: bool
    replay: str


@dataclass
class JobResult(Score):
    failures: list[Failure] = field(default_factory=list)
    traces: list[Traces] = field(default_factory=lambda: [Traces(), Traces()])
    samples: list[Sample] = field(default_factory=list)


def has_users_code(*entrants: Entrant) -> bool:
    return any(entrant.bot_file for entrant in entrants)


def deals_in_a_job(first: Entrant, second: Entrant) -> int:
    """About a tenth of a second's work. It never depends on the workers, so neither do the results."""
    if has_users_code(first, second) or any(isinstance(each.policy, BotPolicy) for each in (first, second)):
        return 50
    is_scripted = isinstance(first.policy, Scripted) and isinstance(second.policy, Scripted)
    return 8 * PAIRS_IN_A_BATCH if is_scripted else PAIRS_IN_A_BATCH


def play_job(job: Job) -> JobResult | None:
    """None asks for the job again with its bots' files."""
    try:
        return _JobRun(job).play()
    except worker_bots.FilesWantedError:
        return None


def replay_game(job: Job, game: int) -> tuple[JobResult, Replay]:
    """Play the whole job again, since a game can depend on its batch, and keep that one game."""
    job_run = _JobRun(job, game)
    result = job_run.play()
    if job_run.replay is None:
        raise InputError(result.failures[0].reason)
    return result, job_run.replay


class _JobRun:
    def __init__(self, job: Job, logged_game: int | None = None) -> None:
        if job.conditions.env_version != ENV_VERSION:
            raise InputError("a worker has another version of Speed's rules: install the same release on all")
        self.replay: Replay | None = None
        self._job, self._logged_game, self._result = job, logged_game, JobResult()
        self._plays_ahead: dict[int, bool] = {}
        self._bots = {
            side: worker_bots.locate(entrant.bot_file, job.bundles[side])
            for side, entrant in enumerate(job.sides)
            if entrant.bot_file
        }

    def play(self) -> JobResult:
        with worker_bots.in_use(self._job.hosts_kept), _ONE_THREAD:
            for side, bot in self._bots.items():
                try:
                    self._plays_ahead[side] = worker_bots.POOL.warm(bot)
                except BotError as error:
                    self._result.traces[side].output = error.output
                    self._note_failure(side, None, error)
            if not self._result.failures:
                self._play_batches()
        return self._result

    def _play_batches(self) -> None:
        job, conditions = self._job, self._job.conditions
        choosers = {
            side: ForfeitingChooser(
                bot,
                worker_bots.POOL,
                conditions.time_limits,
                job.failure_limits[side],
                plays_ahead=self._plays_ahead[side],
            )
            for side, bot in self._bots.items()
        }
        first, second = (
            Player(side.name, choosers.get(n, side.policy), side.reflexes) for n, side in enumerate(job.sides)
        )
        for start in range(0, len(job.deals), PAIRS_IN_A_BATCH):
            deals = job.deals[start : start + PAIRS_IN_A_BATCH]
            row = -1 if self._logged_game is None else self._logged_game - 2 * start
            logged = range(row, row + 1) if 0 <= row < 2 * len(deals) else range(0)
            samples = job.keeps_samples and not start and bool(choosers or not job.pairs.start)
            driver = play_pairs(
                first,
                second,
                conditions.rules,
                conditions.seed,
                deals,
                logged=range(min(2 * len(deals), MAX_LOGGED)) if samples else logged,
                charge=conditions.charge_thinking,
            )
            self._result.add(Score.of(driver))
            if logged:
                self.replay = driver.replay(row)
            if samples and not driver.log.is_full:
                self._keep_samples(driver, choosers)
        for side, chooser in choosers.items():
            for game, error in chooser.failures:
                self._note_failure(side, game, error)
            self._result.forfeits[side], self._result.traces[side] = chooser.forfeits, chooser.traces
            if job.bundles[side]:  # They are the worker's files, not the author's.
                chooser.traces.files.clear()

    def _keep_samples(self, driver: Driver, choosers: dict[int, ForfeitingChooser]) -> None:
        """Each side's first failure, and in a pairing's first job its first real win."""
        points = half_points(driver).ravel()
        for side in (0, 1):
            other = choosers.get(1 - side)
            if other and other.failures:
                row = other.failures[0][0]
                self._result.samples.append(Sample(row, side, True, driver.replay(row).to_json()))
            if not self._job.pairs.start:
                wins = (row for row in driver.logged_rows if points[row] == 2 * (1 - side))
                for row in wins:
                    if (replay := driver.replay(row)).ending == "won":
                        self._result.samples.append(Sample(row, side, False, replay.to_json()))
                        break

    def _note_failure(self, side: int, game: int | None, error: BotError) -> None:
        """With the bot's folder as it was named, wherever the worker has it."""
        here = os.path.join(self._bots[side].path.parent, "")
        there = os.path.join(os.path.dirname(self._job.sides[side].name), "")
        reason, traceback = str(error).replace(here, there), error.traceback.replace(here, there)
        self._result.failures.append(Failure(side, game, reason, traceback))


class _OneThread:
    """Keeps NumPy's products on one thread: their rounding then cannot depend on the worker's cores."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._limits: Any = None

    @functools.cached_property
    def _controller(self) -> Any:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:  # A Dask worker runs jobs on several threads.
            self._users += 1
            if self._users == 1:
                self._limits = self._controller.limit(limits=1, user_api="blas")

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._limits.restore_original_limits()


_ONE_THREAD = _OneThread()
