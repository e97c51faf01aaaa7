"""The native Gymnasium vector env: the compiled batch, not a loop of envs."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from speed_agents.driver.learner_envs import GymnasiumSeeding, LearnerEnv
from speed_agents.driver.learners import LearnerBatch, LearnerReflexes
from speed_agents.players import PlayerLike
from speed_env.batch import final_observations, refuse_partial_reset
from speed_env.errors import one_of
from speed_env.painter.render_modes import Renderer, check_render_mode
from speed_env.rules import Rules
from speed_env.support.arrays import Array


class SpeedVectorEnv(LearnerEnv, GymnasiumSeeding, VectorEnv[Array, Array, Array]):
    """A game that ends is dealt again on the next step, or with `AutoresetMode.SAME_STEP` at once."""

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": ["rgb_array", "ansi"],
        "render_fps": 4,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        opponent: PlayerLike = "hard",
        reflexes: LearnerReflexes = "hard",
        rules: str | Rules = "classic",
        *,
        tick_ms: int = 10,
        encoding: str = "slots",
        shaping: float = 0.0,
        threads: int = 1,
        equal_reflexes: bool = False,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        copy: bool = True,
    ) -> None:
        mode_name = getattr(autoreset_mode, "value", autoreset_mode)
        mode = AutoresetMode(one_of("autoreset_mode", mode_name, ("NextStep", "SameStep")))
        self.metadata = {**self.metadata, "autoreset_mode": mode}
        batch = LearnerBatch(
            num_envs,
            opponent,
            reflexes,
            rules,
            tick_ms=tick_ms,
            encoding=encoding,
            shaping=shaping,
            threads=threads,
            equal_reflexes=equal_reflexes,
            resets_in_same_step=mode is AutoresetMode.SAME_STEP,
            copy=copy,
        )
        self.single_observation_space = self._take_batch(batch)
        self._fix(num_envs=batch.count, autoreset_mode=mode, copy=copy)
        self._renderer = Renderer()
        self.render_mode = check_render_mode(render_mode, self.metadata["render_modes"])
        self.single_action_space = self._batch.encoding.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        refuse_partial_reset(options)
        observations, masks = self._reset_batch(self._batch, seed, options)
        return observations, self._info(masks)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        observations, masks = self._batch.step(actions)
        step_results = self._batch.step_results
        ended = step_results["ended"].copy()
        info = self._info(masks)
        info.update(
            elapsed_ms=step_results["elapsed_ms"].copy(), _elapsed_ms=np.ones(self._batch.count, bool)
        )
        results = {"result": step_results["result"].copy(), "_result": ended.copy()}
        if self._batch.ended:
            info.update(final_observations(self._batch.final_observations, ended))
            info.update(final_info=results, _final_info=ended.copy())
        elif ended.any():
            info.update(results)
        return observations, step_results["reward"].copy(), ended, np.zeros(self._batch.count, bool), info

    def _info(self, masks: Array) -> dict[str, Any]:
        self._masks = masks.copy() if self.copy else masks  # The caller may write to those in the info.
        return {"action_mask": masks, "_action_mask": np.ones(self._batch.count, bool)}

    def action_masks(self) -> Array:
        self._batch.check_ready("action_masks")
        return self._masks.astype(bool)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As on Gymnasium's own vector envs, with a result for each game."""
        result = getattr(self, one_of("method", name, ("action_masks", "render", "set_reflexes")))(
            *args, **kwargs
        )
        return (None,) * self.num_envs if result is None else tuple(result)

    def render(self) -> Any:
        self._batch.check_ready("render")
        if self.render_mode is None:
            return None
        return tuple(
            self._renderer.render(self.render_mode, self._batch.driver.games.table(row))
            for row in range(self.num_envs)
        )

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_batch"):  # Gymnasium 1.2 also closes an env whose settings were refused.
            self._batch.driver.close()
