"""The flags for a config's settings, which `train`, `exploit` and `sweep` share."""

import argparse
import contextlib
import dataclasses
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TypeVar

from speed_env.errors import InputError, shown
from speed_env.support.files import locked
from speed_train.learning.config import KEYS, Config, checked, read_settings
from speed_train.runs.folders import TrainingFolder

INTERRUPTED = 130
NOT_FOR_ONE_OPPONENT = [key for key in KEYS if key.startswith("league_")]
_METAVARS = {"opponent": "PLAYER", "reflexes": "REFLEXES", "league_reflexes": "REFLEXES"}
_METAVAR_OF_KIND = {int: "N", float: "X", str: "NAME", dict: "RULE=VALUE"}

SomeFolder = TypeVar("SomeFolder", bound=TrainingFolder)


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


def chosen_folder(
    kind: type[SomeFolder], args: argparse.Namespace, settings: dict[str, Any], defaults: Config
) -> tuple[SomeFolder | None, Config]:
    """The folder to resume or the one that the user named, if any, and the config to use in it."""
    named = settings.pop("out", None)
    path = Path(os.path.expanduser(args.resume or named)) if args.resume or named else None
    if args.resume is not None:
        folder = kind(path or kind.last_unfinished())
        return folder, folder.resumed_config(settings)
    config = defaults.changed(settings)
    if path:
        kind(path).check_free(args.overwrite)
        kind(path).check_spares(config)
    return kind(path) if path else None, config


@contextlib.contextmanager
def claimed(folder: TrainingFolder, args: argparse.Namespace, config: Config) -> Iterator[None]:
    with locked(folder.path, "training"):
        if args.resume is None:
            folder.check_free(args.overwrite)  # Again: another process may have come and gone meanwhile.
            folder.begin(config)
        yield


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
            options["type"] = number_or_text if kind in (int, float) else str
        if field.metadata["many"]:
            options.update(nargs="+", action="extend")
        group.add_argument(f"--{field.name.replace('_', '-')}", **options)


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """What the file and the flags ask for, `out` included."""
    flags = {key: value for key in [*KEYS, "out"] if (value := getattr(args, key, None)) is not None}
    settings = read_settings(args.config) if args.config else {}
    if "house_rules" in flags:
        flags["house_rules"] = settings.get("house_rules", {}) | dict(map(_house_rule, flags["house_rules"]))
    if flags.keys() & {"steps", "minutes"}:
        settings = {key: value for key, value in settings.items() if key not in ("steps", "minutes")}
    return settings | checked(flags)


def _default_note(default: object) -> str:
    if default is None or default == {}:
        return ""
    return f" (default: {' '.join(map(str, default)) if isinstance(default, tuple) else default})"


def number_or_text(text: str) -> int | float | str:
    """Text that is no number is left for the setting's own check, which names the range."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def _house_rule(text: str) -> tuple[str, object]:
    rule, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"a house rule is written as in wrap=false, not {shown(text)}")
    return rule, {"true": True, "false": False}.get(value.lower(), number_or_text(value))
