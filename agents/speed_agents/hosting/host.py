"""What the two kinds of host share: a bot's process, its own copy of the bot's folder, and its failures."""

import codecs
import os
import shutil
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Literal, cast

from speed_agents.hosting.protocol import NOT_STARTED
from speed_agents.hosting.sandbox.box import Sandbox, SandboxError
from speed_agents.hosting.timing import TimeLimits
from speed_agents.hosting.watched_process import WatchedProcess, exit_text
from speed_agents.policies.bot_file import BotFile
from speed_agents.policies.entry_files import copy_file
from speed_env.errors import InputError
from speed_env.rules import Rules

LOAD_TIMEOUT_S = 120.0
_MAX_SCRIPT_BYTES = 2**20

Cause = Literal["bot", "file", "library", "memory", "disk", "processes"]
"""The bot's own fault, a file or a library that was not found, or one of the `Limits`."""


class BotError(InputError):
    """A hosted bot failed to load, raised, exited, returned nonsense, or passed a limit."""

    def __init__(self, reason: str, traceback: str = "", cause: Cause = "bot") -> None:
        super().__init__(reason)
        self.traceback, self.cause = traceback, cause


class Host(ABC):
    """It plays one game at a time. One thread makes the requests, `load` first, and any may `close`."""

    _process: WatchedProcess

    def __init__(self, bot: BotFile, seat: int) -> None:
        self.bot, self.seat, self.is_loaded = bot, seat, False
        self.plays_ahead = False
        """Known once it is loaded."""
        self.seconds = 0.0
        """What the bot took over the last request, even one that failed."""
        self.sandbox: Sandbox | None = None
        self._path = bot.path
        self._limits, self._longest_move_s = TimeLimits(), LOAD_TIMEOUT_S
        self._processes: list[WatchedProcess] = []
        self._owner, self._is_closed, self._starting = os.getpid(), False, threading.Lock()
        self._copy: Path | None = None

    @property
    def is_alive(self) -> bool:
        return self.is_loaded and self._process.is_alive

    def load(self) -> None:
        try:
            self._copy_folder()
            self._load()
        except BaseException:
            self.close()
            raise
        self.is_loaded = True

    @abstractmethod
    def _load(self) -> None: ...

    def start_game(self, rules: Rules, seed: int, limits: TimeLimits) -> None:
        self._limits, self._longest_move_s, self.seconds = limits, limits.longest_move_s, 0.0

    @abstractmethod
    def ask(self, sight: bytes) -> int:
        """The action. After a `BotError` the host may be dead."""

    def take_output(self) -> str:
        """The start of what it has printed since the last time."""
        return "".join(self._as_handed_in(process.output.take()) for process in self._processes[-1:])

    def close(self) -> None:
        """A request under way fails."""
        with self._starting:
            if self._is_closed or self._owner != os.getpid():
                return
            self._is_closed = True
        for process in self._processes:
            process.close()
        if self.sandbox:
            self.sandbox.close()
        elif self._copy:
            shutil.rmtree(self._copy, ignore_errors=True)

    def _copy_folder(self) -> None:
        if not (folder := self.bot.whole_folder):
            return
        if self.bot.confinement:
            self.sandbox = Sandbox(self.bot.confinement)
            self._copy, outside = self.sandbox.entry, self.sandbox.entry_from_outside
        else:
            self._copy = outside = Path(tempfile.mkdtemp(dir=folder.parent))
        shutil.copytree(folder, outside, symlinks=True, copy_function=_copy_to_run, dirs_exist_ok=True)
        self._path = self._copy / self.bot.path.relative_to(folder)
        if self.sandbox:
            self.sandbox.seal()

    def _start(self, command: list[str]) -> None:
        with self._starting:
            if self._is_closed:
                raise BotError("its process was stopped")
            try:
                self._process = WatchedProcess(command, self._path.parent, self.sandbox)
            except SandboxError as error:  # If it has worked once, then the bot is to blame.
                raise BotError(f"it broke its sandbox: {error.cause}") if self._processes else error from None
            self._processes.append(self._process)

    def _death(self, lateness: str, traceback: str = "") -> BotError:
        """Of a process that has ended or must. A program's last lines stand for its traceback."""
        status = self._process.end()
        reason = lateness if self._process.was_late else exit_text(status)
        if self.bot.program:
            traceback = self._process.output.last_lines
        if self.sandbox and self.bot.program and status == NOT_STARTED:
            reason += ", so a program is neither in its folder nor where it may read: see --allow-read"
        return self._error(reason, traceback)

    def _error(self, reason: str, traceback: str = "", cause: Cause = "bot") -> BotError:
        """A limit that it has passed is the cause, whatever that led to."""
        self._process.check_limits()
        if self.sandbox and (limit := self._process.passed_limit):
            passed = f"it passed the limit of {self.sandbox.limits.described(limit)}"
            return BotError(passed, cause=cast(Cause, limit))
        return BotError(self._as_handed_in(reason), self._as_handed_in(traceback), cause)

    def _as_handed_in(self, text: str) -> str:
        return text.replace(os.path.join(self._copy, ""), "") if self._copy else text


def _copy_to_run(source: str, copy: str) -> None:
    """A script from Windows has no executable bit, and line ends that a shell takes for part of a word."""
    copy_file(source, path := Path(copy))
    if sys.platform != "win32" and path.stat().st_size <= _MAX_SCRIPT_BYTES:
        text = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        is_script = text.startswith(b"#!") or path.suffix == ".sh" or path.name.lower() == "makefile"
        if is_script and b"\0" not in text:
            first_line = b"#!/bin/sh\n" if path.suffix == ".sh" and not text.startswith(b"#!") else b""
            path.write_bytes(first_line + text.replace(b"\r\n", b"\n"))
            shutil.copystat(source, copy)
    path.chmod(0o755)
