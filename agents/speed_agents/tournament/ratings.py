"""Elo ratings from a Bradley–Terry fit, with intervals that treat a deal's two games as one observation."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse, special

from speed_env.support.arrays import Array

ELO_PER_LOGIT = 400 / math.log(10)
_SCORES = np.linspace(0, 1, 5)
_PRIOR_PAIRS_FOR_VARIANCE = 2


@dataclass(frozen=True)
class Rating:
    elo: float
    interval: tuple[float, float]
    ranks: tuple[int, int]
    """From below all who are clearly stronger to above all who are clearly weaker, each at 95%."""


def fit_ratings(pair_scores: Mapping[tuple[int, int], Array]) -> dict[int, Rating]:
    """Ratings with a mean of 0, from how many deals of each pairing gave its first player 0 to 4 half points.

    The pairings must link all their players. Each player gets about one drawn game on top of its real ones,
    shared among its pairings, which keeps a clean sweep finite. The covariance is the sandwich estimate,
    so it holds where the players do not stand on one scale, as in rock, paper, scissors.
    """
    if not pair_scores:
        return {}
    players, places = np.unique(np.array(list(pair_scores)), return_inverse=True)
    places = places.reshape(-1, 2)
    rows = np.arange(len(places)).repeat(2)
    design = sparse.csr_array((np.tile([1.0, -1.0], len(places)), (rows, places.ravel())))

    counts = np.array(list(pair_scores.values()), float)
    drawn_games = (1 / np.bincount(places.ravel()))[places].mean(axis=1)
    counts[:, [0, -1]] += drawn_games[:, None] / 4  # Half lost and half won, in pairs.
    pairs = counts.sum(axis=1)
    rates = counts @ _SCORES / pairs

    strengths = _most_likely(design, pairs, rates)
    expected = special.expit(design @ strengths)
    spread = expected * (1 - expected)
    # A few pairs say little about their own variance: lean on that of two independent games.
    squares = (counts * (_SCORES - rates[:, None]) ** 2).sum(axis=1) + _PRIOR_PAIRS_FOR_VARIANCE * spread / 2
    variances = pairs * squares / (pairs - 1 + _PRIOR_PAIRS_FOR_VARIANCE)
    bread = _centred_inverse(_weighted(design, pairs * spread))
    covariance = bread @ _weighted(design, variances) @ bread

    z, own = special.ndtri(0.975), np.diag(covariance)
    is_stronger = np.subtract.outer(strengths, strengths) > z * np.sqrt(
        (np.add.outer(own, own) - 2 * covariance).clip(0)
    )
    ranks = zip(
        (1 + is_stronger.sum(axis=0)).tolist(), (len(players) - is_stronger.sum(axis=1)).tolist(), strict=True
    )
    elos, margins = (ELO_PER_LOGIT * strengths).tolist(), (ELO_PER_LOGIT * z * np.sqrt(own)).tolist()
    return {
        player: Rating(elo, (elo - margin, elo + margin), rank)
        for player, elo, margin, rank in zip(players.tolist(), elos, margins, ranks, strict=True)
    }


def _most_likely(design: sparse.csr_array, pairs: Array, rates: Array) -> Array:
    weights = pairs / pairs.mean()

    def loss(strengths: Array) -> tuple[float, Array]:
        leads = design @ strengths
        misfit = -weights @ (rates * special.log_expit(leads) + (1 - rates) * special.log_expit(-leads))
        slope = design.T @ (weights * (special.expit(leads) - rates))
        return misfit + strengths.sum() ** 2 / 2, slope + strengths.sum()  # The second term fixes the mean.

    def curvature(strengths: Array) -> Array:
        expected = special.expit(design @ strengths)
        return _weighted(design, weights * expected * (1 - expected)) + 1

    start = np.zeros(design.shape[1])
    found = optimize.minimize(loss, start, jac=True, hess=curvature, method="trust-exact", tol=1e-14)
    return np.asarray(found.x - found.x.mean())


def _weighted(design: sparse.csr_array, weights: Array) -> Array:
    return np.asarray((design.T @ design.multiply(weights[:, None])).toarray())


def _centred_inverse(information: Array) -> Array:
    """The inverse among ratings of mean 0; the games say nothing about the mean."""
    level = np.trace(information) / information.size
    return np.asarray(np.linalg.inv(information + level) - 1 / (level * information.size))
