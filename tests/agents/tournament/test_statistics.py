import itertools
import math

import numpy as np
import pytest
from scipy import stats

from benchmarks.interval_coverage import FIELDS, coverage
from speed_agents.evaluation import pair_interval
from speed_agents.tournament.ratings import fit_ratings


def independent_pairs(rate, pairs):
    """The counts of pair scores that independent games without draws give."""
    return np.array([(1 - rate) ** 2, 0, 2 * rate * (1 - rate), 0, rate**2]) * pairs


def test_the_fit_recovers_known_ratings():
    elos = [300, 50, -100, -250]
    scores = {
        (a, b): independent_pairs(1 / (1 + 10 ** ((elos[b] - elos[a]) / 400)), 10**6)
        for a, b in itertools.combinations(range(4), 2)
    }
    assert [rating.elo for rating in fit_ratings(scores).values()] == pytest.approx(elos, abs=0.01)


def test_two_players_get_the_textbook_interval():
    rating = fit_ratings({(3, 7): independent_pairs(0.75, 5_000)})[3]
    lead, error = math.log(3), 1 / math.sqrt(10_000 * 0.75 * 0.25)
    textbook = [(lead + z * error) * 200 / math.log(10) for z in (-1.96, 1.96)]
    assert rating.interval == pytest.approx(textbook, abs=0.05)


@pytest.mark.parametrize("pairs", [1, 100, 5 * 10**9])
def test_ratings_are_finite_and_in_order_after_clean_sweeps(pairs):
    sweeps = {pairing: np.array([0, 0, 0, 0, pairs]) for pairing in itertools.combinations(range(6), 2)}
    ratings = list(fit_ratings(sweeps).values())
    assert all(-math.inf < each.interval[0] < each.elo < each.interval[1] < math.inf for each in ratings)
    assert all(first.elo > second.elo for first, second in itertools.pairwise(ratings))


def test_intervals_are_over_pairs_not_games():
    split, independent, both_or_neither = ([0, 0, 400, 0, 0], [100, 0, 200, 0, 100], [200, 0, 0, 0, 200])
    scores = [np.array(counts) for counts in (split, independent, both_or_neither)]
    for widths in (
        [np.ptp(pair_interval(counts)) for counts in scores],
        [np.ptp(fit_ratings({(0, 1): counts})[0].interval) for counts in scores],
    ):
        assert 0 < widths[0] < widths[1] / 5
        assert widths[2] == pytest.approx(widths[1] * math.sqrt(2), rel=0.02)


def test_independent_games_get_the_exact_binomial_interval():
    exact = stats.binomtest(1_400, 2_000).proportion_ci()
    assert pair_interval(np.array([90, 0, 420, 0, 490])) == pytest.approx(exact, abs=0.0001)


@pytest.mark.parametrize("rate", [0.5, 0.8, 0.95, 0.99])
@pytest.mark.parametrize("pairs", [1, 10, 100])
def test_an_interval_holds_even_where_a_deal_is_always_won_or_lost_twice(rate, pairs):
    intervals = [pair_interval(np.array([pairs - won, 0, 0, 0, won])) for won in range(pairs + 1)]
    holds = [low <= rate <= high for low, high in intervals]
    assert stats.binom.pmf(range(pairs + 1), pairs, rate) @ holds >= 0.95


@pytest.mark.parametrize("field", ["close", "lopsided"])
def test_the_intervals_cover_95_percent_of_real_tournaments(field):
    rates, ratings = coverage(FIELDS[field], games=200, tournaments=150)
    assert 0.93 < rates < 0.99
    assert 0.92 < ratings < 0.98
