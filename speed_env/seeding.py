"""`np_random` and `np_random_seed`, as Gymnasium and SuperSuit expect them on an env."""

import numpy as np
from gymnasium.utils import seeding

from speed_env.engine.games import Games
from speed_env.errors import DRAWN_SEED_BITS, InputError, shown

NO_ONE_SEED = -1


class Seeding:
    """The games never draw from `np_random`: it follows their seed, or if it is assigned, gives them one."""

    _np_random: np.random.Generator | None = None
    _np_random_seed: int | None = None
    _games: Games

    @property
    def np_random_seed(self) -> int:
        """It deals the first episode again. It is -1 after an assigned generator or a list of seeds."""
        return NO_ONE_SEED if self._np_random_seed == NO_ONE_SEED else self._games.coming_seed()

    @property
    def np_random(self) -> np.random.Generator:
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random(self.np_random_seed)
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        if not isinstance(generator, np.random.Generator):
            raise InputError(f"np_random must be as from numpy.random.default_rng(), not {shown(generator)}")
        self._games.next_seed, self._games.is_seeded = int(generator.integers(2**DRAWN_SEED_BITS)), True
        self._np_random, self._np_random_seed = generator, NO_ONE_SEED

    def _follow_reset(self, seed: object) -> None:
        if seed is not None or self._np_random_seed not in (NO_ONE_SEED, self._games.seed):
            self._np_random, self._np_random_seed = seeding.np_random(self._games.seed)
        if isinstance(seed, list | tuple):
            self._np_random_seed = NO_ONE_SEED
