"""A job is a fixed run of one pairing's deals. This is what a worker does with it."""

import functools
import os
import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from speed_agents.driver.batch import COUNTS, Driver
from speed_agents.evaluation import PAIRS_IN_A_BATCH, check_charge, counts_by_player, half_points, play_pairs
from speed_agents.hosting.bundle import Bundle
from speed_agents.hosting.forfeits import ForfeitingChooser
from speed_agents.hosting.host import BotError
from speed_agents.policies.bot_class import BotPolicy
from speed_agents.policies.scripted import Scripted
from speed_agents.policy import Player
from speed_agents.tournament import worker_bots
from speed_agents.tournament.entrants import Entrant
from speed_env.errors import InputError, number, whole_number
from speed_env.replay import Replay
from speed_env.rules import Rules
from speed_env.support.formats import ENV_VERSION

DEFAULT_MOVE_TIMEOUT_S = 2.0
DEFAULT_MAX_FAILURES = 10
MAX_MOVE_TIMEOUT_S = 86_400
MAX_FAILURES = 10**6


@dataclass(frozen=True)
class Conditions:
    """What all the games of a tournament are played under."""

    rules: Rules
    seed: int
    move_timeout_s: float = DEFAULT_MOVE_TIMEOUT_S
    max_failures: int = DEFAULT_MAX_FAILURES
    charge_thinking: float = 0.0
    env_version: int = ENV_VERSION

    def __post_init__(self) -> None:
        timeout_s = number("the move timeout, in seconds,", self.move_timeout_s, 0.001, MAX_MOVE_TIMEOUT_S)
        object.__setattr__(self, "move_timeout_s", timeout_s)
        whole_number("the failures allowed", self.max_failures, 1, MAX_FAILURES)
        object.__setattr__(self, "charge_thinking", check_charge(self.charge_thinking))


@dataclass(frozen=True)
class Job:
    number: int
    sides: tuple[Entrant, Entrant]
    deals: range
    conditions: Conditions
    hosts_kept: int = 2
    bundles: tuple[Bundle | str | None, ...] = (None, None)
    """For a worker without our disk: each bot's files, or their digest if it may have them already."""


@dataclass(frozen=True)
class Failure:
    side: int
    game: int | None
    """Counted from 0 within the job. None: the bot did not load, and nothing was played."""
    reason: str
    traceback: str


@dataclass(frozen=True)
class JobResult:
    """Plain values, as the journal holds them."""

    job: int
    pairs: list[list[int]]
    """`pairs[x][y]` deals gave side 0 `x` half points from seat 0 and `y` from seat 1."""
    rounds: int
    counts: list[dict[str, int]]
    """Each side's `Tally`, summed."""
    forfeits: list[int]
    failures: list[Failure]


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
        self._job, self._logged_game = job, logged_game
        self._pairs, self._rounds = np.zeros(9, np.int64), 0
        self._counts = np.zeros((2, len(COUNTS)), np.int64)
        self._bots = {
            side: worker_bots.locate(entrant.bot_file, job.bundles[side])
            for side, entrant in enumerate(job.sides)
            if entrant.bot_file
        }

    def play(self) -> JobResult:
        forfeits = [0, 0]
        with worker_bots.in_use(self._job.hosts_kept), _ONE_THREAD:
            failures = [failure for side in self._bots for failure in self._load(side)]
            if not failures:
                for side, chooser in self._play_batches().items():
                    failures += [self._failure(side, row, error) for row, error in chooser.failures]
                    forfeits[side] = chooser.forfeits
        counts = [dict(zip(COUNTS, side, strict=True)) for side in self._counts.tolist()]
        pairs = self._pairs.reshape(3, 3).tolist()
        return JobResult(self._job.number, pairs, self._rounds, counts, forfeits, failures)

    def _load(self, side: int) -> list[Failure]:
        try:
            worker_bots.POOL.warm(self._bots[side])
        except BotError as error:
            return [self._failure(side, None, error)]
        return []

    def _play_batches(self) -> dict[int, ForfeitingChooser]:
        job, conditions = self._job, self._job.conditions
        choosers = {
            side: ForfeitingChooser(bot, worker_bots.POOL, conditions.move_timeout_s, conditions.max_failures)
            for side, bot in self._bots.items()
        }
        first, second = (
            Player(side.name, choosers.get(n, side.policy), side.reflexes) for n, side in enumerate(job.sides)
        )
        for start in range(0, len(job.deals), PAIRS_IN_A_BATCH):
            deals = job.deals[start : start + PAIRS_IN_A_BATCH]
            row = -1 if self._logged_game is None else self._logged_game - 2 * start
            logged = row if 0 <= row < 2 * len(deals) else None
            driver = play_pairs(
                first,
                second,
                conditions.rules,
                conditions.seed,
                deals,
                logged=logged,
                charge=conditions.charge_thinking,
            )
            self._count(driver)
            if logged is not None:
                self.replay = driver.replay()
        return choosers

    def _count(self, driver: Driver) -> None:
        points = half_points(driver)
        self._pairs += np.bincount(3 * points[:, 0] + points[:, 1], minlength=9)
        self._rounds += driver.rounds_played()
        self._counts += counts_by_player(driver)

    def _failure(self, side: int, game: int | None, error: BotError) -> Failure:
        """With the bot's folder as it was named, wherever the worker has it."""
        here = os.path.join(self._bots[side].path.parent, "")
        there = os.path.join(os.path.dirname(self._job.sides[side].name), "")
        return Failure(side, game, str(error).replace(here, there), error.traceback.replace(here, there))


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
