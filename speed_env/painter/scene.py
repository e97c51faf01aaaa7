"""All that a picture of the table shows beyond the table itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from speed_env.painter.theme import BLUE, CRIMSON, Colour, Point


class Mark(NamedTuple):
    """A hand card picked out in colour, with a label on the pile that it should go to (or on itself)."""

    seat: int
    slot: int
    pile: int | None = None
    label: str = ""
    colour: Colour = BLUE


class SeatKeys(NamedTuple):
    slots: Sequence[str]
    piles: Sequence[str]


@dataclass(frozen=True)
class Scene:
    names: tuple[str, str] = ("player_0", "player_1")
    notes: tuple[str, str] = ("", "")
    """A second line under each name, such as the player's speed."""
    face_up: tuple[bool, bool] = (True, True)
    highlighted: tuple[bool, bool] = (True, True)
    far_seat_upside_down: bool = False
    four_colour: bool = False
    back: Colour = CRIMSON
    reduced_motion: bool = False
    keys: Mapping[int, SeatKeys] = field(default_factory=dict)
    selected: Mapping[int, int] = field(default_factory=dict)
    """The slot that each seat has chosen."""
    shows_thrown: bool = False
    """A card that is thrown sticks out of its hand until it flies."""
    held: Mapping[tuple[int, int], Point] = field(default_factory=dict)
    """The middle of each card that a pointer holds, by seat and slot."""
    hovered: tuple[int, int] | None = None
    marks: Sequence[Mark] = ()
    messages: Mapping[int, str] = field(default_factory=dict)
    paused: bool = False
    veiled: bool = False
    """Every card shows its back."""
    count: int | None = None
    """Of a countdown before the game's clock runs."""
    now_ms: float | None = None
    """The game's time, where it has run on since the table was taken."""
