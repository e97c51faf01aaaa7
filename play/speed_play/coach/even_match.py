"""The reaction time at which the Even match level and a person each win half their games.

Wins and losses alone are far too noisy: fifteen of them place a win rate within 25 points. So the level
plays thousands of rounds against a model of the person, built from their reactions, and their real results
correct that only as far as they contradict it.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from speed_agents.evaluation import evaluate
from speed_agents.scripted import SCRIPTED
from speed_env.reflexes import Reflexes
from speed_play.coach.analysis import Chance
from speed_play.coach.fit import fit_reflexes
from speed_play.opponents import EVEN_STRATEGY
from speed_play.settings import EVEN_FASTEST_MS, EVEN_SLOWEST_MS

GAMES_POOLED = 30
_FEWEST_PLAYS = 5
_BLIND_STEP = 1.5
"""The change after a game too one-sided to time."""
_ROUNDS_SIMULATED = 4_096
_LUCK = 0.19
"""A round's luck, as the standard deviation of a change in log reaction time that would do as much."""
_MODEL_ERRORS = ((0.85, 0.01), (0.15, 0.2))
"""Shares of people, and how far the model is out for them in log reaction time."""


class Outcome(NamedTuple):
    """The rounds of one game against the level."""

    opponent_ms: int
    won: int
    lost: int


def next_speed(present_ms: int, games: Sequence[Sequence[Chance]], outcomes: Sequence[Outcome]) -> int:
    """From the chances of games against anyone, and the outcomes against this level, both oldest first."""
    chances = [chance for game in games[-GAMES_POOLED:] for chance in game]
    if sum(chance.was_taken for chance in chances) >= _FEWEST_PLAYS:
        modelled_ms = break_even_ms(fit_reflexes(chances))
        return _bounded(modelled_ms * _correction(modelled_ms, outcomes[-GAMES_POOLED:]))
    if not outcomes:
        return present_ms
    last = outcomes[-1]
    return _bounded(last.opponent_ms * _BLIND_STEP ** int(np.sign(last.lost - last.won)))


def break_even_ms(person: Reflexes) -> float:
    """The level's reaction time that wins half its rounds against its own strategy with those reflexes."""
    level = SCRIPTED[EVEN_STRATEGY]
    ms: float = _bounded(math.sqrt(max(person.reaction_ms * (person.chain_ms or person.reaction_ms), 1)))
    for seed, rounds in enumerate((256, 512, _ROUNDS_SIMULATED, _ROUNDS_SIMULATED)):
        rate = evaluate(level.at(person), level.at(Reflexes(ms)), games=rounds, rules="quick", seed=seed)
        step = -_LUCK * NormalDist().inv_cdf(min(max(rate.win_rate, 0.01), 0.99))
        ms = _bounded(ms * math.exp(step / 2 if seed == 3 else step))  # The last two trials are averaged.
    return ms


def _correction(modelled_ms: float, outcomes: Sequence[Outcome]) -> float:
    """The posterior median of the true break-even time over the modelled one."""
    from scipy.special import log_ndtr

    errors = np.linspace(-1, 1, 1_001)
    belief = np.log(sum(share / sd * np.exp(-0.5 * (errors / sd) ** 2) for share, sd in _MODEL_ERRORS))
    for outcome in outcomes:
        lead = (math.log(outcome.opponent_ms / modelled_ms) - errors) / _LUCK
        belief += outcome.won * log_ndtr(lead) + outcome.lost * log_ndtr(-lead)
    below = np.cumsum(np.exp(belief - belief.max()))
    return math.exp(errors[np.searchsorted(below, below[-1] / 2)])


def _bounded(ms: float) -> int:
    return min(max(round(ms), EVEN_FASTEST_MS), EVEN_SLOWEST_MS)
