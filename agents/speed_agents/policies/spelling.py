"""The one spelling of a player: `hard`, `runs/a/best.npz` or `my_bot.py:MyBot`, then optional `@reflexes`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from speed_agents.policies.policy_file import CHAMPIONS
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policies.search import SEARCHES
from speed_agents.policy import split_at_reflexes
from speed_env.errors import InputError, shown
from speed_env.reflexes import ME, Reflexes

MAX_SPELLING_LENGTH = 4_096
POLICY_SUFFIXES = (".npz", ".onnx")
BOT_TOML, BEST_OF_RUN = "bot.toml", "best.npz"
_OTHER_NAMES = ("league", "even")
"""Training and the game give them a meaning, so a folder of that name must not."""


def shipped() -> list[str]:
    return [*SCRIPTED, *SEARCHES, *CHAMPIONS]


@dataclass(frozen=True)
class Spelling:
    source: str
    """A shipped player's name or a file's path."""
    class_name: str | None
    reflexes: Reflexes | None

    @classmethod
    def parse(cls, text: str) -> "Spelling":
        """Take a spelling apart. It loads nothing, but a bot's or a run's folder gives way to its file."""
        if len(text) > MAX_SPELLING_LENGTH:
            raise InputError(f"a player's name has at most {MAX_SPELLING_LENGTH:,} characters")
        if re.search("[\0\ud800-\udc7f\udd00-\udfff]", text):
            raise InputError(f"{shown(text)} is no player: no file's name has such characters")
        source, reflexes = split_at_reflexes(text.strip())
        if reflexes is not None and is_folder(text):  # such as ann@school.org
            source, reflexes = text, None
        with_class = re.fullmatch(r"(.+\.py):(\w+)", source, re.IGNORECASE)
        source, class_name = with_class.groups() if with_class else (source, None)
        if is_folder(source):
            source = player_of_folder(source) or source
        elif source.lower() in shipped():
            source = source.lower()
        return cls(source, class_name, None if reflexes is None else Reflexes.parse(reflexes))

    def lasting(self, text: str) -> str:
        """The text that this was parsed from, fit to be stored: `me` gives way to its present numbers."""
        head, tail = (text.strip(), None) if self.reflexes is None else split_at_reflexes(text.strip())
        head = self.source if self.source in shipped() else head
        if tail is None:
            return head
        return f"{head}@{self.reflexes if tail.partition(',')[0].strip().lower() == ME else tail}"

    @property
    def suffix(self) -> str:
        return Path(self.source).suffix.lower()

    @property
    def is_code(self) -> bool:
        """Loading it may run a user's program."""
        return self.suffix in (".py", ".toml")

    @property
    def with_class(self) -> str:
        return f"{self.source}:{self.class_name}" if self.class_name else self.source

    def existing_file(self) -> Path:
        path = os.path.expanduser(self.source)
        if not os.path.isfile(path):
            raise InputError(f"there is no file {self.source!r} (the current folder is {os.getcwd()})")
        return Path(path)


def is_folder(source: str) -> bool:
    return source not in (*shipped(), *_OTHER_NAMES) and os.path.isdir(os.path.expanduser(source))


def player_of_folder(folder: str) -> str | None:
    def holds(name: str) -> bool:
        return os.path.isfile(os.path.join(os.path.expanduser(folder), name))

    if holds(BOT_TOML):
        return os.path.join(folder, BOT_TOML)
    return os.path.join(folder, BEST_OF_RUN) if holds(BEST_OF_RUN) and holds("config.toml") else None
