"""Adds up results in the schedule's order, whatever order they come in.

So who is withdrawn, and after which game, is the same for any workers and across a resume.
"""

import dataclasses
import functools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from speed_agents.evaluation import Score
from speed_agents.hosting.forfeits import Traces
from speed_agents.hosting.host import Cause
from speed_agents.tournament.jobs import Job, JobResult, Pairing, Sample, deals_in_a_job
from speed_agents.tournament.schedule import Schedule

MAX_FAILURES_LISTED = 20
"""For each player. The rest are only counted."""


@dataclass(frozen=True)
class Incident:
    player: int
    opponent: int
    game: int | None
    """Counted from 1 within the pairing."""
    reason: str
    traceback: str
    cause: Cause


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
            # After a failure, or where --games was once lower, a job starts between the usual places.
            odd_starts = [first for first in self._early.get(pairing, ()) if first % size]
            while place >= self._place and not self.is_called_off(pairing):
                start = max(start, self._next_pair if place == self._place else 0)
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
            if self._next_pair == self._pairs or self.is_called_off(pairing):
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

    def is_called_off(self, pairing: Pairing) -> bool:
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
            if player in self.withdrawn and failure.game == result.games - 1:  # By this deal's first game.
                continue
            self.failures[player] += 1
            game = None if failure.game is None else first_game + failure.game
            if game is None:
                self.withdrawn[player] = failure.reason
            elif self.failures[player] >= self.schedule.failure_limits[player]:
                self.withdrawn[player] = self._why_withdrawn(player)
            if self.failures[player] <= MAX_FAILURES_LISTED:
                incident = Incident(player, opponent, game, failure.reason, failure.traceback, failure.cause)
                self.incidents.append(incident)

    def _why_withdrawn(self, player: int) -> str:
        failures, share = self.failures[player], self.schedule.max_failures
        why = f"it failed in {failures:,} {'game' if failures == 1 else 'games'}"
        return f"{why}, over {share} of all that it was to play" if isinstance(share, str) else why
