"""Adds up results in the schedule's order, whatever order they come in.

So who is withdrawn, and after which game, is the same for any workers and across a resume.
"""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from speed_agents.tournament.jobs import Job, JobResult
from speed_agents.tournament.schedule import Pairing, Schedule
from speed_env.support.arrays import Array

MAX_FAILURES_LISTED = 20
"""For each player. The rest are only counted."""

_PAIR_SCORE = np.add.outer(np.arange(3), np.arange(3))


@dataclass
class Score:
    """The sum of one pairing's results."""

    pairs: Array = field(default_factory=lambda: np.zeros((3, 3), np.int64))
    rounds: int = 0
    counts: tuple[Counter[str], ...] = field(default_factory=lambda: (Counter(), Counter()))
    forfeits: list[int] = field(default_factory=lambda: [0, 0])

    def add(self, result: JobResult) -> None:
        self.pairs += result.pairs
        self.rounds += result.rounds
        for side in (0, 1):
            self.counts[side].update(result.counts[side])
            self.forfeits[side] += result.forfeits[side]

    @property
    def games(self) -> int:
        return 2 * int(self.pairs.sum())

    @property
    def losses_draws_wins(self) -> list[int]:
        """Side 0's."""
        return [int(count) for count in self.pairs.sum(axis=0) + self.pairs.sum(axis=1)]

    @property
    def win_rate(self) -> float:
        _, draws, wins = self.losses_draws_wins
        return (wins + draws / 2) / self.games

    @property
    def pair_scores(self) -> Array:
        """How many deals gave side 0 each of 0 to 4 half points."""
        return np.bincount(_PAIR_SCORE.ravel(), self.pairs.ravel()).astype(np.int64)


@dataclass(frozen=True)
class Incident:
    player: int
    opponent: int
    game: int | None
    """Counted from 1 within the pairing."""
    reason: str
    traceback: str


class Totals:
    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.scores: dict[Pairing, Score] = defaultdict(Score)
        self.incidents: list[Incident] = []
        self.failures: Counter[int] = Counter()
        self.withdrawn: dict[int, str] = {}
        """With the reason."""
        self.games_settled = 0
        """Played or called off, out of the schedule's."""
        self._next = 0
        self._early: dict[int, JobResult] = {}

    @property
    def is_complete(self) -> bool:
        return self._next == self.schedule.job_count

    def jobs_to_play(self) -> Iterator[Job]:
        """Lazily, so that a withdrawal spares the jobs that are not yet out."""
        for job in range(self._next, self.schedule.job_count):
            if job >= self._next and job not in self._early and not self._is_called_off(job):
                yield self.schedule.job(job)

    def add(self, result: JobResult) -> None:
        """A job's second result is ignored."""
        if result.job < self._next or result.job in self._early:
            return
        self._early[result.job] = result
        self.games_settled += len(self.schedule.games_of(result.job))
        while not self.is_complete and (self._next in self._early or self._is_called_off(self._next)):
            due = self._early.pop(self._next, None)
            if due is None:
                self.games_settled += len(self.schedule.games_of(self._next))
            elif not self._is_called_off(self._next):
                self._count(due)
            self._next += 1

    def _is_called_off(self, job: int) -> bool:
        return any(player in self.withdrawn for player in self.schedule.pairing_of(job))

    def _count(self, result: JobResult) -> None:
        pairing, games = self.schedule.pairing_of(result.job), self.schedule.games_of(result.job)
        if result.rounds:
            self.scores[pairing].add(result)
        for failure in result.failures:
            player, opponent = pairing[failure.side], pairing[1 - failure.side]
            self.failures[player] += 1
            incident = Incident(player, opponent, None, failure.reason, failure.traceback)
            if failure.game is None:
                self.withdrawn[player] = failure.reason
            else:
                incident = dataclasses.replace(incident, game=games[failure.game] + 1)
                if (failures := self.failures[player]) >= self.schedule.conditions.max_failures:
                    self.withdrawn[player] = f"it failed in {failures:,} game{'s' * (failures > 1)}"
            if self.failures[player] <= MAX_FAILURES_LISTED:
                self.incidents.append(incident)
