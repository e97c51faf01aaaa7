"""Who plays whom on which deals. It all follows from the settings and the entrants' numbers."""

import functools
import itertools
import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

from speed_agents.evaluation import pairs_in
from speed_agents.tournament.entering.entrants import MAX_PLAYERS, Entrant
from speed_agents.tournament.jobs import DEALS_APART, DEFAULT_MAX_FAILURES, Conditions, Job, Pairing
from speed_env.errors import InputError, number, shown, unknown, whole_number
from speed_env.reflexes import check_hold_limit
from speed_env.support.numerals import number_in

MAX_FAILURES = 10**6


@dataclass(frozen=True)
class Schedule:
    entrants: tuple[Entrant, ...]
    """In the order of their numbers."""
    games: int
    """In each pairing."""
    conditions: Conditions
    max_failures: int | str = DEFAULT_MAX_FAILURES
    """So many failed games withdraw a bot, or more than a share, such as "5%", of all that it is to play."""

    def __post_init__(self) -> None:
        if len(self.entrants) < 2:
            raise InputError("a tournament needs two players; with --gauntlet, one plays the usual field")
        if len(self.entrants) > MAX_PLAYERS:
            raise InputError(f"a tournament takes at most {MAX_PLAYERS} players")
        if not self.pairings:
            raise InputError("in a gauntlet the challengers need someone to play")
        pairs_in(self.games)
        for entrant in self.entrants:
            check_hold_limit(self.conditions.rules, entrant.reflexes, entrant.name)

    @property
    def is_gauntlet(self) -> bool:
        return any(entrant.is_challenger for entrant in self.entrants)

    @functools.cached_property
    def pairings(self) -> list[Pairing]:
        """In the order of play: a Z curve, which keeps a worker with the same few bots for a long time."""
        sides, is_gauntlet = [each.is_challenger for each in self.entrants], self.is_gauntlet
        spread = [int(f"{each.number:b}", 4) for each in self.entrants]
        every = itertools.combinations(range(len(self.entrants)), 2)
        met = ((first, second) for first, second in every if not is_gauntlet or sides[first] != sides[second])
        return sorted(met, key=lambda pair: spread[pair[0]] + 2 * spread[pair[1]])

    @functools.cached_property
    def failure_limits(self) -> list[int]:
        """The number of failed games at which each entrant is withdrawn."""
        if isinstance(self.max_failures, int):
            return [self.max_failures] * len(self.entrants)
        opponents = Counter(itertools.chain(*self.pairings))
        share = Fraction(self.max_failures.removesuffix("%")) / 100
        return [math.floor(share * self.games * opponents[place]) + 1 for place in range(len(self.entrants))]

    def job(self, pairing: Pairing, pairs: range) -> Job:
        first, second = (self.entrants[place] for place in pairing)
        start = (second.number * (second.number - 1) // 2 + first.number) * DEALS_APART
        return Job((first, second), range(start + pairs.start, start + pairs.stop), self.conditions, pairing)

    def pairing_named(self, name: str, other_name: str) -> Pairing:
        places = {each.short_name: place for place, each in enumerate(self.entrants)}
        places |= {each.name: place for place, each in enumerate(self.entrants)}
        for wanted in (name, other_name):
            if wanted not in places:
                raise unknown("player", wanted, [each.short_name for each in self.entrants])
        first, second = sorted((places[name], places[other_name]))
        if (first, second) not in self.pairings:
            raise InputError(f"{name} does not play {other_name} in this tournament")
        return first, second


def check_max_failures(value: object) -> int | str:
    if not (isinstance(value, str) and value.strip().endswith("%")):
        return whole_number("the failures allowed", value, 1, MAX_FAILURES)
    if (share := number_in(value.strip()[:-1])) is None:
        raise InputError(f"the failures allowed are a number or a share, as in 10 or 5%, not {shown(value)}")
    return f"{number('the share of failed games, in per cent,', float(share), 0, 100):g}%"
