from statistics import median

import pytest

from speed_play.coach.coach import next_speeds
from speed_play.coach.even_match import Rounds, next_speed
from speed_play.storage.settings import EVEN_FASTEST_MS, EVEN_SLOWEST_MS
from tests.play.coach import trials
from tests.play.coach.people import Person, long_tailed, new_game, play


@pytest.mark.parametrize("ms", [400, 800, 1_500])
def test_a_simulated_player_wins_about_half_after_fifteen_games(ms):
    person = Person(long_tailed(ms))
    assert 0.45 <= trials.true_win_rate(person, trials.even_speeds(person, 15)[-1]) <= 0.55


def test_the_stand_in_that_judges_it_wins_as_often_as_the_simulated_player():
    person = Person(long_tailed(800))
    assert trials.played_win_rate(person, 760, 150) == pytest.approx(
        trials.true_win_rate(person, 760), abs=0.1
    )


def test_results_that_contradict_the_model_overrule_it():
    games = trials.chances(Person(long_tailed(800)), "normal", 10)
    modelled = next_speed(1_000, games, [])
    won, lost = Rounds(modelled, 1, 0), Rounds(modelled, 0, 1)
    assert next_speed(1_000, games, [won, lost] * 5) == pytest.approx(modelled, rel=0.01)
    assert next_speed(1_000, games, [lost] * 15) > 1.15 * modelled
    assert next_speed(1_000, games, [won] * 15) < modelled / 1.15


def test_a_small_but_lasting_imbalance_is_corrected_in_the_end():
    games = trials.chances(Person(long_tailed(800)), "normal", 10)
    modelled = next_speed(1_000, games, [])
    one_in_three = [Rounds(modelled, 1, 0), Rounds(modelled, 0, 1), Rounds(modelled, 0, 1)]
    assert 1.08 * modelled < next_speed(1_000, games, one_in_three * 50) < 1.2 * modelled


def test_old_results_do_not_hold_back_someone_who_has_got_faster():
    now = trials.saved_games(Person(long_tailed(600)), "normal", 30)
    records, saved = zip(*now, strict=True)
    even_ms = {"quick": 1_200}
    modelled = next_speeds(records, saved, even_ms, "quick")["quick"]
    then = records[0]._replace(
        opponent="even",
        opponent_ms=2 * modelled,
        reaction_ms=2 * median(each.reaction_ms for each in records),
    )
    old = [then._replace(rounds_won=1, rounds_lost=0), then._replace(rounds_won=0, rounds_lost=1)] * 50
    assert next_speeds([*old, *records], saved, even_ms, "quick")["quick"] == pytest.approx(
        modelled, rel=0.02
    )


def test_someone_who_played_no_card_gets_a_slower_opponent_within_limits():
    assert next_speed(1_200, [[]], []) == 1_200
    assert next_speed(1_200, [[]], [Rounds(1_200, 0, 1)]) == 1_800
    assert next_speed(3_500, [[]], [Rounds(3_500, 0, 1)]) == EVEN_SLOWEST_MS


@pytest.mark.parametrize(("ms", "limit"), [(20, EVEN_FASTEST_MS), (8_000, EVEN_SLOWEST_MS)])
def test_the_fastest_and_slowest_people_get_a_level_that_can_play(ms, limit):
    assert trials.even_speeds(Person(long_tailed(ms)), 2)[-1] == limit
    assert (
        play(Person(long_tailed(ms)), new_game(trials.even_level(limit), 1), 1).record().opponent_ms == limit
    )


def test_each_rule_set_has_its_own_speed_once_it_has_been_played():
    quick = trials.saved_games(Person(long_tailed(500)), "normal", 2)
    classic = trials.saved_games(Person(long_tailed(1_000)), "easy", 1, rules="classic")
    first = next_speeds(*zip(*quick, strict=True), {"quick": 1_200, "classic": 1_200}, "quick")
    second = next_speeds(*zip(*quick, *classic, strict=True), first, "classic")
    assert first["classic"] == first["quick"] == second["quick"] < 550
    assert second["classic"] > 700
