"""Adds up results in the schedule's order, whatever order they come in.

So who is withdrawn, and after which game, is the same for any workers and across a resume.
"""

import dataclasses
import functools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from speed_agents.hosting.host import Traces
from speed_agents.tournament.jobs import Job, JobResult, Pairing, Sample, deals_in_a_job
from speed_agents.tournament.schedule import Schedule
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
        self.traces = [Traces() for _ in schedule.entrants]
        self.samples: dict[tuple[int, int, bool], Sample] = {}
        """By winner, loser and whether it was a forfeit. Its game counts from 1 within the pairing."""
        self._pairs = schedule.games // 2
        self._place = self._next_pair = self._pairs_early = 0
        """How far the adding has come, in the pairings and within that one."""
        self._early: dict[Pairing, dict[int, tuple[range, JobResult]]] = defaultdict(dict)

    @property
    def games_settled(self) -> int:
        """Played or called off."""
        return 2 * (self._place * self._pairs + self._next_pair + self._pairs_early)

    def jobs_to_play(self) -> Iterator[Job]:
        """Lazily, so that a withdrawal spares the jobs that are not yet out."""
        for place, pairing in enumerate(self.schedule.pairings):
            start, size = 0, deals_in_a_job(*(self.schedule.entrants[side] for side in pairing))
            # Where --games was once lower, a job starts or stops between the usual places.
            odd_starts = [first for first in self._early.get(pairing, ()) if first % size]
            while place >= self._place and not self._is_called_off(pairing):
                start = max(start, self._next_pair * (place == self._place))
                if start >= self._pairs:
                    break
                if known := self._early[pairing].get(start):
                    start = known[0].stop
                    continue
                stop = min(
                    self._pairs, (start // size + 1) * size, *(each for each in odd_starts if each > start)
                )
                yield self.schedule.job(pairing, range(start, stop))
                start = stop

    def add(self, pairing: Pairing, pairs: range, result: JobResult) -> None:
        """A second result for the same deals is ignored."""
        place, pairings = self._places.get(pairing, -1), self.schedule.pairings
        is_past = (place, pairs.start) < (self._place, self._next_pair)
        if is_past or pairs.stop > self._pairs or pairs.start in self._early[pairing]:
            return
        self._early[pairing][pairs.start] = (pairs, result)
        self._pairs_early += len(pairs)
        while self._place < len(pairings):
            pairing = pairings[self._place]
            if self._next_pair == self._pairs or self._is_called_off(pairing):
                self._pairs_early -= sum(len(unused) for unused, _ in self._early.pop(pairing, {}).values())
                self._place, self._next_pair = self._place + 1, 0
            elif due := self._early[pairing].pop(self._next_pair, None):
                self._count(pairing, *due)
                self._next_pair, self._pairs_early = due[0].stop, self._pairs_early - len(due[0])
            else:
                break

    @functools.cached_property
    def _places(self) -> dict[Pairing, int]:
        return {pairing: place for place, pairing in enumerate(self.schedule.pairings)}

    def _is_called_off(self, pairing: Pairing) -> bool:
        return any(player in self.withdrawn for player in pairing)

    def _count(self, pairing: Pairing, pairs: range, result: JobResult) -> None:
        first_game = 2 * pairs.start + 1
        if result.rounds:
            self.scores[pairing].add(result)
        for player, traces in zip(pairing, result.traces, strict=True):
            self.traces[player].add(traces)
        for sample in result.samples:
            key = (pairing[sample.winner], pairing[1 - sample.winner], sample.is_forfeit)
            self.samples.setdefault(key, dataclasses.replace(sample, game=first_game + sample.game))
        for failure in result.failures:
            player, opponent = pairing[failure.side], pairing[1 - failure.side]
            self.failures[player] += 1
            incident = Incident(player, opponent, None, failure.reason, failure.traceback)
            if failure.game is None:
                self.withdrawn[player] = failure.reason
            else:
                incident = dataclasses.replace(incident, game=first_game + failure.game)
                if (failures := self.failures[player]) >= self.schedule.failure_limits[player]:
                    share = self.schedule.max_failures
                    of_all = f", over {share} of all that it was to play" if isinstance(share, str) else ""
                    self.withdrawn[player] = f"it failed in {failures:,} game{'s' * (failures > 1)}{of_all}"
                    own = sum(each.side == failure.side for each in result.failures)
                    if abandoned := result.forfeits[failure.side] - own:
                        self.withdrawn[player] += f", and so gave up {abandoned:,} more that were under way"
            if self.failures[player] <= MAX_FAILURES_LISTED:
                self.incidents.append(incident)
