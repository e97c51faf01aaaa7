"""The one spelling of a player: `hard`, `runs/a/best.npz` or `my_bot.py:MyBot`, then optional `@reflexes`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from speed_agents.policy import split_at_reflexes
from speed_env.errors import InputError
from speed_env.reflexes import ME, Reflexes

MAX_SPELLING_LENGTH = 4_096


@dataclass(frozen=True)
class Spelling:
    source: str
    """A shipped player's name or a file's path."""
    class_name: str | None
    reflexes: Reflexes | None

    @classmethod
    def parse(cls, text: str) -> "Spelling":
        """Take a spelling apart. It loads nothing."""
        if len(text) > MAX_SPELLING_LENGTH:
            raise InputError(f"a player's name has at most {MAX_SPELLING_LENGTH:,} characters")
        source, reflexes = split_at_reflexes(text.strip())
        with_class = re.fullmatch(r"(.+\.py):(\w+)", source, re.IGNORECASE)
        source, class_name = with_class.groups() if with_class else (source, None)
        return cls(source, class_name, None if reflexes is None else Reflexes.parse(reflexes))

    def lasting(self, text: str) -> str:
        """The text that this was parsed from, fit to be stored: `me` gives way to its present numbers."""
        head, _, tail = text.strip().rpartition("@")
        is_me = self.reflexes is not None and tail.partition(",")[0].strip() == ME
        return f"{head}@{self.reflexes}" if is_me else text.strip()

    @property
    def suffix(self) -> str:
        return Path(self.source).suffix.lower()

    def existing_file(self) -> Path:
        path = os.path.expanduser(self.source)
        if not os.path.isfile(path):
            raise InputError(f"there is no file {self.source!r} (the current folder is {os.getcwd()})")
        return Path(path)
