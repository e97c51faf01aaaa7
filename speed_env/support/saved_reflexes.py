"""The `me` file: reflexes that the game has fitted to its player, for everything else to read."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from speed_env.errors import InputError, whole_number
from speed_env.support.files import profile_folder, read_text, write_json
from speed_env.support.formats import Format, NewerError, parse_json
from speed_env.support.schemas import Schema, parsed

FORMAT = Format("speed-me", "reflexes file", 1, has_env_version=False)
USUAL_GAMES_NEEDED = 10
"""The estimate for someone who has not played yet."""
_MAX_BYTES = 2**16

Fitted = TypeVar("Fitted")


class _Numbers(Schema):
    reaction_ms: float
    chain_ms: float | None
    jitter: float
    spread: str


class _Me(Schema):
    reflexes: _Numbers | None = None
    games_needed: int = 0


def me_path(folder: Path | None = None) -> Path:
    return (folder or profile_folder()) / "me.json"


def more_games(count: int) -> str:
    return "about 1 more game" if count == 1 else f"about {count:,} more games"


def read_fit(make: Callable[..., Fitted], folder: Path | None = None) -> Fitted | int:
    """What `make` gives for the stored numbers, or how many more games they need."""
    if not os.path.exists(path := me_path(folder)):
        return USUAL_GAMES_NEEDED
    text = read_text(path, FORMAT.kind, _MAX_BYTES)
    try:
        me = parsed(_Me, FORMAT.read(parse_json(text)))
        if me.reflexes is None:
            return whole_number("games_needed", me.games_needed, 1, 2**31)
        return make(**dict(me.reflexes))
    except NewerError as error:
        raise NewerError(f"{path}: {error}") from None
    except InputError as error:
        raise InputError(f"{path} is damaged ({error}): finish a game to have it written again") from None


def write_me(reflexes: object, games: int, games_needed: int, folder: Path | None = None) -> None:
    """Replace the file, unless a newer release wrote it. A damaged one is simply made anew."""
    try:
        read_fit(dict, folder)
    except NewerError:
        raise
    except InputError:
        pass
    numbers = reflexes and {name: getattr(reflexes, name) for name in _Numbers.model_fields}
    path = me_path(folder)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_json(path, FORMAT.header | {"games": games, "games_needed": games_needed, "reflexes": numbers})
