"""The compiled batch as a Stable-Baselines3 `VecEnv`."""

from typing import Any, cast

import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from speed_agents.driver.learner_envs import LearnerEnv
from speed_agents.driver.learners import LearnerBatch
from speed_agents.policies.sb3_note import leave_note
from speed_env.errors import InputError, StateError, check_seed
from speed_env.painter.render_modes import Renderer, check_render_mode
from speed_env.support.arrays import Array

MAX_GAMES_SHOWN = 4


class SpeedVecEnv(LearnerEnv, VecEnv):
    """A game that ends is dealt again in the same step. Its info has `episode`, as from a `Monitor`."""

    def __init__(self, batch: LearnerBatch, render_mode: str | None = None) -> None:
        self.render_mode, self._renderer = check_render_mode(render_mode, ["rgb_array"]), Renderer()
        self._fix(num_envs=batch.count)
        self._next_seed: int | None = None
        self._actions: Array | None = None
        self._returns, self._lengths = np.zeros(batch.count), np.zeros(batch.count, np.int64)
        super().__init__(batch.count, self._take_batch(batch), batch.encoding.action_space())
        self.metadata = cast(Any, {"render_modes": ["rgb_array"], "render_fps": 4})

    def seed(self, seed: int | None = None) -> list[int]:
        """Seed the next reset. One seed keys all the games, so seeds 1 and 2 share none."""
        self._next_seed = check_seed(seed)
        return [self._next_seed] * self.num_envs

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        if isinstance(options, list):
            raise InputError("the games of a batch share their options: give one dict, not a list")
        super().set_options(options)

    def reset(self) -> Array:
        options = self._options[0]
        self._reset_options()
        observations, self._masks = self._batch.reset(self._next_seed, options)
        self._next_seed = None
        self._returns[:] = self._lengths[:] = 0
        leave_note()
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        if self._actions is None:
            raise StateError("call step_async() before step_wait()")
        actions, self._actions = self._actions, None
        observations, self._masks = self._batch.step(actions)
        # Copies, because SB3 reads these after the next step.
        rewards, ended = (
            self._batch.step_results["reward"].astype(np.float32),
            self._batch.step_results["ended"].copy(),
        )
        self._returns += rewards
        self._lengths += 1
        return observations, rewards, ended, self._infos(ended.nonzero()[0])

    def _infos(self, ended: Array) -> list[dict[str, Any]]:
        infos: list[dict[str, Any]] = [
            {"action_mask": mask, "elapsed_ms": elapsed_ms}
            for mask, elapsed_ms in zip(
                self._masks.copy(), self._batch.step_results["elapsed_ms"].tolist(), strict=True
            )
        ]
        endings = zip(
            ended.tolist(),
            self._batch.final_observations[ended],
            self._batch.step_results["result"][ended].tolist(),
            self._returns[ended].tolist(),
            self._lengths[ended].tolist(),
            strict=True,
        )
        for row, observation, result, total_reward, length in endings:
            infos[row] |= {
                "terminal_observation": observation,
                "TimeLimit.truncated": False,
                "result": result,
                "is_success": result > 0,
                "episode": {"r": total_reward, "l": length},
            }
        self._returns[ended] = self._lengths[ended] = 0
        return infos

    def action_masks(self) -> Array:
        self._batch.check_ready("action_masks")
        return self._masks.astype(bool)

    def get_images(self) -> list[Any]:
        """The first few games, which `render` lays side by side."""
        self._batch.check_ready("render")
        rows = range(min(self.num_envs, MAX_GAMES_SHOWN))
        return [self._renderer.render(self.render_mode, self._batch.driver.games.table(row)) for row in rows]

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> list[Any]:
        if method_name == "set_reflexes":
            (reflexes,) = (*method_args, *method_kwargs.values())
            self.set_attr("reflexes", reflexes, indices)
            return [None] * self.num_envs
        if method_name != "action_masks":
            raise AttributeError(
                f"the games of a batch have action_masks and set_reflexes, not {method_name!r}"
            )
        masks = self.action_masks()
        return list(masks if indices is None else masks[list(self._get_indices(indices))])

    def has_attr(self, attr_name: str) -> bool:
        return hasattr(self, attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if attr_name != "reflexes" or indices is not None:
            raise AttributeError(
                f"the games of a batch are no separate envs, so {attr_name!r} cannot be set: "
                "only reflexes can, and for all of them at once"
            )
        self.set_reflexes(value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def close(self) -> None:
        self._batch.driver.close()
