"""The settings that pydantic's own types cannot read. Each function gives a value in its one stored form."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from speed_agents.players import load
from speed_agents.policies.loading import KINDS_OF_FILE
from speed_agents.policies.network import Network
from speed_agents.policies.spelling import Spelling, shipped
from speed_agents.policy import Player, split_spelling
from speed_env.errors import InputError, one_of, shown
from speed_env.reflexes import Reflexes
from speed_env.rules import Rules
from speed_env.user_text import is_plain

LEAGUE = "league"


@dataclass(frozen=True)
class ReadBy:
    """Pydantic's `PlainValidator` without the import, for which `speed train --help` should not wait."""

    read: Callable[[Any], object]

    def __get_pydantic_core_schema__(self, *_: object) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(self.read)


def choice(names: Collection[str]) -> ReadBy:
    return ReadBy(lambda value: one_of("name", value, names))


def text(name: str, value: object, example: str) -> str:
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(value, str) or not all(map(is_plain, value.strip())):
        raise InputError(f'{name} must be text such as "{example}", not {shown(value)}')
    return value


def reflexes(value: object) -> str:
    return str(value if isinstance(value, Reflexes) else Reflexes.parse(text("it", value, "400ms")))


def player(value: object) -> str:
    """A spelling that means the same from any folder and on any day."""
    if isinstance(value, Player) and value.policy.is_ours:
        value = _spelling_of(value)
    if callable(value) or isinstance(value, Player) or hasattr(value, "predict"):
        raise InputError(
            f"a run stores its settings, so it must be a player's name or file, not {shown(value)}: "
            "save a bot as a .py file, or a model with speed_train.export"
        )
    parsed = Spelling.parse(text("it", value, "hard"))
    if parsed.source == LEAGUE and parsed.reflexes:
        raise InputError("the league plays at the learner's reflexes: give those with --reflexes")
    if not parsed.suffix:
        one_of("player", parsed.source, [*shipped(), LEAGUE, *KINDS_OF_FILE])
    source = os.path.abspath(os.path.expanduser(parsed.source)) if parsed.suffix else parsed.source
    named = Spelling(source, parsed.class_name, None).with_class
    return f"{named}@{parsed.reflexes}" if parsed.reflexes else named


def _spelling_of(given: Player) -> str:
    source = split_spelling(given.name)[0]
    named = load(source)
    policies = [
        each.fingerprint if isinstance(each, Network) else each for each in (given.policy, named.policy)
    ]
    if policies[0] != policies[1]:
        raise InputError(f"a run stores a player by name, and {source} now names another policy")
    return source if given.reflexes == named.reflexes else f"{source}@{given.reflexes}"


def house_rules(value: object) -> dict[str, object]:
    if not isinstance(value, Mapping) or not all(isinstance(rule, str) for rule in value):
        raise InputError(f"it must be a table such as {{ wrap = false }}, not {shown(value)}")
    if "rounds_to_win" in value:
        raise InputError("training plays single rounds, so rounds_to_win cannot be set")
    Rules.preset("classic", **value)
    return dict(value)


def device(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9][0-9]?))?", value):
        raise InputError(f"it must be cpu, auto, cuda, cuda:N or mps, not {shown(value)}")
    return value
