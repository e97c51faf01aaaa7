"""Models that an `.npz` cannot hold. Each is compared with the model itself, by the games that they play."""

import functools
import random
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import ARS, QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize
from torch import nn

from speed_agents import Bot, evaluate, from_function, load
from speed_env import InputError
from speed_train import export, make_vec_env
from tests.train.helpers import refusal, speed

LAGGED = "hard,lag=100"


class Squares(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 8)
        self.layer = nn.Linear(space.shape[0], 8)

    def forward(self, observations):
        return self.layer(observations).square()


def stirred(model):
    """With weights far from their tiny first values, and no wish to wait."""
    torch.manual_seed(1)
    for name, parameter in model.policy.named_parameters():
        nn.init.normal_(parameter, std=0.3)
        if name == "action_net.bias":
            parameter.data[0] = -50
    return model


def lstm(env, **more):
    settings = {"lstm_hidden_size": 6, "n_lstm_layers": 2, "net_arch": [8], **more}
    return stirred(
        RecurrentPPO("MlpLstmPolicy", env, n_steps=4, batch_size=8, n_epochs=1, policy_kwargs=settings).learn(
            8
        )
    )


def env():
    return make_vec_env(2, reflexes=LAGGED, encoding="relative", seed=1)


def games_of(player):
    result = evaluate(player, "quick-easy", rules="quick", games=40, seed=1)
    first = load(player).bot(1)
    moves = [first.choose(view) for view in some_views()]
    return result.wins, result.reflexes, moves


@functools.cache
def some_views():
    views = []

    class Noting(Bot):
        def choose(self, view):
            views.append(view)
            return view.moves[0]

    evaluate(Noting, games=6, seed=2)
    return views


def test_an_extractor_an_lstm_normalisation_and_stacked_frames_all_come_back_in_one_file():
    model = lstm(VecFrameStack(VecNormalize(env()), 3), features_extractor_class=Squares)
    path = export(model, "policy")
    assert path == Path("policy.onnx")
    assert games_of(path) == games_of(model)
    assert len(set(games_of(path)[2])) > 3
    assert b"test_onnx" not in path.read_bytes(), "the file tells nothing of the source that it came from"
    assert model.learn(8).num_timesteps == 8, "the model is left fit to train on"


def test_the_command_reads_an_lstm_from_its_zip():
    model = lstm(env(), activation_fn=nn.GELU)
    model.save("model.zip")
    assert "write model.onnx" in refusal_of(lambda: export("model.zip", "model.npz"))
    assert speed("export", "model.zip") == 0
    assert games_of("model.onnx") == games_of(model)


def refusal_of(call):
    with pytest.raises(InputError) as raised:
        call()
    return str(raised.value)


def test_a_distribution_of_values_is_exported_as_its_mean():
    model = stirred(
        QRDQN("MlpPolicy", env(), buffer_size=10, policy_kwargs={"n_quantiles": 3, "net_arch": [8]})
    )
    assert games_of(export(model, "policy"))[1:] == games_of(model)[1:]


def test_a_model_without_a_critic_is_exported():
    model = stirred(ARS("MlpPolicy", env(), zero_policy=False))
    assert games_of(export(model, "policy"))[1:] == games_of(model)[1:]


def test_a_plain_model_stays_an_npz_and_is_not_overwritten_unasked():
    model = stirred(MaskablePPO("MlpPolicy", env()))
    assert export(model, "out/policy") == Path("out/policy.npz")
    assert games_of("out/policy.npz") == games_of(model)
    assert "exists" in refusal_of(lambda: export(model, "out/policy"))


MODULE = """
import torch
from torch import nn

class Remembering(nn.Module):
    initial_state = torch.full((2, 3), 0.5)

    def __init__(self):
        super().__init__()
        torch.manual_seed(1)
        self.cell, self.drop, self.head = nn.GRUCell(55, 6), nn.Dropout(0.5), nn.Linear(6, 5)

    def forward(self, observations, state):
        state = self.cell(5 * observations, state.flatten(1))
        return 9 * self.head(self.drop(state)) - 50 * torch.eye(5)[0], state.reshape(-1, 2, 3)

def trained():
    return Remembering()
"""


def test_the_command_exports_a_torch_module_with_a_memory_from_the_file_that_makes_it(capsys):
    Path("mine.py").write_text(MODULE)
    assert "needs its encoding" in refusal(capsys, "export", "mine.py:trained")
    assert "is a class" in refusal(capsys, "export", "mine.py:Remembering")
    assert "must give (scores, state)" in refusal(capsys, "export", "mine.py:trained", "--encoding", "slots")
    command = ("export", "mine.py:trained", "--encoding", "relative-memory")
    assert "--reflexes" in refusal(capsys, *command)
    assert speed(*command, "--reflexes", "hard") == 0
    exec(MODULE, names := {})
    module = names["trained"]().eval()

    @torch.no_grad()
    def by_hand(observations, masks, state):
        scores, state = module(torch.tensor(observations), torch.tensor(state))
        return np.where(masks, scores, -np.inf).argmax(axis=1), state.numpy()

    held = from_function(by_hand, "relative-memory", initial_state=module.initial_state).at("hard")
    assert games_of("mine.onnx") == games_of(held)


class WithMore(nn.Linear):
    def __init__(self, more):
        super().__init__(108, 5)
        self.more = more

    def forward(self, observations):
        return super().forward(observations), self.more(observations)


@pytest.mark.parametrize("more", [lambda _: None, lambda given: given[:, :1]], ids=["None", "a value"])
def test_an_actor_that_gives_more_than_its_scores_plays_by_its_scores(more):
    module, plain = WithMore(more), nn.Linear(108, 5)
    plain.load_state_dict(module.state_dict())
    paths = [export(each, "policy", encoding="relative", reflexes="hard") for each in (module, plain)]
    assert games_of(paths[0]) == games_of(paths[1])


def test_gymnasiums_stack_and_normaliser_come_back_in_the_file():
    one = gymnasium.make("Speed-v0", encoding="relative")
    one = gymnasium.wrappers.FrameStackObservation(gymnasium.wrappers.NormalizeObservation(one), 3)
    model = stirred(MaskablePPO("MlpPolicy", one, n_steps=32, batch_size=32, n_epochs=1).learn(32))
    assert games_of(export(model, "policy")) == games_of(model)


class Noisy(nn.Module):
    def forward(self, observations):
        return torch.rand_like(observations[:, :5])


class Mixing(nn.Module):
    def forward(self, observations):
        return (observations - observations.mean(0)).reshape(-1, 12, 9).sum(1)[:, :5]


class Restless(nn.Module):
    def forward(self, observations):
        return observations[:, :5] * 0 + torch.eye(5)[random.randrange(5)]


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (Noisy, "draws random numbers"),
        (Mixing, "alone otherwise than in a batch"),
        (Restless, "would not choose as the model does"),
    ],
)
def test_a_file_that_would_not_choose_as_the_model_does_is_not_written(module, message):
    assert message in refusal_of(lambda: export(module(), "policy", encoding="relative", reflexes="hard"))
    assert not list(Path().iterdir())


def test_a_module_fresh_from_training_is_exported_and_damage_to_its_weights_is_noticed():
    exec(MODULE, names := {})
    module = names["trained"]()
    learned = nn.Parameter(module.initial_state)
    module.last = module(torch.ones(1, 55), torch.ones(1, 2, 3))[0]
    path = export(module, "policy", encoding="relative-memory", reflexes="hard", initial_state=learned)
    weights = module.cell.weight_ih.detach().numpy().tobytes()
    path.write_bytes(path.read_bytes().replace(weights, bytes(len(weights))))
    assert "weights are damaged" in refusal_of(lambda: load(path))


@pytest.mark.parametrize(
    ("model", "path", "message"),
    [
        (nn.Linear(108, 4), "policy", r"5 scores a game, but for two games it gave \(2, 4\)"),
        (WithMore(lambda given: given[:, :8]), "policy", "If it has a memory, give initial_state"),
        (nn.Linear(108, 5), "policy.pt", "ends in .npz or .onnx"),
        (lambda observations: observations, "policy", "cannot be exported"),
        ("gone.zip", "policy", "cannot read"),
    ],
)
def test_what_cannot_be_exported_is_refused(model, path, message):
    with pytest.raises(InputError, match=message):
        export(model, path, encoding="relative")
