"""`bot.toml`: what a bot's folder runs."""

import os
import re
import shlex
import tomllib
from dataclasses import dataclass
from pathlib import Path

from speed_agents.policies.spelling import POLICY_SUFFIXES, Spelling
from speed_env.errors import InputError, errors_from, flag, one_of, shown
from speed_env.support.files import read_text

MAX_BYTES = 2**16
_AS_IN = 'as in command = ["node", "src/bot.js"], with / in paths'


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    build: tuple[str, ...] = ()
    plays_ahead: bool = False


def read_bot_toml(path: Path) -> Program | Spelling:
    """A program to run, or the Python bot or policy file in the folder that it names."""
    text = read_text(path, "bot.toml", MAX_BYTES)
    with errors_from(path):
        try:
            content = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not TOML ({error}): write it {_AS_IN}") from None
        for key in content:
            one_of("key", key, ("command", "build", "plays_ahead", "bot"))
        if content.keys() == {"bot"}:
            return _named_bot(path.parent, content["bot"])
        if content.keys() == {"bot", "plays_ahead"}:
            raise InputError(
                "plays_ahead is for a command: a Python bot sets it in its class, a policy by its encoding"
            )
        if "command" not in content or "bot" in content:
            raise InputError('it needs either command = ["node", "bot.js"] or, alone, bot = "my_bot.py"')
        plays_ahead = flag("plays_ahead", content.pop("plays_ahead", False))
        return Program(**{key: _words(key, value) for key, value in content.items()}, plays_ahead=plays_ahead)


def _words(key: str, value: object) -> tuple[str, ...]:
    try:
        words = _split(value) if isinstance(value, str) else value
    except ValueError:
        words = None
    if not (isinstance(words, list) and words and all(isinstance(w, str) and "\0" not in w for w in words)):
        raise InputError(f'{key} must be a list of words, as in ["node", "bot.js"], not {shown(value)}')
    if found := re.search(r"[\b\f\r]|(?<=\w)[\t\n](?=[\w-]+\.\w+$)", " ".join(words)):
        raise InputError(f"in {key}, TOML takes {shown(found[0])} for a control character: write it {_AS_IN}")
    return tuple(words)


def _split(line: str) -> list[str]:
    """As a shell would, but a backslash in a path from Windows stays."""
    kept = re.sub(r"(?<=[\w.])\\(?=[\w.*])", "\0", line)
    return [word.replace("\0", "\\") for word in shlex.split(kept)]


def _named_bot(folder: Path, value: object) -> Spelling:
    name = value.strip().replace("\\", "/") if isinstance(value, str) else ""
    file, _, class_name = name.partition(":")
    if not file.lower().endswith((".py", *POLICY_SUFFIXES)) or not (class_name or "_").isidentifier():
        raise InputError(f"bot must name a .py file, as in my_bot.py:MyBot, or a policy, not {shown(value)}")
    if Path(file).anchor or ".." in Path(file).parts or not os.path.isfile(folder / file):
        raise InputError(f"bot is {shown(file)}, and this folder has no such file")
    return Spelling(str(folder / file), class_name or None, None)
