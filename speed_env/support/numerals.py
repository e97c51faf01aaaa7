"""Numbers and times as people type them."""

import re
from decimal import Decimal

_THOUSANDS = r"(?<![\d.])[1-9]\d{0,2}(?:[,_]\d{3})+(?![\d_])"
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,3})?"
_MS_IN = {"ms": 1, "s": 1_000}


def without_thousands(text: str) -> str:
    """`1,500ms,chain=1_000` becomes `1500ms,chain=1000`."""
    return re.sub(_THOUSANDS, lambda found: re.sub("[,_]", "", found[0]), text, flags=re.ASCII)


def number_in(text: str) -> Decimal | None:
    plain = without_thousands(text.strip())
    return Decimal(plain) if re.fullmatch(_NUMBER, plain, re.ASCII | re.IGNORECASE) else None


def milliseconds_in(text: str, usual_unit: str) -> float | None:
    """Of `400ms`, `0.4 S` or a bare number."""
    digits = text.strip().lower().rstrip("ms")
    value, unit = number_in(digits), text.strip().lower().removeprefix(digits) or usual_unit
    return None if value is None or unit not in _MS_IN else float(value * _MS_IN[unit])
