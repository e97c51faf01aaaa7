"""Runs a user's file as a module whose name holds its path, so that a spawned process can import it."""

import importlib.abc
import importlib.machinery
import secrets
import sys
import traceback
import urllib.parse
from pathlib import Path
from types import ModuleType

from speed_agents.policies.bot_home import Home
from speed_env.errors import InputError

__path__: list[str] = []  # Those modules are this one's children.


def new_name(path: Path) -> str:
    """New for each load, so that neither a file of the same name nor a later load replaces its classes."""
    spelled = urllib.parse.quote_from_bytes(bytes(path)).replace(".", "%2E")
    return f"{__name__}.{secrets.token_hex(8)}:{spelled}"


def run_file(path: Path, name: str) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    try:
        _fill(module, path)
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise InputError(f"{path} failed to load: {describe_error(error, path)}") from error
    return module


def home_of(module: ModuleType) -> Home:
    home: Home = module.__speed_home__
    return home


def _fill(module: ModuleType, path: Path) -> None:
    vars(module).update(__file__=str(path), __speed_home__=Home(path))
    with home_of(module).entered():
        exec(compile(path.read_bytes(), path, "exec"), vars(module))


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, *_: object, **__: object) -> importlib.machinery.ModuleSpec | None:
        return importlib.machinery.ModuleSpec(name, self) if name.startswith(f"{__name__}.") else None

    def exec_module(self, module: ModuleType) -> None:
        _fill(module, Path(urllib.parse.unquote(module.__name__.partition(":")[2], errors="surrogateescape")))


sys.meta_path.append(_Importer())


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
