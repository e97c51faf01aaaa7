"""A Stable-Baselines3 model plays in `evaluate` as it does in its own env, or is refused."""

import functools
import sys

import gymnasium
import numpy as np
import pytest
import supersuit
import torch
from gymnasium.wrappers import DelayObservation, FrameStackObservation, NormalizeObservation, StickyAction
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
)

from speed_agents import evaluate, from_function, load
from speed_agents.evaluation import play_pairs
from speed_agents.gym_env import SpeedGymEnv
from speed_env import InputError, Reflexes, Rules, decode, parallel_env
from speed_env.wrappers import DictObservation, ObservationDelay, ReactionDelay, SkipIdle
from speed_train import export, make_vec_env
from tests import SAMPLES
from tests.train.helpers import refusal, speed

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
    policy = "MultiInput" if isinstance(env.observation_space, gymnasium.spaces.Dict) else "Mlp"
    policy += "LstmPolicy" if kind is RecurrentPPO else "Policy"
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


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: FrameStackObservation(env, 3),
        lambda env: FrameStackObservation(NormalizeObservation(env), 2, padding_type="zero"),
        lambda env: NormalizeObservation(
            gymnasium.wrappers.FlattenObservation(FrameStackObservation(env, 2))
        ),
    ],
    ids=["stacked", "normalised then stacked", "stacked then normalised"],
)
def test_gymnasiums_stack_and_normaliser_are_repeated(wrap):
    env = wrap(make_one())
    model = trained(PPO, DummyVecEnv([lambda: env]))
    env.set_wrapper_attr("update_running_mean", False)
    for seed in range(3):
        observation, ended, bot = env.reset(seed=seed)[0], False, load(model).bot()
        while not ended:
            action = model.predict(observation, deterministic=True)[0]
            view = env.unwrapped.view()
            assert bot.choose(view) == decode(view, action, "relative")
            observation, _, ended, *_ = env.step(action)


def both_seats(wrap=DictObservation, reflexes=MINE, **delay):
    env = ReactionDelay(parallel_env(ONE_ROUND, encoding="relative"), reflexes)
    env = wrap(SkipIdle(ObservationDelay(env, **delay) if delay else env))
    env = supersuit.pettingzoo_env_to_vec_env_v1(env)
    env = supersuit.concat_vec_envs_v1(env, 2, base_class="stable_baselines3")
    env.seed = lambda seed: None  # SuperSuit's own fails.
    return env


def test_a_model_of_dict_observations_gets_its_mask_also_when_normalised_and_exported():
    env = VecNormalize(both_seats())
    model = trained(PPO, env)

    def by_hand(observations, masks):
        given = env.normalize_obs({"observation": observations, "action_mask": masks.astype(np.int8)})
        return model.predict(given, deterministic=True)[0]

    expected = lengths_as_a_player(from_function(by_hand, "relative").at(MINE))
    assert lengths_as_a_player(load(model)) == lengths_as_a_player(load(export(model, "policy"))) == expected


def test_a_model_from_both_seats_is_refused_where_its_play_cannot_be_repeated():
    with pytest.raises(InputError, match="state them"):
        load(trained(PPO, both_seats(reflexes={"player_0": "300ms", "player_1": "hard"})))
    with pytest.raises(InputError, match="does: ObservationDelay"):
        load(trained(PPO, both_seats(reflexes="hard", delay_ms=50, shows_own_plays=False)))
    assert load(trained(PPO, both_seats(reflexes="300ms", delay_ms=50))).reflexes == MINE
    with pytest.raises(InputError, match="ran over the steps of both seats"):
        load(trained(RecurrentPPO, both_seats()))
    with pytest.raises(InputError, match="may change what it sees or does"):
        load(trained(PPO, both_seats(lambda env: supersuit.sticky_actions_v0(env, 0.5))))


@pytest.mark.parametrize("kind", [MaskablePPO, DQN])
def test_a_saved_model_needs_its_envs_statistics(kind):
    env = VecNormalize(make_vec_env(GAMES, **OPTIONS))
    model = trained(kind, env)
    expected = lengths_in_its_own_env(model, env)
    model.save("model.zip")
    env.save("statistics.pkl")
    plain = make_vec_env(1, encoding="relative")
    for attached, given in ((None, None), (plain, None), (None, plain)):
        with pytest.raises(InputError, match="trained on normalised observations: give its statistics"):
            load(kind.load("model.zip", attached), env=given)
    (fresh := VecNormalize(plain)).reset()
    for wrong, message in ((fresh, "has seen only 1 of"), ("statistics.pkl", "must be an env")):
        with pytest.raises(InputError, match=message):
            load(kind.load("model.zip"), env=wrong)
    statistics = VecNormalize.load("statistics.pkl", plain)
    for player in (load(kind.load("model.zip"), env=statistics), load(kind.load("model.zip", statistics))):
        assert (player.reflexes, lengths_as_a_player(player)) == (MINE, expected)
    trained(kind, plain).save("model.zip")
    with pytest.raises(InputError, match="was not trained on normalised"):
        load(kind.load("model.zip", statistics))


def test_a_bare_policy_plays_only_with_its_env_and_reflexes_stated():
    model = trained(MaskablePPO, VecNormalize(make_vec_env(2, **OPTIONS)))
    with pytest.raises(InputError, match="give the whole model"):
        evaluate(model.policy, reflexes="hard", games=2)
    with pytest.raises(InputError, match="state them"):
        load(model.policy, env=model.env)
    stated = load(model.policy, env=model.env, reflexes=MINE)
    assert lengths_as_a_player(stated) == lengths_as_a_player(load(model))


def reflexes_when_saved(model):
    """The same for the model that is loaded again, and for the export of its zip."""
    model.save("model.zip")
    found = []
    for player in (lambda: type(model).load("model.zip"), lambda: export("model.zip", "a", overwrite=True)):
        try:
            found.append(load(player()).reflexes)
        except InputError as error:
            found.append("refused" if "state them" in str(error) else error)
    assert found[0] == found[1]
    return found[0]


MAKERS = {
    "ours": lambda reflexes: make_vec_env(1, **OPTIONS | {"reflexes": reflexes}),
    "monitored": lambda reflexes: DummyVecEnv([lambda: Monitor(make_one(reflexes=reflexes))]),
}


@pytest.mark.parametrize(("kind", "make"), [(MaskablePPO, "ours"), (DQN, "monitored")])
def test_a_model_has_the_reflexes_of_the_last_env_that_it_trained_in(kind, make):
    model, faster = trained(kind, MAKERS[make](MINE)), MAKERS[make]("150ms")
    assert load(model).reflexes == reflexes_when_saved(model) == MINE
    model = kind.load("model.zip", faster)
    assert load(model).reflexes == reflexes_when_saved(model) == MINE, "it has not trained there yet"
    model.learn(8)
    assert load(model).reflexes == reflexes_when_saved(model) == Reflexes(150)
    for reflexes in ("200ms", "100ms"):
        faster.env_method("set_reflexes", reflexes)
        evaluate_policy(model, faster, 1)
        assert load(model).reflexes == reflexes_when_saved(model) == Reflexes(150), "it has only been tried"
    model.learn(8, reset_num_timesteps=False)
    assert load(model).reflexes == reflexes_when_saved(model) == Reflexes(100)
    model.set_env(MAKERS[make]("350ms"))
    model.learn(8, reset_num_timesteps=False)
    assert load(model).reflexes == reflexes_when_saved(model) == Reflexes(350)


def test_a_model_that_moved_to_subprocesses_has_their_reflexes_while_they_run():
    model = trained(PPO, MAKERS["ours"]("200ms"))
    model.set_env(SubprocVecEnv([make_one], QUICKEST_START))
    try:
        before = evaluate(model.learn(8), games=20, seed=1)
    finally:
        model.env.close()
    assert (before.reflexes, reflexes_when_saved(model)) == (MINE, "refused")
    with pytest.raises(InputError, match="state them"):
        load(model)
    assert evaluate(load(model, reflexes=MINE), games=20, seed=1) == before


def test_a_model_from_speed_train_carries_its_reflexes_until_it_trains_on(league_run):
    model = MaskablePPO.load(league_run / "model.zip", MAKERS["ours"](MINE), n_steps=8, batch_size=8)
    assert load(model).reflexes == Reflexes.parse("hard")
    assert reflexes_when_saved(model.learn(8)) == MINE


def test_weights_that_were_put_into_a_new_model_bring_no_reflexes():
    model = PPO("MlpPolicy", MAKERS["ours"](MINE), policy_kwargs={"net_arch": [16]})
    assert load(model).reflexes == reflexes_when_saved(model) == MINE
    model.set_parameters(trained(PPO, MAKERS["ours"]("150ms")).get_parameters())
    with pytest.raises(InputError, match="state them"):
        load(model)
    assert reflexes_when_saved(model) == "refused"


def test_several_reflexes_must_be_stated():
    model = trained(PPO, make_vec_env(2, reflexes=["easy", "hard"]))
    with pytest.raises(InputError, match="state them"):
        evaluate(model, games=2)
    assert reflexes_when_saved(model) == "refused"
    assert evaluate(model, reflexes="hard", games=2).reflexes == Reflexes.parse("hard")


def test_the_samples_of_saved_models_export(capsys):
    assert load(export(SAMPLES / "model-note-v1.zip", "noted")).reflexes == Reflexes(150)
    without_note = SAMPLES / "model-without-note.zip"  # Made at 400 ms, and then trained at 150.
    assert "state them" in refusal(capsys, "export", without_note, "--out", "old")
    assert speed("export", without_note, "--out", "old", "--reflexes", "150ms") == 0


def test_a_saved_model_with_stacked_frames_is_refused_without_its_env():
    trained(PPO, VecFrameStack(make_vec_env(2), 2)).save("model.zip")
    with pytest.raises(InputError, match=r"shape \(278,\).* If its frames were stacked"):
        load(PPO.load("model.zip"))


class Tip(gymnasium.RewardWrapper):
    def reward(self, reward):
        return reward + 0.01


class Halve(gymnasium.ObservationWrapper):
    def observation(self, observation):
        return observation / 2


class Counting(Monitor):
    def step(self, action):
        return super().step(action)


class Inverted(SpeedGymEnv):
    def step(self, action):
        observation, *rest = super().step(action)
        return 1 - observation, *rest


class VecHalve(VecMonitor):
    def step_wait(self):
        observations, *rest = self.venv.step_wait()
        return observations / 2, *rest


@pytest.mark.parametrize(
    ("make", "refused"),
    [
        (lambda: DummyVecEnv([lambda: Monitor(Tip(make_one(max_episode_steps=9)))]), None),
        (lambda: SubprocVecEnv([lambda: Monitor(Tip(make_one()))], QUICKEST_START), None),
        (lambda: DummyVecEnv([make_one, lambda: Tip(Halve(make_one()))]), "Halve"),
        (lambda: DummyVecEnv([lambda: Counting(make_one())]), "Counting"),
        (lambda: DummyVecEnv([lambda: DelayObservation(make_one(), 1)]), "DelayObservation"),
        (lambda: DummyVecEnv([lambda: StickyAction(make_one(), 0.5)]), "StickyAction"),
        (lambda: DummyVecEnv([lambda: ActionMasker(make_one(), lambda env: np.ones(5))]), "ActionMasker"),
        (lambda: DummyVecEnv([make_one, lambda: NormalizeObservation(make_one())]), "only some of its envs"),
        (lambda: SubprocVecEnv([lambda: Tip(Halve(make_one()))], QUICKEST_START), "inside its subprocesses"),
        (lambda: SubprocVecEnv([lambda: Inverted(**OPTIONS)], QUICKEST_START), "Inverted"),
        (lambda: VecHalve(make_vec_env(1, **OPTIONS)), "VecHalve"),
    ],
)
def test_a_wrapper_that_could_change_observations_or_actions_is_refused_until_the_env_is_stated(
    make, refused
):
    env = make()
    try:
        model = trained(PPO, env)
        if refused:
            with pytest.raises(
                InputError, match=f"may change what it sees or does: .*{refused}.*from_function"
            ):
                load(model)
        if refused in ("Halve", "only some of its envs", "inside its subprocesses", "Inverted", "VecHalve"):
            with pytest.raises(InputError, match="If something else changed them"):
                load(model, env=make_one())
        else:
            assert load(model, env=make_one() if refused else None).reflexes == MINE
    finally:
        env.close()


@pytest.mark.parametrize("make", [lambda: Halve(make_one()), lambda: Inverted(**OPTIONS)])
def test_changed_observations_are_noticed_where_the_env_cannot_be_seen(make, capsys):
    model = trained(PPO, SubprocVecEnv([make], QUICKEST_START))
    model.env.close()
    with pytest.raises(InputError, match="If something else changed them"):
        load(model, reflexes="hard")
    model.save("model.zip")
    assert "otherwise changed" in refusal(capsys, "export", "model.zip", "--reflexes", "hard")


def test_reflexes_in_subprocesses_are_the_envs_own_and_must_be_stated_once_they_have_changed():
    env = SubprocVecEnv([lambda: Monitor(make_one())], QUICKEST_START)
    try:
        env.set_attr("reflexes", Reflexes(100))  # The monitor swallows it.
        model = trained(PPO, env)
        assert load(model).reflexes == MINE
        env.env_method("set_reflexes", "100ms")
        with pytest.raises(InputError, match="state them"):
            load(model)
    finally:
        env.processes[0].kill()
        env.processes[0].join()
    assert load(model, reflexes=MINE).reflexes == MINE


def test_an_env_of_ones_own_is_not_looked_into():
    class Own(gymnasium.Env):
        def __init__(self):
            self.env, self.envs, self.venv = make_one(), 7, self
            self.observation_space, self.action_space = self.env.observation_space, self.env.action_space
            self.reset, self.step = self.env.reset, self.env.step

    model = trained(PPO, DummyVecEnv([Own]))
    assert reflexes_when_saved(model) == "refused"
    assert load(model, reflexes="easy").reflexes == Reflexes(900)


def test_a_saved_model_still_tells_of_such_a_wrapper(capsys):
    trained(PPO, DummyVecEnv([lambda: Halve(make_one())])).save("model.zip")
    assert "(Halve)" in refusal(capsys, "export", "model.zip", "--reflexes", "hard")
    with pytest.raises(InputError, match="Halve"):
        load(PPO.load("model.zip", make_one()))


@pytest.mark.parametrize("kind", [DummyVecEnv, functools.partial(SubprocVecEnv, start_method=QUICKEST_START)])
def test_set_attr_reaches_the_env(kind):
    env = kind([make_one])
    try:
        env.set_attr("reflexes", "100ms")
        env.reset()
        assert env.env_method("view")[0].reflexes == env.get_attr("reflexes")[0] == Reflexes(100)
    finally:
        env.close()
