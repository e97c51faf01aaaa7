"""Bots in users' Python files. Loading one runs its code."""

import copy
import inspect
import random
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from speed_agents.bot import Bot
from speed_agents.policies.bot_class import BotChooser, BotPolicy
from speed_agents.policies.bot_modules import home_of, new_name, run_file
from speed_agents.policies.bot_toml import Program
from speed_agents.policies.confinement import Confinement
from speed_agents.policy import Chooser, Question
from speed_env.errors import InputError, unknown
from speed_env.support.arrays import Array
from speed_env.support.files import PortablePaths
from speed_env.table import Move
from speed_env.view import View


@dataclass(frozen=True)
class BotFile(PortablePaths):
    path: Path
    """A `.py` file, the `bot.toml` of a program, or a stranger's ONNX file."""
    class_name: str | None
    program: Program | None = None
    whole_folder: Path | None = None
    """A scratch folder that holds `path` and all that the bot needs. Each process gets its own copy."""
    confinement: Confinement | None = None
    """For a stranger's, which has a `whole_folder`."""

    @property
    def is_onnx(self) -> bool:
        return self.path.suffix.lower() == ".onnx"


class FileBotPolicy(BotPolicy):
    """Pickled as its file, which another process runs under the same module name to find the same classes."""

    def __init__(self, path: Path, class_name: str | None, module_name: str | None = None) -> None:
        self.path = path.resolve()
        self._module_name = module_name or new_name(self.path)
        module = sys.modules.get(self._module_name) or run_file(self.path, self._module_name)
        super().__init__(_find_class(module, path, class_name))
        self._class_name, self.home = class_name, home_of(module)

    def bot(self, seed: int | None) -> Bot:
        if not self.home.is_needed_to_play:
            return super().bot(seed)
        with self.home.entered():
            return _BotAtHome(self, super().bot(seed))

    def chooser(self) -> Chooser:
        return _ChooserAtHome(self) if self.home.is_needed_to_play else super().chooser()

    def __reduce__(self) -> tuple[Any, ...]:
        return FileBotPolicy, (self.path, self._class_name, self._module_name)


class _ChooserAtHome(BotChooser):
    """Enters the bot's home once for a whole batch."""

    _policy: FileBotPolicy

    def __call__(self, question: Question) -> Array:
        with self._policy.home.entered():
            return super().__call__(question)


class _BotAtHome(Bot):
    """Stands in for a bot that has a folder or modules of its own."""

    _policy: FileBotPolicy
    _bot: Bot

    def __init__(self, policy: FileBotPolicy, bot: Bot | bytes) -> None:
        vars(self).update(_policy=policy, _bot=policy.home.loads(bot) if isinstance(bot, bytes) else bot)

    @property
    def rng(self) -> random.Random:  # type: ignore[override]
        return self._bot.rng

    @property
    def plays_ahead(self) -> bool:  # type: ignore[override]
        return self._bot.plays_ahead

    def choose(self, view: View) -> Move | None:
        with self._policy.home.entered():
            return self._bot.choose(view)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._bot, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._bot, name, value)

    def __deepcopy__(self, memo: dict[int, Any]) -> "_BotAtHome":
        return _BotAtHome(self._policy, copy.deepcopy(self._bot, memo))

    def __reduce__(self) -> tuple[Any, ...]:
        return _BotAtHome, (self._policy, self._policy.home.dumps(self._bot))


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
        raise InputError(
            f"{path} has several bots ({', '.join(names)}): name one, as in {path}:{names[-1]}, "
            "or in a bot.toml beside it"
        )
    return own.pop()
