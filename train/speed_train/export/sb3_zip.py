"""Stable-Baselines3's zip: a run's policy written as a stock model, and a user's read without running it."""

import io
import json
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from torch import nn

from speed_agents.driver.learners import LearnerBatch
from speed_agents.policies.archives import read_members, unzip
from speed_agents.policies.network import Layer, Network
from speed_env.encodings import encoding_of_spaces
from speed_env.errors import InputError, errors_from, shown
from speed_env.reflexes import Reflexes, without_me
from speed_env.support.files import write_atomically
from speed_env.support.formats import ENV_VERSION, check_version
from speed_train.learning.actor_critic import actor_and_critic
from speed_train.learning.config import Config
from speed_train.learning.trainer import Candidate
from speed_train.vec_env import SpeedVecEnv

MAX_BYTES = 512 * 2**20
_KIND = "Stable-Baselines3 zip"
_PLAIN_EXTRACTOR = "<class 'stable_baselines3.common.torch_layers.FlattenExtractor'>"
_ACTIVATIONS = {
    "ReLU": "relu",
    "Tanh": "tanh",
    "LeakyReLU": "leaky_relu",
    "ELU": "elu",
    "SiLU": "silu",
    "Sigmoid": "sigmoid",
}


@dataclass(frozen=True)
class _Family:
    """Where a stock policy class keeps the layers that choose the action."""

    hidden: str
    last: str | None
    activation: str
    masked: bool = False


_FAMILIES = {
    "stable_baselines3.common.policies": _Family("mlp_extractor.policy_net", "action_net", "tanh"),
    "sb3_contrib.common.maskable.policies": _Family("mlp_extractor.policy_net", "action_net", "tanh", True),
    "stable_baselines3.dqn.policies": _Family("q_net.q_net", None, "relu"),
}


@dataclass(frozen=True)
class SavedModel:
    network: Network
    reflexes: Reflexes | None
    """Known if the model was trained by `speed train`, or on one of our envs with one set of reflexes."""
    had_vec_normalize: bool


def save_model(path: Path, candidate: Candidate, config: Config) -> None:
    """A stock MaskablePPO with the candidate's weights, which loads without Speed."""
    shared = ("n_steps", "n_epochs", "gamma", "gae_lambda", "clip_range", "vf_coef", "max_grad_norm")
    architecture = {"pi": list(config.layers), "vf": list(config.value_layers)}
    with warnings.catch_warnings(action="ignore"):  # That one env cannot fill a batch.
        model: Any = MaskablePPO(
            "MlpPolicy",
            SpeedVecEnv(
                LearnerBatch(
                    1,
                    "hard",
                    config.reflexes or "hard",
                    config.round_rules,
                    equal_reflexes=True,
                    encoding=config.encoding,
                )
            ),
            batch_size=config.batch_size,
            policy_kwargs={"net_arch": architecture, "activation_fn": nn.ReLU, "ortho_init": False},
            device="cpu",
            **{name: getattr(config, name) for name in shared},
        )
    actor, critic = actor_and_critic(model.policy)
    for module, (weight, bias) in zip(actor + critic, candidate.actor.layers + candidate.critic, strict=True):
        module.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})
    model.num_timesteps = candidate.steps
    model.speed_reflexes, model.speed_env_version = config.reflexes, ENV_VERSION
    file = io.BytesIO()
    model.save(file)
    write_atomically(path, file.getvalue())


def read_model(path: Path) -> SavedModel:
    """It reads the JSON and the tensors. The pickles that `PPO.load` would run are never opened."""
    members = read_members(path, _KIND, MAX_BYTES)
    for name in ("data", "policy.pth"):
        if name not in members:
            raise InputError(f"{path} is not a {_KIND}: it holds no {name!r}")
    with errors_from(f"cannot export {path}"):
        data = _settings(members["data"])
        family = _family(data)
        check_version("its env version", data.get("speed_env_version", 0), 0, ENV_VERSION)
        shape = _section(data, "observation_space").get("_shape")
        encoding = encoding_of_spaces(shape, _section(data, "action_space").get("n"))
        activation, layers = _activation(data, family), _layers(_tensors(members["policy.pth"]), family)
        network = Network(layers, encoding, activation, family.masked)
        carried = data.get("speed_reflexes", _section(data, "observation_space").get("speed_reflexes"))
        reflexes = None if carried is None else Reflexes.parse(without_me(carried))
    return SavedModel(network, reflexes, data.get("_last_original_obs") is not None)


def _settings(text: bytes) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise InputError("its 'data' is not a JSON object")
    return data


def _section(data: Mapping[str, Any], name: str) -> dict[str, Any]:
    """SB3 writes an object's attributes as text beside its pickle."""
    section = data.get(name)
    return section if isinstance(section, dict) else {}


def _family(data: Mapping[str, Any]) -> _Family:
    module = str(_section(data, "policy_class").get("__module__"))
    if module not in _FAMILIES:
        raise InputError(
            f"its policy class is from {shown(module)}; only the MlpPolicy of PPO, MaskablePPO, A2C or DQN "
            "can be exported, but any model can play from Python"
        )
    extractor = _section(data, "policy_kwargs").get("features_extractor_class", _PLAIN_EXTRACTOR)
    if extractor != _PLAIN_EXTRACTOR:
        raise InputError("it has a features extractor of its own, which a policy file cannot hold")
    return _FAMILIES[module]


def _activation(data: Mapping[str, Any], family: _Family) -> str:
    given = _section(data, "policy_kwargs").get("activation_fn")
    if given is None:
        return family.activation
    found = re.fullmatch(r"<class 'torch\.nn\.modules\.activation\.(\w+)'>", str(given))
    if not found or found[1] not in _ACTIVATIONS:
        raise InputError(f"its activation is {shown(given)}; a policy file has {', '.join(_ACTIVATIONS)}")
    return _ACTIVATIONS[found[1]]


def _tensors(data: bytes) -> dict[Any, Any]:
    unzip(data, "its policy.pth", "torch file", MAX_BYTES)  # It is a zip too, and as able to be a bomb.
    try:
        with warnings.catch_warnings(action="ignore"):
            tensors = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
    except Exception:  # torch raises a dozen kinds, with advice to switch the safety off.
        tensors = None
    if not isinstance(tensors, dict):
        raise InputError("its policy.pth is damaged, or holds something other than weights")
    return tensors


def _layers(tensors: Mapping[Any, Any], family: _Family) -> list[Layer]:
    depths = range(sum(str(name).startswith(f"{family.hidden}.") for name in tensors) // 2)
    names = [f"{family.hidden}.{2 * depth}" for depth in depths] + ([family.last] if family.last else [])
    parts = [tensors.get(f"{name}.{part}") for name in names for part in ("weight", "bias")]
    dense = [part for part in parts if isinstance(part, torch.Tensor) and _is_dense(part)]
    if len(dense) < len(parts):
        raise InputError("its weights are not those of a plain MLP")
    # A tensor can repeat one stored number any number of times.
    if 4 * sum(part.numel() for part in dense) > MAX_BYTES:
        raise InputError(f"its weights unpack to more than {MAX_BYTES:,} bytes")
    arrays = [part.detach().float().numpy() for part in dense]
    return list(zip(arrays[::2], arrays[1::2], strict=True))


def _is_dense(tensor: torch.Tensor) -> bool:
    return tensor.is_floating_point() and tensor.layout == torch.strided and tensor.device.type == "cpu"
