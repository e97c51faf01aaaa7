"""Each rule on a built deck, with the right value spelled out."""

import pytest

import speed_env
from speed_env import Move, Rules
from tests import games
from tests.games import AGENTS, WAIT, A, J, K, Q, action, dealt, deck_of, step, wait_until

ME = "player_0"


def test_the_deck_is_dealt_as_hand_stock_and_side_pile_for_each_seat():
    env = dealt(list(range(52)))
    assert env.view("player_0").hand == (1, 2, 3, 4, 5)
    assert env.view("player_1").hand == (1, 2, 3, 4, 5)
    assert env.view(ME).piles == (8, 8)
    assert (env.view(ME).cards_left, env.view(ME).side_pile) == (20, 5)


def test_classic_opens_with_a_countdown_and_then_the_first_flip():
    env = dealt(games.COLLISION, "classic")
    assert (env.view(ME).piles, env.view(ME).flip_in_ms) == ((None, None), 1500)
    wait_until(env, 1490)
    assert env.view(ME).piles == (None, None)
    step(env)
    assert (env.view(ME).piles, env.view(ME).flip_in_ms) == ((4, 9), None)


@pytest.mark.parametrize(
    ("house_rules", "slots"),
    [({}, [0, 1]), ({"wrap": False}, [1]), ({"same_rank": True}, [0, 1, 2])],
)
def test_a_card_fits_one_rank_up_or_down_as_the_house_rules_say(house_rules, slots):
    env = dealt(deck_of(hands=([A, Q, K, J, 2], []), sides=([K], [6])), Rules.preset("quick", **house_rules))
    assert env.view(ME).moves == tuple(Move(slot, 0) for slot in slots)


def test_the_stock_fills_the_slot_at_once_and_an_empty_slot_stays_empty():
    env = dealt(games.TWO_RUNS)
    step(env, action(0, 0))
    assert (env.view(ME).hand, env.view(ME).piles, env.view(ME).now_ms) == ((6, 2, 3, 4, 5), (1, 7), 10)
    for played in range(1, 17):
        step(env, action(played % 5, 0))
    assert (env.view(ME).hand, env.view(ME).cards_left) == ((None, None, 5, 6, 7), 3)


def test_a_play_that_does_not_fit_does_nothing_in_the_bare_env():
    env, waited = dealt(games.COLLISION), dealt(games.COLLISION)
    step(env, action(1, 0))
    step(waited)
    assert vars(env.view(ME)) == vars(waited.view(ME)) | {"came_back": (1, 0)}


def test_a_fair_coin_settles_two_cards_on_one_pile_and_the_other_stays_in_hand():
    first_seat_won = 0
    for seed in range(400):
        env = dealt(games.COLLISION, Rules.preset("quick", same_rank=True), seed=seed)
        step(env, action(0, 0), action(0, 0))
        assert sorted(env.view(agent).hand[0] for agent in AGENTS) == [5, J]
        first_seat_won += env.view(ME).cards_left == 19
    assert 165 < first_seat_won < 235


def test_the_coin_settles_two_last_cards_and_its_loser_keeps_the_card():
    winners = set()
    for seed in range(12):
        env = dealt(games.TWO_RUNS, seed=seed)
        for played in range(20):
            _, rewards, ended, _, _ = step(env, action(played % 5, 0), action(played % 5, 1))
        assert all(ended.values())
        assert {rewards[agent]: env.view(agent).cards_left for agent in AGENTS} == {1: 0, -1: 1}
        winners.add(rewards[ME])
    assert winners == {1, -1}


def test_a_match_shows_the_rounds_end_for_a_tick_and_then_deals_afresh():
    env = dealt(games.TWO_RUNS, Rules.preset("quick", rounds_to_win=2))
    for played in range(20):
        _, rewards, ended, _, _ = step(env, action(played % 5, 0))
    assert (env.view(ME).cards_left, env.view(ME).rounds_won, rewards[ME], ended[ME]) == (0, 1, 0, False)
    step(env)
    assert (env.view(ME).cards_left, env.view(ME).rounds_won, sum(env.view(ME).seen)) == (20, 1, 2)


@pytest.mark.parametrize(("preset", "opening", "pause"), [("classic", 1500, 1500), ("quick", 0, 700)])
def test_both_side_piles_flip_after_the_pause(preset, opening, pause):
    env = dealt(games.ODD_CARD, preset)
    wait_until(env, opening + pause - 10)
    assert (env.view(ME).piles, env.view(ME).flip_in_ms) == ((6, 7), 10)
    step(env)
    assert env.view(ME).piles == (8, 7)


def test_a_dead_table_is_a_draw_in_quick():
    env = dealt(games.DEAD_TABLE)
    _, rewards, ended, cut_off, _ = wait_until(env, 6 * 700)
    assert (rewards, ended, cut_off) == (WAIT, dict.fromkeys(AGENTS, True), dict.fromkeys(AGENTS, False))


def test_a_dead_table_turns_the_stocks_in_classic():
    env = dealt(games.DEAD_TABLE, "classic")
    wait_until(env, 7 * 1500)
    assert (env.view(ME).piles, env.view(ME).cards_left, env.view(ME).opponent_cards_left) == ((J, J), 19, 19)
    wait_until(env, 8 * 1500)
    assert (env.view(ME).piles, env.view(ME).moves) == ((4, J), (Move(4, 0),))


def test_the_odd_card_comes_back_into_play_when_it_is_the_only_one_that_fits():
    reshuffles = []
    for seed in range(60):
        env = speed_env.parallel_env("quick", tick_ms=700)
        _, infos = env.reset(seed=seed, options={"deck": games.ODD_CARD})
        while env.view(ME).cards_left > 18:
            infos = games.play_lowest(env, infos, steps=1)[0][4]
        reshuffles.append(sum(event.kind == "reshuffle" for event in env.replay().timeline().events))
    assert min(reshuffles) == 1
    assert max(reshuffles) > 1  # It was the odd one out, and still came up later.


def test_the_hold_limit_plays_the_lowest_legal_action_and_earns_no_chain():
    env = dealt(deck_of(hands=([A, 8, 5, 3, A], [Q, Q, Q, Q, A]), sides=([4], [9])))
    wait_until(env, 4990)
    assert env.view(ME).piles == (4, 9)
    step(env)
    assert (env.view(ME).piles, env.view(ME).just_landed) == ((4, 8), False)


def test_only_a_card_in_flight_that_fitted_puts_off_the_hold_limit():
    for slot, lands_ms in ((0, 5200), (1, 5000)):
        env = dealt(games.TWO_RUNS, reflexes="300ms,jitter=0")
        wait_until(env, 4900)
        step(env, action(slot, 0))
        wait_until(env, lands_ms - 10)
        assert env.view(ME).cards_left == 20
        step(env)
        assert (env.view(ME).cards_left, env.view(ME).in_flight) == (19, None)


def test_a_view_remembers_what_the_opponent_lacked_and_has_drawn_since():
    env = dealt(games.ODD_CARD)
    assert env.view("player_1").opponent_lacked == {5, 6, 7, 8}
    wait_until(env, 5 * 700)
    step(env, action(0, 0))
    assert env.view(ME).opponent_lacked == {5, 6, 7, 8, 9, 10, J, K}
    assert env.view("player_1").opponent_lacked == {8, 10, J, K}


def test_shaping_pays_for_each_card_of_lead_and_sums_to_zero():
    env = dealt(games.TWO_RUNS, shaping=0.25)
    assert step(env, action(0, 0))[1] == {"player_0": 0.25, "player_1": -0.25}
    assert step(env, action(1, 0), action(0, 1))[1] == WAIT
