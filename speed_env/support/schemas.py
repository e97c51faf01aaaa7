"""Typed records for what files, configs and messages hold. Pydantic reads them, and this words its errors.

Importing pydantic takes a tenth of a second, so the envs import this only when they read a file.
"""

import functools
from typing import Any, TypeVar, cast

from pydantic import AfterValidator, BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from speed_env.errors import InputError, shown
from speed_env.user_text import printable

Kind = TypeVar("Kind")

_MUST_BE = {
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "bool_type": "true or false",
    "string_type": "text",
    "list_type": "a list",
    "tuple_type": "a list",
    "dict_type": "an object",
    "dataclass_type": "an object",
    "model_type": "an object",
    "model_attributes_type": "an object",
    "literal_error": "{expected}",
    "greater_than": "more than {gt:,}",
    "greater_than_equal": "at least {ge:,}",
    "less_than_equal": "at most {le:,}",
    "too_short": "a list of at least {min_length:,}",
    "too_long": "a list of at most {max_length:,}",
}


class Schema(BaseModel):
    """Strict, so "5" and true are no numbers. Keys that it does not know are left out."""

    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False, defer_build=True)


def parsed(kind: type[Kind], content: object) -> Kind:
    """Plain data as that type, or an `InputError` that names the first wrong field and the cause."""
    try:
        value: Kind = _adapter(cast(Any, kind)).validate_python(content)
    except ValidationError as error:
        raise _worded(error.errors(include_url=False)[0]) from None
    return value


def max_characters(limit: int) -> AfterValidator:
    """In place of pydantic's `max_length`, which refuses the lone surrogates of an undecodable file name."""

    def check(text: str) -> str:
        if len(text) > limit:
            raise InputError(f"it has {len(text):,} characters, and the limit is {limit:,}")
        return text

    return AfterValidator(check)


@functools.cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _worded(error: ErrorDetails) -> InputError:
    place, context = error["loc"], error.get("ctx", {})
    if isinstance(cause := context.get("error"), InputError):  # From one of our own checks.
        return type(cause)(f"{_path(place)}: {cause}" if place else str(cause))
    if error["type"] == "missing":
        lack = "is too short" if isinstance(place[-1], int) else f'has no "{place[-1]}"'
        return InputError(f"{_path(place[:-1])} {lack}")
    if wanted := _MUST_BE.get(error["type"]):
        return InputError(f"{_path(place)} must be {wanted.format(**context)}, not {shown(error['input'])}")
    return InputError(f"{_path(place)}: {printable(error['msg'][:300])}")


def _path(place: tuple[int | str, ...]) -> str:
    """As in `players[0].name`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{printable(step[:80])}" for step in place)
    return "".join(steps).removeprefix(".") or "it"
