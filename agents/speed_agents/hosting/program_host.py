"""A bot in any language: a line of JSON goes in for each choice, and one comes back."""

import contextlib
import functools
import json
import operator
import os
import re
import select
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict, fields
from pathlib import Path

from speed_agents.hosting import host
from speed_agents.hosting.host import BotError, Host
from speed_agents.hosting.timing import TimeLimits
from speed_agents.hosting.trial_view import trial_view
from speed_env.errors import InputError, shown
from speed_env.rules import Rules
from speed_env.support.formats import parse_json
from speed_env.table import action_of
from speed_env.view import View, view_of

MAX_ANSWER_BYTES = 1_000
SILENCE_S = 3.0
"""After so long without a first answer, another start shows whether the answer is stuck in a buffer."""
_EXE = ".exe" if sys.platform == "win32" else ""  # Python 3.11 does not add it to a name with a folder.
_FOR_LOGS = "Only answers go to standard output: print anything else to standard error"
_NOT_FLUSHED = (
    "it answers only once its input has ended: read one line at a time, end each answer with a newline, "
    "and flush it"
)
_slow_starters: set[Path] = set()
"""The programs that have been found to need longer than `SILENCE_S`."""


class ProgramHost(Host):
    def _load(self) -> None:
        assert self.bot.program
        self.plays_ahead, self._game = self.bot.program.plays_ahead, 0
        try:
            if self.bot.program.build:
                self._build(self._found(self.bot.program.build))
            command = self._found(self.bot.program.command)
            try:
                self._start_up(command, trial=0)
            except BotError as error:  # One position that it fails on should cost it that game, not all.
                if error.cause != "bot" or not self._processes or self._process.was_late:
                    raise
                self._start_up(command, trial=1)
        except BotError as error:
            reason = self._as_handed_in(f"{self._path} failed to start: {error}")
            raise BotError(reason, error.traceback, error.cause) from None

    def _found(self, words: tuple[str, ...]) -> list[str]:
        name, *arguments = words if sys.platform == "win32" else map(_with_slashes, words)
        path = self.sandbox.search_path if self.sandbox else None
        if not os.path.dirname(name) and (installed := shutil.which(name, path=path)):
            return [os.path.abspath(installed), *arguments]
        own = self._path.parent / name
        if self.sandbox:
            return [str(own), *arguments]
        if found := shutil.which(f"{own}{_EXE}") or shutil.which(own):
            return [os.path.abspath(found), *arguments]
        cause = "is not executable" if os.path.isfile(own) else "is neither installed nor in its folder"
        raise BotError(f"{shown(name)} {cause}")

    def _start(self, command: list[str]) -> None:
        try:
            super()._start(command)
        except OSError as error:  # Windows names no file.
            cause = error.strerror
            if isinstance(error, FileNotFoundError) and os.path.isfile(command[0]):
                cause = "its #! line names no program here, or ends as lines do on Windows"
            raise BotError(f"{error.filename or 'its program'}: {cause}") from None

    def _lines(self, command: list[str], message: bytes, limit_s: float, hangs_up: bool) -> Iterator[bytes]:
        """What a new process writes, until it ends or is late. `seconds` is the time so far."""
        self._start(command)
        self.seconds = 0.0
        with contextlib.suppress(OSError):
            self._process.stdin.write(message)
            if hangs_up:
                self._process.stdin.close()
        while reply := self._process.exchange(b"", limit_s - self.seconds):
            self.seconds += self._process.seconds
            self._process.was_late |= self.seconds > limit_s
            if self._process.was_late:
                return
            yield reply

    def _build(self, command: list[str]) -> None:
        printed = b""
        for lines in self._lines(command, b"", host.LOAD_TIMEOUT_S, hangs_up=True):
            printed = (printed + lines)[-MAX_ANSWER_BYTES:]
        if self._process.end() or self._process.passed_limit:
            death = self._death(f"it took over {host.LOAD_TIMEOUT_S:g} s")
            traceback = f"{self._as_handed_in(printed.decode(errors='replace'))}\n{death.traceback}".strip()
            raise BotError(f"the build failed: {death}", traceback, death.cause)

    def _start_up(self, command: list[str], trial: int) -> None:
        """It is ready once it has answered the first choice of a trial game."""
        question, is_known = _question(0, trial, trial_view(trial)), self.bot.path in _slow_starters
        fault = self._fault(command, question, host.LOAD_TIMEOUT_S if is_known else SILENCE_S)
        if fault and self._process.was_late and not is_known:
            fault = self._fault(command, question, host.LOAD_TIMEOUT_S, hangs_up=True)
            if not self._process.was_late:
                self._process.close()
                # One that gave no answer may have left with its input, before it was ready.
                patience_s = min(4 * self.seconds + SILENCE_S * (10 if fault else 1), host.LOAD_TIMEOUT_S)
                fault = self._fault(command, question, patience_s) and (fault or BotError(_NOT_FLUSHED))
            if not fault:
                _slow_starters.add(self.bot.path)
        if fault:
            raise fault

    def _fault(
        self, command: list[str], question: bytes, limit_s: float, hangs_up: bool = False
    ) -> BotError | None:
        """Why a new process gives no answer. Lines before one are skipped, such as those of `npm start`."""
        wrong = None
        for lines in self._lines(command, question, limit_s, hangs_up):
            try:
                _action_in(lines.strip().rpartition(b"\n")[2])
            except BotError as error:
                wrong = error if lines.strip() else wrong
            else:
                return None
        ended_well = not self._process.end()
        return (
            wrong if wrong and ended_well else self._death(f"it gave no answer in {host.LOAD_TIMEOUT_S:g} s")
        )

    def start_game(self, rules: Rules, seed: int, limits: TimeLimits) -> None:
        super().start_game(rules, seed, limits)
        self._game, self._seed, self._rules = self._game + 1, seed % 2**31, rules

    def ask(self, sight: bytes) -> int:
        process, question = self._process, _question(self._game, self._seed, view_of(sight, self._rules))
        try:
            if _has_more(process.stdout.fileno()) and (unasked := process.stdout.read(MAX_ANSWER_BYTES)):
                raise BotError(f"it wrote {_quoted(unasked)} without being asked. {_FOR_LOGS}")
            reply, self.seconds = process.exchange(question, self._longest_move_s), process.seconds
            if reply.endswith(b"\n") or len(reply) > MAX_ANSWER_BYTES:
                return _action_in(reply)
        except BotError as error:  # Its next line might be the rest of this one.
            process.end()
            raise self._error(str(error)) from None
        except ValueError:  # Another thread has closed it.
            reply = b""
        death = self._death(self._limits.lateness + ("" if reply else " (or did not flush its answer)"))
        unended = f", having written {_quoted(reply)} with no newline" if reply else ""
        raise BotError(f"{death}{unended}", death.traceback, death.cause)


def _with_slashes(word: str) -> str:
    """A path as it is written on Windows. A word with quotes or brackets is code, and stays."""
    return word if re.search(r"""["'()$]""", word) else re.sub(r"(?<=[\w.])\\(?=[\w.*])", "/", word)


def _has_more(descriptor: int) -> bool:
    if sys.platform == "win32":  # It cannot poll a pipe.
        return False
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(0))


@functools.lru_cache(64)
def _action_in(data: bytes) -> int:
    line, _, more = data.partition(b"\n")
    if len(line) > MAX_ANSWER_BYTES:
        raise BotError(f"its answer {_quoted(line)} is too long: the limit is {MAX_ANSWER_BYTES:,} bytes")
    try:
        move = parse_json(line.decode(errors="replace"))
    except InputError:
        raise BotError(f"its answer {_quoted(line)} is not JSON. {_FOR_LOGS}") from None
    try:
        action = action_of(tuple(move) if isinstance(move, list) else move, "")
    except InputError:
        raise BotError(
            f"its answer {_quoted(line)} must be null or [slot, pile], "
            "with a slot from 0 to 4 and a pile of 0 or 1"
        ) from None
    if more:
        raise BotError(f"it wrote {_quoted(more)} without being asked. {_FOR_LOGS}")
    return action


def _quoted(data: bytes) -> str:
    return shown(data.decode(errors="replace").strip())


@functools.lru_cache(4_096)
def _as_json(value: object) -> object:
    return sorted(value) if isinstance(value, frozenset) else asdict(value)  # type: ignore[call-overload]


_FIELDS = [field.name for field in fields(View)]
_values_of = operator.attrgetter(*_FIELDS)
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=_as_json)


def _question(game: int, seed: int, view: View) -> bytes:
    shown_view = dict(zip(_FIELDS, _values_of(view), strict=True))
    return f"{_ENCODER.encode({'game': game, 'seed': seed, 'view': shown_view})}\n".encode()
