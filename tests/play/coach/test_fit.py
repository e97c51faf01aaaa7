import statistics

import pytest

from speed_agents import evaluate
from speed_env.reflexes import Reflexes
from speed_env.rules import PRESETS
from speed_play.coach.fit import GAMES_FITTED, fit_me
from speed_play.storage.saved_games import Chance
from tests.play.coach import trials
from tests.play.coach.people import Person, long_tailed


@pytest.fixture(scope="module")
def games():
    return trials.chances(Person(long_tailed(800)), "normal", GAMES_FITTED)


def assert_within_5_percent(found, truth):
    assert found.spread == truth.spread
    assert found.reaction_ms == pytest.approx(truth.reaction_ms, rel=0.05)
    assert found.chain_ms == pytest.approx(truth.chain_ms or truth.reaction_ms, rel=0.05)
    assert found.jitter == pytest.approx(truth.jitter, rel=0.05)


def test_the_fit_recovers_known_reflexes_where_the_plain_mean_is_too_fast(games):
    assert_within_5_percent(fit_me(games).reflexes, long_tailed(800))
    taken = [each.ms for game in games for each in game if each.was_taken and each.cue != "chain"]
    assert statistics.fmean(taken) < 0.95 * 800


def test_the_fit_recovers_reflexes_with_no_tail():
    truth = Reflexes(400, chain_ms=250)
    assert_within_5_percent(fit_me(trials.chances(Person(truth), "hard", 20)).reflexes, truth)


def test_a_lapse_and_a_lucky_tap_hardly_move_the_fit(games):
    strays = [Chance(ms, True, "reply", 0, False, True) for ms in (10, 600_000)]
    plain, strayed = fit_me(games[:30]).reflexes, fit_me([*games[:30], strays]).reflexes
    assert strayed.reaction_ms == pytest.approx(plain.reaction_ms, rel=0.02)
    assert strayed.jitter == pytest.approx(plain.jitter, rel=0.05)


def test_too_few_games_give_no_reflexes_and_a_fair_estimate_of_how_many_more(games):
    fits = [fit_me(games[:end]) for end in range(20)]
    first = next(end for end, fit in enumerate(fits) if fit.reflexes)
    assert all(fit.games_needed >= 1 for fit in fits[:first])
    assert all(abs(end + fits[end].games_needed - first) <= 4 for end in range(4, first))
    assert fits[first].games_needed == 0


def test_games_without_a_play_still_give_an_estimate():
    assert fit_me([[], []]) == (None, 2, 30)


@pytest.mark.parametrize("stretch", [2.5, 5, 20])
def test_a_slow_persons_reflexes_fit_under_every_presets_hold_limit(games, stretch):
    slow = fit_me([[each._replace(ms=round(each.ms * stretch)) for each in game] for game in games]).reflexes
    assert slow.reaction_ms == pytest.approx(min(800 * stretch, 5_000), rel=0.05)
    for rules in PRESETS:
        assert evaluate("easy", "easy", reflexes=slow, rules=rules, games=2).reflexes == slow
