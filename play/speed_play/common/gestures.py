"""The keys, and what tells a tap from a drag and a flick. Distances are in card widths, for any screen."""

from typing import NamedTuple

SLOT_KEYS, PILE_KEYS = ("12345", "67890"), ("AD", "←→")
"""By seat, for two players. A player who is alone has both pairs of pile keys, and is shown the arrows."""
STALL_MS = 250
"""If the computer that runs a game stood still for longer, the game loses that time, and no bot gains."""


class Gestures(NamedTuple):
    tap_slop: float = 0.15
    hurried_tap_slop: float = 0.5
    hurried_tap_ms: int = 180
    flick_reach: float = 0.3
    flick_per_second: float = 6
    flick_window_ms: int = 100
    frame_ms: int = 16
    """The shortest time over which a flick's speed is measured."""
    card_margin_y: float = 0.21
    """A card is also taken from the height to which it rises."""
    pile_margin: float = 0.15
    middle_margin_x: float = 1
    middle_margin_y: float = 0.35
    """A card that is let go this near the middle goes to the nearer pile."""
    late_tap_ms: int = 350
    """A tap this soon after the last card was meant for the table, not for the button that now lies there."""
    quiet_ms: int = 700
    """The page shows a result's buttons once no finger has touched it for that long."""


GESTURES = Gestures()
