"""The game's nouns as fields of a stored `Schema`."""

from typing import Annotated, Any

from pydantic import Field, PlainSerializer, PlainValidator

from speed_env.errors import MAX_SEED, InputError
from speed_env.reflexes import Reflexes, as_stored
from speed_env.rules import Rules, stored_form
from speed_env.support.schemas import parsed

_FIRST_RULES = {
    "rounds_to_win",
    "wrap",
    "same_rank",
    "flip_pause_ms",
    "hold_limit_ms",
    "countdown",
    "dead_table",
}


def _rules(stored: object) -> Rules:
    """A rule that came after the file was written takes its default."""
    if isinstance(stored, Rules):
        return stored
    rules = parsed(dict[str, Any], stored)
    if missing := _FIRST_RULES - rules.keys():
        raise InputError(f'it has no "{min(missing)}"')
    return Rules.preset("classic", **rules)


StoredRules = Annotated[Rules, PlainValidator(_rules), PlainSerializer(stored_form)]
StoredReflexes = Annotated[
    Reflexes, PlainValidator(lambda spelling: Reflexes.parse(as_stored(spelling))), PlainSerializer(str)
]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
