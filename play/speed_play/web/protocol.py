"""What a page may say. Nothing in it names a file or a command."""

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field

from speed_env.errors import one_of
from speed_env.rules import MAX_ROUNDS_TO_WIN
from speed_env.support.formats import parse_json
from speed_env.support.schemas import Schema, max_characters, parsed
from speed_env.table import HAND
from speed_env.user_text import UNSEEN, is_plain
from speed_play.page.menu import MAX_NAME_LENGTH

KEY_LENGTH = 22
_LARGEST = 2**31

Mode = Literal["bot", "friend", "device"]
Wish = Literal["wait", "play", "new"]
Message = dict[str, Any]
"""From the server to a page."""


def _tidied(name: str) -> str:
    return re.sub(r"\s{2,}", " ", "".join(filter(is_plain, name)).strip(UNSEEN)).strip()


_Name = Annotated[str, max_characters(MAX_NAME_LENGTH), AfterValidator(_tidied)]
_Key = Annotated[str, Field(pattern=f"^[0-9A-Za-z_-]{{{KEY_LENGTH}}}$")]
"""128 random bits, which the page draws."""


class HouseRules(Schema):
    """Those that the page's settings offer."""

    wrap: bool | None = None
    same_rank: bool | None = None
    rounds_to_win: int | None = Field(default=None, ge=1, le=MAX_ROUNDS_TO_WIN)


class Start(Schema):
    """Said again, it leads back to the same seat."""

    game: _Key
    person: _Key
    mode: Mode
    rules: Literal["classic", "quick"]
    opponent: str
    """Its label in the menu."""
    strict: bool
    name: _Name
    second_name: _Name = ""
    """Of the far seat, when two share a device."""
    house_rules: HouseRules = HouseRules()


class Join(Schema):
    """For a person's own seat, or else the friend's."""

    game: _Key
    person: _Key
    name: _Name


class Press(Schema):
    """A try to play a card. Seat and pile are as the page shows them."""

    seat: int = Field(ge=0, le=1)
    slot: int = Field(ge=0, le=HAND - 1)
    pile: int | None = Field(ge=0, le=1)
    table: int = Field(ge=0, le=_LARGEST)
    """The number of the table that it was made on."""
    at_ms: float = Field(alias="at", ge=-_LARGEST, le=_LARGEST)
    """On the page's clock."""
    held_ms: float = Field(alias="held", ge=0, le=_LARGEST)


class Want(Schema):
    wish: Wish


class Leave(Schema):
    pass


class Pong(Schema):
    number: int = Field(ge=0, le=_LARGEST)


Request = Start | Join | Press | Want | Leave | Pong
_BY_TYPE: dict[str, type[Request]] = {kind.__name__.lower(): kind for kind in get_args(Request)}


def parse(text: str) -> Request:
    """A message's `type` is the name of its class, in lower case."""
    content = parsed(dict[str, object], parse_json(text))
    return parsed(_BY_TYPE[one_of("message", content.get("type"), _BY_TYPE)], content)
