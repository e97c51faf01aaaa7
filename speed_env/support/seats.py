"""The agents' names, and settings that are given once for both seats or for each by name."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from speed_env.errors import InputError, flag, one_of, shown

AGENTS = ("player_0", "player_1")

Value = TypeVar("Value")


def seat_of(agent: object) -> int:
    return AGENTS.index(one_of("agent", agent, AGENTS))


def by_agent(what: str, setting: object) -> object:
    """A pair becomes the dict that `per_seat` takes."""
    if not isinstance(setting, list | tuple):
        return setting
    if len(setting) != 2:
        raise InputError(f"{what} must be one value or one for each seat, not {shown(setting)}")
    return dict(zip(AGENTS, setting, strict=True))


def seats_that_play_ahead(setting: object) -> tuple[bool, bool]:
    return per_seat("plays_ahead", by_agent("plays_ahead", setting), lambda each: flag("plays_ahead", each))


def per_seat(what: str, setting: object, check: Callable[[Any], Value]) -> tuple[Value, Value]:
    if not isinstance(setting, Mapping):
        value = check(setting)
        return value, value
    check_agents(what, setting)
    return check(setting[AGENTS[0]]), check(setting[AGENTS[1]])


def check_agents(what: str, given: Mapping[Any, Any]) -> None:
    for agent in given:
        seat_of(agent)
    for agent in AGENTS:
        if agent not in given:
            raise InputError(f"no {what} for {agent}; give one for each of {' and '.join(AGENTS)}")
