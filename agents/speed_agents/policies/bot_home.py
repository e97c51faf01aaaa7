"""A bot that runs in our process finds its own folder and modules, as it does in a process of its own."""

import contextlib
import importlib
import os
import pickle
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from speed_agents.policies.entry_files import modules_of

_ONE_AT_A_TIME = threading.RLock()
_AS_IT_IS = contextlib.nullcontext()


class Home:
    """The folder and the modules are the whole process's, so a bot gets them only while its code runs."""

    def __init__(self, bot: Path) -> None:
        self._folder = bot.parent
        self._is_on_path = any(Path(entry).resolve() == self._folder for entry in sys.path)
        self._moves = Path.cwd() != self._folder
        self._modules: dict[str, ModuleType] = {}
        self._imported = {
            path.relative_to(self._folder).parts[0].removesuffix(".py") for path in modules_of(bot) - {bot}
        } - sys.stdlib_module_names
        self._visitor: int | None = None
        importlib.invalidate_caches()

    @property
    def is_needed_to_play(self) -> bool:
        return self._moves or (bool(self._imported or self._modules) and not self._is_on_path)

    def entered(self) -> contextlib.AbstractContextManager[None]:
        return _AS_IT_IS if self._visitor == threading.get_ident() else self._visited()

    @contextlib.contextmanager
    def _visited(self) -> Iterator[None]:
        with (
            _ONE_AT_A_TIME,
            contextlib.chdir(self._folder) if self._moves else _AS_IT_IS,
            _AS_IT_IS if self._is_on_path else self._own_modules(),
        ):
            self._visitor = threading.get_ident()
            try:
                yield
            finally:
                self._visitor = None

    @contextlib.contextmanager
    def _own_modules(self) -> Iterator[None]:
        """They are put away afterwards, since the next bot, or the caller, has its own utils.py."""
        clashes = (self._imported | self._modules.keys()) & sys.modules.keys()
        hidden = {name: sys.modules.pop(name) for name in _under(clashes)}
        sys.modules.update(self._modules)
        known = len(sys.modules)
        sys.path.insert(0, str(self._folder))
        try:
            yield
        finally:
            sys.path.remove(str(self._folder))
            new = list(sys.modules)[known:] if len(sys.modules) > known else []
            own = {name for name in new if "." not in name and self._holds(sys.modules[name])}
            names = _under(own | self._modules.keys()) if new else self._modules
            self._modules = {name: sys.modules.pop(name) for name in names if name in sys.modules}
            sys.modules.update(hidden)

    def _holds(self, module: ModuleType) -> bool:
        spec = getattr(module, "__spec__", None)
        places = [] if spec is None else spec.submodule_search_locations or [spec.origin]
        return any(place and os.path.dirname(place) == str(self._folder) for place in places)

    def dumps(self, value: object) -> bytes:
        import cloudpickle  # As vector envs use, since a bot may hold a lambda.

        with self.entered():
            return bytes(cloudpickle.dumps(value))

    def loads(self, data: bytes) -> Any:
        with self.entered():
            return pickle.loads(data)


def _under(packages: set[str]) -> list[str]:
    return [name for name in list(sys.modules) if name.partition(".")[0] in packages] if packages else []
