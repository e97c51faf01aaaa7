"""What a page may say. Nothing in it names a file or a command."""

from typing import Any, Literal, NamedTuple, cast, get_args

from speed_env.errors import flag, number, one_of
from speed_env.rules import PRESETS
from speed_env.support.formats import field_of, parse_json, text_field, whole_field
from speed_env.table import HAND

MAX_NAME_LENGTH = 24
_MAX_KEY_LENGTH = 100
_LARGEST = 2**31

Mode = Literal["bot", "friend", "device"]
Wish = Literal["wait", "play", "new"]
Message = dict[str, Any]
"""From the server to a page."""


class Start(NamedTuple):
    mode: Mode
    rules: str
    opponent: str
    """Its label in the menu."""
    strict: bool
    name: str


class Join(NamedTuple):
    invitation: str
    name: str


class Resume(NamedTuple):
    key: str


class Press(NamedTuple):
    """A try to play a card. Seat and pile are as the page shows them."""

    seat: int
    slot: int
    pile: int | None
    table: int
    """The number of the table that it was made on."""
    at_ms: float
    """On the page's clock."""
    held_ms: float = 0


class Want(NamedTuple):
    wish: Wish


class Leave(NamedTuple):
    pass


class Pong(NamedTuple):
    number: int


Request = Start | Join | Resume | Press | Want | Leave | Pong


def parse(text: str) -> Request:
    content = parse_json(text)
    kinds = ("start", "join", "resume", "press", "want", "leave", "pong")
    match one_of("message", field_of(content, "type"), kinds):
        case "start":
            return Start(
                cast(Mode, one_of("mode", field_of(content, "mode"), get_args(Mode))),
                one_of("rules", field_of(content, "rules"), PRESETS),
                text_field(content, "opponent", _MAX_KEY_LENGTH),
                flag("strict", field_of(content, "strict")),
                _name(content),
            )
        case "join":
            return Join(text_field(content, "invitation", _MAX_KEY_LENGTH), _name(content))
        case "resume":
            return Resume(text_field(content, "key", _MAX_KEY_LENGTH))
        case "press":
            return Press(
                whole_field(content, "seat", 0, 1),
                whole_field(content, "slot", 0, HAND - 1),
                None if field_of(content, "pile") is None else whole_field(content, "pile", 0, 1),
                whole_field(content, "table", 0, _LARGEST),
                number("at", field_of(content, "at"), -_LARGEST, _LARGEST),
                number("held", field_of(content, "held"), 0, _LARGEST),
            )
        case "want":
            return Want(cast(Wish, one_of("wish", field_of(content, "wish"), get_args(Wish))))
        case "pong":
            return Pong(whole_field(content, "number", 0, _LARGEST))
    return Leave()


def _name(content: object) -> str:
    return " ".join("".join(filter(str.isprintable, text_field(content, "name", MAX_NAME_LENGTH))).split())
