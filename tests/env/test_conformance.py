"""PettingZoo's own tests, and what other libraries expect of an env."""

import copy
import pickle
from types import SimpleNamespace

import numpy as np
import pettingzoo
import pytest
import supersuit
from pettingzoo import test as zoo

import speed_env
from speed_env.wrappers import DictObservation, ObservationDelay, ReactionDelay, SkipIdle, to_aec
from tests import games
from tests.games import AGENTS

pytestmark = pytest.mark.filterwarnings("error")

FORMS = {
    "bare": lambda env: env,
    "reaction": lambda env: ReactionDelay(env, {"player_0": "hard", "player_1": speed_env.Reflexes(400)}),
    "delayed": lambda env: ObservationDelay(ReactionDelay(env, "hard"), 100),
    "all": lambda env: SkipIdle(
        ObservationDelay(ReactionDelay(env, "hard"), {"player_0": 0, "player_1": 50})
    ),
}


@pytest.fixture(
    params=[(form, "slots") for form in FORMS] + [("bare", "relative"), ("all", "relative")], ids=str
)
def module(request):
    form, encoding = request.param

    def parallel_env(**options):
        return FORMS[form](speed_env.parallel_env("quick", tick_ms=50, encoding=encoding, **options))

    return SimpleNamespace(parallel_env=parallel_env, env=lambda **options: to_aec(parallel_env(**options)))


def test_pettingzoos_api_tests_pass(module):
    zoo.parallel_api_test(module.parallel_env(), num_cycles=1000)
    zoo.api_test(module.env(), num_cycles=1000)


def test_pettingzoos_seed_tests_pass(module):
    zoo.parallel_seed_test(module.parallel_env)
    zoo.seed_test(module.env, num_cycles=100)


def test_pettingzoos_state_test_passes(module):
    zoo.state_test(module.env(), module.parallel_env(), num_cycles=50)


def test_pettingzoos_max_cycles_test_passes(module):
    zoo.max_cycles_test(module)


@pytest.mark.parametrize("form", ["bare", "all"])
def test_pettingzoos_render_test_passes(form, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    rules = speed_env.Rules.preset("quick", flip_pause_ms=10)
    zoo.render_test(lambda **options: to_aec(FORMS[form](speed_env.parallel_env(rules, **options))))


def test_the_registry_makes_both_forms():
    assert pettingzoo.make("parallel", "speed/speed-v0", rules="quick").unwrapped.rules.rounds_to_win == 1
    aec = pettingzoo.make("aec", "speed/speed-v0")
    aec.reset(seed=1)
    assert aec.view("player_1").cards_left == 20


def test_one_seed_gives_one_whole_game_and_later_resets_give_new_ones(module):
    def replays(seed):
        env, played = module.parallel_env(), []
        for episode in range(3):
            games.play_lowest(env, env.reset(seed=None if episode else seed)[1])
            played.append(env.replay().throws)
        return played

    assert replays(1) == replays(1)
    assert len({*replays(1), *replays(2)}) == 6


def test_a_seed_deals_these_cards_on_every_platform():
    env = speed_env.parallel_env("quick")
    env.reset(seed=1)
    assert [env.view(agent).hand for agent in AGENTS] == [(1, 13, 11, 10, 3), (2, 11, 3, 5, 6)]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_an_env_can_be_copied_and_pickled_in_mid_game(module, clone):
    env = module.parallel_env(render_mode="ansi")
    infos = games.play_lowest(env, env.reset(seed=3)[1], steps=20)[-1][4]
    twin, aec_twin = clone(env), clone(to_aec(env))
    np.testing.assert_equal(games.play_lowest(twin, infos), games.play_lowest(env, infos))
    assert twin.replay() == env.replay() != aec_twin.replay()


def test_the_aec_form_plays_the_same_game_as_the_parallel_one():
    parallel, aec = speed_env.parallel_env("quick"), speed_env.env("quick")
    games.play_lowest(parallel, parallel.reset(seed=5)[1])
    aec.reset(seed=5)
    for _ in aec.agent_iter():
        _, _, ended, _, info = aec.last()
        aec.step(None if ended else games.lowest_play(info["action_mask"]))
    assert aec.replay() == parallel.replay()


def test_max_cycles_can_be_set_through_wrappers():
    env = FORMS["all"](speed_env.parallel_env())
    env.max_cycles = 3
    outcomes = games.play_lowest(env, env.reset(seed=0)[1])
    assert [outcome[3]["player_0"] for outcome in outcomes] == [False, False, True]


def test_dict_observation_carries_the_mask():
    env = DictObservation(FORMS["all"](speed_env.parallel_env()))
    zoo.parallel_api_test(env, num_cycles=200)
    observations, infos = env.reset(seed=0)
    assert env.observation_space("player_0").contains(observations["player_0"])
    plain = FORMS["all"](speed_env.parallel_env()).reset(seed=0)[1]["player_0"]
    assert np.array_equal(observations["player_0"]["action_mask"], plain.pop("action_mask"))
    assert infos["player_0"] == plain


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: supersuit.frame_stack_v1(env, 3),
        lambda env: supersuit.frame_skip_v0(env, 4),
        lambda env: supersuit.frame_skip_v0(env, (1, 5)),
        lambda env: supersuit.sticky_actions_v0(env, 0.25),
        lambda env: supersuit.delay_observations_v0(env, 2),
        lambda env: supersuit.dtype_v0(env, np.float64),
        lambda env: supersuit.normalize_obs_v0(env, -1, 1),
        lambda env: supersuit.clip_reward_v0(env),
        supersuit.agent_indicator_v0,
        supersuit.flatten_v0,
        supersuit.pad_action_space_v0,
        supersuit.pad_observations_v0,
    ],
)
def test_supersuits_wrappers_play_a_game_to_its_end(wrap):
    env = wrap(FORMS["all"](speed_env.parallel_env("quick")))
    observations, rewards, *_ = games.play_lowest(env, env.reset(seed=2)[1])[-1]
    assert sorted(rewards.values()) == [-1, 1]
    assert env.observation_space("player_0").contains(observations["player_0"])


def test_ansi_shows_both_hands_and_the_centre():
    env = games.dealt(games.COLLISION, render_mode="ansi")
    assert env.render().splitlines() == [
        "0.00 s, round 1",
        "player_1   5♦  2♣  2♦  2♥  2♠   stock 15, rounds won 0",
        "centre           4♣  9♣         side piles 5",
        "player_0   5♣  A♣  A♦  A♥  A♠   stock 15, rounds won 0",
    ]


def test_rgb_array_changes_when_a_card_lands():
    env = games.dealt(games.COLLISION, render_mode="rgb_array")
    before = env.render()
    games.step(env, games.action(0, 0))
    assert (before.shape, before.dtype) == ((600, 800, 3), np.uint8)
    assert not np.array_equal(before, env.render())


def test_the_state_shows_hidden_cards_that_the_observation_does_not():
    swapped = list(games.COLLISION)
    swapped[5], swapped[19] = swapped[19], swapped[5]
    one, other = games.dealt(games.COLLISION), games.dealt(swapped)
    assert one.view("player_0") == other.view("player_0")
    assert not np.array_equal(one.state(), other.state())
