"""The TOML file that holds a run's settings."""

import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from speed_agents.policy import split_at_reflexes
from speed_env.errors import InputError, errors_from, shown
from speed_env.reflexes import as_stored, with_units
from speed_env.support.files import read_text
from speed_env.support.formats import Format
from speed_train.learning.config import LENGTHS, Config, checked
from speed_train.learning.player_files import has_no_reflexes

MAX_CONFIG_BYTES = 2**16


def _respell(table: dict[str, Any], spelling: Callable[[Any], Any]) -> None:
    for key in table.keys() & {"opponent", "reflexes", "league_reflexes"}:
        table[key] = [*map(spelling, table[key] if isinstance(table[key], list) else [table[key]])]


def _keep_the_reflexes(table: dict[str, Any]) -> None:
    """Up to version 2 a time needed no unit, and code that was given no reflexes played at 500 ms."""
    _respell(table, with_units)
    if "opponent" in table and not table.get("equal_reflexes"):
        opponents = checked({"opponent": table["opponent"]})["opponent"]
        table["opponent"] = [f"{each}@500ms" if has_no_reflexes(each) else each for each in opponents]


FORMAT = Format("speed-config", "config", 3, {2: _keep_the_reflexes})


def to_toml(config: Config) -> str:
    import tomlkit  # It comes with the extra, which reading a config does not need.

    return tomlkit.dumps({"version": FORMAT.version, **config.settings()})


def laid_over(path: Path | None, given: Mapping[str, Any], resume: str | None) -> dict[str, Any]:
    """The file's settings, if there is one, and over them the given ones. A folder to resume is `out`."""
    settings, given = read_settings(path) if path else {}, checked(given)
    if resume:
        out = given.setdefault("out", resume)
        if Path(out).expanduser().resolve() != Path(resume).expanduser().resolve():
            raise InputError(
                f"work is resumed in place: leave out --out, or resume a copy of {resume} in {out}"
            )
    if "house_rules" in given:
        given["house_rules"] = settings.get("house_rules", {}) | given["house_rules"]
    if given.get("equal_reflexes") and "opponent" in settings:
        settings["opponent"] = tuple(split_at_reflexes(each)[0] for each in settings["opponent"])
    ousted = LENGTHS if given.keys() & LENGTHS else ()
    return {key: value for key, value in settings.items() if key not in ousted} | given


def read_settings(path: Path, is_stored: bool = False) -> dict[str, Any]:
    """The settings that a TOML file gives, checked one by one."""
    return parse_settings(read_text(path, "config", MAX_CONFIG_BYTES), str(path), is_stored)


def parse_settings(text: str, source: str, is_stored: bool = False) -> dict[str, Any]:
    """`is_stored` marks the config that a run keeps of itself, in which reflexes are numbers."""
    if not text.strip():
        raise InputError(f"{source} is empty")
    text = re.sub(r"\r+\n?", "\n", text)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid TOML: {error}{_culprit(text, str(error))}") from None
    with errors_from(source):
        if is_stored:
            _respell(table, as_stored)
        FORMAT.upgrade(table, table.pop("version", FORMAT.version))
        return checked(table)


def _culprit(text: str, message: str) -> str:
    """The line that a message of tomllib's points at, with what cannot be seen in it spelled out."""
    if not (found := re.search(r"at line (\d+)", message)):
        return ""
    line = text.split("\n")[int(found[1]) - 1]
    return f": {shown(line)}" + ("; put a Windows path in single quotes" if "\\" in line else "")
