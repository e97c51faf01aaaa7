"""The parent's side of one host process: its requests, its time limit and its death."""

import contextlib
import mmap
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from speed_agents.hosting import protocol
from speed_agents.hosting.process_group import ProcessGroup
from speed_agents.policies.bot_file import BotFile
from speed_env.errors import InputError
from speed_env.rules import Rules
from speed_env.support.arrays import Array

LOAD_TIMEOUT_S = 120.0
_POLL_S = 0.05
_OWN_WORK_TIMEOUT_S = 60.0  # for what a host does between moves, which is never the bot's time
_MAX_LAST_WORDS = 4_000


class BotError(InputError):
    """A hosted bot failed to load, raised, exited, returned nonsense or took too long."""

    def __init__(self, reason: str, traceback: str = "") -> None:
        super().__init__(reason)
        self.traceback = traceback


class HostDiedError(BotError):
    row = 0
    """The row of the request that it was working on."""


@dataclass(frozen=True)
class Answers:
    actions: bytes
    """For the rows before the one that failed."""
    failure: BotError | None
    seconds: float
    slowest_s: float
    thinking_s: float
    """Over the last row, without making its bot."""


class Host:
    """One thread makes the requests, `load` first. Any thread may `kill`."""

    def __init__(self, bot: BotFile) -> None:
        self.bot = bot
        self.is_loaded = False
        self._owner = os.getpid()
        self._move_timeout_s: float | None = None
        self._limit_s: float | None = None
        self._requests = 0
        self._was_late = self._is_killed = False
        self._busy, self._killing, self._talking = threading.Event(), threading.Lock(), threading.RLock()
        self._status_file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._status_file.write(protocol.PROGRESS.pack(protocol.IDLE))
        self._progress = mmap.mmap(self._status_file.fileno(), protocol.PROGRESS.size)
        # One thread each, since there may be a host on every core; and the same order in every set.
        defaults = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
        self._group = ProcessGroup(
            [sys.executable, "-P", "-m", "speed_agents.hosting.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._status_file,
            env=defaults | dict(os.environ) | {"PYTHONIOENCODING": "utf-8:replace"},
        )
        process = self._group.process
        assert process.stdin is not None
        assert process.stdout is not None
        self._to, self._from = process.stdin, process.stdout
        threading.Thread(target=self._watch, name="speed-host-watch", daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._owner == os.getpid() and not self._is_killed and self._group.process.poll() is None

    def load(self) -> None:
        request = {"do": "load", "path": str(self.bot.path), "class_name": self.bot.class_name}
        try:
            reply, _ = self._exchange(request, b"", LOAD_TIMEOUT_S)
        except HostDiedError as error:
            cause = f"it took over {LOAD_TIMEOUT_S:g} s" if self._was_late else str(error)
            raise BotError(f"{self.bot.path} failed to load: {cause}", error.traceback) from None
        if "reason" in reply:
            self.close()
            raise BotError(reply["reason"], reply["traceback"])
        self.is_loaded = True

    def begin(self, rules: Rules, seed: int, move_timeout_s: float | None) -> None:
        """Forget all earlier games."""
        self._move_timeout_s = move_timeout_s
        request = {"do": "begin", "rules": asdict(rules), "seed": seed, "timeout_s": move_timeout_s}
        self._exchange(request, b"", move_timeout_s)

    def ask(self, seats: list[int], sights: Array, new_games: dict[int, int]) -> Answers:
        """`new_games` has the seed of each seat that needs a new instance of the bot."""
        request = {"do": "ask", "seats": seats, "new_games": list(new_games.items())}
        reply, actions = self._exchange(request, sights.tobytes(), self._move_timeout_s)
        failure = None
        if "late" in reply:
            failure = BotError(self._lateness())
        elif "reason" in reply:
            failure = BotError(reply["reason"], reply["traceback"])
        return Answers(actions, failure, reply["seconds"], reply["slowest_s"], reply["thinking_s"])

    def kill(self) -> None:
        """End the process now. A request under way fails."""
        with self._killing:
            if not self._is_killed and self._owner == os.getpid():
                self._is_killed = True
                self._group.kill()
                self._busy.set()

    def close(self) -> None:
        if self._owner != os.getpid():
            return
        self.kill()
        with self._talking, self._killing:
            for resource in (self._to, self._from, self._progress, self._status_file):
                with contextlib.suppress(OSError):
                    resource.close()

    def _exchange(
        self, request: protocol.Header, data: bytes, limit_s: float | None
    ) -> tuple[protocol.Header, bytes]:
        with self._talking:
            if self._status_file.closed:
                raise HostDiedError("its process was stopped")
            self._limit_s = limit_s
            self._requests += 1
            self._busy.set()
            try:
                protocol.send(self._to, request, data)
                while self._requests == 1 and self._from.readline() not in (protocol.GREETING, b""):
                    pass
                reply = protocol.receive(self._from)
            except (EOFError, OSError, ValueError):
                raise self._post_mortem() from None
            except BaseException:  # Ctrl-C: the answer that is still to come would be taken for the next.
                self.close()
                raise
            with self._killing:
                if not self._is_killed:
                    self._busy.clear()
            return reply

    def _row(self) -> int:
        return int(protocol.PROGRESS.unpack(self._progress)[0])

    def _watch(self) -> None:
        # Counts polls, not seconds, so that time spent suspended is not held against the bot.
        seen, polls = None, 0
        while self._busy.wait():
            time.sleep(_POLL_S)
            with self._killing:
                if self._is_killed:
                    return
                place = (self._requests, self._row())
            seen, polls = place, polls + 1 if place == seen and self._busy.is_set() else 0
            limit_s = self._limit_s
            if limit_s is not None and place[1] == protocol.IDLE:
                limit_s = max(limit_s, _OWN_WORK_TIMEOUT_S)
            if limit_s is not None and polls * _POLL_S > limit_s:
                self._was_late = True
                self._group.ask_for_traceback()
                time.sleep(2 * _POLL_S)
                self.kill()
            elif self._group.process.poll() is not None:  # A child of the bot's may hold the pipe open.
                self.kill()

    def _lateness(self) -> str:
        return f"it passed the move timeout of {self._move_timeout_s or 0:g} s"

    def _post_mortem(self) -> HostDiedError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._group.process.wait(1)  # For its own exit status, not that of our kill.
        self.kill()
        self._status_file.seek(protocol.PROGRESS.size)
        last_words = self._status_file.read(_MAX_LAST_WORDS).decode(errors="replace")
        lines = [line for line in last_words.splitlines() if _is_about_the_bot(line)]
        reason = self._lateness() if self._was_late else _exit_text(self._group.process.returncode)
        error = HostDiedError(reason, "\n".join(lines).strip())
        error.row = max(0, self._row())
        self.close()
        return error


def _is_about_the_bot(line: str) -> bool:
    ours = str(Path(__file__).parent.parent)
    return not (ours in line or "<frozen runpy>" in line or line.startswith("Extension modules"))


def _exit_text(status: int) -> str:
    if status < 0:
        return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"its process exited with status {status}"
