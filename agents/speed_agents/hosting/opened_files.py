"""Notes which files a bot opens, since its code need not spell their names out."""

import importlib.util
import os
import site
import sys
from pathlib import Path
from typing import Any

import speed_agents
import speed_env

MAX_FILES = 2_000
_SYSTEM = ("/dev/", "/etc/", "/lib/", "/proc/", "/sys/", "/usr/", "/System/", "/Library/")


class OpenedFiles:
    """It sees what goes through Python's `open`, and so misses a library that opens files in C."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, bool]] = set()
        self._new: dict[str, bool] = {}

    def watch(self, folder: Path) -> None:
        libraries = [
            sys.prefix,
            sys.base_prefix,
            site.getusersitepackages(),
            *speed_env.__path__,
            *speed_agents.__path__,
        ]
        self._folder = os.path.join(folder, "")
        self._libraries = tuple(
            os.path.join(each, "") for each in libraries if not folder.is_relative_to(each)
        )
        sys.addaudithook(self._hear)

    def take(self) -> dict[str, bool]:
        """The new ones, by their paths from the bot's folder, and whether each was written."""
        new, self._new = self._new, {}
        return new

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note(arguments[0], wrote=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event == "os.rename":
            self._note(arguments[1], wrote=True)

    def _note(self, file: Any, wrote: bool) -> None:
        if isinstance(file, int) or len(self._seen) >= MAX_FILES or "<" in str(file):  # such as <string>
            return
        try:
            path = os.path.abspath(os.fsdecode(file))
            if "__pycache__" in path:
                path = importlib.util.source_from_cache(path)
            name = Path(os.path.relpath(path, self._folder)).as_posix()
        except (ValueError, OSError):  # No cache of a module, or on another drive.
            return
        is_elsewhere = not path.startswith(self._folder) and (
            path.startswith(_SYSTEM) or f"{os.sep}." in path or not os.path.isfile(path)
        )
        if (name, wrote) not in self._seen and not path.startswith(self._libraries) and not is_elsewhere:
            self._seen.add((name, wrote))
            self._new[name] = wrote or self._new.get(name, False)
