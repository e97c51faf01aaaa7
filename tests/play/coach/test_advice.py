import random

import pytest

from speed_play.coach.advice import GAMES_POOLED, advise
from speed_play.storage.saved_games import Chance
from tests.play.coach import trials
from tests.play.coach.people import Person, long_tailed


def made_up_games(count, slowdown=lambda chance: 1, seed=0, plays=20):
    """Far quicker than playing. An opponent cuts about a third of the chances short."""
    rng = random.Random(seed)

    def chance():
        cue = rng.choice(["chain", "chain", "reply", "flip"])
        blank = Chance(0, True, cue, rng.choice([0, 1, None]), rng.random() < 0.08, rng.random() < 0.6)
        ms = 800 * rng.lognormvariate(0, 0.3) * slowdown(blank)
        closes_ms = rng.uniform(400, 2_000)
        return blank._replace(ms=round(min(ms, closes_ms), -1), was_taken=ms <= closes_ms)

    return [[chance() for _ in range(plays)] for _ in range(count)]


@pytest.mark.parametrize(
    ("weakness", "words"),
    [("right pile", "on the right pile"), ("king-ace", "King–ace"), ("flips", "after a flip")],
)
def test_a_simulated_player_is_told_of_the_weakness_planted_in_them(weakness, words):
    advice = advise(trials.chances(Person(long_tailed(800), weakness), "normal", GAMES_POOLED))
    assert advice.weakness == weakness
    assert words in advice.sentence
    assert advice.sentence.endswith(".")
    assert ". " not in advice.sentence


@pytest.mark.parametrize("scans", [False, True])
def test_a_simulated_player_with_no_weakness_is_never_given_one(scans):
    games = trials.chances(Person(long_tailed(800), scans=scans), "normal", GAMES_POOLED)
    assert {advise(games[:end]).weakness for end in range(1, len(games) + 1)} == {None}
    assert "No weak spot" in advise(games).sentence


def test_false_alarms_are_rare():
    assert sum(advise(made_up_games(6, seed=seed)).weakness is not None for seed in range(200)) <= 1


@pytest.mark.parametrize(
    ("weakness", "is_slow"),
    [("left pile", lambda chance: chance.pile == 0), ("chains", lambda chance: chance.cue == "chain")],
)
def test_advice_says_how_much_longer_it_takes(weakness, is_slow):
    advice = advise(made_up_games(25, lambda chance: 1.4 if is_slow(chance) else 1, plays=80))
    assert advice.weakness == weakness
    assert "1.4 times as long" in advice.sentence


def test_a_difference_too_small_to_matter_is_not_named_however_sure():
    games = made_up_games(25, lambda chance: 1.1 if chance.pile == 1 else 1, plays=400)
    assert advise(games).weakness is None


def test_lone_cards_being_slower_is_not_taken_for_a_king_ace_weakness():
    games = made_up_games(25, lambda chance: 1.8 if chance.has_one_card else 1, plays=80)
    games = [
        [each._replace(is_king_ace=each.is_king_ace and each.has_one_card) for each in game] for game in games
    ]
    assert advise(games).weakness is None


def test_too_few_plays_get_no_advice_but_a_number_of_games():
    advice = advise(made_up_games(2, lambda chance: 3 if chance.pile == 1 else 1))
    assert advice.weakness is None
    assert "too few plays" in advice.sentence
    assert "about 4 more games" in advise([]).sentence


def test_a_weakness_that_was_cured_long_ago_is_forgotten():
    old = made_up_games(40, lambda chance: 2 if chance.pile == 1 else 1)
    assert advise(old).weakness == "right pile"
    assert advise(old + made_up_games(GAMES_POOLED, seed=1)).weakness is None
