"""A bot's process: it is killed when we have waited too long for it, and what it prints is kept."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, TypeVar

from speed_agents.hosting.process_group import PYTHON_HOST, ProcessGroup
from speed_agents.hosting.protocol import IDLE

MAX_OUTPUT = 4_000
_POLL_S = 0.05
_OWN_WORK_TIMEOUT_S = 60.0  # for what a host does between moves, which is never the bot's time

Result = TypeVar("Result")


class WatchedProcess:
    """One thread talks to it. Any thread may `kill`. `row` tells which move it is on: each has the limit."""

    def __init__(self, command: list[str], folder: Path | None, row: Callable[[], int] = lambda: 0) -> None:
        self.was_late = self._is_killed = False
        self._owner, self._row, self._is_python = os.getpid(), row, command is PYTHON_HOST
        self._limit_s, self._waits = 0.0, 0
        self._busy, self._killing, self._talking = threading.Event(), threading.Lock(), threading.RLock()
        # One thread each, since there may be a host on every core; and the same order in every set.
        defaults = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
        env = defaults | dict(os.environ) | {"PYTHONIOENCODING": "utf-8:replace"}
        self._group = ProcessGroup(command, env, folder)
        process = self._group.process
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self.stdin, self.stdout, self.output = process.stdin, process.stdout, Output(process.stderr)
        threading.Thread(target=self._watch, name="speed-host-watch", daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._owner == os.getpid() and not self._is_killed and self._group.process.poll() is None

    def wait_for(self, talk: Callable[[], Result], limit_s: float) -> Result:
        """If the process is late or dies, `talk` finds its pipes closed."""
        with self._talking:
            self._limit_s = limit_s
            self._waits += 1
            self._busy.set()
            try:
                result = talk()
            except KeyboardInterrupt:  # The answer that is still to come would be taken for the next.
                self.close()
                raise
            with self._killing:
                if not self._is_killed:
                    self._busy.clear()
            return result

    def end(self) -> int:
        """Its exit status: its own if it is ending, or else that of our kill."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._group.process.wait(1)
        self.close()
        return self._group.process.returncode or 0

    def kill(self) -> None:
        with self._killing:
            if not self._is_killed and self._owner == os.getpid():
                self._is_killed = True
                self._group.kill()
                self._busy.set()

    def close(self) -> None:
        if self._owner != os.getpid():
            return
        self.kill()
        self.output.finish()
        with self._talking:
            for pipe in (self.stdin, self.stdout):
                with contextlib.suppress(OSError):
                    pipe.close()

    def _watch(self) -> None:
        # Counts polls, not seconds, so that time spent suspended is not held against the bot.
        seen, polls = None, 0
        while self._busy.wait():
            time.sleep(_POLL_S)
            with self._killing:
                if self._is_killed:
                    return
                place = (self._waits, self._row())
            seen, polls = place, polls + 1 if place == seen and self._busy.is_set() else 0
            if polls * _POLL_S > max(self._limit_s, _OWN_WORK_TIMEOUT_S * (place[1] == IDLE)):
                self.was_late = True
                if self._is_python:
                    self._group.ask_for_traceback()
                    time.sleep(2 * _POLL_S)
                self.kill()
            elif self._group.process.poll() is not None:  # A child of the bot's may hold the pipe open.
                self.kill()


class Output:
    """Reads a stream to its end, so that the writer never blocks, and keeps little of it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._first, self._last = bytearray(), b""
        self._reader = threading.Thread(target=self._read, args=(stream,), daemon=True)
        self._reader.start()

    @property
    def last_lines(self) -> str:
        return self._last.decode(errors="replace").strip()

    def take(self) -> str:
        """The start of what has come since the last time."""
        first, self._first = self._first, bytearray()
        return first.decode(errors="replace")

    def finish(self) -> None:
        self._reader.join(0.5)

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            while data := os.read(stream.fileno(), 2**16):
                self._first.extend(data[: MAX_OUTPUT + 1 - len(self._first)])
                self._last = (self._last + data)[-MAX_OUTPUT // 2 :]
                if len(self._first) > MAX_OUTPUT > len(data):
                    time.sleep(0.002)  # Waking for each line would slow the games.


def exit_text(status: int) -> str:
    if status < 0:
        return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"its process exited with status {status}"
