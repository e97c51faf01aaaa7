"""How long a bot may think, and how long it did."""

import math
from dataclasses import dataclass

from speed_env.errors import number

DEFAULT_MOVE_TIMEOUT_S = 2.0
MAX_TIMEOUT_S = 86_400


def check_timeout(kind: str, seconds: object) -> float:
    return number(f"the {kind} timeout, in seconds,", seconds, 0.001, MAX_TIMEOUT_S)


@dataclass(frozen=True)
class TimeLimits:
    move_s: float = math.inf
    game_s: float = math.inf

    @property
    def longest_move_s(self) -> float:
        return min(self.move_s, self.game_s)

    def broken_by(self, move_s: float, game_s: float) -> str | None:
        if move_s > self.move_s:
            return f"it passed the move timeout of {self.move_s:g} s"
        return f"it passed the game timeout of {self.game_s:g} s" if game_s > self.game_s else None

    @property
    def lateness(self) -> str:
        """Of a bot that was killed in mid-move."""
        killed_at = math.nextafter(self.longest_move_s, math.inf)
        return self.broken_by(killed_at, killed_at) or "it stopped answering"


@dataclass
class Thinking:
    moves: int = 0
    seconds: float = 0.0
    slowest_s: float = 0.0
    games: int = 0

    @classmethod
    def of_game(cls, times_s: list[float]) -> "Thinking":
        return cls(len(times_s), sum(times_s), max(times_s, default=0.0), int(bool(times_s)))

    def add(self, other: "Thinking") -> None:
        self.games += other.games
        self.moves += other.moves
        self.seconds += other.seconds
        self.slowest_s = max(self.slowest_s, other.slowest_s)
