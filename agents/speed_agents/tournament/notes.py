"""What a tournament has to say besides its figures."""

from dataclasses import dataclass
from typing import Literal

_SENTENCES = {
    "remark": "{about}: {text}",
    "left out": "left out: {about}: {text}",
    "withdrawn": "{about} was withdrawn: {text}",
    "set aside": "earlier games of {about} are set aside: {text}",
}


@dataclass(frozen=True)
class Note:
    text: str
    about: str = ""
    """A player, or the file or folder that was handed in."""
    kind: Literal["remark", "left out", "withdrawn", "set aside"] = "remark"

    def __str__(self) -> str:
        return _SENTENCES[self.kind].format_map(vars(self)) if self.about else self.text


@dataclass(frozen=True)
class Change:
    """Of the field, from one run to the next."""

    name: str
    kind: Literal["new", "changed", "back as it was", "dropped"]
    detail: str = ""
    """What is different."""
    at: str = ""
    """When the run began, as in 2026-03-01 14:05:09 +0100. Earlier releases did not note that."""

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}" if self.detail else self.kind
