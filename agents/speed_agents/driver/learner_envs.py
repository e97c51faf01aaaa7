"""What the Gymnasium envs and the Stable-Baselines3 `VecEnv` share beyond their batch."""

import copy
from typing import Any

from gymnasium import spaces

from speed_agents.driver.learners import LearnerBatch, LearnerReflexes
from speed_agents.policies.sb3_note import LABEL, update_notes
from speed_agents.tasks import task_named
from speed_env.reflexes import Reflexes
from speed_env.support.settings import FixedSettings


class LearnerEnv(FixedSettings):
    """The settings of an env that is built on a `LearnerBatch`."""

    _batch: LearnerBatch
    task: str | None = None
    """The task that it plays, if any."""
    _has_changed_in_play = False

    def _take_batch(self, batch: LearnerBatch) -> spaces.Box:
        """Gives one game's observation space."""
        self._batch, self._space = batch, batch.encoding.observation_space()
        self._games = batch.driver.games
        self._fix(**batch.settings)
        self._label_space()
        return self._space

    def set_reflexes(self, reflexes: LearnerReflexes) -> None:
        """From each game's next deal on: one value, or a list from which the game draws one."""
        if self.task is not None:
            task_named(self.task).refuse(["reflexes"])
        update_notes()
        self._batch.set_reflexes(reflexes)
        self._has_changed_in_play |= self._games.seed is not None
        self._label_space()

    @property
    def reflexes(self) -> Any:
        return copy.copy(self._batch.reflexes)

    @reflexes.setter
    def reflexes(self, reflexes: LearnerReflexes) -> None:
        if hasattr(self, "_batch"):  # A subclass may note them before this class is set up.
            self.set_reflexes(reflexes)

    def _label_space(self) -> None:
        """Stable-Baselines3 saves the space with a model, which so tells where it was made."""
        reflexes = self._batch.reflexes
        vars(self._space)[LABEL] = str(reflexes) if isinstance(reflexes, Reflexes) else None
