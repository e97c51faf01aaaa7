"""What a Stable-Baselines3 model's env is made of, read from the classes of its wrappers."""

import dataclasses
from abc import ABC
from dataclasses import dataclass
from typing import Any

from gymnasium import spaces

from speed_agents.policies.model_input import OBSERVATION, Normalise, Stack, Step
from speed_env.reflexes import Reflexes

_PASSING_ON = {
    "gymnasium": "Wrapper RewardWrapper NormalizeReward OrderEnforcing PassiveEnvChecker TimeLimit "
    "RecordEpisodeStatistics RecordVideo RenderCollection HumanRendering FlattenObservation",
    "stable_baselines3": "Monitor DummyVecEnv VecMonitor VecCheckNan VecVideoRecorder",
    "supersuit": "SB3VecEnvWrapper ConcatVecEnv MarkovVectorEnv",
    "speed_env": "ReactionDelay ObservationDelay SkipIdle DictObservation SpeedEnv",
    "speed_agents": "SpeedGymEnv TaskEnv",
    "speed_train": "SpeedVecEnv",
}
_HARMLESS = {f"{package}.{name}" for package, names in _PASSING_ON.items() for name in names.split()}
_CARRYING = {"reset", "step", "step_async", "step_wait", "observation", "normalize_obs", "action_masks"}
"""The methods by which a class can change observations, masks or actions."""


@dataclass(frozen=True)
class ModelEnv:
    steps: tuple[Step, ...] = ()
    reflexes: Reflexes | None = None
    """The learner's, if they are the same in every game."""
    other_wrapper: str | None = None
    """The name of one that may change observations or actions, in a way that no step repeats."""
    has_both_seats: bool = False

    @property
    def is_normalised(self) -> bool:
        return any(isinstance(step, Normalise) for step in self.steps)


def read_env(env: Any, asks_subprocesses: bool = True) -> ModelEnv:
    """Of envs side by side, the first gives the statistics. None, or a foreign env, tells nothing."""
    kind, inner = _kind_of(type(env)), [read_env(each, asks_subprocesses) for each in _inside(env)]
    if kind == "stable_baselines3.SubprocVecEnv":
        return _read_subprocesses(env) if asks_subprocesses and not env.closed else ModelEnv()
    steps = _steps_of(kind, env)
    if inner:
        found = _side_by_side(inner)
    elif hasattr(type(env), "_fix"):  # One of ours, or a subclass.
        found = ModelEnv(reflexes=_one(env.reflexes), has_both_seats=hasattr(env, "possible_agents"))
    else:
        return ModelEnv(steps or ())  # An unpickled VecNormalize has no env inside.
    if steps is None:
        return dataclasses.replace(found, other_wrapper=type(env).__name__)
    return dataclasses.replace(found, steps=found.steps + steps)


def _kind_of(wrapper: type) -> str:
    """A subclass counts as its base, unless it has its own way to carry observations or actions."""
    for each in wrapper.__mro__:
        name = f"{each.__module__.partition('.')[0]}.{each.__name__}"
        if name in _HARMLESS or _CARRYING & vars(each).keys():
            break
    return name


def _inside(env: Any) -> list[Any]:
    held = getattr(env, "__dict__", {})  # Wrappers forward what they lack, so `getattr` would skip a layer.
    single = [held.get(name) for name in ("venv", "env", "par_env", "aec_env")]
    return [each for each in (*single, *held.get("envs", ()), *held.get("vec_envs", ())) if each is not None]


def _steps_of(kind: str, wrapper: Any) -> tuple[Step, ...] | None:
    """None if what it does is not known."""
    match kind:
        case "stable_baselines3.VecNormalize" if not wrapper.norm_obs:
            return ()
        case "stable_baselines3.VecNormalize":
            by_part = wrapper.obs_rms if isinstance(wrapper.obs_rms, dict) else {OBSERVATION: wrapper.obs_rms}
            return tuple(Normalise(*each, wrapper.epsilon, wrapper.clip_obs) for each in by_part.items())
        case "stable_baselines3.VecFrameStack" if len(wrapper.observation_space.shape or ()) < 2:
            space = wrapper.observation_space
            parts = list(space) if isinstance(space, spaces.Dict) else [OBSERVATION]
            return tuple(Stack(part, wrapper.stacked_obs.n_stack) for part in parts)
        case "gymnasium.NormalizeObservation":
            return (Normalise(OBSERVATION, wrapper.obs_rms, wrapper.epsilon),)
        case "gymnasium.FrameStackObservation" if wrapper.padding_type in ("reset", "zero"):
            return (Stack(OBSERVATION, int(wrapper.stack_size), wrapper.padding_type == "reset"),)
        case "speed_env.ObservationDelay" if not wrapper.shows_own_plays:  # Otherwise it is a lag.
            return None
    return () if kind in _HARMLESS else None


def _side_by_side(envs: list[ModelEnv]) -> ModelEnv:
    layouts = {tuple(step if isinstance(step, Stack) else step.part for step in each.steps) for each in envs}
    other = next((each.other_wrapper for each in envs if each.other_wrapper), None)
    return dataclasses.replace(
        envs[0],
        reflexes=_one([each.reflexes for each in envs]),
        other_wrapper=other or ("that only some of its envs have" if len(layouts) > 1 else None),
    )


def _one(reflexes: Any) -> Reflexes | None:
    """Of one value, a list or a dict by agent."""
    listed = reflexes.values() if isinstance(reflexes, dict) else reflexes
    choices = set(listed) if isinstance(reflexes, dict | list) else {reflexes}
    return only if len(choices) == 1 and isinstance(only := choices.pop(), Reflexes) else None


class _NotHarmless(ABC):  # noqa: B024 (it is only ever asked about)
    """All that a `SubprocVecEnv` tells of its wrappers is whether one is an instance of a class."""

    @classmethod
    def __subclasshook__(cls, wrapper: type) -> bool:
        return _kind_of(wrapper) not in _HARMLESS


def _read_subprocesses(env: Any) -> ModelEnv:
    reflexes = _one([*map(_one, env.get_attr("reflexes"))]) if env.has_attr("set_reflexes") else None
    is_wrapped = any(env.env_is_wrapped(_NotHarmless))
    return ModelEnv(reflexes=reflexes, other_wrapper="inside its subprocesses" if is_wrapped else None)
