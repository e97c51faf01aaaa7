"""A Stable-Baselines3 model held in Python, playing as it does in its own env. It imports no torch."""

import inspect
import math
from typing import Any

import numpy as np
from gymnasium import spaces

from speed_agents.policies.function import FunctionPolicy
from speed_agents.policies.model_input import MASK, OBSERVATION, ModelInput, Stack
from speed_agents.policies.sb3_note import Training, env_trained_in, training_on_record
from speed_agents.policies.sb3_wrappers import ModelEnv, read_env
from speed_env.encodings import Encoding, encoding_of_spaces
from speed_env.errors import InputError, shown
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array
from speed_env.user_text import printable

UNKNOWN_REFLEXES = (
    "the reflexes that this model trained with are not on record, or were several: "
    'state them, as in reflexes="hard" (--reflexes hard)'
)
_GIVE_STATISTICS = "give its statistics, as in load(model, env=VecNormalize.load(path, venv))"


def is_model(value: object) -> bool:
    return hasattr(value, "predict") and hasattr(value, "observation_space")


class HeldModel:
    """It takes the likeliest action. A given `env` states what stands between the game and the model."""

    def __init__(self, model: Any, env: Any = None) -> None:
        if env is not None and not hasattr(env, "step"):
            raise InputError(f"env must be an env, such as VecNormalize.load(path, venv), not {shown(env)}")
        if env is None and not hasattr(model, "env"):
            raise InputError(
                f"a bare {type(model).__name__} does not tell how its observations were normalised or "
                "stacked: give the whole model, or load(policy, env=model.env, reflexes=...)"
            )
        self._model, self.name = model, type(model).__name__
        self.masked = "action_masks" in inspect.signature(model.predict).parameters
        layers, _, units = getattr(getattr(model, "policy", model), "lstm_hidden_state_shape", (0, 1, 0))
        self._lstm_shape = (layers, 2, units)
        training, found = _training_of(model), read_env(model.env if env is None else env)
        self.reflexes: Reflexes | None = training.reflexes
        _check_wrapper(found.other_wrapper or (training.other_wrapper if env is None else None))
        self.input = _input_of(model, found, math.prod(self._lstm_shape))
        if found.normaliser_count:
            _check_statistics(model, training, found.normaliser_count)
        else:
            _check_observations(model, training, self.input.encoding, is_stated=env is not None)

    def policy(self) -> FunctionPolicy:
        return FunctionPolicy(self, self.input.encoding, self.name, np.zeros(self.input.state_size, "f4"))

    def __call__(self, observations: Array, masks: Array, state: Array) -> tuple[Any, Array]:
        given, stacks, memory = self.input.prepare(np, observations, masks.astype(np.float32), state)
        options: dict[str, Any] = {"action_masks": masks} if self.masked else {}
        if self.input.memory_size:
            hidden = np.ascontiguousarray(memory.reshape(-1, *self._lstm_shape).transpose(2, 1, 0, 3))
            options |= {"state": tuple(hidden), "episode_start": np.zeros(len(state), bool)}
        actions, remembered = self._model.predict(given, deterministic=True, **options)
        if self.input.memory_size:
            memory = np.stack(remembered).transpose(2, 1, 0, 3).reshape(len(state), -1)
        elif remembered is not None:
            raise InputError(
                f"{self.name} has a memory of a kind that is not known here: "
                "make it a player with from_function(..., initial_state=...)"
            )
        return actions, np.hstack([*stacks, memory])


def _training_of(model: Any) -> Training:
    if not hasattr(model, "start_time"):  # A bare policy.
        return Training()
    has_optimised = bool(getattr(getattr(model.policy, "optimizer", None), "state", None))
    recorded = training_on_record(vars(model), vars(model.observation_space), has_optimised)
    if recorded.normaliser_count is not None or recorded.reflexes:
        return recorded
    is_new = not (model.start_time or has_optimised)
    return Training(read_env(model.env if is_new else env_trained_in(model)).reflexes)


def _check_wrapper(name: str | None) -> None:
    if name is not None:
        raise InputError(
            f"the model's env has a wrapper that may change what it sees or does: {printable(name[:300])}. "
            "Do its work in a from_function player. If it changes neither, give load(model, env=...) "
            "an env without it"
        )


def _check_statistics(model: Any, training: Training, count: float) -> None:
    if training.normaliser_count == 0:
        raise InputError("this model was not trained on normalised observations, and its env now gives them")
    # Statistics that were saved a little before the model will do.
    if getattr(model, "num_timesteps", 0) and count < (training.normaliser_count or 2) / 2:
        raise InputError(
            f"this normaliser has seen only {count:,.0f} of the model's observations: {_GIVE_STATISTICS}"
        )


def _check_observations(model: Any, training: Training, encoding: Encoding, is_stated: bool) -> None:
    last = getattr(model, "_last_obs", None)
    last = last.get(OBSERVATION) if isinstance(last, dict) else last
    is_on_policy = hasattr(model, "rollout_buffer")  # The others keep original observations in any case.
    had_normaliser = not is_stated and is_on_policy and model._last_original_obs is not None
    if saw_other_observations(training, encoding, last, had_normaliser):
        raise InputError(
            f"this model was trained on normalised observations: {_GIVE_STATISTICS}. "
            "If something else changed them, do its work in a from_function player"
        )


def saw_other_observations(
    training: Training, encoding: Encoding, last: Array | None, had_normaliser: bool
) -> bool:
    """A model keeps its last observations, which show what happened where Speed cannot look."""
    if training.normaliser_count:
        return True
    if last is None:
        return had_normaliser and training.normaliser_count is None
    if last.size % encoding.size or not ((last >= 0) & (last <= 1)).all():
        return True
    one_hot = last.reshape(-1, encoding.size)[:, encoding.parts.get("gap") or encoding.parts["tops"]]
    return not (np.isin(one_hot, (0, 1)).all() and (one_hot.sum(axis=1) <= 2).all())


def _input_of(model: Any, found: ModelEnv, memory_size: int) -> ModelInput:
    space, actions = model.observation_space, model.action_space
    is_dict = isinstance(space, spaces.Dict) and set(space) == {OBSERVATION, MASK}
    shapes = {part: each.shape for part, each in space.items()} if is_dict else {OBSERVATION: space.shape}
    stacks = [step.frames for step in found.steps if isinstance(step, Stack) and step.part == OBSERVATION]
    shape = shapes[OBSERVATION]
    if stacks and shape and math.prod(shape) % math.prod(stacks) == 0:
        shape = (math.prod(shape) // math.prod(stacks),)
    try:
        is_plain = isinstance(actions, spaces.Discrete) and not actions.start
        encoding = encoding_of_spaces(shape, actions.n if is_plain else actions)
    except InputError as error:
        raise InputError(f"{error}. If its frames were stacked, give its env: load(model, env=...)") from None
    if found.has_both_seats and (stacks or memory_size):
        raise InputError(
            "this model's memory or stacked frames ran over the steps of both seats, and a player is asked "
            "only at its own decisions: train it on Speed-v0 or make_vec_env, or give one of them as env=..."
        )
    return ModelInput(encoding, found.steps, shapes, memory_size)
