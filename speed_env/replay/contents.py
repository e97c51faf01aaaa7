"""What a replay holds."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from speed_env.reflexes import Reflexes
from speed_env.rules import Rules

MAX_FILE_BYTES = 8 * 2**20
MAX_NAME_LENGTH = 500

Ending = Literal["won", "drawn", "forfeit", "unfinished"]


@dataclass(frozen=True)
class Deal:
    """Where all of a game's chance comes from."""

    seed: int
    game: int = 0
    episode: int = 0
    deck: tuple[int, ...] | None = None
    """The first round's cards, where they were given."""


@dataclass(frozen=True)
class Contestant:
    name: str
    reflexes: Reflexes | None
    """None for a person."""
    observation_delay_ms: int = 0
    """Of the wrapper `ObservationDelay`, which is no part of the reflexes."""
    plays_ahead: bool = False
    """Under the rule `play_ahead`. It decides when the seat was asked."""


class Throw(NamedTuple):
    chosen_ms: int
    seat: int
    slot: int
    pile: int
    lands_ms: int


@dataclass(frozen=True)
class ReplayContents:
    rules: Rules
    tick_ms: int
    deal: Deal
    players: tuple[Contestant, Contestant]
    throws: tuple[Throw, ...]
    end_ms: int
    ending: Ending
    winner: int | None

    @property
    def names(self) -> tuple[str, str]:
        """The players' names, told apart by seat where they are the same."""
        first, second = (player.name for player in self.players)
        return (first, second) if first != second else (f"{first} (1)", f"{second} (2)")
