"""The tasks as Gymnasium envs. Their infos have the same keys on every step, as recorders need."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from speed_agents.driver.forgetting import without_counts
from speed_agents.gym_env import SpeedGymEnv
from speed_agents.policy import Question
from speed_agents.tasks import task_named
from speed_agents.vector_env import SpeedVectorEnv
from speed_env.support.arrays import Array


class TaskEnv(SpeedGymEnv):
    def __init__(
        self, task: str, *, shaping: float = 0.0, render_mode: str | None = None, **fixed: Any
    ) -> None:
        self.task = task_named(task).name
        super().__init__(**task_named(task).settings(fixed), shaping=shaping, render_mode=render_mode)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        observation, info = super().reset(seed=seed, options=options)
        return observation, info | {"elapsed_ms": 0, "result": 0, "is_success": False}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        step = super().step(action)
        if not step[2]:
            step[4].update(result=0, is_success=False)
        return step

    def _question(self) -> Question:
        question = super()._question()
        return without_counts(question) if task_named(self.task).hides_counts else question


class TaskVectorEnv(SpeedVectorEnv):
    def __init__(self, task: str, num_envs: int = 1, **settings: Any) -> None:
        self.task = task_named(task).name
        free = ("shaping", "threads", "autoreset_mode", "render_mode", "copy", "max_episode_steps")
        fixed = task_named(task).settings([name for name in settings if name not in free])
        super().__init__(num_envs, **fixed, **settings)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        observations, info = super().reset(seed=seed, options=options)
        return observations, info | self._outcomes()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        step = super().step(actions)
        step[4].update(self._outcomes())
        return step

    def _outcomes(self) -> dict[str, Array]:
        results = self._batch.step_results
        values = {name: results[name].copy() for name in ("elapsed_ms", "result")}
        values["is_success"] = values["result"] > 0
        return values | {f"_{name}": np.ones(self.num_envs, bool) for name in values}
