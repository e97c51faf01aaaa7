"""Wrappers for the parallel env. From the inside out: ReactionDelay, ObservationDelay, SkipIdle, others.

Delays and skipping are part of the engine, so those three change the env that they are given.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.wrappers import BaseParallelWrapper

from speed_env.aec import ForwardsSettings, SpeedAECEnv
from speed_env.errors import InputError, flag, number
from speed_env.parallel import Infos, Observations, SpeedEnv, Step
from speed_env.reflexes import Reflexes
from speed_env.rules import MAX_TIME_MS, to_ticks
from speed_env.support.seats import AGENTS, per_seat, seat_of

__all__ = ["DictObservation", "ObservationDelay", "ReactionDelay", "SkipIdle", "to_aec"]

AnyEnv = ParallelEnv[str, Any, Any]


class _Wrapper(ForwardsSettings, BaseParallelWrapper[str, Any, int]):
    def __init__(self, env: AnyEnv) -> None:
        self._speed_env = _speed_env_in(env, type(self).__name__)
        super().__init__(env)

    @property
    def agents(self) -> list[str]:  # type: ignore[override]
        return self._speed_env.agents  # Read on every step, and much faster than forwarding.


class _OrderedWrapper(_Wrapper):
    _place: int

    def __init__(self, env: AnyEnv) -> None:
        super().__init__(env)
        if not isinstance(env, SpeedEnv) and not (
            isinstance(env, _OrderedWrapper) and env._place < self._place
        ):
            raise InputError(
                f"{type(self).__name__} cannot go around {type(env).__name__}; from the inside out the order "
                "is ReactionDelay, ObservationDelay, SkipIdle (each at most once), then any other wrapper"
            )


class ReactionDelay(_OrderedWrapper):
    """Gives each seat its reflexes: one value for both, or a dict by agent."""

    _place = 0

    def __init__(self, env: AnyEnv, reflexes: str | Reflexes | Mapping[str, str | Reflexes]) -> None:
        super().__init__(env)
        self._speed_env._configure(reflexes=per_seat("reflexes", reflexes, Reflexes.parse))


class ObservationDelay(_OrderedWrapper):
    """Shows each seat the table of `delay_ms` ago. Its own hand and card in flight are never delayed.

    Nor are the cards that it has put on the piles, as with a lag, unless `shows_own_plays` is off.
    """

    _place = 1

    def __init__(
        self, env: AnyEnv, delay_ms: float | Mapping[str, float], *, shows_own_plays: bool = True
    ) -> None:
        super().__init__(env)

        def on_a_tick(delay: object) -> int:
            return to_ticks(number("delay_ms", delay, 0, MAX_TIME_MS), self._speed_env.tick_ms)

        shows_own_plays = flag("shows_own_plays", shows_own_plays)
        self._fix(shows_own_plays=shows_own_plays)
        self._speed_env._configure(
            delays_ms=per_seat("delay", delay_ms, on_a_tick), shows_own_plays=shows_own_plays
        )


class SkipIdle(_OrderedWrapper):
    """Steps to the next tick at which either seat is asked; `info` gains `asked` and `elapsed_ms`.

    The length of a step tells something of the opponent's hand, so this is for training, not for judging.
    """

    _place = 2

    def __init__(self, env: AnyEnv) -> None:
        super().__init__(env)
        self._speed_env._configure(skips_idle=True)


class DictObservation(_Wrapper):
    """Moves the mask from the info into the observation: `{"observation", "action_mask"}`."""

    def __init__(self, env: AnyEnv) -> None:
        super().__init__(env)
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=env.observation_space(agent),
                action_mask=spaces.Box(0, 1, (self._speed_env._encodings[seat].actions,), np.int8),
            )
            for seat, agent in enumerate(AGENTS)
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[AGENTS[seat_of(agent)]]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Infos]:
        observations, infos = self.env.reset(seed=seed, options=options)
        return _with_masks(observations, infos), infos

    def step(self, actions: dict[str, int]) -> Step:
        observations, rewards, terminations, truncations, infos = self.env.step(actions)
        return _with_masks(observations, infos), rewards, terminations, truncations, infos


def to_aec(env: AnyEnv) -> SpeedAECEnv:
    """The AEC form of a wrapped parallel env."""
    _speed_env_in(env, "to_aec")
    return SpeedAECEnv(env)


def _with_masks(observations: Observations, infos: Infos) -> dict[str, Any]:
    """Takes the masks out of the infos: TorchRL fails on an env that has them in both places."""
    return {
        agent: {"observation": observation, "action_mask": infos[agent].pop("action_mask")}
        for agent, observation in observations.items()
    }


def _speed_env_in(env: object, wrapper: str) -> SpeedEnv:
    if isinstance(env, AECEnv):
        raise InputError(
            f"{wrapper} takes the parallel env: wrap speed_env.parallel_env(), then call to_aec()"
        )
    inner = getattr(env, "unwrapped", None)
    if not isinstance(inner, SpeedEnv):
        raise InputError(f"{wrapper} takes a speed_env.parallel_env(), not {type(env).__name__}")
    return inner
