"""The flags for a config's settings, which `train`, `exploit` and `sweep` share."""

import argparse
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from speed_agents.commands.options import ExtendPlayers, house_rules_in, number_or_text
from speed_env.errors import InputError
from speed_env.support.shell import speed_command
from speed_train.learning.config import TYPES, Config, settings_of_task, shape_of
from speed_train.learning.config_file import laid_over

INTERRUPTED = 130
NOT_FOR_ONE_OPPONENT = ["task", *(key for key in TYPES if key.startswith("league_"))]
_FLAG_OF_TYPE: dict[type, dict[str, Any]] = {
    bool: {"action": argparse.BooleanOptionalAction},
    int: {"type": number_or_text, "metavar": "N"},
    float: {"type": number_or_text, "metavar": "X"},
    str: {"metavar": "NAME"},
}
_LIST = {"nargs": "+", "action": "extend"}


def add_folder_arguments(parser: argparse.ArgumentParser, home: Path | str) -> None:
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
    special: dict[str, dict[str, Any]] = {
        "opponent": {"metavar": "PLAYER", "action": ExtendPlayers},
        # Only `speed train`, which has no PLAYER to swallow, takes several.
        "reflexes": {"metavar": "REFLEXES", "action": "store", "nargs": None if "task" in without else "+"},
        "rules": {"type": str.lower},
        "house_rules": {"metavar": "RULE=VALUE", **_LIST},
        "init": {"metavar": "POLICY"},
        "league_reflexes": {"metavar": "REFLEXES"},
    }
    group: Any = parser
    for key, default in vars(Config()).items():
        if key == "encoding":
            group = parser.add_argument_group("hyperparameters")
        if key not in without:
            kind, is_list = shape_of(TYPES[key])
            usual = " ".join(map(str, default)) if isinstance(default, tuple) else default
            meaning = TYPES[key].__metadata__[-1] + ("" if default in (None, {}) else f" (default: {usual})")
            flag = _FLAG_OF_TYPE[kind] | (_LIST if is_list else {}) | special.get(key, {})
            group.add_argument(f"--{key.replace('_', '-')}", help=helps.get(key, meaning), **flag)


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """What the file and the flags ask for, `out` included."""
    flags = {key: value for key in [*TYPES, "out"] if (value := getattr(args, key, None)) is not None}
    if "house_rules" in flags:
        flags["house_rules"] = house_rules_in(flags["house_rules"])
    return laid_over(args.config, flags, args.resume)


def lent(args: argparse.Namespace, without: Collection[str]) -> dict[str, Any]:
    """A run's settings, for a command that changes the reflexes or the opponent, and so is no task."""
    given = given_settings(args)
    settings = settings_of_task(given.pop("task", None)) | given
    if len(settings.get("reflexes", ())) > 1:
        raise InputError("only `speed train` takes several reflexes: give one with --reflexes")
    return {key: value for key, value in settings.items() if key not in without}


def stopped(command: str, folder: Path) -> int:
    print(f"Stopped. Go on with: {speed_command(command, '--resume', folder)}", file=sys.stderr)
    return INTERRUPTED
