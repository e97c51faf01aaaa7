"""The checkpoint: all that a run needs to go on, as an `.npz` without pickle."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import AllowInfNan, Field

from speed_agents.policies.archives import read_arrays, scalar, write_arrays
from speed_agents.policies.network import Layer, Network
from speed_agents.policies.policy_file import arrays_of_layers
from speed_env.errors import InputError, errors_from, number, whole_number
from speed_env.support.arrays import Array
from speed_env.support.formats import Format
from speed_env.support.schemas import Schema, parsed
from speed_train.learning.config import Config, Share, differences
from speed_train.learning.config_file import parse_settings, to_toml
from speed_train.learning.trainer import Candidate, Point, Trainer

FORMAT = Format("speed-checkpoint", "checkpoint", 1, version_key="format_version")
MAX_BYTES = 512 * 2**20
_Count = Annotated[int, Field(ge=0, le=2**62)]
_Point = Annotated[list[Annotated[float, AllowInfNan()]], Field(min_length=6, max_length=6)]


class _Progress(Schema):
    config: str
    stages: _Count
    steps: _Count
    seconds: float = Field(ge=0)
    curve: list[_Point] = Field(min_length=1, fail_fast=True)
    best_steps: _Count = Field(alias="best/steps")
    selves: _Count = Field(alias="league/selves")
    win_rates: list[Share] = Field(alias="league/win_rates", fail_fast=True)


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
        names = {field.alias or name for name, field in _Progress.model_fields.items()}
        progress = parsed(_Progress, {name: arrays[name].tolist() for name in names & arrays.keys()})
        made_with = Config().changed(parse_settings(progress.config, "its config", is_stored=True))
        if changes := differences(made_with, trainer.config):
            raise InputError(f"it was made with other settings: {changes}")
        trainer.stages, trainer.seconds = progress.stages, progress.seconds
        trainer.model.num_timesteps, trainer.curve = progress.steps, [Point(*row) for row in progress.curve]
        critic = _layers_like(trainer.best.critic, arrays, "best/critic/")
        trainer.best = Candidate(_network(trainer, arrays, "best/actor/"), critic, progress.best_steps)
        _restore_model(arrays, trainer)
        for place in range(progress.selves):
            steps = whole_number(f"league/{place}/steps", scalar(arrays, f"league/{place}/steps"), 0, 2**62)
            trainer.add_self(_network(trainer, arrays, f"league/{place}/"), steps)
        if len(progress.win_rates) != len(members := trainer.opponents.members):
            raise InputError(f"it has {len(progress.win_rates)} win rates for {len(members)} opponents")
        for member, win_rate in zip(members, progress.win_rates, strict=True):
            member.win_rate = win_rate


@torch.no_grad()
def _restore_model(arrays: Mapping[str, Array], trainer: Trainer) -> None:
    policy = trainer.model.policy
    for name, parameter in policy.named_parameters():
        parameter.copy_(torch.from_numpy(_numbers(arrays, f"weights/{name}", parameter.shape)))
        state = policy.optimizer.state[parameter]
        state["step"] = torch.tensor(number(f"step/{name}", scalar(arrays, f"step/{name}"), 1, 2**62))
        for moment in ("exp_avg", "exp_avg_sq"):
            values = _numbers(arrays, f"{moment}/{name}", parameter.shape)
            state[moment] = torch.from_numpy(values).to(parameter.device)


def _numbers(arrays: Mapping[str, Array], name: str, shape: Sequence[int]) -> Array:
    if name not in arrays or arrays[name].shape != tuple(shape) or arrays[name].dtype != np.float32:
        raise InputError(f"it has no {name} of shape {tuple(shape)}")
    if not np.isfinite(arrays[name]).all():
        raise InputError(f"{name} has values that are NaN or infinite")
    return arrays[name].copy()


def _network(trainer: Trainer, arrays: Mapping[str, Array], prefix: str) -> Network:
    like = trainer.best.actor
    return Network(_layers_like(like.layers, arrays, prefix), like.encoding, like.activation)


def _layers_like(layers: Sequence[Layer], arrays: Mapping[str, Array], prefix: str) -> list[Layer]:
    return [
        (
            _numbers(arrays, f"{prefix}weight_{depth}", weight.shape),
            _numbers(arrays, f"{prefix}bias_{depth}", bias.shape),
        )
        for depth, (weight, bias) in enumerate(layers)
    ]
