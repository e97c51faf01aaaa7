import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from speed_agents import evaluate
from speed_env import InputError, StateError
from speed_train import make_vec_env


def last_legal(masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def test_writing_to_an_infos_mask_leaves_action_masks_alone_in_both_vector_envs():
    ours, theirs = make_vec_env(1, seed=3), gymnasium.make_vec("speed_agents:Speed-v0", num_envs=1)
    ours.reset()
    ours.step(np.zeros(1, int))[3][0]["action_mask"][:] = 0
    theirs.reset(seed=3)[1]["action_mask"][:] = 0
    assert ours.action_masks()[0, 0]
    assert theirs.action_masks()[0, 0]


def test_it_plays_the_games_of_the_gymnasium_vector_env_and_reports_their_ends():
    ours = make_vec_env(8, rules="quick", shaping=0.1, seed=3)
    theirs = gymnasium.make_vec(
        "speed_agents:Speed-v0", num_envs=8, rules="quick", shaping=0.1, autoreset_mode="SameStep"
    )
    assert np.array_equal(ours.reset(), theirs.reset(seed=3)[0])
    returns, ended = np.zeros(8), 0
    for _ in range(80):
        actions = last_legal(get_action_masks(ours))
        observations, rewards, dones, infos = ours.step(actions)
        expected, expected_rewards, terminated, _, info = theirs.step(actions)
        assert np.array_equal(observations, expected)
        assert np.array_equal(dones, terminated)
        assert np.allclose(rewards, expected_rewards)
        for key in ("action_mask", "elapsed_ms"):
            assert np.array_equal([each[key] for each in infos], info[key])
        returns += rewards
        for game in dones.nonzero()[0]:
            assert np.array_equal(infos[game]["terminal_observation"], info["final_obs"][game])
            assert infos[game]["TimeLimit.truncated"] is False
            assert infos[game]["episode"]["r"] == pytest.approx(returns[game])
            assert infos[game]["result"] == info["final_info"]["result"][game]
            returns[game], ended = 0, ended + 1
    assert ended >= 8


def test_no_later_step_changes_what_a_step_returned():
    env = make_vec_env(8, rules="quick", seed=1)
    env.reset()
    kept = []
    for _ in range(60):
        masks = get_action_masks(env)
        *arrays, infos = env.step(last_legal(masks))
        arrays += [masks, *(info["terminal_observation"] for info in infos if "result" in info)]
        kept += [(array, array.copy()) for array in arrays]
    assert all(np.array_equal(array, copy) for array, copy in kept)


def test_neighbouring_seeds_share_no_game_and_a_second_reset_deals_new_ones():
    env = make_vec_env(16, seed=1)
    deals = [env.reset(), env.reset()]
    env.seed(2)
    deals.append(env.reset())
    assert len(np.unique(np.concatenate(deals), axis=0)) == 48
    env.seed(1)
    assert np.array_equal(env.reset(), deals[0])


def test_a_deck_in_the_options_fixes_the_next_deal():
    env = make_vec_env(4, rules="quick", opponent="easy", seed=1)
    env.set_options({"deck": list(range(52))[::-1]})
    hands = slice(17, 82)
    assert len(np.unique(env.reset()[:, hands], axis=0)) == 1
    assert len(np.unique(env.reset()[:, hands], axis=0)) == 4


def test_mistakes_are_named():
    env = make_vec_env(2)
    with pytest.raises(StateError, match="reset"):
        env.step(np.zeros(2, int))
    env.reset()
    with pytest.raises(InputError, match="0 to 10"):
        env.step(np.array([0, 11]))
    with pytest.raises(InputError, match="did you mean 'hard'"):
        make_vec_env(2, opponent="hrad")


def test_maskable_ppo_finds_the_masks_through_sb3s_wrappers_and_repeats_by_seed():
    def trained():
        env = VecNormalize(make_vec_env(16, rules="quick", encoding="relative"), norm_obs=False)
        return MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=256, n_epochs=1, seed=5).learn(1_024)

    first, second = trained(), trained()
    assert np.array_equal(first.policy.parameters_to_vector(), second.policy.parameters_to_vector())
    assert len(first.ep_info_buffer) > 0
    env = make_vec_env(4, rules="quick", encoding="relative", seed=1)
    rewards, _ = evaluate_policy(first, env, n_eval_episodes=4, warn=False, return_episode_rewards=True)
    assert set(rewards) <= {-1, 0, 1}


def test_stock_ppo_runs_on_the_gymnasium_env_as_it_is_and_then_plays():
    model = PPO(
        "MlpPolicy", gymnasium.make("speed_agents:Speed-v0"), n_steps=1_024, n_epochs=1, seed=1
    ).learn(1)
    assert len(model.ep_info_buffer) > 0
    assert evaluate(model, "easy", games=2, seed=1).games == 2
