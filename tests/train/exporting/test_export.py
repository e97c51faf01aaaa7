import base64
import io
import json
import os
import pickle
import shutil
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from speed_agents import evaluate, load
from speed_train import make_vec_env
from speed_train.exporting import sb3_zip
from tests import CHAMPION
from tests.train.helpers import refusal, speed


class Trap:
    """Unpickling it makes a folder."""

    def __reduce__(self):
        return os.mkdir, ("sprung",)


def saved(algorithm=MaskablePPO, encoding="relative", env=None, **policy_kwargs):
    """A model with weights that are far from their tiny first values, saved as model.zip."""
    options = {"buffer_size": 10} if algorithm is DQN else {}
    env = env or make_vec_env(1, encoding=encoding)
    model = algorithm("MlpPolicy", env, policy_kwargs=policy_kwargs, seed=1, **options)
    for parameter in model.policy.parameters():
        nn.init.normal_(parameter, std=0.3)
    model.save("model.zip")
    return model


def replace_member(name, data):
    with zipfile.ZipFile("model.zip") as archive:
        members = {member: archive.read(member) for member in archive.namelist()} | {name: data}
    with zipfile.ZipFile("model.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(member, content)


def replace_weights(weights):
    torch.save(weights, file := io.BytesIO())
    replace_member("policy.pth", file.getvalue())


def assert_same_actions(model, network):
    env = make_vec_env(256, encoding=network.encoding.name, seed=1)
    observations = env.reset()
    for _ in range(4):
        masks = env.action_masks()
        extra = {"action_masks": masks} if isinstance(model, MaskablePPO) else {}
        actions = model.predict(observations, deterministic=True, **extra)[0]
        assert np.array_equal(network.actions(observations, masks), actions)
        observations = env.step(masks[:, 1:].argmax(axis=1) + 1)[0]


@pytest.mark.parametrize(
    ("algorithm", "encoding", "policy_kwargs"),
    [
        (MaskablePPO, "relative", {}),
        (MaskablePPO, "slots", {"activation_fn": nn.ReLU, "net_arch": {"pi": [16, 8, 8], "vf": [4]}}),
        (PPO, "slots", {"net_arch": []}),
        (PPO, "relative", {"activation_fn": nn.ELU, "share_features_extractor": False}),
        (PPO, "relative", {"activation_fn": nn.SiLU}),
        (A2C, "relative", {"activation_fn": nn.LeakyReLU}),
        (A2C, "slots", {"activation_fn": nn.Sigmoid}),
        (DQN, "slots", {}),
    ],
)
def test_an_exported_policy_picks_the_actions_of_the_torch_model(algorithm, encoding, policy_kwargs):
    model = saved(algorithm, encoding, **policy_kwargs)
    assert speed("export", "model.zip", "--reflexes", "400ms") == 0
    player = load("model.npz")
    assert str(player.reflexes) == "400ms"
    assert_same_actions(model, player.policy)


def test_a_model_held_in_python_plays_the_games_that_its_export_plays():
    model = saved()
    assert speed("export", "model.zip") == 0
    held, exported = (evaluate(each, reflexes="hard", games=40, seed=1) for each in (model, "model.npz"))
    assert (held.wins, held.interval) == (exported.wins, exported.interval)


def test_a_runs_zip_is_a_stock_model_of_best_npz_that_can_be_trained_further(league_run):
    model = MaskablePPO.load(league_run / "model.zip", make_vec_env(8, encoding="relative"))
    assert type(model) is MaskablePPO
    assert type(model.policy).__module__.startswith("sb3_contrib")
    assert_same_actions(model, load(league_run / "best.npz").policy)
    assert model.learn(1).num_timesteps > 0
    assert speed("export", league_run / "model.zip", "--out", "again.npz") == 0
    assert Path("again.npz").read_bytes() == (league_run / "best.npz").read_bytes()


def test_export_runs_no_code_from_the_zip(capsys):
    saved()
    with zipfile.ZipFile("model.zip") as archive:
        data = json.loads(archive.read("data"))
    data["policy_class"][":serialized:"] = base64.b64encode(pickle.dumps(Trap())).decode()
    replace_member("data", json.dumps(data))
    assert speed("export", "model.zip") == 0
    replace_weights({"action_net.weight": Trap()})
    assert "something other than weights" in refusal(capsys, "export", "model.zip", "--overwrite")
    assert not Path("sprung").exists()


class OwnExtractor(FlattenExtractor):
    pass


def with_weight(weight):
    replace_weights(saved().policy.state_dict() | {"action_net.weight": weight})


BAD_ZIPS = {
    "another env": lambda: saved(PPO, env=gymnasium.make("CartPole-v1")),
    "features extractor of its own": lambda: saved(features_extractor_class=OwnExtractor),
    "its activation is": lambda: saved(activation_fn=nn.PReLU),
    "NaN": lambda: with_weight(torch.full((5, 64), torch.nan)),
    "weights unpack to more than": lambda: with_weight(torch.zeros(1).expand(2**20, 2**20)),
    "not those of a plain MLP": lambda: with_weight(torch.zeros(5, 64, dtype=torch.int32)),
    "not a JSON object": lambda: (saved(), replace_member("data", "[" * 100_000)),
    "cut off": lambda: (saved(), os.truncate("model.zip", 3_000)),
    "holds no 'data'": lambda: shutil.copy(CHAMPION, "model.zip"),
    "there is no file": lambda: None,
}


@pytest.mark.parametrize("message", BAD_ZIPS)
def test_a_zip_that_cannot_be_exported_is_refused_in_one_line(message, capsys):
    BAD_ZIPS[message]()
    assert message in refusal(capsys, "export", "model.zip")
    assert not Path("model.npz").exists()


def test_a_zip_that_unpacks_past_the_limit_is_refused(monkeypatch, capsys):
    saved()
    replace_member("padding", bytes(2_000_000))
    monkeypatch.setattr(sb3_zip, "MAX_BYTES", 1_000_000)
    assert "unpacks to" in refusal(capsys, "export", "model.zip")


def test_export_overwrites_nothing_unasked(capsys):
    saved()
    Path("model.npz").write_text("mine")
    assert "--overwrite" in refusal(capsys, "export", "model.zip")
    assert "ends in .npz" in refusal(capsys, "export", "model.zip", "--out", "model.zip", "--overwrite")
    assert Path("model.npz").read_text() == "mine"


def trained(algorithm, env):
    options = {"learning_starts": 99} if algorithm is DQN else {"n_steps": 2, "batch_size": 4, "n_epochs": 1}
    algorithm("MlpPolicy", env, **options).learn(4).save("model.zip")


def test_a_trained_zip_is_exported_whatever_its_optimiser_holds():
    """torch's safe loader refuses a NumPy number, such as a tuner gives for a setting."""
    options = {
        "n_steps": 2,
        "batch_size": 4,
        "n_epochs": 1,
        "policy_kwargs": {"optimizer_kwargs": {"eps": np.float64(1e-5)}},
    }
    PPO("MlpPolicy", make_vec_env(2), **options).learn(4).save("model.zip")
    assert speed("export", "model.zip") == 0


def drop_the_note():
    """As if it had trained in subprocesses."""
    with zipfile.ZipFile("model.zip") as archive:
        data = json.loads(archive.read("data"))
    del data["speed_training"]
    replace_member("data", json.dumps(data))


@pytest.mark.parametrize("change", [drop_the_note, lambda: None], ids=["no note", "noted"])
@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_only_a_zip_that_was_trained_on_normalised_observations_is_said_to_be(algorithm, change, capsys):
    command = ("export", "model.zip", "--overwrite", "--reflexes", "hard")
    trained(algorithm, VecNormalize(make_vec_env(2)))
    change()
    assert "statistics are not in the zip" in refusal(capsys, *command)
    for env in (make_vec_env(2), VecNormalize(make_vec_env(2), norm_obs=False)):
        trained(algorithm, env)
        change()
        assert speed(*command) == 0
        assert capsys.readouterr().err == ""


def test_a_zip_that_had_a_normaliser_and_has_lost_its_note_and_last_observations_is_refused(capsys):
    trained(PPO, VecNormalize(make_vec_env(2)))
    PPO.load("model.zip", make_vec_env(2)).save("model.zip")
    drop_the_note()
    assert "statistics are not in the zip" in refusal(capsys, "export", "model.zip", "--reflexes", "hard")
