"""A job is a run of one pairing's deals. This is what a worker does with it."""

import contextlib
import math
import os
from dataclasses import asdict, dataclass, field

from speed_agents.blas import ONE_BLAS_THREAD
from speed_agents.driver.batch import MAX_LOGGED, Driver
from speed_agents.evaluation import PAIRS_IN_A_BATCH, Score, check_charge, deal_pairs, half_points
from speed_agents.hosting.forfeits import ForfeitingChooser, Traces
from speed_agents.hosting.host import BotError, Cause
from speed_agents.hosting.pool import HOSTS_OF_A_PAIRING
from speed_agents.hosting.timing import DEFAULT_MOVE_TIMEOUT_S, TimeLimits, check_timeout
from speed_agents.policies.bot_class import BotPolicy
from speed_agents.policies.scripted import Scripted
from speed_agents.policy import Player
from speed_agents.tournament import worker_bots
from speed_agents.tournament.entering.entrants import Entrant
from speed_agents.tournament.worker_bots import Bundle
from speed_env.errors import InputError
from speed_env.replay import Replay
from speed_env.rules import Rules, preset_of
from speed_env.support.formats import ENV_VERSION, Document

DEFAULT_GAMES = 1_000
DEFAULT_MAX_FAILURES = 10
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
        object.__setattr__(self, "move_timeout_s", check_timeout("move", self.move_timeout_s))
        if self.game_timeout_s is not None:
            object.__setattr__(self, "game_timeout_s", check_timeout("game", self.game_timeout_s))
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
    keeps_samples: bool = False
    hosts_kept: int = HOSTS_OF_A_PAIRING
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
    cause: Cause = "bot"
    limit: int = 0
    """If the cause is one, what that was."""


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
    """It stops after a deal in which a bot fails. None asks for the job again with its bots' files."""
    try:
        return _JobRun(job).play()
    except worker_bots.FilesWantedError:
        return None


def replay_game(job: Job, game: int) -> tuple[JobResult, Replay]:
    """Play the whole job again, failures or not, and keep that one game."""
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
        self._choosers: dict[int, ForfeitingChooser] = {}
        self._bots = {
            side: worker_bots.locate(entrant.bot_file, job.bundles[side])
            for side, entrant in enumerate(job.sides)
            if entrant.bot_file
        }

    def play(self) -> JobResult:
        job, result, choosers = self._job, self._result, self._choosers
        with ONE_BLAS_THREAD, contextlib.ExitStack() as stack:
            if self._bots:
                pool = stack.enter_context(worker_bots.pool_on_own_core(job.hosts_kept))
            for side, bot in self._bots.items():
                choosers[side] = ForfeitingChooser(bot, pool, job.conditions.time_limits)
                stack.callback(choosers[side].close)
                try:
                    choosers[side].prepare()
                except BotError as error:
                    self._note_failure(side, None, error)
            if not result.failures:
                for start in range(0, len(job.deals), PAIRS_IN_A_BATCH):
                    self._play_batch(start, stack)
            for side, chooser in choosers.items():
                result.forfeits[side] = len(chooser.failures)
                for failure in chooser.failures:
                    self._note_failure(side, *failure)
            if not (job.pairs.start or result.failures):
                for chooser in choosers.values():
                    chooser.try_first_deal_again()
        for side, chooser in choosers.items():
            result.traces[side] = chooser.traces
        return result

    def _play_batch(self, start: int, stack: contextlib.ExitStack) -> None:
        """A job with a user's code is one batch."""
        job, conditions, choosers = self._job, self._job.conditions, self._choosers
        first, second = (
            Player(side.name, choosers.get(n, side.policy), side.reflexes) for n, side in enumerate(job.sides)
        )
        deals = job.deals[start : start + PAIRS_IN_A_BATCH]
        row = -1 if self._logged_game is None else self._logged_game - 2 * start
        logged = range(row, row + 1) if 0 <= row < 2 * len(deals) else range(0)
        samples = job.keeps_samples and not (logged or start) and bool(choosers or not job.pairs.start)
        logged_rows = range(min(2 * len(deals), MAX_LOGGED)) if samples else logged
        driver = deal_pairs(first, second, conditions.rules, conditions.seed, deals, logged=logged_rows)
        stack.callback(driver.close)
        driver.play_out(conditions.charge_thinking, self._stops)
        self._result.add(Score.of(driver))
        if logged:
            self.replay = driver.replay(row)
        if samples and not driver.log.is_full:
            self._keep_samples(driver)

    def _stops(self) -> bool:
        return self._logged_game is None and any(each.failures for each in self._choosers.values())

    def _keep_samples(self, driver: Driver) -> None:
        """Each side's first failure, and among a pairing's first games its first real win."""
        points = half_points(driver).ravel()[: max(0, MAX_LOGGED - 2 * self._job.pairs.start)].tolist()
        for side in (0, 1):
            other = self._choosers.get(1 - side)
            if other and other.failures:
                row = other.failures[0][0]
                self._result.samples.append(Sample(row, side, True, driver.replay(row).to_json()))
            for row in (row for row, own in enumerate(points) if own == 2 * (1 - side)):
                if (replay := driver.replay(row)).ending == "won":
                    self._result.samples.append(Sample(row, side, False, replay.to_json()))
                    break

    def _note_failure(self, side: int, game: int | None, error: BotError) -> None:
        """With its files named from its own folder, wherever the worker has that."""
        bot = self._bots[side]
        folder = os.path.join(bot.path.parent, "")
        reason, traceback = str(error).replace(folder, ""), error.traceback.replace(folder, "")
        limit = vars(bot.confinement.limits).get(error.cause, 0) if bot.confinement else 0
        self._result.failures.append(Failure(side, game, reason, traceback, error.cause, limit))
