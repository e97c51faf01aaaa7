"""The parent's side of the process in which a `.py` bot plays all its games."""

import contextlib
import mmap
import os
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from speed_agents.hosting import host, protocol
from speed_agents.hosting.host import Answers, BotError, Host, Traces
from speed_agents.hosting.process_group import CAN_ASK_FOR_TRACEBACK, PYTHON_HOST
from speed_agents.hosting.timing import Thinking, TimeLimits
from speed_agents.hosting.watched_process import MAX_OUTPUT, exit_text
from speed_env.rules import Rules
from speed_env.support.arrays import Array


class PythonHost(Host):
    _status_name: str | None = None

    def _load(self) -> None:
        descriptor, self._status_name = tempfile.mkstemp(prefix="speed-host-")
        self._status_file = os.fdopen(descriptor, "r+b", buffering=0)
        self._status_file.write(protocol.PROGRESS.pack(protocol.IDLE))
        self._progress = mmap.mmap(descriptor, protocol.PROGRESS.size)
        self._process = self._start(PYTHON_HOST, self._row)
        request = {"do": "load", "path": str(self.path), "class_name": self.bot.class_name}
        alarm_at = None if CAN_ASK_FOR_TRACEBACK else time.time() + host.LOAD_TIMEOUT_S
        try:
            reply, _ = self._exchange(
                request | {"status_file": self._status_name, "alarm_at": alarm_at}, b"", host.LOAD_TIMEOUT_S
            )
        except BotError as error:
            cause = f"it took over {host.LOAD_TIMEOUT_S:g} s" if self._process.was_late else str(error)
            raise BotError(f"{self.path} failed to load: {cause}", error.traceback) from None
        if "reason" in reply:
            raise BotError(reply["reason"], reply["traceback"])
        self.plays_ahead = reply["plays_ahead"]

    def begin(self, rules: Rules, seed: int, limits: TimeLimits, steady_chance: bool = False) -> None:
        self._limits = limits
        request = {"do": "begin", "rules": asdict(rules), "seed": seed, "limits": asdict(limits)}
        self._exchange(request | {"steady_chance": steady_chance}, b"", limits.longest_move_s)

    def ask(self, seats: list[int], sights: Array, new_games: dict[int, int]) -> Answers:
        request = {"do": "ask", "seats": seats, "new_games": list(new_games.items())}
        reply, actions = self._exchange(request, sights.tobytes(), self._limits.longest_move_s)
        self._traces.thinking.add(Thinking(*reply["thinking"]))
        failure = self._error(reply["reason"], reply["traceback"]) if "reason" in reply else None
        return Answers(actions, failure, reply["thinking_s"])

    def close(self) -> None:
        super().close()
        if self._status_name and self._owner == os.getpid():
            self._progress.close()
            self._status_file.close()
            with contextlib.suppress(OSError):
                os.unlink(self._status_name)

    def _exchange(
        self, request: protocol.Header, data: bytes, limit_s: float
    ) -> tuple[protocol.Header, bytes]:
        def talk() -> tuple[protocol.Header, bytes]:
            protocol.send(self._process.stdin, request, data)
            while request["do"] == "load" and self._process.stdout.readline() not in (protocol.GREETING, b""):
                pass
            return protocol.receive(self._process.stdout)

        try:
            reply, data = self._process.wait_for(talk, limit_s)
        except (EOFError, OSError, ValueError):
            raise self._post_mortem() from None
        if "files" in reply:
            self._traces.add(Traces(files=reply["files"]))
        return reply, data

    def _row(self) -> int:
        return int(protocol.PROGRESS.unpack(self._progress)[0])

    def _post_mortem(self) -> BotError:
        status = self._process.end()
        try:
            self._status_file.seek(protocol.PROGRESS.size)
            last_words, row = self._status_file.read(MAX_OUTPUT).decode(errors="replace"), self._row()
        except ValueError:  # Another thread has closed the host.
            return BotError("its process was stopped")
        self.close()
        lines = "\n".join(filter(_is_about_the_bot, last_words.splitlines())).strip()
        return self._error(
            self._limits.lateness if self._process.was_late else exit_text(status), lines, max(0, row)
        )


def _is_about_the_bot(line: str) -> bool:
    ours = str(Path(__file__).parent.parent)
    return not (
        ours in line or "<frozen runpy>" in line or line.startswith(("Extension modules", "Timeout ("))
    )
