"""A bot's process: it is killed when it is late or passes a limit, and what it prints is kept."""

import contextlib
import os
import signal
import sys
import threading
import time
from pathlib import Path
from time import perf_counter
from typing import IO

from speed_agents.hosting.process_group import PYTHON_HOST, start_group
from speed_agents.hosting.sandbox.box import Sandbox

MAX_OUTPUT = 4_000
MAX_REPLY_BYTES, _USUAL_REPLY_BYTES = 2**17, 400
_POLL_S, _LONGEST_POLL_S = 0.05, 0.25
_QUICK_S = 0.005
"""After a longer exchange the limits are checked at once, so that the game which passed one is forfeited."""
_EXCHANGES_PAUSED = 30


class WatchedProcess:
    """One thread talks to it, and any may `close` it.

    In a sandbox it is paused between exchanges, so that it cannot slow its opponent. That would double the
    cost of quick moves, so it is left running while it has one thread and is asked again within `_QUICK_S`.
    """

    def __init__(self, command: list[str], folder: Path, sandbox: Sandbox | None) -> None:
        self.seconds = 0.0
        """What the last exchange took."""
        self.was_late = self._is_killed = self._is_dozing = self._is_paused = self._is_unwatched = False
        self.passed_limit: str | None = None
        self._owner, self._is_python, self._sandbox = os.getpid(), command is PYTHON_HOST, sandbox
        self._exchanges, self._limit_s, self._watched = 0, 0.0, (0, 0.0)
        """The first is odd during an exchange. The last is one of those, and how long it has been watched."""
        self._ended_at, self._pauses_until = 0.0, 0
        self._wake, self._killing = threading.Event(), threading.Lock()
        self._group = start_group(command, folder, sandbox)
        self._process = process = self._group.process
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self.stdin, self.stdout, self.output = process.stdin, process.stdout, Output(process.stderr)
        threading.Thread(target=self._watch, name="speed-host-watch", daemon=True).start()

    @property
    def is_alive(self) -> bool:
        is_doomed = self._is_killed or self.was_late
        return self._owner == os.getpid() and not is_doomed and self._process.poll() is None

    def exchange(self, message: bytes, limit_s: float) -> bytes:
        """Its reply, up to the end of a line. One that has no end is too long, or the process's last.

        Each line of this costs a quick bot a few per cent, so all that is rare is left to `_rest_of`.
        """
        self._limit_s = limit_s
        self._exchanges += 1
        started = perf_counter()
        if self._is_dozing:
            self._rouse()
        try:
            self.stdin.write(message)
            reply = self.stdout.read(_USUAL_REPLY_BYTES)
        except (OSError, ValueError):  # Its last words are still to be read.
            reply = b""
        except KeyboardInterrupt:  # The reply that is still to come would be taken for the next.
            self.close()
            raise
        ended = perf_counter()
        self.seconds = ended - started
        if ended - self._ended_at > _QUICK_S or reply[-1:] != b"\n":
            reply = self._rest_of(reply, started)
        self._ended_at = ended
        self._exchanges += 1
        if self._exchanges < self._pauses_until:
            self._pause()
        return reply

    def _pause(self) -> None:
        self._is_dozing = self._is_paused = True
        self._group.pause()

    def _rouse(self) -> None:
        with self._killing:
            if self._is_paused:
                self._group.resume()
            self._is_dozing = self._is_paused = False
        if self._is_unwatched:
            self._wake.set()

    def _rest_of(self, reply: bytes, started: float) -> bytes:
        try:
            while not reply.endswith(b"\n") and len(reply) <= MAX_REPLY_BYTES:
                if not (part := self.stdout.read(MAX_REPLY_BYTES)):
                    while self._process.poll() is None:
                        time.sleep(0.002)
                    break
                reply += part
        except (OSError, ValueError):
            pass
        except KeyboardInterrupt:
            self.close()
            raise
        exchange, watched_s = self._watched
        self.seconds = min(
            perf_counter() - started, _LONGEST_POLL_S + watched_s * (exchange == self._exchanges)
        )
        if self._sandbox:
            self._pauses_until = max(self._pauses_until, self._exchanges + 2 * _EXCHANGES_PAUSED)
            if self.seconds > _QUICK_S:
                self.check_limits()
        return b"" if self.passed_limit else reply

    def check_limits(self) -> None:
        if self._sandbox and not self._is_killed:
            if limit := self._sandbox.passed_limit():
                self.passed_limit = limit
                self._kill()
            elif self._sandbox.thread_count > 1:
                self._pauses_until = sys.maxsize

    def end(self) -> int:
        """Its exit status: its own if it has ended, or else that of our kill."""
        self.check_limits()
        self.close()
        return self._process.returncode or 0

    def close(self) -> None:
        if self._owner != os.getpid():
            return
        self._kill()
        self.output.finish()
        for pipe in () if self._exchanges % 2 else (self.stdin, self.stdout):  # Not under a reader's feet.
            with contextlib.suppress(OSError):
                pipe.close()

    def _kill(self) -> None:
        with self._killing:
            if not self._is_killed:
                self._is_killed = True
                self._group.kill()
                self._wake.set()

    def _watch(self) -> None:
        seen = None
        while not self._is_killed:
            if seen == self._exchanges and not seen % 2:
                self._doze(seen)
            seen, before = self._exchanges, perf_counter()
            time.sleep(_POLL_S)
            self.check_limits()
            if seen == self._exchanges and seen % 2:
                # A poll counts for little, so that time which we spend suspended is not held against the bot.
                so_far = self._watched[1] if self._watched[0] == seen else 0.0
                self._watched = seen, so_far + min(perf_counter() - before, _LONGEST_POLL_S)
                if self._watched[1] > self._limit_s:
                    self._end_for_lateness()
                elif self._process.poll() is not None:  # A child of the bot's may hold the pipe open.
                    self._kill()

    def _doze(self, seen: int) -> None:
        """Until the next exchange, which either sees the flags or is seen to have begun."""
        with self._killing:
            self._is_dozing = self._is_unwatched = True
            if is_idle := seen == self._exchanges and not self._is_killed:
                self._pause()
        if is_idle:
            self._wake.wait()
        self._is_unwatched = False
        self._wake.clear()

    def _end_for_lateness(self) -> None:
        self.was_late = True
        if self._is_python:
            self._group.ask_for_traceback()
            time.sleep(2 * _POLL_S)
        self._kill()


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
