"""The rule sets: two presets and the house rules that can be laid over them."""

from dataclasses import dataclass, fields
from typing import Literal

from speed_env.errors import InputError, flag, one_of, shown, whole_number

MAX_ROUNDS_TO_WIN = 50
MAX_TIME_MS = 60_000
MAX_TICK_MS = 1_000


@dataclass(frozen=True)
class Rules:
    """A rule set. The defaults are `classic`; `Rules.preset("quick", wrap=False)` varies a preset."""

    rounds_to_win: int = 2
    wrap: bool = True
    """Ace and king are neighbours."""
    same_rank: bool = False
    """A card also fits its own rank."""
    flip_pause_ms: int = 1_500
    hold_limit_ms: int = 5_000
    countdown: bool = True
    """A round opens with a countdown and a flip; without it the centre cards are already up."""
    dead_table: Literal["stocks", "draw"] = "stocks"
    play_ahead: bool = False
    """A bot's or a learner's card needs to fit only when it lands."""

    def __post_init__(self) -> None:
        checked = {
            "rounds_to_win": whole_number("rounds_to_win", self.rounds_to_win, 1, MAX_ROUNDS_TO_WIN),
            "wrap": flag("wrap", self.wrap),
            "same_rank": flag("same_rank", self.same_rank),
            "flip_pause_ms": whole_number("flip_pause_ms", self.flip_pause_ms, 0, MAX_TIME_MS),
            "hold_limit_ms": whole_number("hold_limit_ms", self.hold_limit_ms, 1, MAX_TIME_MS),
            "countdown": flag("countdown", self.countdown),
            "dead_table": one_of("dead_table", self.dead_table, ("stocks", "draw")),
            "play_ahead": flag("play_ahead", self.play_ahead),
        }
        for name, value in checked.items():  # NumPy's scalars become plain ones, which JSON can hold.
            object.__setattr__(self, name, value)

    @classmethod
    def preset(cls, name: "str | Rules", /, **house_rules: object) -> "Rules":
        """The preset of that name (or the given rules), with any house rules laid over it."""
        if not isinstance(name, str | Rules):
            raise InputError(
                f"rules must be a name or, say, Rules.preset('quick', wrap=False), not {shown(name)}"
            )
        base = name if isinstance(name, Rules) else PRESETS[one_of("rules", name, PRESETS)]
        if not house_rules:
            return base
        for rule in house_rules:
            one_of("house rule", rule, (field.name for field in fields(cls)))
        return cls(**{**vars(base), **house_rules})


PRESETS = {
    "classic": Rules(),
    "quick": Rules(rounds_to_win=1, flip_pause_ms=700, countdown=False, dead_table="draw"),
}


def stored_form(rules: Rules) -> dict[str, object]:
    """`play_ahead` is left out while it is off, so that a release without that rule reads the file too."""
    return {name: value for name, value in vars(rules).items() if name != "play_ahead" or value}


def preset_of(rules: Rules) -> str:
    """The preset that these rules are, apart from their length."""
    for name in PRESETS:
        if Rules.preset(name, rounds_to_win=rules.rounds_to_win) == rules:
            return name
    return "house"


def departures_from(preset: str, rules: Rules) -> dict[str, object]:
    """The house rules that make these of that preset."""
    return {name: value for name, value in vars(rules).items() if value != getattr(PRESETS[preset], name)}


def check_tick(tick_ms: object) -> int:
    return whole_number("tick_ms", tick_ms, 1, MAX_TICK_MS)


def to_ticks(time_ms: float, tick_ms: int) -> int:
    """A time rounded to the nearest tick, in ms."""
    return int(time_ms / tick_ms + 0.5) * tick_ms
