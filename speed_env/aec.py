"""The AEC form of the env: the agents hand in their actions in turn, and the tick runs after the second."""

from typing import Any

import numpy as np
from pettingzoo import ParallelEnv
from pettingzoo.utils.conversions import parallel_to_aec_wrapper
from pettingzoo.utils.env import AECIterable

from speed_env.errors import InputError, StateError, check_dealt, shown
from speed_env.painter.render_modes import check_render_mode
from speed_env.parallel import SpeedEnv
from speed_env.replay import Replay
from speed_env.support.arrays import Array
from speed_env.support.seats import AGENTS, seat_of
from speed_env.support.settings import FixedSettings
from speed_env.view import View


class ForwardsSettings(FixedSettings):
    """PettingZoo's wrappers forward reads but not writes."""

    _speed_env: SpeedEnv

    @property
    def max_cycles(self) -> int | None:
        return self._speed_env.max_cycles

    @max_cycles.setter
    def max_cycles(self, cycles: int | None) -> None:
        self._speed_env.max_cycles = cycles

    @property
    def np_random(self) -> np.random.Generator:
        return self._speed_env.np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._speed_env.np_random = generator

    @property
    def render_mode(self) -> str | None:
        return self._speed_env.render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self._speed_env.render_mode = check_render_mode(mode)


class SpeedAECEnv(ForwardsSettings, parallel_to_aec_wrapper[str, Any, int]):
    """PettingZoo's conversion, but with `view` and `replay`, and with each action checked as it comes."""

    def __init__(self, env: ParallelEnv[str, Any, Any]) -> None:
        self._speed_env = env.unwrapped  # type: ignore[assignment]
        super().__init__(env)
        self._fix(rules=self._speed_env.rules, tick_ms=self._speed_env.tick_ms)
        self.agents = []
        self._is_dealt = False

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        super().reset(seed=seed, options=options)  # type: ignore[no-untyped-call]
        self._is_dealt = True

    def step(self, action: int | None) -> None:
        check_dealt(self._is_dealt, "step")
        if not self.agents:
            raise StateError("the episode has ended: call reset() before the next step()")
        agent = self.agent_selection
        if not self.terminations[agent] and not self.truncations[agent]:
            action = self._speed_env._encodings[seat_of(agent)].check_action(action, f"{agent}'s action")
        elif action is not None:
            raise InputError(f"the episode has ended, so {agent}'s action must be None, not {shown(action)}")
        super().step(action)

    def observe(self, agent: str) -> Array:
        check_dealt(self._is_dealt, "observe")
        return super().observe(AGENTS[seat_of(agent)])  # type: ignore[no-any-return,no-untyped-call]

    def agent_iter(self, max_iter: int = 2**63) -> AECIterable[str, Any, int | None]:
        check_dealt(self._is_dealt, "agent_iter")
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> Any:
        check_dealt(self._is_dealt, "last")
        return super().last(observe)  # type: ignore[no-untyped-call]

    def view(self, agent: str) -> View:
        return self._speed_env.view(agent)

    def replay(self) -> Replay:
        return self._speed_env.replay()
