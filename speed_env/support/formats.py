"""Reading the JSON files that users hand us, with messages that say where they are wrong."""

import json
from dataclasses import fields
from typing import Any

from speed_env.errors import InputError, shown, whole_number
from speed_env.rules import Rules


def parse_json(text: str) -> Any:
    if not text.strip():
        raise InputError("it is empty")
    try:
        return json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        cause = "it ends too soon" if error.pos >= len(text.rstrip()) else error.msg
        raise InputError(f"damaged at line {error.lineno}, column {error.colno}: {cause}") from None
    except (RecursionError, ValueError):
        raise InputError("damaged: it holds endless nesting or an endless number") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, value in pairs:
        if content.setdefault(key, value) is not value:
            raise InputError(f"damaged: {shown(key)} is given twice")
    return content


def field_of(content: object, key: str, where: str = "") -> Any:
    """`where` names `content` within the file; it is empty for the whole."""
    if not isinstance(content, dict):
        raise InputError(f"{where or 'it'} must be an object, not {shown(content)}")
    if key not in content:
        raise InputError(f'{where or "it"} has no "{key}"')
    return content[key]


def as_int(value: Any) -> Any:
    """JSON does not tell 10.0 from 10, and some tools write the first. Beyond 2**53 they have lost digits."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53 else value


def whole_field(content: object, key: str, low: int, high: int, where: str = "") -> int:
    return whole_number(_path(where, key), as_int(field_of(content, key, where)), low, high)


def text_field(content: object, key: str, max_length: int, where: str = "") -> str:
    text = field_of(content, key, where)
    if not isinstance(text, str) or len(text) > max_length:
        raise InputError(
            f"{_path(where, key)} must be text of at most {max_length:,} characters, not {shown(text)}"
        )
    return text


def rules_of(content: object) -> Rules:
    """The field `rules`, which must have every rule and no other."""
    stored = field_of(content, "rules")
    known = {rule.name: as_int(field_of(stored, rule.name, "rules")) for rule in fields(Rules)}
    try:
        return Rules.preset("classic", **(stored | known))
    except InputError as error:
        raise InputError(f"rules: {error}") from None


def _path(where: str, key: str) -> str:
    return f"{where}.{key}" if where else key
