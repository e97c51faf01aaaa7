"""The log of thrown cards from which a replay is made."""

import mmap
from collections.abc import Sequence
from typing import Any

import numpy as np

from speed_env.engine.jit import compiled
from speed_env.engine.state import GameState
from speed_env.support.arrays import Array

MAX_THROWS = 100_000


@compiled
def note_throw(log: Array, game: GameState, seat: int, number: int) -> None:
    """Row 0 counts the throws; each later row is (chosen, 2 × the game's number + seat, action, lands)."""
    log[0, 0] += 1
    row, player = log[0, 0], game.players[seat]
    if row < len(log):
        log[row, 0], log[row, 1] = player.chosen_at, 2 * number + seat
        log[row, 2], log[row, 3] = player.flight, player.lands_at


class ThrowLog:
    """Owns the array. Its untouched pages cost no memory, and a copy carries only the used rows."""

    def __init__(self) -> None:
        # Mapped afresh: the allocator would hand back used memory, and touch every page to clear it.
        pages = mmap.mmap(-1, 16 * (2 + MAX_THROWS), access=mmap.ACCESS_COPY)
        self.rows = np.frombuffer(pages, np.int32).reshape(-1, 4)

    def clear(self) -> None:
        self.rows[0, 0] = 0

    @property
    def is_full(self) -> bool:
        return bool(self.rows[0, 0] > MAX_THROWS)

    def throws(self, number: int = 0) -> list[list[int]]:
        """One past the limit at most, which is enough to tell that there were too many."""
        used = self.rows[1 : 1 + self.rows[0, 0]]
        return list((used[used[:, 1] // 2 == number] - [0, 2 * number, 0, 0]).tolist())

    def refill(self, throws: Sequence[Sequence[int]]) -> None:
        """With what `throws` gave for game 0."""
        self.rows[0, 0] = len(throws)
        self.rows[1 : 1 + len(throws)] = np.reshape(throws, (-1, 4))

    def __getstate__(self) -> dict[str, Any]:
        return {"used": self.rows[: 1 + self.rows[0, 0]]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        ThrowLog.__init__(self)
        self.rows[: len(state["used"])] = state["used"]
