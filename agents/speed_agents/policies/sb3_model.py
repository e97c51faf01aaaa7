"""A Stable-Baselines3 model held in Python, playing as it does in its own env. It imports no torch."""

import inspect
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from speed_agents.policies.function import FunctionPolicy
from speed_agents.policies.sb3_wrappers import ModelEnv
from speed_agents.policy import CODE_REFLEXES
from speed_env.encodings import encoding_of_spaces
from speed_env.errors import InputError, shown
from speed_env.reflexes import Reflexes, without_me
from speed_env.support.arrays import Array


def is_model(value: object) -> bool:
    return hasattr(value, "predict") and hasattr(value, "observation_space")


def model_policy(model: Any, env: Any = None) -> tuple[FunctionPolicy, Reflexes, str]:
    """It takes the likeliest action. Also gives the reflexes that it was trained with, and any doubt."""
    if env is not None and not hasattr(env, "step"):
        raise InputError(f"env must be an env, such as VecNormalize.load(path, venv), not {shown(env)}")
    takes_masks = "action_masks" in inspect.signature(model.predict).parameters
    own = ModelEnv(getattr(model, "env", None) if env is None else env, takes_masks)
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
    predictor = _Predictor(model, own.steps, encoding.size, takes_masks)
    policy = FunctionPolicy(
        predictor, encoding, type(model).__name__, np.zeros(predictor.state_size, np.float32)
    )
    return policy, *_reflexes_of(model, own, is_own_env=env is None)


def _reflexes_of(model: Any, own: ModelEnv, is_own_env: bool) -> tuple[Reflexes, str]:
    """`speed train` notes them on the model, and our envs on their space, which is saved with it."""
    space, noted = model.observation_space, getattr(model, "speed_reflexes", None)
    spelling = noted or getattr(space, "speed_reflexes", None)
    carried = Reflexes.parse(without_me(spelling)) if spelling else None
    if own.has_reflexes and (is_own_env or carried is None):
        if own.reflexes is None:
            return CODE_REFLEXES, "its env has several"
        has_trained_there = getattr(model, "_last_obs", None) is not None
        is_sure = has_trained_there or carried in (None, own.reflexes)
        return own.reflexes, "" if is_sure else f"it was made at {carried}, which its env does not have"
    if carried is None:
        return CODE_REFLEXES, "it does not carry them"
    is_sure = noted or not getattr(space, "speed_in_subprocess", False)
    return carried, "" if is_sure else "its env was in another process, where they may have changed"


def _check_statistics(model: Any, own: ModelEnv) -> None:
    """A saved model keeps its last observation, and Speed's own never leave the range from 0 to 1."""
    advice = "give its statistics, as in load(model, env=VecNormalize.load(path, venv))"
    if normalisers := [step for step in own.steps if not isinstance(step, int)]:
        if getattr(model, "num_timesteps", 0) and any(each.obs_rms.count < 1 for each in normalisers):
            raise InputError(f"this model's VecNormalize is a new one, which has seen nothing: {advice}")
        return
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

    def __init__(self, model: Any, steps: Sequence[Any], size: int, takes_masks: bool) -> None:
        self._model, self.steps, self.takes_masks = model, steps, takes_masks
        layers, _, units = getattr(getattr(model, "policy", model), "lstm_hidden_state_shape", (0, 1, 0))
        self._lstm_shape, self.state_size = (2, layers, units), 2 * layers * units
        for frames in (step for step in steps if isinstance(step, int)):
            size *= frames
            self.state_size += size

    def __call__(self, observations: Array, masks: Array, state: Array) -> tuple[Any, Array]:
        used = 0
        for step in self.steps:
            if isinstance(step, int):
                width = observations.shape[1]
                observations = np.hstack([state[:, used + width : used + step * width], observations])
                state[:, used : used + step * width] = observations
                used += step * width
            else:
                observations = step.normalize_obs(observations)
        options: dict[str, Any] = {"action_masks": masks} if self.takes_masks else {}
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
