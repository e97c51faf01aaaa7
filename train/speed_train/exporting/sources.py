"""From whatever can be exported to its policy file."""

import os
from pathlib import Path
from typing import Any

from torch import nn

from speed_agents.policies.sb3_model import UNKNOWN_REFLEXES, is_model
from speed_env.encodings import encoding_named
from speed_env.errors import InputError, shown
from speed_env.reflexes import Reflexes
from speed_train.exporting.actors import Actor, actor_of_model, actor_of_module
from speed_train.exporting.sb3_zip import read_actor
from speed_train.exporting.writing import write_actor


def export_source(
    model: Any,
    path: Path,
    reflexes: Reflexes | None,
    overwrite: bool,
    *,
    encoding: str | None,
    env: Any = None,
    initial_state: Any = None,
) -> Path:
    actor = _actor_of(model, encoding, env, initial_state)
    if encoding is not None and encoding_named(encoding) != actor.input.encoding:
        raise InputError(f"this model takes the {actor.input.encoding.name} encoding, not {encoding}")
    if (reflexes := reflexes or actor.reflexes) is None:
        raise InputError(UNKNOWN_REFLEXES)
    return write_actor(actor, reflexes, path, overwrite)


def _actor_of(model: Any, encoding: str | None, env: Any, initial_state: Any) -> Actor:
    is_module = isinstance(model, nn.Module) and not is_model(model)
    if env is not None and not is_model(model):
        raise InputError("env is for a Stable-Baselines3 model that is loaded, as by PPO.load")
    if initial_state is not None and not is_module:
        raise InputError("initial_state is for a plain torch module: a Stable-Baselines3 model has its own")
    if isinstance(model, str | os.PathLike):
        return read_actor(Path(model).expanduser())
    if is_model(model):
        return actor_of_model(model, env)
    if not is_module:
        raise InputError(
            f"{shown(model)} cannot be exported: give a Stable-Baselines3 model, its zip or a torch module"
        )
    if encoding is None:
        raise InputError('a torch module needs its encoding: give --encoding (encoding="relative")')
    return actor_of_module(
        model,
        encoding_named(encoding),
        getattr(model, "initial_state", None) if initial_state is None else initial_state,
    )
