"""A sequential test of whether a win rate is above or below a half, from pairs of games.

It is two of the tests that chess engines are tuned with, a generalised sequential probability ratio test over
a pair's five scores: a half against a half plus the margin, and against a half less the margin.
"""

import math

import numpy as np

from speed_env.support.arrays import Array

FALSE_ALARMS, MISSES = 0.05, 0.05
"""How often equal players may be told apart, and a difference of the margin may be missed."""
VERDICTS = ("undecided", "better", "worse", "no difference")
INTERVAL_TAIL = 0.0075
"""A test stops on a lucky stretch, so its interval must be this wide to hold the truth 95 times in 100."""
_SCORES = np.linspace(0, 1, 5)


def verdict_of(pair_scores: Array, margin: float) -> Array:
    """A place in `VERDICTS`, from how many pairs scored 0 to 4 half points along the last axis."""
    misfit = _misfit(pair_scores[..., None, :], np.array([0.5, 0.5 + margin, 0.5 - margin]))
    for_better, for_worse = misfit[..., 0] - misfit[..., 1], misfit[..., 0] - misfit[..., 2]
    clear = -math.log(FALSE_ALARMS / 2)
    cases = [for_better >= clear, for_worse >= clear, np.maximum(for_better, for_worse) <= math.log(MISSES)]
    return np.asarray(np.select(cases, [1, 2, 3]))


def _misfit(counts: Array, rates: Array) -> Array:
    """The log likelihood that is lost by holding the mean to each rate, found by halving its multiplier."""
    gaps = _SCORES - rates[:, None]
    low, high = -1 / (1 - rates), 1 / rates
    for _ in range(30):
        middle = (low + high) / 2
        rises = (counts * gaps / (1 + middle[..., None] * gaps)).sum(axis=-1) > 0
        low, high = np.where(rises, middle, low), np.where(rises, high, middle)
    return np.asarray((counts * np.log1p(middle[..., None] * gaps)).sum(axis=-1))
