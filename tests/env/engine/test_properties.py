import copy
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import speed_env
from speed_env.encodings import ENCODINGS
from speed_env.engine.game_steps import look_from
from speed_env.engine.state import NONE, SEEN_TABLE, SIGHT
from speed_env.wrappers import ObservationDelay, ReactionDelay, SkipIdle
from tests import games
from tests.games import AGENTS, seeds, settings_of_games
from tests.invariants import check_invariants

encodings = st.sampled_from(["slots", "relative", "ahead"])


def wrapped(setting, **options):
    rules, both_reflexes, tick_ms = setting
    return ReactionDelay(
        speed_env.parallel_env(rules, tick_ms, **options), dict(zip(AGENTS, both_reflexes, strict=True))
    )


def batch_of(count, setting, **options):
    rules, both_reflexes, tick_ms = setting
    return speed_env.BatchEnv(
        count, dict(zip(AGENTS, both_reflexes, strict=True)), rules=rules, tick_ms=tick_ms, **options
    )


@settings(max_examples=25)
@given(settings_of_games, seeds, encodings)
def test_there_are_always_52_cards_and_observations_stay_in_their_space(setting, seed, encoding):
    batch, rng = batch_of(16, setting, encoding=encoding), np.random.default_rng(seed)
    _, info = batch.reset(seed=seed)
    states = []
    for _ in range(400):
        blind = rng.integers(batch.single_action_space.n, size=(16, 2))
        actions = np.where(rng.random((16, 2)) < 0.05, blind, games.lowest_play(info["action_mask"]))
        observations, rewards, _, _, info = batch.step(actions)
        assert 0 <= observations.min() <= observations.max() <= 1
        assert not rewards.sum(axis=1).any()
        states.append(batch._games.rows.copy())
    check_invariants(np.concatenate(states))


def test_the_invariants_notice_a_doubled_card():
    batch = speed_env.BatchEnv(1)
    batch.reset(seed=0)
    batch._games.rows["players"]["hand"][0, 0, 0] = batch._games.rows["players"]["stock"][0, 1, 3]
    with pytest.raises(AssertionError, match="missing"):
        check_invariants(batch._games.rows)


def shuffle_what_is_hidden_from(seat, game, rng):
    """Also gives the opponent another card in flight, and the seat's own card another time to land."""
    me, opponent = game["players"][seat], game["players"][1 - seat]
    piles = [opponent["hand"]]
    for player in (me, opponent):
        piles += [player["stock"][: player["stock_size"]], player["side_pile"][: game["side_size"]]]
    places = [(pile, index) for pile in piles for index in range(len(pile)) if pile[index] != NONE]
    cards = [pile[index] for pile, index in places]
    rng.shuffle(cards)
    for (pile, index), card in zip(places, cards, strict=True):
        pile[index] = card
    opponent["hand_ranks"] = sum({1 << int(card) % 13 for card in opponent["hand"] if card != NONE})
    opponent["flight"], opponent["chosen_at"] = rng.randrange(11), game["now"]
    opponent["lands_at"] = me["lands_at"] = game["now"] + 12_345


@settings(max_examples=60)
@given(settings_of_games, seeds, encodings, st.integers(1, 60), st.integers(0, 1))
def test_changing_hidden_cards_never_changes_an_observation(setting, seed, encoding, steps, seat):
    env = SkipIdle(wrapped(setting, encoding=encoding))
    observations, *_, infos = games.play_lowest(env, env.reset(seed=seed)[1], steps)[-1]
    changed = env.unwrapped._state["game"].copy()
    shuffle_what_is_hidden_from(seat, changed[0], random.Random(seed))
    sights = np.zeros(1, SIGHT)
    look_from(changed, np.zeros((1, 0), SEEN_TABLE), seat, sights)
    seen, masks = ENCODINGS[encoding].encode(sights)
    assert np.array_equal(seen[0], observations[AGENTS[seat]])
    assert np.array_equal(masks[0], infos[AGENTS[seat]]["action_mask"])


def only_waits(view, rng):
    return 0


def only_misplays(view, rng):
    unfitting = [
        games.action(slot, pile)
        for slot in range(5)
        for pile in (0, 1)
        if view.hand[slot] and not view.fits(view.hand[slot], view.piles[pile])
    ]
    return rng.choice(unfitting or [0])


def mashes(view, rng):
    return rng.randrange(11)


policies = st.sampled_from([only_waits, only_misplays, mashes])


@settings(max_examples=40)
@given(settings_of_games, seeds, policies, policies)
def test_every_episode_ends_whatever_the_seats_do(setting, seed, first, second):
    env, rng = SkipIdle(wrapped(setting, max_cycles=20_000)), random.Random(seed)
    env.reset(seed=seed)
    while env.agents:
        _, _, ended, _, _ = games.step(
            env, first(env.view("player_0"), rng), second(env.view("player_1"), rng)
        )
    assert all(ended.values())


def choice_for(mask, now_ms, seat):
    """Any function of what a seat sees would do; this one sometimes waits and sometimes throws blindly."""
    rng = random.Random(now_ms * 2 + seat)
    if rng.random() < 0.1:
        return rng.randrange(len(mask))
    return rng.choice(np.flatnonzero(mask).tolist())


@settings(max_examples=40)
@given(settings_of_games, seeds, encodings, st.sampled_from([0, 0, 100, 300]))
def test_the_wrapped_env_the_batch_and_skipped_ticks_give_the_same_game(setting, seed, encoding, lag_ms):
    rules, both_reflexes, tick_ms = setting
    setting = (speed_env.Rules.preset(rules, hold_limit_ms=rules.hold_limit_ms + 400), both_reflexes, tick_ms)

    def make():
        return ObservationDelay(
            wrapped(setting, encoding=encoding, shaping=0.25),
            {"player_0": lag_ms, "player_1": 0},
            shows_own_plays=seed % 2 == 1,
        )

    skipping = SkipIdle(make())
    observations, infos = skipping.reset(seed=seed)
    script, total = {}, 0
    while skipping.agents:
        now = skipping.view("player_0").now_ms
        actions = [
            choice_for(infos[agent]["action_mask"], now, seat) if infos[agent]["asked"] else 0
            for seat, agent in enumerate(AGENTS)
        ]
        script[now] = (actions, np.stack(list(observations.values())))
        observations, rewards, _, _, infos = games.step(skipping, *actions)
        total += rewards["player_0"]

    ticking, batch = make(), batch_of(3, setting, encoding=encoding, shaping=0.25)
    seen, batch_seen, now = ticking.reset(seed=seed)[0], batch.reset(seed=seed)[0], 0
    while ticking.agents:
        actions, expected = script.get(now, ([0, 0], None))
        assert expected is None or np.array_equal(np.stack(list(seen.values())), expected)
        assert lag_ms or np.array_equal(np.stack(list(seen.values())), batch_seen[0])
        seen, rewards, ended, _, _ = games.step(ticking, *actions)
        batch_seen, batch_rewards, batch_ended, _, info = batch.step([actions] * 3)
        assert lag_ms or (batch_rewards[0, 0], batch_ended[0, 0]) == (rewards["player_0"], ended["player_0"])
        total -= rewards["player_0"]
        now += tick_ms
    assert (ticking.replay(), total) == (skipping.replay(), 0)
    assert lag_ms or np.array_equal(info["final_obs"][0], np.stack(list(seen.values())))


@settings(max_examples=10)
@given(settings_of_games, seeds)
def test_a_copy_made_in_mid_game_goes_its_own_way(setting, seed):
    env = SkipIdle(wrapped(setting))
    infos = games.play_lowest(env, env.reset(seed=seed)[1], steps=5)[-1][4]
    before, twin = env.view("player_0"), copy.deepcopy(env)
    games.play_lowest(twin, infos)
    assert env.view("player_0") == before
    games.play_lowest(env, infos)
    assert env.replay() == twin.replay()
