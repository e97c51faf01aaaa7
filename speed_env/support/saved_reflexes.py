"""The `me` file: reflexes that the game has fitted to its player, for everything else to read."""

import json
import os
from pathlib import Path
from typing import Any

from speed_env.errors import InputError, shown, whole_number
from speed_env.reflexes import Reflexes
from speed_env.support.files import data_folder, read_text, write_json

FORMAT = "speed-me"
VERSION = 1
USUAL_GAMES_NEEDED = 10
"""The estimate for someone who has not played yet."""
_MAX_BYTES = 2**16
_FIELDS = ("reaction_ms", "chain_ms", "jitter", "spread")


class _NewerError(InputError):
    pass


def me_path() -> Path:
    return data_folder() / "me.json"


def more_games(count: int) -> str:
    return f"about {count:,} more game{'s' * (count != 1)}"


def fit_so_far() -> Reflexes | int:
    """The reflexes, or how many more games they need."""
    path = me_path()
    return _read(path) if os.path.exists(path) else USUAL_GAMES_NEEDED


def read_me() -> Reflexes:
    fit = fit_so_far()
    if isinstance(fit, int):
        raise InputError(
            f"reflexes 'me' are fitted to your own games, and need {more_games(fit)} "
            "against the computer: run `speed play`"
        )
    return fit


def write_me(reflexes: Reflexes | None, games: int, games_needed: int) -> None:
    """Replace the file, unless a newer release wrote it. A damaged one is simply made anew."""
    path = me_path()
    try:
        _read(path)
    except _NewerError:
        raise
    except InputError:
        path.parent.mkdir(parents=True, exist_ok=True)
    content = {
        "format": FORMAT,
        "version": VERSION,
        "games": games,
        "games_needed": games_needed,
        "reflexes": reflexes and {name: getattr(reflexes, name) for name in _FIELDS},
    }
    write_json(path, content)


def _read(path: Path) -> Reflexes | int:
    text = read_text(path, "reflexes file", _MAX_BYTES)
    try:
        return _fit_in(json.loads(text))
    except _NewerError as error:
        raise _NewerError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({error}): finish a game to have it written again") from None


def _fit_in(content: Any) -> Reflexes | int:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f'it does not say "format": "{FORMAT}"')
    version = whole_number("version", content.get("version"), 1, 2**31)
    if version > VERSION:
        raise _NewerError(f"version {version} is newer than this release reads ({VERSION}): upgrade Speed")
    numbers = content.get("reflexes")
    if numbers is None:
        return whole_number("games_needed", content.get("games_needed"), 1, 2**31)
    if not isinstance(numbers, dict) or not numbers.keys() >= set(_FIELDS):
        raise InputError(f"reflexes must hold {', '.join(_FIELDS)}, not {shown(numbers)}")
    return Reflexes(*(numbers[name] for name in _FIELDS))
