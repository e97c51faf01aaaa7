"""What the player has chosen, as it is kept between launches."""

import contextlib
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from speed_env.errors import InputError
from speed_env.rules import Rules
from speed_env.support.schemas import Schema, parsed

FASTEST_MS, SLOWEST_MS, REACTION_STEP_MS = 100, 2_000, 10
EVEN_FASTEST_MS, EVEN_FIRST_MS, EVEN_SLOWEST_MS = 100, 1_200, 4_000
ROUNDS_OFFERED = (1, 2, 3, 5)
HOUSE_RULES = ("wrap", "same_rank", "rounds_to_win", "flip_pause_ms", "hold_limit_ms")


class Settings(Schema):
    """None stands for whatever the rule set or the opponent brings."""

    profile_name: str = ""
    rules: Literal["classic", "quick"] = "quick"
    opponent: str = "easy"
    reaction_ms: int | None = Field(default=None, ge=FASTEST_MS, le=SLOWEST_MS)
    tap_style: Literal["choose", "one_tap"] | None = None
    highlights: bool = True
    strict: bool = False
    sound: bool = True
    reduced_motion: bool = False
    four_colour: bool = False
    far_seat_upright: bool = False
    wrap: bool = True
    same_rank: bool = False
    rounds_to_win: int | None = Field(default=None, ge=1, le=5)
    flip_pause_ms: int | None = Field(default=None, ge=300, le=3_000)
    hold_limit_ms: int | None = Field(default=None, ge=3_000, le=30_000)
    window_width: int = Field(default=1_280, ge=1)
    window_height: int = Field(default=800, ge=1)
    knows_the_game: bool = False
    daily_begun: str = ""
    """The last date whose deal was seen, which uses up the first try."""
    even_quick_ms: int = Field(default=EVEN_FIRST_MS, ge=EVEN_FASTEST_MS, le=EVEN_SLOWEST_MS)
    even_classic_ms: int = Field(default=EVEN_FIRST_MS, ge=EVEN_FASTEST_MS, le=EVEN_SLOWEST_MS)
    """Even's reaction time under each rule set, which the coach sets."""

    @classmethod
    def from_stored(cls, stored: Mapping[str, object]) -> "Settings":
        """Values that this version does not know fall back to their defaults."""
        valid: dict[str, Any] = {}
        for name, value in stored.items():
            with contextlib.suppress(InputError):
                valid |= parsed(cls, {name: value}).model_dump(exclude_unset=True)
        return cls(**valid)

    def house_rules(self) -> Rules:
        """The chosen rule set with the house rules laid over it."""
        return Rules.preset(self.rules, **self.model_dump(include=set(HOUSE_RULES), exclude_none=True))

    def is_one_tap(self, rule_set: str) -> bool:
        return self.tap_style == "one_tap" if self.tap_style else rule_set == "quick"
