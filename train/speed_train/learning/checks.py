"""The checks on single settings."""

import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from speed_agents.players import load
from speed_agents.policies.loading import KINDS_OF_FILE
from speed_agents.policies.network import Network
from speed_agents.policies.spelling import Spelling, shipped
from speed_agents.policy import Player, split_spelling
from speed_agents.tasks import task_named
from speed_env.errors import InputError, number, one_of, shown, whole_number
from speed_env.reflexes import Reflexes
from speed_env.rules import Rules

LEAGUE = "league"
MAX_LIST = 64

Check = Callable[[str, Any], Any]
"""Takes a setting's name and value, and gives the value in its one stored form."""


def whole(low: int, high: int) -> Check:
    def check(name: str, value: object) -> int:
        is_whole = isinstance(value, float) and value.is_integer()  # 2e7 is how people write steps.
        return whole_number(name, int(value) if is_whole else value, low, high)  # type: ignore[call-overload]

    return check


def real(low: float, high: float) -> Check:
    return partial(number, low=low, high=high)


def choice(*names: str) -> Check:
    return partial(one_of, names=names)


def several(check: Check, fewest: int = 1, most: int = MAX_LIST) -> Check:
    def check_each(name: str, value: object) -> tuple[Any, ...]:
        values = value if isinstance(value, list | tuple) else [value]
        if not fewest <= len(values) <= most:
            raise InputError(f"{name} takes {fewest} to {most} values, not {len(values)}")
        return tuple(check(name, each) for each in values)

    return check_each


def text(name: str, value: object, example: str) -> str:
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(value, str) or not value.strip().isprintable():
        raise InputError(f'{name} must be text such as "{example}", not {shown(value)}')
    return value


def reflexes(name: str, value: object) -> str:
    return str(value if isinstance(value, Reflexes) else Reflexes.parse(text(name, value, "400ms")))


def one_or_several_reflexes(name: str, value: object) -> str | tuple[str, ...]:
    spellings: tuple[str, ...] = several(reflexes)(name, value)
    return spellings if len(spellings) > 1 else spellings[0]


def task(name: str, value: object) -> str:
    return task_named(value).name


def player(name: str, value: object) -> str:
    """A spelling that means the same from any folder and on any day."""
    if isinstance(value, Player) and value.policy.is_ours:
        value = _spelling_of(name, value)
    if callable(value) or isinstance(value, Player) or hasattr(value, "predict"):
        raise InputError(
            f"a run stores its settings, so {name} must be a player's name or file, not {shown(value)}: "
            "save a bot as a .py file, or a model with speed_train.export"
        )
    parsed = Spelling.parse(text(name, value, "hard"))
    if parsed.source == LEAGUE and parsed.reflexes:
        raise InputError("the league plays at the learner's reflexes: give those with --reflexes")
    if not parsed.suffix:
        one_of(name, parsed.source, [*shipped(), LEAGUE, *KINDS_OF_FILE])
    source = os.path.abspath(os.path.expanduser(parsed.source)) if parsed.suffix else parsed.source
    class_name = f":{parsed.class_name}" if parsed.class_name else ""
    return source + class_name + (f"@{parsed.reflexes}" if parsed.reflexes else "")


def _spelling_of(name: str, given: Player) -> str:
    source = split_spelling(given.name)[0]
    named = load(source)
    policies = [
        each.fingerprint if isinstance(each, Network) else each for each in (given.policy, named.policy)
    ]
    if policies[0] != policies[1]:
        raise InputError(
            f"a run stores its {name} by name, and {source} now names another policy than this one"
        )
    return source if given.reflexes == named.reflexes else f"{source}@{given.reflexes}"


def house_rules(name: str, value: object) -> dict[str, object]:
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a table such as {{ wrap = false }}, not {shown(value)}")
    if "rounds_to_win" in value:
        raise InputError("training plays single rounds, so rounds_to_win cannot be set")
    Rules.preset("classic", **value)
    return dict(value)


def device(name: str, value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9][0-9]?))?", value):
        raise InputError(f"{name} must be cpu, auto, cuda, cuda:N or mps, not {shown(value)}")
    return value


def games(name: str, value: object) -> int:
    count: int = whole(20, 10**9)(name, value)
    if count % 2:
        raise InputError(f"{name} must be even, since each deal is played from both seats: try {count + 1:,}")
    return count
