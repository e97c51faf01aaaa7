"""The native Gymnasium vector env: the compiled batch, not a loop of envs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from speed_agents.driver.learner_envs import LearnerEnv
from speed_agents.driver.learners import LearnerBatch, LearnerReflexes
from speed_agents.players import PlayerLike
from speed_env.batch import final_observations, refuse_partial_reset
from speed_env.errors import InputError, one_of, whole_number
from speed_env.painter.render_modes import Renderer, check_render_mode
from speed_env.reflexes import Reflexes
from speed_env.rules import Rules
from speed_env.seeding import Seeding
from speed_env.support.arrays import Array


class SpeedVectorEnv(LearnerEnv, Seeding, VectorEnv[Array, Array, Array]):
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
        max_episode_steps: int | None = None,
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
        is_unlimited = max_episode_steps in (None, -1)  # As `gymnasium.make` spells it.
        limit = None if is_unlimited else whole_number("max_episode_steps", max_episode_steps, 1, 2**62)
        self._fix(max_episode_steps=limit)
        self._steps = np.zeros(batch.count, np.int64)
        self._renderer = Renderer()
        self.render_mode = check_render_mode(render_mode, self.metadata["render_modes"])
        self.single_action_space = self._batch.encoding.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        refuse_partial_reset(options)
        seed = np.asarray(seed, object).tolist() if isinstance(seed, range | np.ndarray) else seed
        observations, masks = self._batch.reset(seed, options)
        self._follow_reset(seed)
        self._steps[:] = 0
        return observations, self._info(masks)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        batch, is_same_step = self._batch, self.autoreset_mode is AutoresetMode.SAME_STEP
        observations, masks = batch.step(actions)
        step_results = batch.step_results
        ended = terminated = step_results["ended"].copy()
        truncated = np.zeros(batch.count, bool)
        if self.max_episode_steps is not None:
            self._steps += 1
            truncated = self._steps >= self.max_episode_steps
            batch.cut_off((truncated & ~terminated).nonzero()[0], observations, masks)
            ended = terminated | truncated
            self._steps[ended] = 0 if is_same_step else -1  # The step that deals again does not count.
        info = self._info(masks)
        info.update(elapsed_ms=step_results["elapsed_ms"].copy(), _elapsed_ms=np.ones(batch.count, bool))
        if ended.any():
            result = step_results["result"].copy()
            results = {"result": result, "is_success": result > 0}
            results |= {f"_{name}": terminated.copy() for name in results}
            if is_same_step:
                info.update(final_observations(batch.final_observations, ended))
                info.update(final_info=results, _final_info=ended.copy())
            elif terminated.any():
                info.update(results)
        return observations, step_results["reward"].copy(), terminated, truncated, info

    def _info(self, masks: Array) -> dict[str, Any]:
        self._masks = masks.copy() if self.copy else masks  # The caller may write to those in the info.
        return {"action_mask": masks, "_action_mask": np.ones(self._batch.count, bool)}

    def action_masks(self) -> Array:
        self._batch.check_ready("action_masks")
        return self._masks.astype(bool)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As on Gymnasium's own vector envs: for each game, a method's result or an attribute."""
        if name in ("action_masks", "render", "set_reflexes"):
            result = getattr(self, name)(*args, **kwargs)
            return (None,) * self.num_envs if result is None else tuple(result)
        if name == "reflexes" and not self._batch.driver.choices.size:  # Each game was given its own.
            return tuple(self.reflexes)
        value = getattr(self, f"single_{name}" if name.endswith("_space") else name)
        if callable(value) and name != "opponent":
            raise AttributeError(
                f"the games of a batch have action_masks, render and set_reflexes, not {name!r}"
            )
        return tuple([value] * self.num_envs)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """A list has a value for each game, as on Gymnasium's own vector envs."""
        if name != "reflexes":
            raise AttributeError(f"the games of a batch are no separate envs: set reflexes, not {name!r}")
        if not isinstance(values, list | tuple) or self.task is not None:
            self.set_reflexes(values)
        elif len(values) == self.num_envs:
            self._batch.give_each([Reflexes.parse(each) for each in values])
        else:
            raise InputError(
                f"set_attr takes one value, or one for each of the {self.num_envs:,} games, "
                f"not {len(values):,}: to draw from a list, call set_reflexes"
            )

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
