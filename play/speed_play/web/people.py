"""Who is in a room, and on what terms they play."""

from dataclasses import dataclass

from speed_agents.policy import Player
from speed_env.rules import Rules
from speed_play.web.connection import Connection
from speed_play.web.protocol import Mode, Wish


@dataclass(frozen=True)
class RoomSettings:
    mode: Mode
    rule_set: str
    rules: Rules
    """With any house rules."""
    is_strict: bool
    opponent: Player | None = None
    opponent_label: str = ""
    """For pages, since the player's own name may be a path."""


@dataclass(eq=False)
class Visitor:
    """Whoever is behind one browser: one person, or two who share a device."""

    name: str
    seats: tuple[int, ...]
    address: str
    person: str
    """A key that their browser keeps. Whoever has it has the seat."""
    connection: Connection | None = None
    gone_at: float = 0
    wish: Wish = "wait"
    second_name: str = ""
    news: str = ""
    """What the other player has just done, until this one acts."""

    @property
    def is_turned(self) -> bool:
        """Their page shows seat 1 at the bottom, and the piles the other way round."""
        return self.seats == (1,)

    @property
    def present_wish(self) -> Wish:
        return self.wish if self.connection and self.connection.is_measured else "wait"


def names_of(settings: RoomSettings, visitors: list[Visitor]) -> tuple[str, str]:
    """By seat."""
    if settings.mode == "device":
        return visitors[0].name or "Player 1", visitors[0].second_name or "Player 2"
    if settings.mode == "bot":
        return visitors[0].name or "You", settings.opponent_label
    return visitors[0].name or "Player 1", (visitors[1].name or "Player 2") if visitors[1:] else "Your friend"
