"""Maximum-likelihood fits of a person's delays, in which a chance that was cut short counts as "longer"."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from speed_env.reflexes import LOGNORMAL_CAP
from speed_play.storage.saved_games import Chance

Spread = Literal["uniform", "lognormal"]
Floats = NDArray[np.float64]

_HALF_TICK_MS = 5
_STRAY_SHARE = 0.002
"""Lucky taps and lapses belong to no curve, and one of them must not drag the fit after it."""
_LEAST_JITTER = 0.002


class Delays(NamedTuple):
    reaction_ms: float
    chain_ms: float
    jitter: float
    spread: Spread
    slowdown: float
    """How many times longer the suspected chances take."""
    log_likelihood: float


def fit_delays(
    chances: Sequence[Chance], spread: Spread, is_suspect: Callable[[Chance], bool] | None = None
) -> Delays:
    """Needs a chance that was taken. Without any of one kind, chains and reactions come out equal."""
    from scipy.optimize import minimize  # Here, so that the title does not wait for SciPy.

    ms = np.array([chance.ms for chance in chances], float)
    is_taken = np.array([chance.was_taken for chance in chances])
    is_chain = np.array([chance.cue == "chain" for chance in chances])
    suspected = np.array([bool(is_suspect and is_suspect(chance)) for chance in chances])
    kinds = [is_taken & ~is_chain, is_taken & is_chain]
    has_both = all(kind.any() for kind in kinds)
    medians = np.array([np.median(ms[kind if has_both else is_taken]) for kind in kinds])
    is_chain &= has_both

    # The engine has no delay beyond its cap, and a person who takes longer has looked away.
    usual = medians[is_chain.astype(int)]
    horizon = LOGNORMAL_CAP * usual - 2 * _HALF_TICK_MS
    is_taken, ms = is_taken & (ms <= horizon), np.minimum(ms, horizon)

    def cost(point: Floats) -> float:
        mean = usual * np.exp(np.where(is_chain, point[1], point[0]) + suspected * point[3:].sum())
        before, after = (
            _share_below((ms + side * _HALF_TICK_MS) / mean, np.exp(point[2]), spread) for side in (-1, 1)
        )
        likelihood = np.where(is_taken, after - before, 1 - after)
        stray = _STRAY_SHARE * np.where(is_taken, _HALF_TICK_MS / horizon, 0.5)
        return float(-np.log(likelihood + stray).sum())

    start = np.array([0, 0, np.log(0.3), 0][: 4 if is_suspect else 3])
    bounds = [(-2, 2), (-2, 2), (np.log(_LEAST_JITTER), 0), (-2, 2)][: len(start)]
    simplex = np.vstack([start, start + 0.2 * np.eye(len(start))])
    options = {"initial_simplex": simplex, "xatol": 1e-3, "fatol": 1e-2}
    best = minimize(cost, start, method="Nelder-Mead", bounds=bounds, options=options)
    reaction, chain, jitter, *slowdown = np.exp(best.x).tolist()
    reaction_ms = float(medians[0] * reaction)
    chain_ms = float(medians[1] * chain) if has_both else reaction_ms
    return Delays(reaction_ms, chain_ms, jitter, spread, slowdown[0] if slowdown else 1, -float(best.fun))


def _share_below(ratio: Floats, jitter: float, spread: Spread) -> Floats:
    """The share of the engine's delays that are shorter than `ratio` times their mean."""
    from scipy.special import ndtr

    if spread == "uniform":
        return np.clip((ratio - 1 + jitter) / (2 * jitter), 0, 1)
    variance = np.log1p(jitter * jitter)
    share: Floats = ndtr((np.log(np.maximum(ratio, 1e-9)) + variance / 2) / np.sqrt(variance))
    return share
