"""The native Gymnasium vector env: the compiled batch, not a loop of envs."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from speed_agents.driver.learners import LearnerTables
from speed_agents.players import PlayerLike
from speed_env.batch import final_observations
from speed_env.engine.state import Array
from speed_env.errors import InputError, one_of
from speed_env.reflexes import Reflexes
from speed_env.rendering import Renderer
from speed_env.rules import Rules


class SpeedVectorEnv(VectorEnv[Array, Array, Array]):
    """A game that ends is dealt again in the same step."""

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": ["rgb_array", "ansi"],
        "render_fps": 4,
        "autoreset_mode": AutoresetMode.SAME_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        opponent: PlayerLike = "hard",
        reflexes: str | Reflexes = "hard",
        rules: str | Rules = "classic",
        *,
        tick_ms: int = 10,
        encoding: str = "slots",
        shaping: float = 0.0,
        threads: int = 1,
        render_mode: str | None = None,
    ) -> None:
        self._tables = LearnerTables(
            num_envs,
            opponent,
            reflexes,
            rules,
            tick_ms=tick_ms,
            encoding=encoding,
            shaping=shaping,
            threads=threads,
        )
        if render_mode is not None:
            one_of("render_mode", render_mode, self.metadata["render_modes"])
        self._renderer = Renderer(render_mode)
        self.render_mode = render_mode
        self.num_envs = self._tables.count
        self.single_observation_space = self._tables.encoding.observation_space()
        self.single_action_space = self._tables.encoding.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if isinstance(options, dict) and "reset_mask" in options:
            raise InputError("reset_mask is not supported: games that end are dealt again in the same step")
        observations, masks = self._tables.reset(seed, options)
        super().reset(seed=None if seed is None else int(seed))
        return observations, self._info(masks)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        observations, masks = self._tables.step(actions)
        reports = self._tables.reports
        ended = reports["ended"].copy()
        info = self._info(masks)
        info.update(elapsed_ms=reports["elapsed_ms"].copy(), _elapsed_ms=np.ones(self.num_envs, bool))
        if self._tables.ended:
            info.update(final_observations(self._tables.final_observations, ended))
            info.update(
                final_info={"result": reports["result"].copy(), "_result": ended.copy()},
                _final_info=ended.copy(),
            )
        return observations, reports["reward"].copy(), ended, np.zeros(self.num_envs, bool), info

    def _info(self, masks: Array) -> dict[str, Any]:
        self._masks = masks
        return {"action_mask": masks, "_action_mask": np.ones(self.num_envs, bool)}

    def action_masks(self) -> Array:
        self._tables.check_ready("action_masks")
        return self._masks.astype(bool)

    def render(self) -> Any:
        self._tables.check_ready("render")
        if self.render_mode is None:
            return None
        return tuple(
            self._renderer.render(self._tables.driver.table(table)) for table in range(self.num_envs)
        )

    def close_extras(self, **kwargs: Any) -> None:
        self._tables.driver.close()
