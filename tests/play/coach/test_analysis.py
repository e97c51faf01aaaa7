from speed_env.replay import Contestant, Deal, Replay, Throw
from speed_env.rules import PRESETS
from speed_env.table import Move
from speed_play.coach.analysis import Play, analyse
from speed_play.storage.saved_games import Chance
from tests.games import A, J, K, deck_of

# The flip turns a 4 on the left and an ace on the right. Our 5 and king fit, and their 3 and 2.
DECK = deck_of(hands=([5, 6, K, 9, 9], [3, 2, J, J, 7]), stocks=([9, 9, J], [7, 7, 7]), sides=([4], [A]))
FLIP_MS = 1_500
FIVE, SIX, KING = (0, 0, 0), (0, 1, 0), (0, 2, 1)
THEIR_THREE, THEIR_TWO = (1, 0, 0), (1, 1, 1)


def analysed(*landings, aided_ms=(), rules="classic", seat=0, seed=0):
    """Each landing is a time and a card, which is thrown a tick before."""
    throws = tuple(Throw(ms - 10, *card, ms) for ms, card in landings)
    people = (Contestant("You", None), Contestant("Them", None))
    end_ms = landings[-1][0]
    replay = Replay(
        PRESETS[rules], 10, Deal(seed, deck=tuple(DECK)), people, throws, end_ms, "unfinished", None
    )
    return analyse(replay.timeline(), seat, aided_ms)


def test_a_reaction_runs_from_the_flip_or_the_last_card_to_the_landing():
    analysis = analysed((FLIP_MS + 600, FIVE), (FLIP_MS + 850, SIX), (FLIP_MS + 1_250, KING))
    assert analysis.plays == [
        Play(600, "flip", 0, False),
        Play(250, "chain", 0, False),
        Play(400, "chain", 1, True),
    ]
    assert analysis.median_ms() == 400
    assert analysis.median_ms(lambda play: play.pile == 0) == 425
    assert analysis.median_ms(lambda play: play.cue == "reply") is None
    assert analysis.slips == []


def test_a_chance_says_what_there_was_to_choose_from():
    chances = analysed((2_100, FIVE), (2_350, SIX), (2_750, KING)).chances
    assert chances[0] == Chance(600, True, "flip", pile=None, is_king_ace=False, has_one_card=False)
    assert chances[2] == Chance(400, True, "chain", pile=1, is_king_ace=True, has_one_card=True)


def test_a_card_that_the_opponent_makes_fit_is_timed_from_the_opponents_card():
    analysis = analysed((2_000, THEIR_THREE), (2_300, (1, 1, 0)), seat=1)
    assert analysis.plays == [Play(500, "flip", 0, False), Play(300, "chain", 0, False)]
    analysis = analysed((2_000, FIVE), (2_200, SIX), (2_900, (1, 4, 0)), seat=1)
    assert analysis.plays == [Play(700, "reply", 0, False)]


def test_a_covered_chance_is_missed_and_says_only_that_the_reaction_was_longer():
    analysis = analysed((2_000, KING), (2_700, THEIR_THREE))
    assert [(slip.kind, slip.at_ms, slip.ms, slip.move) for slip in analysis.slips] == [
        ("missed", 2_000, 700, Move(0, 0))
    ]
    assert (analysis.chances[-1].ms, analysis.chances[-1].was_taken) == (700, False)


def test_a_chance_that_closes_at_once_or_leaves_another_is_not_missed():
    assert analysed((2_000, KING), (2_100, THEIR_THREE)).slips == []
    assert analysed((2_500, THEIR_THREE)).slips == []


def test_a_card_thrown_just_too_late_loses_a_race_by_so_many_ms():
    analysis = analysed((2_000, KING), (2_700, THEIR_THREE), (2_830, FIVE))
    assert [(slip.kind, slip.ms) for slip in analysis.slips] == [("lost", 130)]
    assert len(analysis.plays) == 1


def test_a_card_thrown_long_after_or_at_random_loses_no_race():
    assert [slip.kind for slip in analysed((2_000, KING), (2_700, THEIR_THREE), (4_000, FIVE)).slips] == [
        "missed"
    ]
    analysis = analysed((1_700, (0, 3, 0)), (2_100, FIVE))
    assert (analysis.slips, [play.ms for play in analysis.plays]) == ([], [600])


def test_a_dead_heat_is_a_race_lost_by_nothing_for_one_of_the_two():
    sides = [analysed((2_000, FIVE), (2_000, THEIR_THREE), seat=seat) for seat in (0, 1)]
    assert sorted([(slip.kind, slip.ms) for slip in side.slips] for side in sides) == [[], [("lost", 0)]]
    assert [side.chances[0][:2] for side in sides] == [(500, True), (500, True)]


def test_the_play_after_a_covered_chance_is_left_out_of_the_statistics():
    analysis = analysed((1_900, THEIR_THREE), (2_600, KING))
    assert [chance[:2] for chance in analysis.chances] == [(400, False)]


def test_a_play_far_slower_than_the_others_is_a_costly_moment():
    analysis = analysed((2_000, FIVE), (2_400, SIX), (6_400, KING))
    assert [(slip.kind, slip.at_ms, slip.ms) for slip in analysis.slips] == [("slow", 2_400, 4_000)]


def test_the_play_after_a_pause_or_a_hint_is_no_reaction():
    analysis = analysed((1_810, FIVE), (2_100, SIX), aided_ms=[1_800])
    assert analysis.plays == [Play(290, "chain", 0, False)]
    assert [chance.ms for chance in analysis.chances if chance.was_taken] == [290]


def test_a_hint_asked_as_a_card_lands_spoils_the_next_play_only():
    assert [play.ms for play in analysed((2_000, FIVE), (2_100, SIX), aided_ms=[2_000]).plays] == [500]


def test_a_hint_outlasts_the_opponents_play_on_the_other_pile():
    assert analysed((1_900, THEIR_TWO), (2_000, FIVE), aided_ms=[1_600]).plays == []


def test_a_pause_before_the_flip_spoils_nothing():
    assert [play.ms for play in analysed((2_000, FIVE), aided_ms=[700]).plays] == [500]


def test_the_first_look_at_a_deal_that_is_already_up_is_no_reaction():
    assert [play.ms for play in analysed((3_000, FIVE), (3_300, SIX), rules="quick").plays] == [300]
