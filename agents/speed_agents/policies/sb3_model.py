"""A Stable-Baselines3 model held in Python, playing as it does in its own env. It imports no torch."""

import inspect
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from speed_agents.policies.function import FunctionPolicy
from speed_agents.policies.sb3_wrappers import ModelEnv
from speed_env.encodings import encoding_of_spaces
from speed_env.errors import InputError
from speed_env.reflexes import Reflexes, without_me
from speed_env.support.arrays import Array


def is_model(value: object) -> bool:
    return hasattr(value, "predict") and hasattr(value, "observation_space")


def model_policy(model: Any, env: Any = None) -> tuple[FunctionPolicy, Reflexes | None]:
    """It takes the likeliest action. Also gives the reflexes that it was trained with, if those are known."""
    own = ModelEnv(getattr(model, "env", None) if env is None else env)
    _check_statistics(model, own)
    space, shape = model.action_space, model.observation_space.shape
    if own.stacked > 1 and shape and len(shape) == 1 and shape[0] % own.stacked == 0:
        shape = (shape[0] // own.stacked,)
    try:
        encoding = encoding_of_spaces(
            shape, space.n if isinstance(space, spaces.Discrete) and not space.start else space
        )
    except InputError as error:
        raise InputError(f"{error}. If its frames were stacked, give its env: load(model, env=...)") from None
    predictor = _Predictor(model, own.steps, encoding.size)
    policy = FunctionPolicy(
        predictor, encoding, type(model).__name__, np.zeros(predictor.state_size, np.float32)
    )
    return policy, own.reflexes if own.has_reflexes else _carried_reflexes(model)


def _carried_reflexes(model: Any) -> Reflexes | None:
    """`speed train` notes them on the model, and our envs on their space, which is saved with it."""
    spelling = getattr(model, "speed_reflexes", None) or getattr(
        model.observation_space, "speed_reflexes", None
    )
    return Reflexes.parse(without_me(spelling)) if spelling else None


def _check_statistics(model: Any, own: ModelEnv) -> None:
    """A saved model keeps its last observation, and Speed's own never leave the range from 0 to 1."""
    if own.normalises:
        return
    advice = "give its statistics, as in load(model, env=VecNormalize.load(path, venv))"
    last = getattr(model, "_last_obs", None)
    if isinstance(last, np.ndarray) and (last.min() < 0 or last.max() > 1):
        raise InputError(f"this model was trained on normalised observations: {advice}")
    is_on_policy = hasattr(model, "rollout_buffer")  # The others set this without VecNormalize too.
    if last is None and is_on_policy and getattr(model, "_last_original_obs", None) is not None:
        warnings.warn(
            f"this model was trained under VecNormalize. Unless norm_obs was off, {advice}", stacklevel=5
        )


class _Predictor:
    """A game's state is its stacked frames, and then the LSTM's hidden and cell states."""

    def __init__(self, model: Any, steps: Sequence[Any], size: int) -> None:
        self._model, self._steps = model, steps
        self._takes_masks = "action_masks" in inspect.signature(model.predict).parameters
        layers, _, units = getattr(getattr(model, "policy", model), "lstm_hidden_state_shape", (0, 1, 0))
        self._lstm_shape, self.state_size = (2, layers, units), 2 * layers * units
        for frames in (step for step in steps if isinstance(step, int)):
            size *= frames
            self.state_size += size

    def __call__(self, observations: Array, masks: Array, state: Array) -> tuple[Any, Array]:
        used = 0
        for step in self._steps:
            if isinstance(step, int):
                width = observations.shape[1]
                observations = np.hstack([state[:, used + width : used + step * width], observations])
                state[:, used : used + step * width] = observations
                used += step * width
            else:
                observations = step.normalize_obs(observations)
        options: dict[str, Any] = {"action_masks": masks} if self._takes_masks else {}
        if has_lstm := used < self.state_size:
            hidden = state[:, used:].reshape(-1, *self._lstm_shape).transpose(1, 2, 0, 3)
            options |= {
                "state": tuple(np.ascontiguousarray(hidden)),
                "episode_start": np.zeros(len(state), bool),
            }
        actions, memory = self._model.predict(observations, deterministic=True, **options)
        if has_lstm:
            state[:, used:] = np.stack(memory).transpose(2, 0, 1, 3).reshape(len(state), -1)
        elif memory is not None:
            raise InputError(
                f"{type(self._model).__name__} has a memory of a kind that is not known here: "
                "make it a player with from_function(..., initial_state=...)"
            )
        return actions, state
