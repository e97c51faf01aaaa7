"""Reflexes: how fast a player is, apart from its strategy."""

import dataclasses
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from speed_env.errors import InputError, number, one_of, shown, unknown
from speed_env.rules import MAX_TIME_MS, Rules
from speed_env.support.numerals import milliseconds_in, number_in, without_thousands
from speed_env.support.seats import AGENTS, per_seat

DEFAULT_JITTER = 0.2
MAX_CHOICES = 10_000
LOGNORMAL_CAP = 3.0
"""A lognormal delay is cut off at this many times its mean."""
DOUBTFUL_REACTION_MS, DOUBTFUL_OPTION_MS = 10, 1
"""A reaction time, or a chain or lag, below these may be meant in seconds, and so needs its unit."""
_WITHOUT_UNIT = re.compile(
    r"(?i)(^\s*(?:\d|\d?\.\d+)|(?:chain|lag)\s*=\s*(?:0?\.\d+|[\d.]+e-\d+))(?=\s*(?:$|,\s*[a-z]))"
)
ME = "me"
"""The reflexes that the game has fitted to its player. They change, so only their numbers are ever stored."""


@dataclass(frozen=True)
class Reflexes:
    """How long a card takes from being chosen to landing, and how late the player sees the table.

    `chain_ms` takes the place of `reaction_ms` for a play chosen just as the player's own card lands.
    A uniform delay lies within ±`jitter` of its mean; a lognormal one has `jitter` times its mean as
    its standard deviation. Each change of the table comes into sight `lag_ms` late, give or take
    `lag_jitter` times that.
    """

    reaction_ms: float
    chain_ms: float | None = None
    jitter: float = DEFAULT_JITTER
    spread: Literal["uniform", "lognormal"] = "uniform"
    lag_ms: float = 0
    lag_jitter: float = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "reaction_ms", _time("reaction_ms", self.reaction_ms))
        if self.chain_ms is not None:
            object.__setattr__(self, "chain_ms", _time("chain_ms", self.chain_ms))
        object.__setattr__(self, "jitter", number("jitter", self.jitter, 0, 1))
        one_of("spread", self.spread, ("uniform", "lognormal"))
        # Rounded to what the engine holds, so that a view gives the very same reflexes back.
        object.__setattr__(self, "lag_ms", _plain(round(number("lag_ms", self.lag_ms, 0, MAX_TIME_MS), 3)))
        object.__setattr__(self, "lag_jitter", _plain(round(number("lag_jitter", self.lag_jitter, 0, 1), 4)))
        if self.lag_jitter and not self.lag_ms:
            raise InputError(
                "lag_jitter is a fraction of the lag, so it needs one, as in lag=100,lag_jitter=0.5"
            )

    @property
    def longest_ms(self) -> float:
        """The longest delay that can be drawn, before rounding to a tick."""
        stretch = LOGNORMAL_CAP if self.spread == "lognormal" and self.jitter else 1 + self.jitter
        return max(self.reaction_ms, self.chain_ms or 0) * stretch

    @property
    def longest_lag_ms(self) -> float:
        return self.lag_ms * (1 + self.lag_jitter)

    @classmethod
    def parse(cls, spelling: "str | Reflexes") -> "Reflexes":
        """Read a name such as `hard` or `me`, or numbers: `400ms,chain=150,jitter=0,lag=0.1s`."""
        if isinstance(spelling, Reflexes):
            return spelling
        if not isinstance(spelling, str):
            raise InputError(f"reflexes must be Reflexes(...) or text such as '400ms', not {shown(spelling)}")
        first, *options = (part.strip() for part in without_thousands(spelling).lower().split(","))
        if first in NAMED:
            values = dict(vars(NAMED[first]))
        elif first == ME:
            values = dict(vars(_fitted()))
        elif first[:1].isdigit() or first.startswith(("-", "+", ".")):
            values = {"reaction_ms": parse_time("the reaction time", first, DOUBTFUL_REACTION_MS)}
        else:
            raise unknown("reflexes", first, [*NAMED, ME, "or a time such as 400ms"])
        given: set[str] = set()
        for option in options:
            name, _, value = (part.strip() for part in option.partition("="))
            if one_of("reflexes option", name, ("chain", "jitter", "spread", "lag", "lag_jitter")) in given:
                raise InputError(f"{name} is given twice in {shown(spelling)}")
            given.add(name)
            if name in ("chain", "lag"):
                values[f"{name}_ms"] = parse_time(name, value, DOUBTFUL_OPTION_MS)
            else:
                values[name] = value if name == "spread" else _parse_number(name, value)
        return cls(**values)

    def __str__(self) -> str:
        """The numbers, spelled so that `parse` reads them back exactly."""
        parts = [f"{self.reaction_ms}ms"]
        if self.chain_ms is not None:
            parts.append(f"chain={_option_time(self.chain_ms)}")
        if self.jitter != DEFAULT_JITTER:
            parts.append(f"jitter={_plain(self.jitter)}")
        if self.spread != "uniform":
            parts.append(f"spread={self.spread}")
        if self.lag_ms:
            parts.append(f"lag={_option_time(self.lag_ms)}")
        if self.lag_jitter:
            parts.append(f"lag_jitter={self.lag_jitter}")
        return ",".join(parts)


ReflexesLike = str | Reflexes


def scaled(reflexes: Reflexes, reaction_ms: float, digits: int) -> Reflexes:
    """With that reaction time and the chain in proportion, rounded to so many decimals. The lag stays."""
    chain_ms = reflexes.chain_ms
    if chain_ms and reflexes.reaction_ms:
        chain_ms = round(chain_ms * reaction_ms / reflexes.reaction_ms, digits)
    return dataclasses.replace(reflexes, reaction_ms=round(reaction_ms, digits), chain_ms=chain_ms)


def check_hold_limit(rules: Rules, reflexes: Reflexes, who: str) -> None:
    longest = math.ceil(round(reflexes.longest_ms + reflexes.longest_lag_ms, 6))
    if longest > rules.hold_limit_ms:
        raise InputError(
            f"hold_limit_ms is {rules.hold_limit_ms:,}, below the longest delay of {who} ({longest:,} ms): "
            "raise the limit or give it faster reflexes"
        )


def reflexes_of_seats(rules: Rules, setting: object) -> tuple[Reflexes, Reflexes]:
    """One value for both seats, or a dict by agent."""
    by_seat = per_seat("reflexes", setting, Reflexes.parse)
    for agent, reflexes in zip(AGENTS, by_seat, strict=True):
        check_hold_limit(rules, reflexes, agent)
    return by_seat


def reflex_choices(rules: Rules, setting: Any, who: str) -> list[Reflexes]:
    """One value, or a list from which each episode draws one."""
    given = setting if isinstance(setting, list | tuple) else [setting]
    if not 1 <= len(given) <= MAX_CHOICES:
        raise InputError(f"a list of reflexes must not be empty, and holds {MAX_CHOICES:,} at most")
    choices = [Reflexes.parse(each) for each in given]
    for reflexes in choices:
        check_hold_limit(rules, reflexes, who)
    return choices


def first_of(reflexes: Reflexes | Sequence[Reflexes]) -> Reflexes:
    return reflexes if isinstance(reflexes, Reflexes) else reflexes[0]


def described(reflexes: Reflexes | Sequence[Reflexes]) -> str:
    if isinstance(reflexes, Reflexes) or len(reflexes) == 1:
        return str(first_of(reflexes))
    return f"one of {len(reflexes)} reflexes"


def whose_lag(
    name: str, own: Reflexes | Sequence[Reflexes], other_name: str, other: Reflexes | Sequence[Reflexes]
) -> str:
    """In words, since one seat's lag costs far more than a lag that both have. Empty with no lag."""
    lag_ms, other_lag_ms = (
        max(each.lag_ms for each in ([side] if isinstance(side, Reflexes) else side)) for side in (own, other)
    )
    later = name if lag_ms > other_lag_ms else other_name
    if lag_ms and other_lag_ms:
        return "both players see the table late" + ("" if lag_ms == other_lag_ms else f", {later} more so")
    return f"only {later} sees the table late" if lag_ms or other_lag_ms else ""


def with_units(spelling: Any) -> Any:
    """Reflexes or a player's spelling from when any time without a unit was taken for milliseconds."""
    if not isinstance(spelling, str):
        return spelling
    player, at, reflexes = spelling.rpartition("@")
    return player + at + _WITHOUT_UNIT.sub(r"\1ms", reflexes)


def as_stored(spelling: Any) -> Any:
    """The same, unless it would take on the reader's own fit."""
    if isinstance(spelling, str) and spelling.rpartition("@")[2].partition(",")[0].strip().lower() == ME:
        raise InputError(
            f"{shown(spelling)} means other reflexes to each reader: a stored result needs numbers"
        )
    return with_units(spelling)


def _fitted() -> Reflexes:
    from speed_env.support.saved_reflexes import more_games, read_fit  # Here, since it loads pydantic.

    if isinstance(fit := read_fit(Reflexes), int):
        raise InputError(
            f"reflexes 'me' are fitted to your own games, and need {more_games(fit)} "
            "against the computer: run `speed play`"
        )
    return fit


def _plain(value: float) -> float:
    return int(value) if value.is_integer() else value


def _option_time(time_ms: float) -> str:
    return f"{time_ms}ms" if 0 < time_ms < DOUBTFUL_OPTION_MS else str(time_ms)


def _time(name: str, value: object) -> float:
    return _plain(number(name, value, 0, MAX_TIME_MS))


def parse_time(name: str, text: str, doubtful_below: float) -> float:
    if (time_ms := milliseconds_in(text, "ms")) is None:
        raise InputError(f"{name} must be a number, as in 400ms or 0.4s, not {shown(text)}")
    if 0 < time_ms < doubtful_below and not text.endswith("s"):
        raise InputError(f"{name} {text} needs a unit: write {text}s, or {text}ms if you mean that")
    return time_ms


def _parse_number(name: str, text: str) -> float:
    if (value := number_in(text)) is None:
        raise InputError(f"{name} must be a number, as in 400ms,jitter=0.1, not {shown(text)}")
    return float(value)


NAMED = {
    "easy": Reflexes(900),
    "normal": Reflexes(500),
    "hard": Reflexes(250, chain_ms=150),
    "quick-easy": Reflexes(1_500),
    "quick-normal": Reflexes(800),
    "quick-hard": Reflexes(470),
}

INSTANT = Reflexes(0, jitter=0)
"""No delay but the one tick that every card takes."""
