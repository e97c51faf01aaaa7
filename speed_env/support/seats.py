"""The agents' names, and settings that are given once for both seats or for each by name."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from speed_env.errors import InputError, one_of

AGENTS = ("player_0", "player_1")

Value = TypeVar("Value")


def seat_of(agent: object) -> int:
    return AGENTS.index(one_of("agent", agent, AGENTS))


def per_seat(what: str, setting: object, check: Callable[[Any], Value]) -> tuple[Value, Value]:
    if not isinstance(setting, Mapping):
        value = check(setting)
        return value, value
    check_agents(what, setting)
    return check(setting[AGENTS[0]]), check(setting[AGENTS[1]])


def check_agents(what: str, by_agent: Mapping[Any, Any]) -> None:
    for agent in by_agent:
        seat_of(agent)
    for agent in AGENTS:
        if agent not in by_agent:
            raise InputError(f"no {what} for {agent}; give one for each of {' and '.join(AGENTS)}")
