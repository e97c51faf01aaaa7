"""What the Gymnasium envs and the Stable-Baselines3 `VecEnv` share beyond their batch."""

import copy
import multiprocessing
from typing import Any

from gymnasium import spaces
from gymnasium.utils import seeding

from speed_agents.driver.learners import LearnerBatch, LearnerReflexes
from speed_agents.tasks import task_named
from speed_env.errors import MAX_SEED, check_seed
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array
from speed_env.support.settings import FixedSettings


class LearnerEnv(FixedSettings):
    """The settings of an env that is built on a `LearnerBatch`."""

    _batch: LearnerBatch
    task: str | None = None
    """The task that it plays, if any."""

    def _take_batch(self, batch: LearnerBatch) -> spaces.Box:
        """Gives one game's observation space."""
        self._batch, self._space = batch, batch.encoding.observation_space()
        self._fix(**batch.settings)
        self._label_space()
        return self._space

    def set_reflexes(self, reflexes: LearnerReflexes) -> None:
        """From each game's next deal on: one value, or a list from which the game draws one."""
        if self.task is not None:
            task_named(self.task).refuse(["reflexes"])
        self._batch.set_reflexes(reflexes)
        self._label_space()

    @property
    def reflexes(self) -> Any:
        return copy.copy(self._batch.reflexes)

    @reflexes.setter
    def reflexes(self, reflexes: LearnerReflexes) -> None:
        if hasattr(self, "_batch"):  # A subclass may note them before this class is set up.
            self.set_reflexes(reflexes)

    def _label_space(self) -> None:
        """Stable-Baselines3 saves the space with a model, which so carries the reflexes that it knew."""
        reflexes = self._batch.reflexes
        vars(self._space)["speed_reflexes"] = str(reflexes) if isinstance(reflexes, Reflexes) else None
        # From there, a later change of the label never reaches the model.
        vars(self._space)["speed_in_subprocess"] = multiprocessing.parent_process() is not None


class GymnasiumSeeding:
    """Keeps `np_random_seed` one that `reset` takes, and that deals the first episode again."""

    _np_random: Any
    _np_random_seed: Any

    @property
    def np_random_seed(self) -> int:
        if self._np_random_seed is None or self._np_random_seed > MAX_SEED:
            self._np_random, self._np_random_seed = seeding.np_random(check_seed(None))
        return int(self._np_random_seed)

    def _reset_batch(self, batch: LearnerBatch, seed: int | None, options: object) -> tuple[Array, Array]:
        if seed is None and batch.driver.games.seed is None and self.np_random_seed >= 0:
            return batch.reset(self.np_random_seed, options)
        dealt = batch.reset(seed, options)
        if seed is not None:
            self._np_random, self._np_random_seed = seeding.np_random(int(seed))
        return dealt
