"""The reaction time at which the level Even and a person each win half their games.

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
from speed_agents.policies.scripted import SCRIPTED
from speed_env.reflexes import Reflexes
from speed_play.coach.fit import fit_reflexes
from speed_play.storage.opponents import EVEN_STRATEGY, even_player
from speed_play.storage.saved_games import Chance
from speed_play.storage.settings import EVEN_FASTEST_MS, EVEN_SLOWEST_MS

GAMES_POOLED = 30
RESULTS_POOLED = 150
_FEWEST_PLAYS = 5
_BLIND_STEP = 1.5
"""The change after a game too one-sided to time."""
_ROUNDS_SIMULATED = (256, 1_024, 4_096)
_LUCK = 0.32
"""A round's luck, as the standard deviation of a change in log reaction time that would do as much."""
_DECIDED_BY_DEAL = 0.06
"""The share of rounds that no speed would change."""
_MODEL_ERRORS = ((0.78, 0.015), (0.2, 0.06), (0.02, 0.25))
"""Shares of people, and how far the model is out for them in log reaction time."""


class Rounds(NamedTuple):
    """The rounds of one game against the level."""

    opponent_ms: float
    won: int
    lost: int


def next_speed(present_ms: int, games: Sequence[Sequence[Chance]], results: Sequence[Rounds]) -> int:
    """From the chances of games against anyone, and the results against this level, both oldest first."""
    chances = [chance for game in games[-GAMES_POOLED:] for chance in game]
    if sum(chance.was_taken for chance in chances) >= _FEWEST_PLAYS:
        modelled_ms = break_even_ms(fit_reflexes(chances))
        return _bounded(modelled_ms * _correction(modelled_ms, results[-RESULTS_POOLED:]))
    if not results:
        return present_ms
    last = results[-1]
    return _bounded(last.opponent_ms * _BLIND_STEP ** int(np.sign(last.lost - last.won)))


def break_even_ms(person: Reflexes) -> int:
    """The level's reaction time that wins half its rounds against its own strategy with those reflexes."""
    model = SCRIPTED[EVEN_STRATEGY].at(person)
    ms = _bounded(math.sqrt(max(person.reaction_ms * (person.chain_ms or person.reaction_ms), 1)))
    for seed, rounds in enumerate(_ROUNDS_SIMULATED):
        rate = evaluate(model, even_player(ms), games=rounds, rules="quick", seed=seed)
        step = -_LUCK * NormalDist().inv_cdf(min(max(rate.win_rate, 0.05), 0.95))
        ms = _bounded(ms * math.exp(step))
    return ms


def _correction(modelled_ms: float, results: Sequence[Rounds]) -> float:
    """The posterior median of the true break-even time over the modelled one."""
    from scipy.special import ndtr

    errors = np.linspace(-1, 1, 1_001)
    belief = np.log(sum(share / sd * np.exp(-0.5 * (errors / sd) ** 2) for share, sd in _MODEL_ERRORS))
    for rounds in results:
        lead = (math.log(rounds.opponent_ms / modelled_ms) - errors) / _LUCK
        chance = _DECIDED_BY_DEAL / 2 + (1 - _DECIDED_BY_DEAL) * ndtr(lead)
        belief += rounds.won * np.log(chance) + rounds.lost * np.log(1 - chance)
    below = np.cumsum(np.exp(belief - belief.max()))
    return math.exp(errors[np.searchsorted(below, below[-1] / 2)])


def _bounded(ms: float) -> int:
    return min(max(round(ms), EVEN_FASTEST_MS), EVEN_SLOWEST_MS)
