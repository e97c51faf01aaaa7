"""The flags for a config's settings, which `train`, `exploit` and `sweep` share."""

import argparse
import dataclasses
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from speed_agents.commands.options import ExtendPlayers, house_rules_in, number_or_text
from speed_env.errors import InputError
from speed_env.support.shell import speed_command
from speed_train.learning.config import KEYS, Config, settings_of_task
from speed_train.learning.config_file import laid_over

INTERRUPTED = 130
NOT_FOR_ONE_OPPONENT = ["task", *(key for key in KEYS if key.startswith("league_"))]
_METAVARS = {"opponent": "PLAYER", "init": "POLICY", "reflexes": "REFLEXES", "league_reflexes": "REFLEXES"}
_METAVAR_OF_KIND = {int: "N", float: "X", str: "NAME", dict: "RULE=VALUE"}


def add_folder_arguments(parser: argparse.ArgumentParser, home: Path) -> None:
    parser.add_argument("--out", metavar="FOLDER", help=f"default: a new folder in {home}/")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument(
        "--resume",
        nargs="?",
        const="",
        metavar="FOLDER",
        help=f"go on in this folder (default: --out, or else the last unfinished one in {home}/)",
    )
    existing.add_argument("--overwrite", action="store_true", help="replace what --out holds")


def add_settings(parser: argparse.ArgumentParser, without: Collection[str] = (), **helps: str) -> None:
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="a TOML file of settings; flags win over it"
    )
    group: Any = parser
    for field in dataclasses.fields(Config):
        if field.name == "encoding":
            group = parser.add_argument_group("hyperparameters")
        if field.name in without:
            continue
        kind, default = field.metadata["kind"], getattr(Config(), field.name)
        options: dict[str, Any] = {
            "help": helps.get(field.name, field.metadata["help"] + _default_note(default))
        }
        if kind is bool:
            options["action"] = argparse.BooleanOptionalAction
        else:
            options["metavar"] = _METAVARS.get(field.name, _METAVAR_OF_KIND[kind])
            options["type"] = (
                number_or_text if kind in (int, float) else str.lower if field.name == "rules" else str
            )
        if field.name == "reflexes":  # Only `speed train`, which has no PLAYER to swallow, takes several.
            options["nargs"] = None if "task" in without else "+"
        elif field.metadata["many"]:
            options.update(nargs="+", action=ExtendPlayers if field.name == "opponent" else "extend")
        group.add_argument(f"--{field.name.replace('_', '-')}", **options)


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """What the file and the flags ask for, `out` included."""
    flags = {key: value for key in [*KEYS, "out"] if (value := getattr(args, key, None)) is not None}
    if "house_rules" in flags:
        flags["house_rules"] = house_rules_in(flags["house_rules"])
    return laid_over(args.config, flags)


def lent(settings: dict[str, Any]) -> dict[str, Any]:
    """A run's settings, for a command that changes the reflexes or the opponent, and so is no task."""
    implied = settings_of_task(settings["task"]) if "task" in settings else {}
    if isinstance((implied | settings).get("reflexes"), tuple):
        raise InputError("only `speed train` takes several reflexes: give one with --reflexes")
    return {key: value for key, value in (implied | settings).items() if key != "task"}


def _default_note(default: object) -> str:
    if default is None or default == {}:
        return ""
    return f" (default: {' '.join(map(str, default)) if isinstance(default, tuple) else default})"


def stopped(command: str, folder: Path) -> int:
    print(f"Stopped. Go on with: {speed_command(command, '--resume', folder)}", file=sys.stderr)
    return INTERRUPTED
