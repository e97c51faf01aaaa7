"""The checkpoint: all that a run needs to go on, as an `.npz` without pickle."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from speed_agents.policies.archives import read_arrays, scalar, write_arrays
from speed_agents.policies.network import Layer, Network
from speed_agents.policies.policy_file import arrays_of_layers
from speed_env.errors import InputError, errors_from, number, whole_number
from speed_env.support.arrays import Array
from speed_env.support.formats import Format
from speed_train.learning.config import Config, differences
from speed_train.learning.config_file import parse_settings, to_toml
from speed_train.learning.trainer import Candidate, Point, Trainer

FORMAT = Format("speed-checkpoint", "checkpoint", 1, version_key="format_version")
MAX_BYTES = 512 * 2**20
_MOMENTS = ("exp_avg", "exp_avg_sq")
_MOST = 2**62


def save_checkpoint(path: Path, trainer: Trainer) -> None:
    policy, opponents = trainer.model.policy, trainer.opponents
    arrays: dict[str, Any] = {
        **FORMAT.header,
        "config": to_toml(trainer.config),
        "stages": trainer.stages,
        "steps": trainer.steps,
        "seconds": trainer.seconds,
        "curve": np.array(trainer.curve, np.float64),
        "best/steps": trainer.best.steps,
        **arrays_of_layers(trainer.best.actor.layers, "best/actor/"),
        **arrays_of_layers(trainer.best.critic, "best/critic/"),
        "league/win_rates": np.array([member.win_rate for member in opponents.members]),
        "league/selves": len(opponents.past_selves),
    }
    for name, parameter in policy.named_parameters():
        arrays[f"weights/{name}"] = parameter.detach().cpu().numpy()
        for part, values in policy.optimizer.state[parameter].items():
            arrays[f"{part}/{name}"] = values.cpu().numpy()
    for place, member in enumerate(opponents.past_selves):
        assert isinstance(member.player.policy, Network)
        arrays[f"league/{place}/steps"] = member.frozen_at
        arrays |= arrays_of_layers(member.player.policy.layers, f"league/{place}/")
    write_arrays(path, arrays)


def load_checkpoint(path: Path, trainer: Trainer) -> None:
    """Bring a new trainer to where the checkpoint was made."""
    arrays = read_arrays(path, "checkpoint", MAX_BYTES)
    with errors_from(f"cannot go on from the checkpoint {path}"):
        FORMAT.read(arrays, scalar)
        made_with = Config().changed(
            parse_settings(str(scalar(arrays, "config")), "its config", is_stored=True)
        )
        if changes := differences(made_with, trainer.config):
            raise InputError(f"it was made with other settings: {changes}")
        _restore_progress(arrays, trainer)
        _restore_model(arrays, trainer)
        _restore_league(arrays, trainer)


def _restore_progress(arrays: Mapping[str, Array], trainer: Trainer) -> None:
    trainer.stages = _count(arrays, "stages")
    trainer.model.num_timesteps = _count(arrays, "steps")
    trainer.seconds = number("seconds", scalar(arrays, "seconds"), 0, _MOST)
    curve = arrays.get("curve", np.zeros(0))
    if curve.dtype.kind != "f" or curve.shape[1:] != (len(Point._fields),):
        raise InputError("its learning curve is missing or damaged")
    trainer.curve = [Point(*row) for row in curve.tolist()]
    new = trainer.best
    trainer.best = Candidate(
        Network(
            _layers_like(new.actor.layers, arrays, "best/actor/"), new.actor.encoding, new.actor.activation
        ),
        _layers_like(new.critic, arrays, "best/critic/"),
        _count(arrays, "best/steps"),
    )


@torch.no_grad()
def _restore_model(arrays: Mapping[str, Array], trainer: Trainer) -> None:
    policy = trainer.model.policy
    for name, parameter in policy.named_parameters():
        parameter.copy_(torch.from_numpy(_numbers(arrays, f"weights/{name}", parameter.shape)))
        state = policy.optimizer.state[parameter]
        state["step"] = torch.tensor(number(f"step/{name}", scalar(arrays, f"step/{name}"), 1, _MOST))
        for moment in _MOMENTS:
            values = _numbers(arrays, f"{moment}/{name}", parameter.shape)
            state[moment] = torch.from_numpy(values).to(parameter.device)


def _restore_league(arrays: Mapping[str, Array], trainer: Trainer) -> None:
    opponents, like = trainer.opponents, trainer.best.actor
    for place in range(_count(arrays, "league/selves", trainer.config.league_size)):
        network = Network(
            _layers_like(like.layers, arrays, f"league/{place}/"), like.encoding, like.activation
        )
        trainer.add_self(network, _count(arrays, f"league/{place}/steps"))
    win_rates = _numbers(arrays, "league/win_rates", [len(opponents.members)], np.float64)
    for member, win_rate in zip(opponents.members, win_rates.tolist(), strict=True):
        member.win_rate = number("a win rate in the league", win_rate, 0, 1)


def _count(arrays: Mapping[str, Array], name: str, most: int = _MOST) -> int:
    return whole_number(name, scalar(arrays, name), 0, most)


def _numbers(arrays: Mapping[str, Array], name: str, shape: Sequence[int], dtype: type = np.float32) -> Array:
    if name not in arrays or arrays[name].shape != tuple(shape) or arrays[name].dtype != dtype:
        raise InputError(f"it has no {name} of shape {tuple(shape)}")
    if not np.isfinite(arrays[name]).all():
        raise InputError(f"{name} has values that are NaN or infinite")
    return arrays[name].copy()


def _layers_like(layers: Sequence[Layer], arrays: Mapping[str, Array], prefix: str) -> list[Layer]:
    return [
        (
            _numbers(arrays, f"{prefix}weight_{depth}", weight.shape),
            _numbers(arrays, f"{prefix}bias_{depth}", bias.shape),
        )
        for depth, (weight, bias) in enumerate(layers)
    ]
