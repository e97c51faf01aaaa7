"""The Gymnasium env: one seat of one game, against any opponent."""

import dataclasses
from typing import Any

import gymnasium
import numpy as np

from speed_agents.driver.learner_envs import LearnerEnv
from speed_agents.driver.learners import LEARNER, LearnerBatch, LearnerReflexes
from speed_agents.players import PlayerLike
from speed_agents.policies.sb3_note import leave_note
from speed_agents.policies.sb3_wrappers import ModelEnv, read_env
from speed_agents.policy import Question
from speed_env.encodings import PLAIN_INTEGERS
from speed_env.errors import StateError, check_seed
from speed_env.painter.render_modes import RENDER_MODES, Renderer, check_render_mode
from speed_env.replay import Replay
from speed_env.rules import Rules
from speed_env.seeding import Seeding
from speed_env.support.arrays import Array
from speed_env.support.settings import FixedSettings
from speed_env.view import View


class SpeedGymEnv(LearnerEnv, Seeding, gymnasium.Env[Array, np.int64]):
    """A step runs from one of the learner's choices to the next. `reflexes` are the learner's."""

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        opponent: PlayerLike = "hard",
        reflexes: LearnerReflexes = "hard",
        rules: str | Rules = "classic",
        *,
        tick_ms: int = 10,
        encoding: str = "slots",
        shaping: float = 0.0,
        equal_reflexes: bool = False,
        render_mode: str | None = None,
    ) -> None:
        batch = LearnerBatch(
            1,
            opponent,
            reflexes,
            rules,
            tick_ms=tick_ms,
            encoding=encoding,
            shaping=shaping,
            equal_reflexes=equal_reflexes,
            resets_in_same_step=False,
        )
        self.observation_space = self._take_batch(batch)
        self._batch.driver.log_rows(range(1))
        self._renderer = Renderer()
        self.render_mode = check_render_mode(render_mode)
        self.action_space = self._batch.encoding.action_space()
        self._action = np.zeros(1, np.int64)
        self._has_ended = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        observations, masks = self._batch.reset(seed if seed is None else check_seed(seed), options)
        self._follow_reset(seed)
        self._has_ended = False
        leave_note()
        if self.render_mode == "human":
            self.render()
        return observations[0], {"action_mask": masks[0]}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        if self._has_ended or not batch.is_ready:
            batch.check_ready("step")
            raise StateError("the episode has ended: call reset() before the next step()")
        if type(action) not in PLAIN_INTEGERS or not 0 <= action < batch.encoding.actions:
            action = batch.encoding.check_action(action, "the action")
        self._action[0] = action
        observations, masks = batch.step_one(self._action)
        outcome: Any = batch.step_results.item()
        reward, elapsed_ms, _, self._has_ended, result = outcome
        info = {"action_mask": masks[0], "elapsed_ms": elapsed_ms}
        if self._has_ended:
            info.update(result=result, is_success=result > 0)
        if self.render_mode == "human":
            self.render()
        return observations[0], reward, self._has_ended, False, info

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """A setting is always this env's, or else the outermost wrapper would take it as a mere label."""
        return super().set_wrapper_attr(name, value, force=force or name in vars(FixedSettings))

    def _as_read_from_afar(self) -> ModelEnv:
        """For a `SubprocVecEnv`, which cannot tell whether a model has trained since the reflexes changed."""
        found = read_env(self)
        return dataclasses.replace(found, reflexes=None) if self._has_changed_in_play else found

    def action_masks(self) -> Array:
        """The actions that wait or fit, as MaskablePPO asks for them."""
        self._batch.check_ready("action_masks")
        return self._batch.encoding.encode(self._question().sights)[1].view(bool).ravel()

    def view(self) -> View:
        self._batch.check_ready("view")
        return self._question().views()[0]

    def _question(self) -> Question:
        return self._batch.driver.question(self._batch.driver.all_rows, LEARNER)

    def replay(self) -> Replay:
        """The episode so far."""
        self._batch.check_ready("replay")
        return self._batch.driver.replay()

    def render(self) -> Any:
        self._batch.check_ready("render")
        return self._renderer.render(self.render_mode, self._batch.driver.games.table())

    def close(self) -> None:
        self._renderer.close()
        self._batch.driver.close()
