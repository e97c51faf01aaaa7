"""`BatchEnv`'s `skip_idle` and `state()`, varied reflexes in every env, and settings as attributes."""

import random
from collections import Counter

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import speed_env
from speed_agents import load
from speed_agents.gym_env import SpeedGymEnv
from speed_env import BatchEnv, InputError, Reflexes
from speed_env.encodings import ENCODINGS
from speed_env.wrappers import ReactionDelay, SkipIdle, to_aec
from speed_train import make_vec_env
from tests import games
from tests.games import AGENTS, lagged_settings, seeds, settings_of_games

VARIED = ["150ms", "hard,lag=100", "900ms,lag=300,lag_jitter=1"]
PARTS = ENCODINGS["relative+reflexes"].parts
OPTIONS = {"rules": "quick", "encoding": "relative+reflexes"}


@settings(max_examples=40)
@given(settings_of_games | lagged_settings, seeds, st.sampled_from(list(ENCODINGS)), st.booleans())
def test_game_0_of_a_batch_is_the_pettingzoo_envs_game(setting, seed, encoding, skips):
    (rules, both_reflexes, tick_ms), rng = setting, random.Random(seed)
    by_agent, options = dict(zip(AGENTS, both_reflexes, strict=True)), {"encoding": encoding, "shaping": 0.5}
    env = ReactionDelay(speed_env.parallel_env(rules, tick_ms, **options), by_agent)
    env = SkipIdle(env) if skips else env
    batch = BatchEnv(3, by_agent, 2, rules=rules, tick_ms=tick_ms, skip_idle=skips, **options)
    (expected, infos), (observations, info) = env.reset(seed=seed), batch.reset(seed=seed)
    elapsed = infos["player_0"].get("elapsed_ms")
    for step in range(300):
        assert np.array_equal(observations[0], list(expected.values()))
        assert step % 7 or np.array_equal(batch.state()[0], env.state())
        for key in ("action_mask", "asked")[: 1 + skips]:
            assert np.array_equal(info[key][0], [infos[agent][key] for agent in AGENTS])
        assert not skips or info["elapsed_ms"][0].tolist() == [elapsed] * 2
        actions = games.lowest_play(info["action_mask"]) * (rng.random() < 0.8)
        observations, rewards, ended, _, info = batch.step(actions)
        expected, expected_rewards, _, _, infos = games.step(env, *actions[0])
        elapsed = infos["player_0"].get("elapsed_ms")
        assert (rewards[0].tolist(), ended[0, 0]) == (list(expected_rewards.values()), not env.agents)
        if not env.agents:
            assert np.array_equal(info["final_obs"][0], list(expected.values()))
            expected, infos = env.reset()


def test_with_skip_idle_every_game_has_a_choice_on_every_step():
    batch = BatchEnv(64, "hard", rules="quick", skip_idle=True)
    _, info = batch.reset(seed=1)
    for _ in range(200):
        assert info["asked"].any(axis=1).all()
        assert (info["action_mask"][..., 1:].any(axis=-1) >= info["asked"]).all()
        info = batch.step(games.lowest_play(info["action_mask"]))[4]


def reaction_of(observations, part="reflexes"):
    squashed = observations[..., PARTS[part].start]
    return np.rint(250 * squashed / (1 - squashed)).astype(int)


class Adapter:
    """The three kinds of batch, as the first seat's observations and which games have ended."""

    def __init__(self, kind, reflexes, count=600, **options):
        self.kind = kind
        if kind == "batch":
            self.env = BatchEnv(count, reflexes, skip_idle=True, **OPTIONS)
            self.seen = self.env.reset(seed=1)[0][:, 0]
        elif kind == "vector":
            options |= {"reflexes": reflexes, "autoreset_mode": "SameStep"}
            self.env = gymnasium.make_vec("speed_agents:Speed-v0", count, **OPTIONS, **options)
            self.seen = self.env.reset(seed=1)[0]
        else:
            self.env = make_vec_env(count, reflexes=reflexes, seed=1, **OPTIONS, **options)
            self.seen = self.env.reset()

    def step(self):
        seen, _, ended, *_ = self.env.step(games.lowest_play(self.env.action_masks()))
        self.seen, ended = (seen[:, 0], ended[:, 0]) if self.kind == "batch" else (seen, ended)
        return ended


KINDS = ["batch", "vector", "sb3"]


@pytest.mark.parametrize("kind", KINDS)
def test_each_episode_draws_one_of_a_list_and_the_same_in_every_env(kind):
    games_ = Adapter(kind, VARIED, equal_reflexes=True)
    first = reaction_of(games_.seen)
    assert first.tolist() == reaction_of(Adapter("batch", VARIED).seen).tolist()
    assert all(160 < count < 240 for count in Counter(first.tolist()).values())
    changes = 0
    for _ in range(60):
        before, ended = reaction_of(games_.seen), games_.step()
        assert (reaction_of(games_.seen) == before)[~ended].all()
        assert np.array_equal(games_.seen[:, PARTS["reflexes"]], games_.seen[:, PARTS["opponent_reflexes"]])
        changes += (reaction_of(games_.seen) != before).sum()
    assert changes > 300


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("old", ["hard", "hard,lag=50"])
def test_new_reflexes_take_effect_at_each_games_next_deal_and_disturb_none_under_way(kind, old):
    changed, untouched = Adapter(kind, old, 50), Adapter(kind, old, 50)
    is_new = np.zeros(50, bool)
    for step in range(120):
        if step == 2:
            assert not is_new.any()
            changed.env.set_reflexes("900ms,lag=400,lag_jitter=1")
        is_new |= changed.step()
        untouched.step()
        assert np.array_equal(changed.seen[~is_new], untouched.seen[~is_new])
        assert (reaction_of(changed.seen)[is_new] == 900).all()
    assert is_new.all()
    assert set(reaction_of(changed.seen, "opponent_reflexes").tolist()) == {900 if kind == "batch" else 250}


def test_the_usual_ways_to_run_a_curriculum_take_effect():
    env = gymnasium.make("speed_agents:Speed-v0", rules="quick", equal_reflexes=True)
    env.reset(seed=1)
    env.set_wrapper_attr("reflexes", Reflexes(900))
    assert env.unwrapped.view().reflexes == Reflexes.parse("hard")
    env.reset()
    env.step(int(games.lowest_play(env.unwrapped.action_masks())))
    replay = env.unwrapped.replay()
    assert [player.reflexes for player in replay.players] == [env.get_wrapper_attr("reflexes")] * 2
    assert all(720 <= throw.lands_ms - throw.chosen_ms <= 1_080 for throw in replay.throws)
    sb3, vector = Adapter("sb3", "hard", 2).env, Adapter("vector", "hard", 2).env
    for change, reset, reaction_ms in (
        (lambda: sb3.set_attr("reflexes", "400ms"), sb3.reset, 400),
        (lambda: sb3.env_method("set_reflexes", "500ms"), sb3.reset, 500),
        (lambda: vector.call("set_reflexes", "600ms"), lambda: vector.reset()[0], 600),
    ):
        change()
        assert reaction_of(reset()).tolist() == [reaction_ms] * 2


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("reflexes", "message"),
    [([], "must not be empty"), (["hard", "9000ms"], "hold_limit_ms"), ([3], "reflexes must")],
)
def test_a_bad_list_is_refused_and_changes_nothing(kind, reflexes, message):
    with pytest.raises(InputError, match=message):
        Adapter(kind, reflexes, 1)
    env = Adapter(kind, "400ms", 1).env
    with pytest.raises(InputError, match=message):
        env.reflexes = reflexes
    assert str(env.reflexes) == "400ms"


@pytest.mark.parametrize("opponent", ["hard@400ms", load("hard@400ms")], ids=["spelling", "player"])
def test_equal_reflexes_beside_an_opponents_own_is_an_error(opponent):
    with pytest.raises(InputError, match="leave the @ out"):
        make_vec_env(1, opponent, equal_reflexes=True)


@pytest.mark.parametrize(
    "name",
    ["rules", "tick_ms", "encoding", "shaping", "opponent", "threads", "equal_reflexes", "opponent_reflexes"],
)
def test_a_setting_that_cannot_change_is_an_error_to_set(name):
    parallel = ReactionDelay(speed_env.parallel_env(), "hard")
    envs = [parallel, parallel.unwrapped, to_aec(parallel), *(Adapter(kind, "hard", 1).env for kind in KINDS)]
    for env in envs:
        with pytest.raises(AttributeError, match=f"{name} cannot be set"):
            setattr(env, name, "other")
    with pytest.raises(AttributeError, match=f"{name} cannot be set"):
        gymnasium.make("speed_agents:Speed-v0").set_wrapper_attr(name, "other")
    for env in envs[:3]:
        with pytest.raises(AttributeError, match="reflexes cannot be set"):
            env.reflexes = "easy"


@pytest.mark.parametrize("peek", [None, "np_random", "np_random_seed"])
@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_np_random_seed_deals_an_unseeded_episode_again(make, peek):
    env = make("speed_agents:Speed-v0")
    getattr(env, peek or "spec")
    first, second = env.reset()[0], env.reset()[0]
    assert np.array_equal(env.reset(seed=env.np_random_seed)[0], first)
    assert np.array_equal(env.reset()[0], second)
    assert not np.array_equal(make("speed_agents:Speed-v0").reset()[0], first)


def test_a_users_subclass_keeps_its_own_attributes_and_a_wrapper_passes_on_the_render_mode():
    class Mine(SpeedGymEnv):
        def __init__(self, opponent, reflexes):
            self.opponent, self.reflexes = opponent, reflexes
            super().__init__(opponent, reflexes)
            self.shaping = "my own"

    env = Mine("easy", "400ms")
    assert (env.opponent, env.reflexes, env.shaping) == ("easy", Reflexes(400), "my own")
    wrapped = ReactionDelay(speed_env.parallel_env(), "hard")
    wrapped.render_mode = "ansi"
    wrapped.reset(seed=1)
    assert "round 1" in wrapped.render()
