"""What a Stable-Baselines3 model's env is made of, read from the classes of its wrappers."""

import dataclasses
from abc import ABC
from dataclasses import dataclass
from typing import Any

from gymnasium import spaces

from speed_agents.policies.model_input import OBSERVATION, Normalise, Stack, Step
from speed_env.parallel import SpeedEnv
from speed_env.reflexes import Reflexes
from speed_env.support.settings import FixedSettings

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
_HOLDING = {
    "gymnasium.Wrapper": "env",
    "stable_baselines3.VecEnvWrapper": "venv",
    "stable_baselines3.DummyVecEnv": "envs",
    "supersuit.ConcatVecEnv": "vec_envs",
    "supersuit.MarkovVectorEnv": "par_env",
    "pettingzoo.BaseParallelWrapper": "env",
    "pettingzoo.BaseWrapper": "env",
    "pettingzoo.aec_to_parallel_wrapper": "aec_env",
    "pettingzoo.parallel_to_aec_wrapper": "env",
}
"""Where each kind of wrapper keeps what it wraps. Nothing else is looked into."""
_CARRYING = {"reset", "step", "step_async", "step_wait", "observation", "normalize_obs", "action_masks"}
"""The methods by which a class can change observations, masks or actions."""


@dataclass(frozen=True)
class ModelEnv:
    steps: tuple[Step, ...] = ()
    reflexes: Reflexes | None = None
    """The learner's, if they are the same in every game."""
    other_wrapper: str | None = None
    """The names of those that may change observations or actions, in a way that no step repeats."""
    has_both_seats: bool = False

    @property
    def normaliser_count(self) -> float:
        """How many observations its normaliser has seen, which is above 0 even for a new one."""
        return min(
            (float(each.statistics.count) for each in self.steps if isinstance(each, Normalise)), default=0
        )


def read_env(env: Any, asks_subprocesses: bool = True) -> ModelEnv:
    """Of envs side by side, the first gives the statistics. None, or a foreign env, tells nothing."""
    kind, inner = _kind_of(type(env)), [read_env(each, asks_subprocesses) for each in _inside(env)]
    if kind == "stable_baselines3.SubprocVecEnv":
        return _read_subprocesses(env) if asks_subprocesses else ModelEnv()
    steps = _steps_of(kind, env)
    if inner:
        found = _side_by_side(inner)
    elif isinstance(env, FixedSettings):  # One of ours, or a subclass.
        found = ModelEnv(reflexes=_one(env.reflexes), has_both_seats=isinstance(env, SpeedEnv))
    else:  # An unpickled VecNormalize has no env inside.
        return ModelEnv(steps or (), has_both_seats=kind.startswith("supersuit."))
    if steps is None:
        names = ", ".join(filter(None, [type(env).__name__, found.other_wrapper]))
        return dataclasses.replace(found, other_wrapper=names)
    return dataclasses.replace(found, steps=found.steps + steps)


def _name_of(kind: type) -> str:
    return f"{kind.__module__.partition('.')[0]}.{kind.__name__}"


def _kind_of(wrapper: type) -> str:
    """A subclass counts as its base, unless it has its own way to carry observations or actions."""
    deciding = (each for each in wrapper.__mro__ if _name_of(each) in _HARMLESS or _CARRYING & {*vars(each)})
    return _name_of(next(deciding, wrapper))


def _inside(env: Any) -> list[Any]:
    places = [_HOLDING[name] for name in map(_name_of, type(env).__mro__) if name in _HOLDING]
    if not places or (held := vars(env).get(places[0])) is None:
        return []
    return list(held) if isinstance(held, list | tuple) else [held]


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
    try:
        if env.closed or not env.has_attr("_as_read_from_afar"):
            return ModelEnv()
        found = _side_by_side(env.env_method("_as_read_from_afar"))
        is_wrapped = any(env.env_is_wrapped(_NotHarmless))
    except (OSError, EOFError):  # They have died.
        return ModelEnv()
    return dataclasses.replace(found, other_wrapper="inside its subprocesses") if is_wrapped else found
