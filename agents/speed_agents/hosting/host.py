"""What the two kinds of host share: a bot's process, its copy of the bot's folder, and its answers."""

import os
import shutil
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from speed_agents.hosting.timing import Thinking, TimeLimits
from speed_agents.hosting.watched_process import MAX_OUTPUT, WatchedProcess
from speed_agents.policies.bot_file import BotFile
from speed_env.errors import InputError
from speed_env.rules import Rules
from speed_env.support.arrays import Array

LOAD_TIMEOUT_S = 120.0


@dataclass
class Traces:
    """What a bot did besides choosing."""

    thinking: Thinking = field(default_factory=Thinking)
    output: str = ""
    """One character past `MAX_OUTPUT` shows that there was more."""
    files: dict[str, bool] = field(default_factory=dict)
    """Those that it opened, from its own folder, and whether to write."""

    def add(self, other: "Traces") -> None:
        self.thinking.add(other.thinking)
        self.output = (self.output + other.output)[: MAX_OUTPUT + 1]
        self.files |= {name: wrote or self.files.get(name, False) for name, wrote in other.files.items()}


class BotError(InputError):
    """A hosted bot failed to load, raised, exited, returned nonsense or took too long."""

    def __init__(self, reason: str, traceback: str = "", row: int = 0) -> None:
        super().__init__(reason)
        self.traceback = traceback
        self.row = row
        """Of the request, if the host died over it."""
        self.output = ""
        """What it printed, if it failed to load."""


@dataclass(frozen=True)
class Answers:
    actions: bytes
    """For the rows before the one that failed."""
    failure: BotError | None
    thinking_s: float
    """Over the last row, without making its bot."""


class Host(ABC):
    """One thread makes the requests, `load` first. Any thread may `close`, and a `BotError` does."""

    def __init__(self, bot: BotFile) -> None:
        self.bot, self.path, self.is_loaded = bot, bot.path, False
        self.plays_ahead = bot.is_known_to_play_ahead
        """A Python bot's is known once it is loaded."""
        self._limits, self._traces = TimeLimits(), Traces()
        self._processes: list[WatchedProcess] = []
        self._owner, self._is_closed, self._starting = os.getpid(), False, threading.Lock()
        self._copy: Path | None = None
        if bot.whole_folder:
            self._copy = Path(tempfile.mkdtemp(dir=bot.whole_folder.parent))
            shutil.copytree(bot.whole_folder, self._copy, dirs_exist_ok=True)
            self.path = self._copy / bot.path.relative_to(bot.whole_folder)

    @property
    def is_alive(self) -> bool:
        return bool(self._processes) and self._processes[-1].is_alive

    def load(self) -> None:
        try:
            self._load()
        except BotError as error:
            self.close()
            failure = self._error(str(error), error.traceback)
            failure.output = self.take_traces().output
            raise failure from None
        self.is_loaded = True

    @abstractmethod
    def _load(self) -> None: ...

    @abstractmethod
    def begin(self, rules: Rules, seed: int, limits: TimeLimits, steady_chance: bool = False) -> None:
        """Forget all earlier games. With `steady_chance`, global generators are seeded for each choice."""

    @abstractmethod
    def ask(self, seats: list[int], sights: Array, new_games: dict[int, int]) -> Answers:
        """`new_games` has the seed of each seat whose game is new to this host."""

    def take_traces(self) -> Traces:
        """Since the last time."""
        traces, self._traces = self._traces, Traces()
        for process in self._processes[-1:]:
            traces.add(Traces(output=self._as_handed_in(process.output.take())))
        return traces

    def close(self) -> None:
        """A request under way fails."""
        if self._owner != os.getpid():
            return
        with self._starting:
            self._is_closed = True
        for process in self._processes:
            process.close()
        if self._copy:
            shutil.rmtree(self._copy, ignore_errors=True)

    def _start(self, command: list[str], row: Callable[[], int] = lambda: 0) -> WatchedProcess:
        with self._starting:
            if self._is_closed:
                raise BotError("its process was stopped")
            self._processes.append(WatchedProcess(command, self.path.parent, row))
            return self._processes[-1]

    def _error(self, reason: str, traceback: str = "", row: int = 0) -> BotError:
        return BotError(self._as_handed_in(reason), self._as_handed_in(traceback), row)

    def _as_handed_in(self, text: str) -> str:
        return text.replace(os.path.join(self._copy, ""), "") if self._copy else text
