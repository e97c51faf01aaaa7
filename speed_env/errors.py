"""The errors that name a user's mistake, and the checks that raise them."""

import contextlib
import difflib
import math
import re
import reprlib
import secrets
from collections.abc import Iterable, Iterator
from numbers import Integral, Real

import numpy as np

from speed_env.user_text import is_plain, set_apart

DRAWN_SEED_BITS = 48
MAX_SEED = 2**64 - 1


class InputError(ValueError):
    """A value, name or file that cannot be used. The `speed` command prints these as one line."""


class StateError(RuntimeError):
    """A call at the wrong moment, such as a step before reset or after the end."""


@contextlib.contextmanager
def errors_from(source: object) -> Iterator[None]:
    """Put the file or field at fault in front of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{source}: {error}") from None


_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80


def shown(value: object) -> str:
    """A user's value as it is quoted in a message: short, with control characters escaped."""
    try:
        text = _brief.repr(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits.
        return "a huge number"
    # Among plain ASCII an unseen character is a mistake to point out. Other scripts are spelled with them.
    return text if text.isascii() else set_apart(re.sub(r"\\\\|\\u([0-9a-f]{4})", _as_typed, text))


def _as_typed(escape: re.Match[str]) -> str:
    return char if escape[1] and is_plain(char := chr(int(escape[1], 16))) else escape[0]


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {shown(value)}")
    return int(value)


def number(name: str, value: object, low: float, high: float) -> float:
    """A finite number within bounds."""
    if isinstance(value, Real) and not isinstance(value, bool):
        try:
            result = float(value)
        except OverflowError:
            result = math.inf
        if low <= result <= high:
            return result
    raise InputError(f"{name} must be a number from {low:,g} to {high:,g}, not {shown(value)}")


def check_seed(seed: object) -> int:
    """The seed, or a random one for None."""
    return secrets.randbits(DRAWN_SEED_BITS) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def check_dealt(is_dealt: bool, method: str) -> None:
    if not is_dealt:
        raise StateError(f"no game has been dealt: call reset() before {method}()")


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {shown(value)}")
    return bool(value)


def one_of(kind: str, value: object, names: Iterable[str]) -> str:
    valid = list(names)
    if not isinstance(value, str) or value not in valid:
        raise unknown(kind, value, valid)
    return value


def unknown(kind: str, value: object, names: Iterable[str]) -> InputError:
    """The error for a name that is not among `names`, with the nearest one as a suggestion."""
    valid = list(names)
    close = difflib.get_close_matches(value[:80].lower(), valid, n=1) if isinstance(value, str) else []
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    return InputError(f"unknown {kind} {shown(value)}{hint}; choose from {', '.join(valid)}")
