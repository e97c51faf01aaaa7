"""Reflexes: how fast a player is, apart from its strategy."""

import re
from dataclasses import dataclass
from typing import Literal

from speed_env.errors import InputError, number, one_of, shown, unknown
from speed_env.rules import MAX_TIME_MS

DEFAULT_JITTER = 0.2
LOGNORMAL_CAP = 3.0
"""A lognormal delay is cut off at this many times its mean."""
ME = "me"
"""The reflexes that the game has fitted to its player. They change, so only their numbers are ever stored."""


@dataclass(frozen=True)
class Reflexes:
    """How long a card takes from being chosen to landing.

    `chain_ms` takes the place of `reaction_ms` for a play chosen just as the player's own card lands.
    A uniform delay lies within ±`jitter` of its mean; a lognormal one has `jitter` times its mean as
    its standard deviation.
    """

    reaction_ms: float
    chain_ms: float | None = None
    jitter: float = DEFAULT_JITTER
    spread: Literal["uniform", "lognormal"] = "uniform"

    def __post_init__(self) -> None:
        object.__setattr__(self, "reaction_ms", _time("reaction_ms", self.reaction_ms))
        if self.chain_ms is not None:
            object.__setattr__(self, "chain_ms", _time("chain_ms", self.chain_ms))
        object.__setattr__(self, "jitter", number("jitter", self.jitter, 0, 1))
        one_of("spread", self.spread, ("uniform", "lognormal"))

    @property
    def longest_ms(self) -> float:
        """The longest delay that can be drawn, before rounding to a tick."""
        stretch = LOGNORMAL_CAP if self.spread == "lognormal" and self.jitter else 1 + self.jitter
        return max(self.reaction_ms, self.chain_ms or 0) * stretch

    @classmethod
    def parse(cls, spelling: "str | Reflexes") -> "Reflexes":
        """Read a name such as `hard` or `me`, or numbers: `400ms,chain=150,jitter=0,spread=lognormal`."""
        if isinstance(spelling, Reflexes):
            return spelling
        if not isinstance(spelling, str):
            raise InputError(f"reflexes must be Reflexes(...) or text such as '400ms', not {shown(spelling)}")
        first, *options = (part.strip() for part in spelling.split(","))
        if first in NAMED:
            values = dict(vars(NAMED[first]))
        elif first == ME:
            from speed_env.support.saved_reflexes import read_me  # That module is built on this one.

            values = dict(vars(read_me()))
        elif first[:1].isdigit() or first.startswith(("-", "+", ".")):
            values = {"reaction_ms": _parse_number("the reaction time", first.removesuffix("ms"))}
        else:
            raise unknown("reflexes", first, [*NAMED, ME, "or a time such as 400ms"])
        given: set[str] = set()
        for option in options:
            name, _, value = (part.strip() for part in option.partition("="))
            if one_of("reflexes option", name, ("chain", "jitter", "spread")) in given:
                raise InputError(f"{name} is given twice in {shown(spelling)}")
            given.add(name)
            if name == "chain":
                values["chain_ms"] = _parse_number(name, value.removesuffix("ms"))
            else:
                values[name] = value if name == "spread" else _parse_number(name, value)
        return cls(**values)

    def __str__(self) -> str:
        """The numbers, spelled so that `parse` reads them back exactly."""
        parts = [f"{self.reaction_ms}ms"]
        if self.chain_ms is not None:
            parts.append(f"chain={self.chain_ms}")
        if self.jitter != DEFAULT_JITTER:
            parts.append(f"jitter={_plain(self.jitter)}")
        if self.spread != "uniform":
            parts.append(f"spread={self.spread}")
        return ",".join(parts)


def _plain(value: float) -> float:
    return int(value) if value.is_integer() else value


def _time(name: str, value: object) -> float:
    return _plain(number(name, value, 0, MAX_TIME_MS))


def _parse_number(name: str, text: str) -> float:
    if not re.fullmatch(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", text.strip(), re.ASCII):
        raise InputError(f"{name} must be a number, as in 400ms,chain=150,jitter=0.1, not {shown(text)}")
    return float(text)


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
