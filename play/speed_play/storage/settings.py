"""What the player has chosen, as it is kept between launches."""

from collections.abc import Mapping
from dataclasses import dataclass

from speed_env.rules import PRESETS, Rules

FASTEST_MS, SLOWEST_MS, REACTION_STEP_MS = 100, 2_000, 10
EVEN_FASTEST_MS, EVEN_FIRST_MS, EVEN_SLOWEST_MS = 100, 1_200, 4_000


@dataclass(frozen=True)
class Settings:
    """None stands for whatever the rule set or the opponent brings."""

    profile_name: str = ""
    rules: str = "quick"
    opponent: str = "easy"
    reaction_ms: int | None = None
    tap_style: str | None = None
    highlights: bool = True
    strict: bool = False
    sound: bool = True
    reduced_motion: bool = False
    four_colour: bool = False
    far_seat_upright: bool = False
    wrap: bool = True
    same_rank: bool = False
    rounds_to_win: int | None = None
    flip_pause_ms: int | None = None
    hold_limit_ms: int | None = None
    window_width: int = 1_280
    window_height: int = 800
    knows_the_game: bool = False
    daily_begun: str = ""
    """The last date whose deal was seen, which uses up the first try."""
    even_quick_ms: int = EVEN_FIRST_MS
    even_classic_ms: int = EVEN_FIRST_MS
    """Even's reaction time under each rule set, which the coach sets."""

    @classmethod
    def from_stored(cls, stored: Mapping[str, object]) -> "Settings":
        """Values that this version does not know fall back to their defaults."""
        defaults = vars(cls())
        return cls(
            **{**defaults, **{name: value for name, value in stored.items() if _is_valid(name, value)}}
        )

    def house_rules(self) -> Rules:
        """The chosen rule set with the house rules laid over it."""
        chosen = {name: getattr(self, name) for name in HOUSE_RULES}
        return Rules.preset(
            self.rules, **{name: value for name, value in chosen.items() if value is not None}
        )

    def is_one_tap(self, rule_set: str) -> bool:
        return self.tap_style == "one_tap" if self.tap_style else rule_set == "quick"


HOUSE_RULES = ("wrap", "same_rank", "rounds_to_win", "flip_pause_ms", "hold_limit_ms")

CHOICES: dict[str, tuple[object, ...]] = {
    "rules": tuple(PRESETS),
    "reaction_ms": (None, *range(FASTEST_MS, SLOWEST_MS + 1)),
    "tap_style": (None, "choose", "one_tap"),
    "rounds_to_win": (None, 1, 2, 3, 5),
    "flip_pause_ms": (None, 300, 700, 1_500, 3_000),
    "hold_limit_ms": (None, 3_000, 10_000, 30_000),
}


def _is_valid(name: str, value: object) -> bool:
    if name in ("even_quick_ms", "even_classic_ms"):
        return type(value) is int and EVEN_FASTEST_MS <= value <= EVEN_SLOWEST_MS
    if name in ("window_width", "window_height"):
        return type(value) is int and value > 0
    if name in CHOICES:
        return any(type(value) is type(choice) and value == choice for choice in CHOICES[name])
    return name in vars(Settings()) and type(value) is type(getattr(Settings(), name))
