"""A tournament's options, of which the other judging commands take some."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from speed_agents.policies.confinement import Confinement, Limits
from speed_agents.tournament.jobs import Conditions
from speed_env.errors import InputError, check_seed, flag, shown
from speed_env.reflexes import ReflexesLike
from speed_env.rules import Rules

Name: TypeAlias = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """What is left out is the results folder's, or else the default."""

    classes: Name | Iterable[Name]
    exclude: str | Iterable[str]
    gauntlet: bool
    games: int
    reflexes: ReflexesLike
    rules: str | Rules
    rounds_to_win: int
    house_rules: Mapping[str, object]
    seed: int
    move_timeout: float
    game_timeout: float
    charge_thinking: float
    max_failures: int | str
    trusted: bool
    max_memory: int
    max_disk: int
    max_processes: int
    allow_read: Name | Iterable[Name]
    workers: int
    scheduler: str
    out: Name
    resume: Name


def names_in(option: str, value: Any) -> list[str]:
    """One name, or several."""
    values = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    for each in (each for each in values if not isinstance(each, str | os.PathLike)):
        raise InputError(f"{option} takes names or paths, such as 'hard' or 'my_bot.py', not {shown(each)}")
    return list(map(os.fspath, values))


def conditions_of(options: Options, stored: Conditions | None = None) -> Conditions:
    usual = stored or Conditions(Rules(rounds_to_win=1), check_seed(None))
    rules, changes = options.get("rules", usual.rules), options.get("house_rules", {})
    if not isinstance(changes, Mapping) or not all(isinstance(rule, str) for rule in changes):
        raise InputError(f'house_rules is a dict, as in {{"wrap": False}}, not {shown(changes)}')
    rounds = (rules if isinstance(rules, Rules) else usual.rules).rounds_to_win
    rounds_given = {"rounds_to_win": options["rounds_to_win"]} if "rounds_to_win" in options else {}
    return Conditions(
        Rules.preset(rules, **{"rounds_to_win": rounds, **changes, **rounds_given}),
        check_seed(options.get("seed", usual.seed)),
        options.get("move_timeout", usual.move_timeout_s),
        options.get("game_timeout", usual.game_timeout_s),
        options.get("charge_thinking", usual.charge_thinking),
    )


def limits_of(options: Options, usual: Limits) -> Limits:
    given: Mapping[str, Any] = options
    return dataclasses.replace(
        usual, **{name: given.get(f"max_{name}", n) for name, n in vars(usual).items()}
    )


def confinement_of(options: Options, limits: Limits, secret: Iterable[Name]) -> Confinement | None:
    """None if the entries are trusted."""
    readable = names_in("allow_read", options.get("allow_read", ()))
    for path in (path for path in readable if not os.path.exists(os.path.expanduser(path))):
        if "scheduler" not in options:  # Its workers may have it.
            raise InputError(f"--allow-read takes a folder, and there is no {shown(path)}")
    if flag("trusted", options.get("trusted", False)):
        return None
    return Confinement(limits, _in_full(readable), _in_full(secret))


def _in_full(paths: Iterable[Name]) -> tuple[str, ...]:
    return tuple(os.path.abspath(Path(path).expanduser()) for path in paths)
