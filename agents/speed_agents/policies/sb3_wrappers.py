"""What lies between a Stable-Baselines3 model and the game in its own env, told apart by class name."""

import copy
import math
import re
import warnings
from typing import Any

import gymnasium
import numpy as np

from speed_env.errors import InputError
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array

_HARMLESS = {
    *("Monitor", "VecMonitor", "VecCheckNan", "VecVideoRecorder", "SB3VecEnvWrapper"),
    *("OrderEnforcing", "PassiveEnvChecker", "TimeLimit", "RecordEpisodeStatistics", "RecordVideo"),
    *("ClipReward", "NormalizeReward", "TransformReward"),
}
_CHANGING = (gymnasium.ObservationWrapper, gymnasium.ActionWrapper)
_TRIAL_STEPS = 60


class ModelEnv:
    """Raises `InputError` for a wrapper whose change to observations or actions we cannot repeat."""

    def __init__(self, env: Any, takes_masks: bool) -> None:
        self._takes_masks = takes_masks
        self.steps: list[Any] = []
        """From the game outward: a number of frames to stack, or a `VecNormalize`."""
        self.reflexes: Reflexes | None = None
        self.has_reflexes = False
        while env is not None and "VecEnvWrapper" in _kinds(env):
            if type(env).__name__ == "VecNormalize":
                self.steps[:0] = [env] if env.norm_obs else []
            elif type(env).__name__ == "VecFrameStack":
                self.steps.insert(0, int(env.stacked_obs.n_stack))
            elif type(env).__name__ not in _HARMLESS:
                _check_unchanged(env, env.venv, _ScriptedVecEnv(env.venv))
            env = vars(env).get("venv")  # An unpickled VecNormalize has none.
        if isinstance(env, gymnasium.Env):
            self._read_gymnasium_env(env)
        elif "DummyVecEnv" in _kinds(env):
            for each in env.envs:
                self._read_gymnasium_env(each)
        elif "SubprocVecEnv" in _kinds(env):
            self._read_subprocesses(env)
        elif hasattr(env, "set_reflexes"):
            self._note(env.reflexes)

    @property
    def stacked(self) -> int:
        return math.prod(step for step in self.steps if isinstance(step, int))

    def _note(self, reflexes: object) -> None:
        """A list, or envs that differ, leave them open."""
        is_same = not self.has_reflexes or reflexes == self.reflexes
        self.reflexes = reflexes if is_same and isinstance(reflexes, Reflexes) else None
        self.has_reflexes = True

    def _read_gymnasium_env(self, env: Any) -> None:
        if not hasattr(env.unwrapped, "set_reflexes"):
            return
        wrapper, is_first = env, not self.has_reflexes
        self._note(env.unwrapped.reflexes)
        while is_first and isinstance(wrapper, gymnasium.Wrapper):
            if type(wrapper).__name__ not in _HARMLESS:
                bare = gymnasium.make("Speed-v0", encoding=env.unwrapped.encoding).unwrapped
                _check_unchanged(wrapper, wrapper.env, _NotingEnv(bare, self._takes_masks))
            if "reflexes" in vars(wrapper):
                advice = 'use env_method("set_reflexes", ...)'
                warnings.warn(
                    f"reflexes were set on a wrapper, where they did nothing: {advice}", stacklevel=6
                )
            wrapper = wrapper.env

    def _read_subprocesses(self, env: Any) -> None:
        """Their wrappers cannot be tried out from here."""
        if env.closed or not env.has_attr("set_reflexes"):
            return
        for reflexes in env.get_attr("reflexes"):
            self._note(reflexes)
        names = re.findall(r"<(\w+)", env.env_method("__str__", indices=0)[0].partition("<SpeedGymEnv")[0])
        if unknown := [name for name in names if name not in _HARMLESS]:
            is_stock = any(hasattr(gymnasium.wrappers, name) for name in unknown)
            if is_stock or any(env.env_is_wrapped(kind, 0)[0] for kind in _CHANGING):
                raise _refusal(" or ".join(unknown))
            warnings.warn(f"the model plays without its env's {', '.join(unknown)}", stacklevel=6)


def _kinds(value: object) -> set[str]:
    return {kind.__name__ for kind in type(value).__mro__}


def _refusal(name: str) -> InputError:
    return InputError(
        f"the model's env has the wrapper {name}, which changes what it sees or does; only VecNormalize and "
        "VecFrameStack can be repeated. Do its work in a from_function player, or give load(model, env=...) "
        "an env without it"
    )


def _check_unchanged(wrapper: Any, inner: Any, stand_in: Any) -> None:
    """Try a copy of the wrapper around a stand-in, which notes what reaches it and what it gives."""
    try:
        members = vars(wrapper).get(
            "class_attributes"
        )  # Stable-Baselines3 keeps these, and they cannot be copied.
        trial = object.__new__(type(wrapper))
        vars(trial).update(copy.deepcopy(vars(wrapper), {id(inner): stand_in, id(members): members}))
        is_unchanged = all(stand_in.passes(trial, step) for step in range(_TRIAL_STEPS))
    except Exception as error:
        is_unchanged = not isinstance(wrapper, _CHANGING)
        name, cause = type(wrapper).__name__, type(error).__name__
        if is_unchanged:
            warnings.warn(
                f"the model plays without its env's {name}, which could not be tried out ({cause})",
                stacklevel=7,
            )
    if not is_unchanged:
        raise _refusal(type(wrapper).__name__)


class _NotingEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Any, checks_masks: bool) -> None:
        super().__init__(env)
        self._checks_masks = checks_masks

    def __getattr__(self, name: str) -> Any:
        return getattr(self.env, name)  # The wrapper may have been made around the bare env.

    def reset(self, **options: Any) -> Any:
        self._actions: list[Any] = []
        self._given, info = self.env.reset(**options)
        self._has_ended = False
        return self._given.copy(), info

    def step(self, action: Any) -> Any:
        self._actions.append(action)
        self._given, *rest = self.env.step(action)
        self._has_ended = bool(rest[1])
        return self._given.copy(), *rest

    def passes(self, trial: Any, step: int) -> bool:
        self._actions = []
        actions = [] if step == 0 or self._has_ended else [step % 5]
        seen = trial.step(*actions)[0] if actions else trial.reset(seed=step)[0]
        if self._checks_masks and not np.array_equal(
            trial.get_wrapper_attr("action_masks")(), self.action_masks()
        ):
            return False
        return self._actions == actions and np.array_equal(seen, self._given)


class _ScriptedVecEnv:
    def __init__(self, like: Any) -> None:
        self.num_envs, self.observation_space, self.action_space = (
            like.num_envs,
            like.observation_space,
            like.action_space,
        )
        self._rng = np.random.default_rng(0)

    def reset(self) -> Array:
        self._given = self._rng.random((self.num_envs, *self.observation_space.shape), np.float32)
        return self._given.copy()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        infos = [
            {"action_mask": np.ones(self.action_space.n, np.int8), "elapsed_ms": 10}
            for _ in range(self.num_envs)
        ]
        return self.reset(), np.zeros(self.num_envs, np.float32), np.zeros(self.num_envs, bool), infos

    def passes(self, trial: Any, step: int) -> bool:
        actions = self._actions = self._rng.integers(self.action_space.n, size=self.num_envs)
        seen = trial.step(actions.copy())[0] if step else trial.reset()
        return np.array_equal(actions, self._actions) and np.array_equal(seen, self._given)
