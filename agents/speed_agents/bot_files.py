"""Bots in users' Python files. Loading one runs its code."""

import hashlib
import importlib.util
import inspect
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from speed_agents.bot import Bot, BotPolicy
from speed_env.errors import InputError, unknown


class FileBotPolicy(BotPolicy):
    """Pickled as its file and class name, since no other process can import the module by name."""

    def __init__(self, path: Path, class_name: str | None) -> None:
        self.path = path.resolve()
        super().__init__(_find_class(_run_file(self.path), path, class_name))
        self._class_name = class_name

    def __reduce__(self) -> tuple[Any, ...]:
        return FileBotPolicy, (self.path, self._class_name)


def _run_file(path: Path) -> ModuleType:
    # Named for its whole path, so that files of one name in different folders stay apart.
    name = "speed_bot_" + hashlib.sha256(bytes(path)).hexdigest()[:16]
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(path.parent))  # As for a script: it may import its neighbours.
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise InputError(
            f"{path} failed to load{_line_of(error, path)}: {type(error).__name__}: {error}"
        ) from error
    finally:
        sys.path.remove(str(path.parent))
    return module


def _line_of(error: BaseException, path: Path) -> str:
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    return f" at line {lines[-1]}" if lines else ""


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
    if len(own) > 1:
        raise InputError(
            f"{path} has several bots ({', '.join(bots)}): name one, as in {path}:{list(bots)[-1]}"
        )
    return own.pop()
