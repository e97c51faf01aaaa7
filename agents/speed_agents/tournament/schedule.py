"""Who plays whom on which deals, and how that is cut into jobs. It all follows from the settings."""

import bisect
import functools
import itertools
from dataclasses import dataclass

from speed_agents.evaluation import pairs_in
from speed_agents.tournament.entrants import MAX_PLAYERS, Entrant
from speed_agents.tournament.jobs import Conditions, Job, deals_in_a_job
from speed_env.errors import InputError, unknown, whole_number
from speed_env.reflexes import check_hold_limit

DEALS_APART = 10**10
"""Each pairing has deals of its own, so that the pairings' errors are independent in the fit of ratings."""

Pairing = tuple[int, int]
"""Two places in the list of entrants, the lower first."""


@dataclass(frozen=True)
class Schedule:
    entrants: tuple[Entrant, ...]
    games: int
    """In each pairing."""
    conditions: Conditions
    challengers: int = 0
    """In a gauntlet, so many of the first entrants each play all the others. 0 is a round robin."""
    notes: tuple[str, ...] = ()
    """What was passed over when the players were entered."""

    def __post_init__(self) -> None:
        if not 2 <= len(self.entrants) <= MAX_PLAYERS:
            raise InputError(f"a tournament takes 2 to {MAX_PLAYERS} players, not {len(self.entrants)}")
        pairs_in(self.games)
        whole_number("the number of challengers", self.challengers, 0, len(self.entrants) - 1)
        for entrant in self.entrants:
            check_hold_limit(self.conditions.rules, entrant.reflexes, entrant.name)

    @functools.cached_property
    def pairings(self) -> list[Pairing]:
        """In the order of play: a Z curve, which keeps a worker with the same few bots for a long time."""
        every = itertools.combinations(range(len(self.entrants)), 2)
        met = (pair for pair in every if not self.challengers or pair[0] < self.challengers <= pair[1])
        return sorted(met, key=lambda pair: int(f"{pair[0]:b}", 4) + 2 * int(f"{pair[1]:b}", 4))

    @property
    def job_count(self) -> int:
        return self._first_jobs[-1]

    def pairing_of(self, job: int) -> Pairing:
        return self.pairings[self._place_of(job)]

    def games_of(self, job: int) -> range:
        """The job's games, counted from 0 within its pairing."""
        place = self._place_of(job)
        size = 2 * self._size(self.pairings[place])
        start = (job - self._first_jobs[place]) * size
        return range(start, min(start + size, self.games))

    def job(self, job: int) -> Job:
        (first, second), games = self.pairing_of(job), self.games_of(job)
        # A player added at the end of the list changes no other pairing's deals.
        start = (second * (second - 1) // 2 + first) * DEALS_APART
        deals = range(start + games.start // 2, start + games.stop // 2)
        return Job(job, (self.entrants[first], self.entrants[second]), deals, self.conditions)

    def find_game(self, name: str, other_name: str, game: int) -> tuple[Job, int]:
        """The job that holds a pairing's game, which is counted from 1, and the game's place in it."""
        names = [entrant.name for entrant in self.entrants]
        for wanted in (name, other_name):
            if wanted not in names:
                raise unknown("player", wanted, names)
        first, second = sorted((names.index(name), names.index(other_name)))
        if (first, second) not in self.pairings:
            raise InputError(f"{name} does not play {other_name} in this tournament")
        jobs_before, place = divmod(
            whole_number("the game's number", game, 1, self.games) - 1, 2 * self._size((first, second))
        )
        return self.job(self._first_jobs[self.pairings.index((first, second))] + jobs_before), place

    @functools.cached_property
    def _first_jobs(self) -> list[int]:
        counts = (-(-self.games // (2 * self._size(pairing))) for pairing in self.pairings)
        return list(itertools.accumulate(counts, initial=0))

    def _place_of(self, job: int) -> int:
        return bisect.bisect_right(self._first_jobs, job) - 1

    def _size(self, pairing: Pairing) -> int:
        return deals_in_a_job(self.entrants[pairing[0]], self.entrants[pairing[1]])
