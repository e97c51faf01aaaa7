"""Both seats of many games at once, for self-play loops of one's own."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from speed_env.encodings import encoding_named
from speed_env.engine import batch_step
from speed_env.engine.games import MAX_GAMES, NO_DECK, Games
from speed_env.engine.rewards import check_shaping
from speed_env.engine.state import SIGHT
from speed_env.errors import check_dealt, whole_number
from speed_env.reflexes import INSTANT, Reflexes, reflexes_of_seats
from speed_env.rules import Rules
from speed_env.support import slices
from speed_env.support.arrays import Array, Recycler


class BatchEnv:
    """One step is one tick of every game. Arrays are shaped (games, 2, ...), and are the caller's to keep.

    A game that ends is dealt again in the same step; its last observations are in `info["final_obs"]`.
    """

    def __init__(
        self,
        num_games: int,
        reflexes: str | Reflexes | Mapping[str, str | Reflexes] | None = None,
        threads: int = 1,
        *,
        rules: str | Rules = "classic",
        tick_ms: int = 10,
        encoding: str = "slots",
        shaping: float = 0.0,
    ) -> None:
        self.num_games = whole_number("num_games", num_games, 1, MAX_GAMES)
        self._games = Games(self.num_games, rules, tick_ms)
        self.rules, self.tick_ms = self._games.rules, self._games.tick_ms
        self._encoding = encoding_named(encoding)
        self._shaping = check_shaping(shaping)
        self._slices = slices.cut(self.num_games, threads)
        self.single_observation_space = self._encoding.observation_space()
        self.single_action_space = self._encoding.action_space()
        self._games.set_reflexes(reflexes_of_seats(self.rules, INSTANT if reflexes is None else reflexes))
        self._final_observations = np.zeros((self.num_games, 2, self._encoding.size), np.float32)
        self._memos = np.zeros(self.num_games, batch_step.MEMO)
        self._observations = Recycler(self._final_observations.shape)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal every game: its first of `seed`, or without one its next of the last seed."""
        self._games.key_for_reset(seed, options)
        observations, _, _, info = self._advance(
            True, self._games.deck, np.zeros((self.num_games, 2), np.int64)
        )
        return observations, info

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        check_dealt(self._games.seed is not None, "step")
        checked = self._encoding.check_actions(actions, (self.num_games, 2))
        observations, rewards, terminated, info = self._advance(False, NO_DECK, checked)
        return observations, rewards, terminated, np.zeros(terminated.shape, bool), info

    def action_masks(self) -> Array:
        """The last `info["action_mask"]`, as booleans."""
        check_dealt(self._games.seed is not None, "action_masks")
        return self._masks.astype(bool)

    def close(self) -> None:
        """There is nothing to release; Gymnasium's loops call it."""

    def _advance(
        self, starting: bool, deck: Array, actions: Array
    ) -> tuple[Array, Array, Array, dict[str, Any]]:
        count, encoding = self.num_games, self._encoding
        observations = self._observations.take()
        masks = self._masks = np.empty((count, 2, encoding.actions), np.int8)
        rewards, terminated = np.empty((count, 2), np.float32), np.empty((count, 2), bool)

        def step_slice(part: slice) -> int:
            return batch_step.step(
                self._games.rows[part], self._memos[part], starting, deck, actions[part], encoding.code,
                self._shaping, np.empty(1, SIGHT), observations[part], masks[part], rewards[part],
                terminated[part], self._final_observations[part],
            )  # fmt: skip

        info: dict[str, Any] = {"action_mask": masks}
        if any(slices.map_over(self._slices, step_slice)):
            info.update(final_observations(self._final_observations, terminated[:, 0]))
        return observations, rewards, terminated, info


def final_observations(written: Array, ended: Array) -> dict[str, Array]:
    """Gymnasium's form: an object array, None where a game goes on, and a mask of the games that ended."""
    indices = ended.nonzero()[0]
    finals = np.empty(len(ended), object)
    finals[indices] = np.fromiter(written[indices], object, len(indices))
    return {"final_obs": finals, "_final_obs": ended.copy()}
