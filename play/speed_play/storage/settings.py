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
HOUSE_RULES = ("wrap", "same_rank", "rounds_to_win", "flip_pause_ms")


class Settings(Schema):
    """None stands for whatever the rule set or the opponent brings."""

    profile_name: str = ""
    rules: Literal["classic", "quick"] = "quick"
    opponent: str = "easy"
    reaction_ms: int | None = Field(default=None, ge=FASTEST_MS, le=SLOWEST_MS)
    at_my_speed: bool = False
    tap_style: Literal["choose", "one_tap"] | None = None
    highlights: bool = True
    strict: bool = False
    sound: bool = True
    reduced_motion: bool = False
    four_colour: bool = False
    card_back: str = ""
    felt: str = ""
    """Each a prize of the ladder, by its name."""
    far_seat_upright: bool | None = None
    """With None, unless the players use a touch screen."""
    far_profile: int | None = None
    slowed_seat: int | None = Field(default=None, ge=0, le=1)
    handicap_ms: int = Field(default=1_000, ge=10, le=3_000)
    """For two players: the second one's profile, and whose cards take how long to land."""
    wrap: bool = True
    same_rank: bool = False
    rounds_to_win: int | None = Field(default=None, ge=1, le=5)
    flip_pause_ms: int | None = Field(default=None, ge=300, le=3_000)
    window_width: int = Field(default=1_280, ge=1)
    window_height: int = Field(default=800, ge=1)
    knows_the_game: bool = False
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

    def house_rules(self, rule_set: str | None = None) -> Rules:
        """That rule set, or the chosen one, with the house rules laid over it."""
        return Rules.preset(
            rule_set or self.rules, **self.model_dump(include=set(HOUSE_RULES), exclude_none=True)
        )

    @property
    def even_ms(self) -> dict[str, int]:
        return {"quick": self.even_quick_ms, "classic": self.even_classic_ms}

    def is_one_tap(self, rule_set: str) -> bool:
        return self.tap_style == "one_tap" if self.tap_style else rule_set == "quick"
