"""Which games an env and its copies deal, for every kind of env."""

import copy
import functools
import pickle

import gymnasium
import numpy as np
import pytest
import supersuit

import speed_env
from speed_env import InputError
from speed_env.wrappers import ReactionDelay, SkipIdle
from tests import games, posix_only

ID = "speed_agents:Speed-v0"
ENVS = {
    "pettingzoo": lambda: SkipIdle(ReactionDelay(speed_env.parallel_env("quick"), "hard")),
    "gymnasium": functools.partial(gymnasium.make, ID, rules="quick"),
    "vector": functools.partial(gymnasium.make_vec, ID, 1, rules="quick"),
    "batch": functools.partial(speed_env.BatchEnv, 1, "hard", rules="quick", skip_idle=True),
}


def pickled(env):
    return pickle.loads(pickle.dumps(env))


def finish(env, info):
    """The rewards and masks up to the game's end, and the last info."""
    if "player_0" in info:
        steps = games.play_lowest(env, info)
        return repr([step[1:] for step in steps]), steps[-1][4]
    seen = []
    while not seen or not np.any(seen[-1][1]):
        mask = info["action_mask"]
        _, reward, ended, _, info = env.step(games.lowest_play(mask))
        seen.append((reward, ended, mask))
    return repr(seen), info


def next_game(env):
    return finish(env, env.reset()[1])[0]


@pytest.mark.parametrize("clone", [copy.deepcopy, pickled])
@pytest.mark.parametrize("seed", [None, 3])
@pytest.mark.parametrize("kind", ENVS)
def test_a_copy_finishes_the_game_and_then_deals_its_own_unless_there_was_a_seed(kind, seed, clone):
    env = ENVS[kind]()
    env.reset(seed=seed)
    info = env.reset()[1]
    envs = [env, clone(env), clone(clone(env))]
    present, infos = zip(*(finish(each, info) for each in envs), strict=True)
    assert len(set(present)) == 1
    different = 3 if seed is None else 1
    if kind in ("vector", "batch"):  # They deal again by themselves.
        assert len({finish(each, info)[0] for each, info in zip(envs, infos, strict=True)}) == different
    else:
        assert len({each.unwrapped.replay().to_json() for each in envs}) == 1
    for _ in range(2):
        assert len({next_game(each) for each in envs}) == different


@pytest.mark.parametrize("kind", ENVS)
def test_an_unseeded_env_and_its_copy_each_tell_the_seed_that_deals_their_first_game_again(kind):
    env = ENVS[kind]()
    told = env.np_random_seed
    twin = pickled(env)
    first, twins_first = next_game(env), next_game(twin)
    assert first != twins_first
    assert finish(env, env.reset(seed=told)[1])[0] == first
    assert finish(env, env.reset(seed=twin.np_random_seed)[1])[0] == twins_first


@pytest.mark.parametrize("kind", ENVS)
def test_an_assigned_generator_decides_the_next_games(kind):
    def games_after(number, seed=None):
        env = ENVS[kind]()
        env.reset(seed=seed)
        env.np_random = generator = np.random.default_rng(number)
        dealt = next_game(pickled(env)), next_game(env), next_game(env)
        assert (env.np_random, env.np_random_seed) == (generator, -1)
        return dealt

    first = games_after(1)
    assert first == games_after(1, seed=5) != games_after(2)
    assert first[0] == first[1] != first[2]
    with pytest.raises(InputError, match="default_rng"):
        ENVS[kind]().np_random = 1


@posix_only("Windows has no fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(("seeds", "different"), [([], 2), ([None], 2), ([3], 1)])
def test_a_fork_is_a_copy_like_any_other(seeds, different):
    env = ENVS["gymnasium"]()
    for seed in seeds:
        env.reset(seed=seed)
    envs = gymnasium.vector.AsyncVectorEnv([lambda: env] * 2, context="fork")
    try:
        assert len(np.unique(envs.reset()[0], axis=0)) == different
    finally:
        envs.close()


def test_supersuit_gets_as_many_games_as_it_has_copies_of_an_env_that_was_reset():
    env = speed_env.parallel_env()
    env.reset()
    envs = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(env), 4)
    assert len(np.unique(envs.reset()[0], axis=0)) == 8
