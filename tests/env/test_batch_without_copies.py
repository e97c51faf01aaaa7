"""`copy=False` gives the same games in arrays that are used again."""

import pickle

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speed_env import BatchEnv, InputError
from speed_env.encodings import ENCODINGS
from tests.games import AGENTS, lagged_settings, lowest_play, seeds, settings_of_games


@settings(max_examples=25)
@given(settings_of_games | lagged_settings, seeds, st.sampled_from(list(ENCODINGS)), st.booleans())
def test_a_batch_takes_the_same_steps_also_after_a_pickle_and_a_reset(setting, seed, encoding, skips):
    rules, reflexes, tick_ms = setting
    options = {"rules": rules, "tick_ms": tick_ms, "encoding": encoding, "skip_idle": skips}
    by_agent, rng = dict(zip(AGENTS, reflexes, strict=True)), np.random.default_rng(seed)
    plain, reusing = (BatchEnv(20, by_agent, 2, copy=copy, **options) for copy in (True, False))
    for step in range(240):
        if step % 200 == 0:
            (*wanted, info), (*got, its_info) = plain.reset(seed), reusing.reset(seed)
        else:
            actions = np.where(rng.random((20, 2)) < 0.02, 1, lowest_play(info["action_mask"]))
            (*wanted, info), (*got, its_info) = plain.step(actions), reusing.step(actions)
        for array, its_array in zip(
            [*wanted, info["action_mask"]], [*got, its_info["action_mask"]], strict=True
        ):
            assert np.array_equal(array, its_array)
        for game in wanted[2][:, 0].nonzero()[0] if step % 200 else ():
            assert np.array_equal(info["final_obs"][game], its_info["final_obs"][game])
        if step == 100:
            reusing = pickle.loads(pickle.dumps(reusing))


def test_a_batchs_reused_arrays_cannot_be_spoilt():
    batch = BatchEnv(4, copy=False)
    first, info = batch.reset(seed=1)
    assert np.shares_memory(first, batch.step(np.zeros((4, 2), int))[0])
    for array in (first, info["action_mask"]):
        with pytest.raises(ValueError, match="read-only"):
            array *= 2
    with pytest.raises(InputError, match="copy must be true or false"):
        BatchEnv(4, copy="no")


@pytest.mark.parametrize("name", ["Speed-v0", "SpeedLag-v0"])
def test_a_vector_env_takes_the_same_steps_whatever_is_done_to_its_arrays(name):
    plain, reusing = (gymnasium.make_vec(f"speed_agents:{name}", 8, copy=copy) for copy in (True, False))
    (_, info), (first, _) = plain.reset(seed=1), reusing.reset(seed=1)
    for _ in range(100):
        first *= -1
        actions = lowest_play(info["action_mask"])
        (wanted, *_, info), (got, *_, its_info) = plain.step(actions), reusing.step(actions)
        assert (np.array_equal(wanted, got), np.shares_memory(first, got)) == (True, True)
        assert np.array_equal(info["action_mask"], its_info["action_mask"])
