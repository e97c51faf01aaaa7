"""The reaction time at which one player breaks even with another: skill, in milliseconds."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from speed_agents.evaluation import Score, pairs_in
from speed_agents.tournament.duel import Duel
from speed_agents.tournament.entering.entrants import Entrant
from speed_agents.tournament.jobs import DEALS_APART, Conditions, Job, deals_in_a_job
from speed_env.errors import InputError
from speed_env.reflexes import Reflexes, check_hold_limit, scaled

FASTEST_MS = 10
"""One tick."""
MIN_GAMES = 100
_HALVINGS = 9
_STEPS = np.linspace(-1, 1, 5)
_SPANS = (0.06, 0.15, 0.4, 1.0)
"""Half the width of the range that a line is fitted to, in log time. It widens until the line is clear."""
_Z = float(special.ndtri(0.975))


@dataclass(kw_only=True)
class Probe(Score):
    reaction_ms: float


@dataclass(frozen=True)
class BreakEven:
    reaction_ms: float | None
    """None if there is none; `probes` then has the games that show it."""
    interval: tuple[float, float] | None
    probes: list[Probe]


class HandicapSearch:
    """Plays `player` with its reflexes scaled: the chain too, but not the lag. Each probe has fresh deals."""

    def __init__(self, player: Entrant, opponent: Entrant, conditions: Conditions, duel: Duel) -> None:
        check_hold_limit(conditions.rules, opponent.reflexes, opponent.name)
        if player.reflexes.reaction_ms < FASTEST_MS:
            player = player.at(dataclasses.replace(player.reflexes, reaction_ms=FASTEST_MS))
        self._player, self._opponent, self._conditions = player, opponent, conditions
        self._duel, self._probes = duel, 0
        stretch = player.reflexes.longest_ms / player.reflexes.reaction_ms
        self._slowest_ms = max(
            FASTEST_MS,
            math.floor((conditions.rules.hold_limit_ms - player.reflexes.longest_lag_ms) / stretch) - 1,
        )

    def reflexes_at(self, reaction_ms: float) -> Reflexes:
        return scaled(self._player.reflexes, reaction_ms, digits=2)

    def run(self, games: int) -> BreakEven:
        """Halve the range with few games, then fit a line to five probes of `games` around what is left."""
        if 2 * pairs_in(games) < MIN_GAMES:
            raise InputError(f"a handicap needs at least {MIN_GAMES} games at each reaction time")
        low, high = math.log(FASTEST_MS), math.log(self._slowest_ms)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            (probe,) = self._probe([math.exp(middle)], max(MIN_GAMES // 2, games // 10))
            low, high = (middle, high) if probe.win_rate > 0.5 else (low, middle)
        centre = (low + high) / 2
        for span in _SPANS:
            times = np.exp(centre + span * _STEPS).clip(FASTEST_MS, self._slowest_ms).round(2)
            probes = self._probe(sorted(set(times.tolist())), games // 2)
            if probes[0].reaction_ms == FASTEST_MS and probes[0].interval[1] < 0.5:
                return BreakEven(None, None, probes[:1])
            if probes[-1].reaction_ms == self._slowest_ms and probes[-1].interval[0] > 0.5:
                return BreakEven(None, None, probes[-1:])
            if (found := _crossing(probes)) is not None:
                return found
        return BreakEven(None, None, probes)

    def _probe(self, times: Sequence[float], pairs: int) -> list[Probe]:
        probes = [Probe(reaction_ms=time) for time in times]
        first_probe, size = self._probes, deals_in_a_job(self._player, self._opponent)
        self._probes += len(probes)
        sides = [(self._player.at(self.reflexes_at(time)), self._opponent) for time in times]
        deals = [range(n * DEALS_APART, n * DEALS_APART + pairs) for n in range(first_probe, self._probes)]
        jobs = (
            Job(sides[place], deals[place][start : start + size], self._conditions)
            for place in range(len(probes))
            for start in range(0, pairs, size)
        )
        for job, result in self._duel.play(jobs):
            probes[job.deals.start // DEALS_APART - first_probe].add(result)
        return probes


def _crossing(probes: list[Probe]) -> BreakEven | None:
    """Where a weighted line through the log odds crosses even, with Fieller's interval, if that is clear."""
    if len(probes) < 3:
        return None
    times = np.log([probe.reaction_ms for probe in probes])
    ends = np.array([probe.interval for probe in probes])
    rates = ends.mean(axis=1)  # Never 0 or 1.
    odds, errors = special.logit(rates), (ends[:, 1] - rates) / _Z / (rates * (1 - rates))
    centre = times.mean()
    line, covariance = np.polyfit(times - centre, odds, 1, w=1 / errors, cov="unscaled")
    misfit = (((np.polyval(line, times - centre) - odds) / errors) ** 2).sum()
    if special.chdtrc(len(probes) - 2, misfit) < 0.01:
        return _bracket(probes)
    slope, level = line
    if slope > -2 * _Z * math.sqrt(covariance[0, 0]) or not times[0] <= centre - level / slope <= times[-1]:
        return None
    doubt = np.outer(line, line) - _Z**2 * covariance
    low, high = np.exp(centre + np.sort(np.roots([doubt[0, 0], 2 * doubt[0, 1], doubt[1, 1]]).real)).tolist()
    return BreakEven(math.exp(centre - level / slope), (low, high), probes)


def _bracket(probes: list[Probe]) -> BreakEven | None:
    """From the last clear win to the first clear loss. Without jitter the curve is a staircase."""
    wins = [probe.reaction_ms for probe in probes if probe.interval[0] > 0.5]
    losses = [probe.reaction_ms for probe in probes if probe.interval[1] < 0.5]
    if not wins or not losses or wins[-1] > losses[0]:
        return None
    return BreakEven(math.sqrt(wins[-1] * losses[0]), (wins[-1], losses[0]), probes)
