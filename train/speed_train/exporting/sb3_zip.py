"""Stable-Baselines3's zip: a run's policy written as a stock model, and a user's read without running it."""

import base64
import io
import json
import pickletools
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from torch import nn

from speed_agents.driver.learners import LearnerBatch
from speed_agents.policies.archives import read_members, unzip
from speed_agents.policies.model_input import ModelInput
from speed_agents.policies.sb3_model import saw_other_observations
from speed_agents.policies.sb3_note import Training, training_on_record
from speed_env.encodings import Encoding, encoding_of_spaces
from speed_env.errors import InputError, errors_from, shown
from speed_env.support.files import write_atomically
from speed_env.support.formats import ENV_VERSION, check_version
from speed_env.user_text import printable
from speed_train.exporting.actors import Actor, Lstm, linear
from speed_train.learning.actor_critic import MODULES, actor_and_critic
from speed_train.learning.config import Config
from speed_train.learning.trainer import Candidate
from speed_train.vec_env import SpeedVecEnv

MAX_BYTES = 512 * 2**20
_KIND, _OPTIMISER = "Stable-Baselines3 zip", "policy.optimizer.pth"
_PLAIN_EXTRACTOR = "<class 'stable_baselines3.common.torch_layers.FlattenExtractor'>"
_WITHOUT_WEIGHTS = (
    "ReLU|ReLU6|Tanh|LeakyReLU|ELU|SELU|CELU|GELU|SiLU|Mish|Sigmoid|Softplus|Softsign|Hardtanh|Hardswish"
)
_FROM_PYTHON = (
    "load it in Python, and give it to speed_train.export or name it as in `speed export mine.py:model`"
)


@dataclass(frozen=True)
class _Family:
    """Where a stock policy class keeps the layers that choose the action."""

    hidden: str
    last: str | None
    activation: str
    masked: bool = False
    has_lstm: bool = False


_ACTOR_CRITIC = ("mlp_extractor.policy_net", "action_net", "Tanh")
_FAMILIES = {
    "stable_baselines3.common.policies": _Family(*_ACTOR_CRITIC),
    "sb3_contrib.common.maskable.policies": _Family(*_ACTOR_CRITIC, masked=True),
    "sb3_contrib.common.recurrent.policies": _Family(*_ACTOR_CRITIC, has_lstm=True),
    "stable_baselines3.dqn.policies": _Family("q_net.q_net", None, "ReLU"),
}


class _UnusedAdam:
    """It is saved as a new Adam is. Making a real one imports torch's compiler, which takes over a second."""

    def __init__(self, parameters: Iterable[torch.Tensor], lr: float) -> None:
        self._group = {"lr": lr, "betas": (0.9, 0.999), "eps": 1e-5, "weight_decay": 0}
        self._group["params"] = [place for place, _ in enumerate(parameters)]

    def state_dict(self) -> dict[str, Any]:
        return {"state": {}, "param_groups": [self._group]}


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
                    config.learners_reflexes[0],
                    config.round_rules,
                    equal_reflexes=True,
                    encoding=config.encoding,
                )
            ),
            batch_size=config.batch_size,
            policy_kwargs={
                "net_arch": architecture,
                "activation_fn": MODULES[config.activation],
                "ortho_init": False,
                "optimizer_class": _UnusedAdam,
            },
            device="cpu",
            **{name: getattr(config, name) for name in shared},
        )
    del model.policy_kwargs["optimizer_class"]
    actor, critic = actor_and_critic(model.policy)
    for module, (weight, bias) in zip(actor + critic, candidate.actor.layers + candidate.critic, strict=True):
        module.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})
    model.num_timesteps = candidate.steps
    model.speed_reflexes, model.speed_env_version = str(config.learners_reflexes[0]), ENV_VERSION
    file = io.BytesIO()
    model.save(file)
    write_atomically(path, file.getvalue())


def read_actor(path: Path) -> Actor:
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
        try:
            encoding = encoding_of_spaces(shape, _section(data, "action_space").get("n"))
        except InputError as error:
            raise InputError(
                f"{error}. If its frames were stacked, or it takes a Dict, {_FROM_PYTHON}"
            ) from None
        has_optimised = bool(
            data.get("start_time") or (_OPTIMISER in members and _tensors(members, _OPTIMISER).get("state"))
        )
        training = training_on_record(data, _section(data, "observation_space"), has_optimised)
        _check_plain_env(data, training, encoding)
        tensors, activation = _tensors(members, "policy.pth"), _activation(data, family)
        try:
            stages = _stages(tensors, family, activation)
            memory_size = stages[0].memory_size if isinstance(stages[0], Lstm) else 0
            actor = Actor(
                ModelInput(encoding, memory_size=memory_size), stages, family.masked, training.reflexes
            )
            actor(**actor.examples(1))
        except InputError:
            raise
        except (RuntimeError, TypeError, ValueError, IndexError):
            raise InputError("the shapes of its weights do not fit together") from None
    return actor


def _check_plain_env(data: Mapping[str, Any], training: Training, encoding: Encoding) -> None:
    if training.other_wrapper:
        name = printable(training.other_wrapper[:300])
        raise InputError(
            f"its env had a wrapper that may change what it sees or does ({name}), so {_FROM_PYTHON}"
        )
    last = _largest_bytes(_section(data, "_last_obs").get(":serialized:"))
    is_on_policy = "rollout_buffer_class" in data  # The others keep original observations in any case.
    had_normaliser = is_on_policy and data.get("_last_original_obs") is not None
    values = np.frombuffer(last, np.float32, len(last) // 4) if last else None
    if saw_other_observations(training, encoding, values, had_normaliser):
        raise InputError(
            "its observations were normalised or otherwise changed, and the statistics are not in the zip, "
            f"so {_FROM_PYTHON}"
        )


def _largest_bytes(pickled: Any) -> bytes:
    """An array's numbers, from a listing of its pickle. Nothing in it is run."""
    try:
        listing = pickletools.genops(base64.b64decode(pickled))
        return bytes(max((value for _, value, _ in listing if isinstance(value, bytes | bytearray)), key=len))
    except (ValueError, TypeError, MemoryError):
        return b""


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
            f"its policy class is from {shown(module)}; only that of PPO, MaskablePPO, RecurrentPPO, A2C "
            f"or DQN can be read from a zip: {_FROM_PYTHON}"
        )
    extractor = _section(data, "policy_kwargs").get("features_extractor_class", _PLAIN_EXTRACTOR)
    if extractor != _PLAIN_EXTRACTOR:
        raise InputError(
            f"it has a features extractor of its own, whose code a zip must not run: {_FROM_PYTHON}"
        )
    return _FAMILIES[module]


def _activation(data: Mapping[str, Any], family: _Family) -> str:
    given = _section(data, "policy_kwargs").get("activation_fn")
    if given is None:
        return family.activation
    found = re.fullmatch(rf"<class 'torch\.nn\.modules\.activation\.({_WITHOUT_WEIGHTS})'>", str(given))
    if not found:
        raise InputError(f"its activation is {shown(given)}: {_FROM_PYTHON}")
    return found[1]


def _tensors(members: Mapping[str, bytes], name: str) -> dict[Any, Any]:
    unzip(members[name], f"its {name}", "torch file", MAX_BYTES)  # It is a zip too, and can be a bomb.
    try:
        with warnings.catch_warnings(action="ignore"):
            tensors = torch.load(io.BytesIO(members[name]), map_location="cpu", weights_only=True)
    except Exception:  # torch raises a dozen kinds, with advice to switch the safety off.
        tensors = None
    if not isinstance(tensors, dict):
        raise InputError(f"its {name} is damaged, or holds something other than weights")
    return tensors


def _stages(tensors: Mapping[Any, Any], family: _Family, activation: str) -> list[nn.Module]:
    depths = range(sum(str(name).startswith(f"{family.hidden}.") for name in tensors) // 2)
    names = [f"{family.hidden}.{2 * depth}" for depth in depths] + ([family.last] if family.last else [])
    lstm_depths = range(
        sum(str(name).startswith("lstm_actor.weight_ih") for name in tensors) if family.has_lstm else 0
    )
    lstm = [
        [
            tensors.get(f"lstm_actor.{part}_l{depth}")
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        ]
        for depth in lstm_depths
    ]
    layers = [[tensors.get(f"{name}.{part}") for part in ("weight", "bias")] for name in names]
    parts: list[Any] = [part for layer in lstm + layers for part in layer]
    if not layers or not all(isinstance(part, torch.Tensor) and _is_dense(part) for part in parts):
        raise InputError("its weights are not those of a plain MLP")
    # A tensor can repeat one stored number any number of times.
    if 4 * sum(part.numel() for part in parts) > MAX_BYTES:
        raise InputError(f"its weights unpack to more than {MAX_BYTES:,} bytes")
    if not all(part.isfinite().all() for part in parts):
        raise InputError("it has weights that are NaN or infinite")
    stages = [each for layer in layers for each in (linear(*cast(Any, layer)), getattr(nn, activation)())]
    return [*([Lstm(cast(Any, lstm))] if lstm else []), *stages[:-1]]


def _is_dense(tensor: torch.Tensor) -> bool:
    return tensor.is_floating_point() and tensor.layout == torch.strided and tensor.device.type == "cpu"
