"""Which of a user's characters are shown as they are, and how a name stands in a line of ours."""

import re
import unicodedata
from collections.abc import Sequence

LEFT_TO_RIGHT = "\u200e"
UNSEEN = f"\u200c\u200d{LEFT_TO_RIGHT}\u200f\u061c"
"""Joiners and marks of direction, which Persian, Indian scripts and emoji are spelled with."""
_LONGEST_SHARED_START = 8


def is_plain(char: str) -> bool:
    """It can steer no terminal, and turn no other text round."""
    return char.isprintable() or char in UNSEEN or unicodedata.category(char) == "Zs"


def printable(text: str) -> str:
    """A user's text with control characters spelled out."""
    if text.isprintable():
        return text
    return "".join(char if is_plain(char) else ascii(char)[1:-1] for char in text)


def set_apart(name: str) -> str:
    """`printable`, and closed off if it runs from right to left, or it would take in the next figures."""
    text = printable(name)
    is_open = not (text.isascii() or text.endswith(LEFT_TO_RIGHT))
    if is_open and {"R", "AL", "AN"}.intersection(map(unicodedata.bidirectional, text)):
        return text + LEFT_TO_RIGHT
    return text


def told_apart(names: Sequence[str]) -> list[str]:
    """Without the long start that a name shares with another, since a narrow screen cuts off its end."""

    def own_part(name: str) -> str:
        starts = (gap.end() for gap in re.finditer(r"[\W_]+(?=.)", name))
        others = [other for other in names if other != name]
        start = max((at for at in starts if any(other.startswith(name[:at]) for other in others)), default=0)
        return "…" + name[start:] if start > _LONGEST_SHARED_START else name

    shorter = list(map(own_part, names))
    return [short if shorter.count(short) == 1 else name for name, short in zip(names, shorter, strict=True)]
