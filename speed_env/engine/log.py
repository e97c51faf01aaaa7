"""The log of thrown cards from which a replay is made."""

from typing import Any

import numpy as np

from speed_env.engine.jit import compiled
from speed_env.engine.state import GameState
from speed_env.support.arrays import Array

MAX_THROWS = 100_000


@compiled
def note_throw(log: Array, game: GameState, seat: int) -> None:
    """Row 0 counts the throws; each later row is (chosen, seat, action, lands)."""
    log[0, 0] += 1
    row, player = log[0, 0], game.players[seat]
    if row < len(log):
        log[row, 0], log[row, 1] = player.chosen_at, seat
        log[row, 2], log[row, 3] = player.flight, player.lands_at


class ThrowLog:
    """Owns the array. Its untouched pages cost no memory, and a copy carries only the used rows."""

    def __init__(self) -> None:
        self.rows = np.zeros((2 + MAX_THROWS, 4), np.int32)

    def clear(self) -> None:
        self.rows[0, 0] = 0

    def throws(self) -> list[list[int]]:
        """One past the limit at most, which is enough to tell that there were too many."""
        return list(self.rows[1 : 1 + self.rows[0, 0]].tolist())

    def __getstate__(self) -> dict[str, Any]:
        return {"used": self.rows[: 1 + self.rows[0, 0]]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        ThrowLog.__init__(self)
        self.rows[: len(state["used"])] = state["used"]
