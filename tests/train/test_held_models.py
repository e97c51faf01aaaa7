"""A Stable-Baselines3 model plays in `evaluate` as it does in its own env, or is refused."""

import functools
import sys
import warnings

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecEnvWrapper,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
)

from speed_agents import evaluate, load
from speed_agents.evaluation import play_pairs
from speed_env import InputError, Reflexes, Rules
from speed_train import make_vec_env
from tests.train.helpers import speed

pytestmark = pytest.mark.filterwarnings("error:the reflexes that")

ONE_ROUND = Rules.preset("classic", rounds_to_win=1, hold_limit_ms=450)
MINE = Reflexes(300, lag_ms=50)
QUICKEST_START = "spawn" if sys.platform == "win32" else "fork"
OPTIONS = {"reflexes": MINE, "rules": ONE_ROUND, "encoding": "relative"}
GAMES = 12
make_one = functools.partial(gymnasium.make, "speed_agents:Speed-v0", **OPTIONS)


@pytest.fixture(autouse=True)
def _one_thread():
    """Tiny networks crawl when torch's threads wait for a core that another test holds."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


def trained(kind, env):
    policy = "MlpLstmPolicy" if kind is RecurrentPPO else "MlpPolicy"
    small = {"lstm_hidden_size": 8, "n_lstm_layers": 2} if kind is RecurrentPPO else {}
    options = (
        {"buffer_size": 500} if kind is DQN else {"n_steps": 8, "batch_size": 8 * env.num_envs, "n_epochs": 1}
    )
    model = kind(policy, env, policy_kwargs={"net_arch": [16], **small}, seed=1, device="cpu", **options)
    model.learn(8 * env.num_envs)
    with torch.no_grad():  # Large weights, so that every input sways the choice.
        for parameter in model.policy.parameters():
            parameter.normal_(generator=torch.Generator().manual_seed(parameter.numel()))
    return model


def lengths_in_its_own_env(model, env):
    """Of each game's first episode, in ms: any other choice would change them."""
    if normaliser := model.get_vec_normalize_env():
        normaliser.training = False
    env.seed(7)
    observations, state, is_over = env.reset(), None, np.zeros(GAMES, bool)
    spent = env.unwrapped._batch.driver.games.states["now"].copy()
    while not is_over.all():
        masks = (
            {"action_masks": np.stack(env.env_method("action_masks"))} if type(model) is MaskablePPO else {}
        )
        actions, state = model.predict(
            observations, state, np.zeros(GAMES, bool), deterministic=True, **masks
        )
        observations, _, ended, infos = env.step(actions)
        spent += ~is_over * [info["elapsed_ms"] for info in infos]
        is_over |= ended
    return spent.tolist()


def lengths_as_a_player(player):
    return play_pairs(player, load("hard"), ONE_ROUND, 7, range(GAMES)).games.states["now"][::2].tolist()


@pytest.mark.parametrize(
    ("kind", "wrap"),
    [
        (RecurrentPPO, VecMonitor),
        (MaskablePPO, VecNormalize),
        (DQN, lambda env: VecFrameStack(env, 3)),
        (PPO, lambda env: VecNormalize(VecFrameStack(env, 2))),
        (RecurrentPPO, lambda env: VecFrameStack(VecNormalize(env), 2)),
        (PPO, lambda env: VecNormalize(env, norm_obs=False)),
    ],
    ids=["lstm", "normalised", "stacked", "stacked then normalised", "all three", "rewards normalised"],
)
@pytest.mark.filterwarnings("ignore:The environment is already wrapped")
def test_a_held_model_plays_the_very_games_of_its_own_env(kind, wrap):
    env = wrap(make_vec_env(GAMES, **OPTIONS))
    model = trained(kind, env)
    expected, player = lengths_in_its_own_env(model, env), load(model)
    assert (player.reflexes, lengths_as_a_player(player)) == (MINE, expected)


def test_a_saved_model_needs_its_envs_statistics_and_carries_its_reflexes():
    env = VecNormalize(make_vec_env(GAMES, **OPTIONS))
    model = trained(MaskablePPO, env)
    expected = lengths_in_its_own_env(model, env)
    model.save("model.zip")
    env.save("statistics.pkl")
    with pytest.raises(InputError, match="trained on normalised observations: give its statistics"):
        evaluate(MaskablePPO.load("model.zip"), games=2)
    with pytest.warns(UserWarning, match="trained under VecNormalize"):
        load(MaskablePPO.load("model.zip", make_vec_env(1, **OPTIONS)))
    player = load(
        MaskablePPO.load("model.zip"), env=VecNormalize.load("statistics.pkl", make_vec_env(1, **OPTIONS))
    )
    assert lengths_as_a_player(player) == expected


@pytest.mark.parametrize("kind", [PPO, DQN])
def test_a_model_saved_from_our_envs_carries_its_reflexes_to_load_and_export(kind):
    trained(kind, DummyVecEnv([make_one])).save("model.zip")
    assert speed("export", "model.zip") == 0
    assert load(kind.load("model.zip")).reflexes == load("model.npz").reflexes == MINE


def test_a_model_from_speed_train_carries_its_reflexes(league_run):
    assert load(MaskablePPO.load(league_run / "model.zip")).reflexes == Reflexes.parse("hard")


def test_a_guess_at_the_reflexes_is_warned_of_unless_they_are_given():
    model = trained(PPO, make_vec_env(2, reflexes=["easy", "hard"]))
    with pytest.warns(UserWarning, match="so 500ms is a guess"):
        assert evaluate(model, games=2).reflexes == Reflexes(500)
    assert evaluate(model, reflexes="hard", games=2).reflexes == Reflexes.parse("hard")


def test_a_saved_model_with_stacked_frames_is_refused_without_its_env():
    trained(PPO, VecFrameStack(make_vec_env(2), 2)).save("model.zip")
    with pytest.raises(InputError, match=r"shape \(278,\).* If its frames were stacked"):
        load(PPO.load("model.zip"))


def test_a_model_plays_on_after_its_subprocesses_are_closed():
    model = trained(PPO, SubprocVecEnv([make_one], QUICKEST_START))
    before = evaluate(model, games=20, seed=1)
    model.env.close()
    with pytest.warns(UserWarning, match="in another process, where they may have changed"):
        assert evaluate(model, games=20, seed=1) == before
    assert before.reflexes == MINE


class Tip(gymnasium.Wrapper):
    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        return observation, reward + 0.01, *rest


class Halve(gymnasium.ObservationWrapper):
    def observation(self, observation):
        return observation / 2


class VecTip(VecEnvWrapper):
    factor = 1

    def reset(self):
        return self.venv.reset()

    def step_wait(self):
        observations, rewards, *rest = self.venv.step_wait()
        return observations * self.factor, rewards + 0.01, *rest


class VecHalve(VecTip):
    factor = 0.5


@pytest.mark.parametrize(
    ("make", "refused"),
    [
        (lambda: DummyVecEnv([lambda: Tip(make_one())]), None),
        (lambda: VecTip(make_vec_env(1, **OPTIONS)), None),
        (lambda: SubprocVecEnv([lambda: Tip(make_one())], QUICKEST_START), None),
        (lambda: DummyVecEnv([lambda: Tip(Halve(make_one()))]), "Halve"),
        (
            lambda: DummyVecEnv([lambda: gymnasium.wrappers.DelayObservation(make_one(), 1)]),
            "DelayObservation",
        ),
        (lambda: DummyVecEnv([lambda: gymnasium.wrappers.StickyAction(make_one(), 0.5)]), "StickyAction"),
        (lambda: SubprocVecEnv([lambda: Halve(make_one())], QUICKEST_START), "Halve"),
        (lambda: VecHalve(make_vec_env(1, **OPTIONS)), "VecHalve"),
    ],
)
def test_another_wrapper_is_refused_only_if_it_changes_observations_or_actions(make, refused):
    env = make()
    model = PPO("MlpPolicy", env, n_steps=8, batch_size=8, device="cpu")
    try:
        with warnings.catch_warnings(record=True, action="always") as warned:
            if refused:
                with pytest.raises(
                    InputError, match=f"wrapper {refused}, which changes what it sees or does"
                ):
                    load(model)
            else:
                assert load(model).reflexes == MINE
        assert len(warned) == (type(env) is SubprocVecEnv and not refused)
    finally:
        env.close()


def test_an_env_that_only_brings_statistics_does_not_change_the_reflexes_that_a_model_carries():
    env = VecNormalize(make_vec_env(2, reflexes="400ms"))
    trained(PPO, env).save("model.zip")
    env.save("statistics.pkl")
    statistics = VecNormalize.load("statistics.pkl", make_vec_env(1))
    assert load(PPO.load("model.zip"), env=statistics).reflexes == Reflexes(400)
    with pytest.warns(UserWarning, match="it was made at 400ms, which its env does not have"):
        load(PPO.load("model.zip", statistics))
    for wrong, message in (
        (VecNormalize(make_vec_env(1)), "has seen nothing"),
        ("statistics.pkl", "must be an env"),
    ):
        with pytest.raises(InputError, match=message):
            load(PPO.load("model.zip"), env=wrong)


def test_a_masker_is_refused_only_if_its_masks_are_not_ours():
    def model_with(masks):
        return MaskablePPO("MlpPolicy", ActionMasker(make_one().unwrapped, masks), device="cpu")

    with warnings.catch_warnings(action="error"):
        for masks in (
            lambda env: env.action_masks(),
            lambda env: env.unwrapped.action_masks(),
        ):
            assert load(model_with(masks)).reflexes == MINE
    with pytest.raises(InputError, match="wrapper ActionMasker"):
        load(model_with(lambda env: env.action_masks() & (np.arange(5) > 0)))


def test_a_wrapper_that_cannot_be_tried_out_or_holds_idle_reflexes_is_warned_of():
    with open("log.txt", "w") as log:
        logging = Tip(make_one())
        logging.log = log
        model = PPO("MlpPolicy", logging, device="cpu")
        with pytest.warns(UserWarning, match="without its env's Tip, which could not be tried out"):
            assert load(model).reflexes == MINE
    model = PPO("MlpPolicy", make_one(), device="cpu")
    model.env.set_attr("reflexes", "100ms")
    with pytest.warns(UserWarning, match="set on a wrapper, where they did nothing"):
        assert load(model).reflexes == MINE
    model.env.env_method("set_reflexes", "100ms")
    assert model.env.envs[0].unwrapped.reflexes == Reflexes(100)
