"""Bots in users' Python files. Loading one runs its code."""

import contextlib
import importlib
import inspect
import secrets
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from speed_agents.bot import Bot
from speed_agents.policies.bot_class import BotPolicy
from speed_env.errors import InputError, unknown


@dataclass(frozen=True)
class BotFile:
    path: Path
    class_name: str | None


class FileBotPolicy(BotPolicy):
    """Pickled as its file, which another process runs under the same module name to find the same classes."""

    def __init__(self, path: Path, class_name: str | None, module_name: str | None = None) -> None:
        self.path = path.resolve()
        # New for each load, so that neither a file of the same name nor a later load replaces its classes.
        self._module_name = module_name or f"speed_bot_{secrets.token_hex(8)}"
        module = sys.modules.get(self._module_name) or run_file(self.path, self._module_name)
        super().__init__(_find_class(module, path, class_name))
        self._class_name = class_name

    def __reduce__(self) -> tuple[Any, ...]:
        return FileBotPolicy, (self.path, self._class_name, self._module_name)


def describe_error(error: BaseException, path: Path) -> str:
    """An exception in one line, with the place in the bot's file from which it came."""
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    try:
        message = f": {error}" if str(error) else ""
    except Exception:
        message = ""
    return type(error).__name__ + message + (f" ({path.name}, line {lines[-1]})" if lines else "")


def run_file(path: Path, name: str) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        with _own_neighbours(path.parent):
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise InputError(f"{path} failed to load: {describe_error(error, path)}") from error
    return module


@contextlib.contextmanager
def _own_neighbours(folder: Path) -> Iterator[None]:
    """A bot may import its neighbours. They are then forgotten, since the next has its own utils.py."""
    if any(Path(entry).resolve() == folder for entry in sys.path):
        yield
        return
    known = set(sys.modules)
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        new = set(sys.modules) - known
        neighbours = {name for name in new if "." not in name and _lies_in(sys.modules[name], folder)}
        for name in new:
            if name.partition(".")[0] in neighbours:
                del sys.modules[name]
        sys.path.remove(str(folder))


def _lies_in(module: ModuleType, folder: Path) -> bool:
    spec = getattr(module, "__spec__", None)
    places = [] if spec is None else spec.submodule_search_locations or [spec.origin]
    return any(place and Path(place).parent == folder for place in places)


def _find_class(module: ModuleType, path: Path, class_name: str | None) -> type[Bot]:
    bots = {
        name: value
        for name, value in vars(module).items()
        if inspect.isclass(value) and issubclass(value, Bot) and value is not Bot
    }
    if not bots:
        raise InputError(f"{path} has no subclass of speed_agents.Bot")
    if class_name is not None:
        if class_name not in bots:
            raise unknown(f"Bot class in {path}:", class_name, bots)
        return bots[class_name]
    own = {value for value in bots.values() if value.__module__ == module.__name__} or set(bots.values())
    own = {value for value in own if not inspect.isabstract(value)} or own
    if len(own) > 1:
        names = [name for name, value in bots.items() if value in own]
        raise InputError(f"{path} has several bots ({', '.join(names)}): name one, as in {path}:{names[-1]}")
    return own.pop()
