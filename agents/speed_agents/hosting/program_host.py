"""A bot in any language: a line of JSON goes in for each choice, and one comes back."""

import contextlib
import functools
import json
import os
import select
import shutil
import sys
import threading
import time
from dataclasses import asdict, dataclass, field

from speed_agents.hosting import host
from speed_agents.hosting.host import Answers, BotError, Host
from speed_agents.hosting.timing import TimeLimits
from speed_agents.hosting.watched_process import WatchedProcess, exit_text
from speed_env.errors import InputError, shown
from speed_env.game import Game
from speed_env.rules import Rules
from speed_env.support.arrays import Array
from speed_env.support.formats import parse_json
from speed_env.table import action_of
from speed_env.view import View, views_of

MAX_ANSWER_BYTES = 1_000
SILENCE_S = 3.0
"""After so long without a first answer, a second process shows whether the answer is stuck in a buffer."""
_EXE = ".exe" if sys.platform == "win32" else ""  # Python 3.11 does not add it to a name with a folder.
_QUICK_ANSWER_S = 0.0003
_FOR_LOGS = "Only answers go to standard output: print anything else to standard error"
_NOT_FLUSHED = (
    "it answers only once its input has ended: read one line at a time, end each answer with a newline, "
    "and flush it"
)


@dataclass
class _Game:
    seed: int
    views: list[View] = field(default_factory=list)
    spent_s: float = 0.0


class ProgramHost(Host):
    """The program plays one game at a time. To go back to one, it is shown that game from its start."""

    def _load(self) -> None:
        assert self.bot.program
        try:
            if self.bot.program.build:
                self._build(self._found(self.bot.program.build))
            command = self._found(self.bot.program.command)
            try:
                self._start_up(command, trial=0)
            except BotError:  # One position that it fails on should cost it that game, not all of them.
                if self._is_stuck or self._process.was_late:
                    raise
                self._start_up(command, trial=1)
        except (BotError, OSError) as error:
            name = getattr(error, "filename", None) or "its program"  # Windows names no file.
            cause = error if isinstance(error, BotError) else BotError(f"{name}: {error.strerror}")
            raise BotError(f"{self.path} failed to start: {cause}", cause.traceback) from None

    def _found(self, words: tuple[str, ...]) -> list[str]:
        name, *arguments = words
        own = self.path.parent / name
        installed = None if os.path.dirname(name) else shutil.which(name)
        if (found := installed or shutil.which(f"{own}{_EXE}") or shutil.which(own)) is None:
            cause = "is not executable" if os.path.isfile(own) else "is neither installed nor in its folder"
            raise BotError(f"{shown(name)} {cause}")
        return [os.path.abspath(found), *arguments]

    def _build(self, command: list[str]) -> None:
        process = self._start(command)
        process.stdin.close()

        def finish() -> bytes:
            printed = b""
            while data := os.read(process.stdout.fileno(), 2**16):
                printed = (printed + data)[-MAX_ANSWER_BYTES:]
            return printed

        printed = process.wait_for(finish, host.LOAD_TIMEOUT_S).decode(errors="replace")
        if status := process.end():
            cause = f"it took over {host.LOAD_TIMEOUT_S:g} s" if process.was_late else exit_text(status)
            raise BotError(f"the build failed: {cause}", f"{printed}\n{process.output.last_lines}".strip())

    def _start_up(self, command: list[str], trial: int) -> None:
        """It is ready once it has answered the first choice of a trial game."""
        self._is_stuck, self._number = False, 0
        self._process = self._start(command)
        request, answered = _request(0, trial, _trial_view(trial)), threading.Event()
        threading.Thread(
            target=self._look_for_stuck_answer, args=(command, request, answered), daemon=True
        ).start()
        try:
            self._answer(request, TimeLimits(host.LOAD_TIMEOUT_S))
        except BotError as error:
            if self._process.was_late:
                raise BotError(f"it gave no answer in {host.LOAD_TIMEOUT_S:g} s", error.traceback) from None
            raise BotError(_NOT_FLUSHED) if self._is_stuck else error from None
        finally:
            answered.set()

    def _look_for_stuck_answer(self, command: list[str], request: bytes, answered: threading.Event) -> None:
        if answered.wait(SILENCE_S):
            return
        with (
            contextlib.suppress(OSError, ValueError),
            contextlib.closing(WatchedProcess(command, self.path.parent)) as second,
        ):
            with second.stdin:
                second.stdin.write(request)
            if second.wait_for(lambda: second.stdout.read(1), host.LOAD_TIMEOUT_S) and not answered.wait(
                SILENCE_S
            ):
                self._is_stuck = True
                self._process.kill()

    def begin(self, rules: Rules, seed: int, limits: TimeLimits, steady_chance: bool = False) -> None:
        self._rules, self._limits = rules, limits
        self._games: dict[int, _Game] = {}
        self._playing: _Game | None = None

    def ask(self, seats: list[int], sights: Array, new_games: dict[int, int]) -> Answers:
        self._games.update((seat, _Game(seed % 2**31)) for seat, seed in new_games.items())
        actions, seconds = bytearray(), 0.0
        for seat, view in zip(seats, views_of(sights, self._rules), strict=True):
            game = self._games[seat]
            try:
                if game is not self._playing:
                    self._playing, self._number = game, self._number + 1
                    for earlier in game.views:
                        self._answer(_request(self._number, game.seed, earlier), self._limits)
                game.views.append(view)
                action, seconds = self._answer(_request(self._number, game.seed, view), self._limits)
            except BotError as error:  # Its next line might be the rest of this one.
                self.close()
                raise self._error(str(error), error.traceback, len(actions)) from None
            game.spent_s += seconds
            self._traces.thinking.note(seconds, is_first=len(game.views) == 1)
            if late := self._limits.broken_by(seconds, game.spent_s):
                return Answers(bytes(actions), BotError(late), seconds)
            actions.append(action)
        return Answers(bytes(actions), None, seconds)

    def _answer(self, request: bytes, limits: TimeLimits) -> tuple[int, float]:
        process, line = self._process, bytearray()

        def talk() -> float:
            descriptor = process.stdout.fileno()
            if self._number and _has_more(descriptor) and (unasked := os.read(descriptor, MAX_ANSWER_BYTES)):
                raise BotError(f"it wrote {_quoted(unasked)} without being asked. {_FOR_LOGS}")
            started = time.perf_counter()
            process.stdin.write(request)
            process.stdin.flush()
            _stay_awake(descriptor, until=started + _QUICK_ANSWER_S)
            while b"\n" not in line and len(line) <= MAX_ANSWER_BYTES:
                if not (data := os.read(descriptor, MAX_ANSWER_BYTES + 1)):
                    raise EOFError
                line.extend(data)
            return time.perf_counter() - started

        try:
            seconds = process.wait_for(talk, limits.longest_move_s)
            return _action_in(bytes(line)), seconds
        except BotError:
            process.close()
            raise
        except (EOFError, OSError, ValueError):
            status = process.end()
        unended = f", having written {_quoted(bytes(line))} with no newline" if line else ""
        late = limits.lateness + ("" if line else " (or did not flush its answer)")
        raise BotError((late if process.was_late else exit_text(status)) + unended, process.output.last_lines)


def _stay_awake(descriptor: int, until: float) -> None:
    """Waking a core that has gone to sleep can take longer than a quick bot's answer."""
    if sys.platform != "win32":
        while not _has_more(descriptor) and time.perf_counter() < until:
            os.sched_yield()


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


_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=_as_json)


def _request(game: int, seed: int, view: View) -> bytes:
    return f"{_ENCODER.encode({'game': game, 'seed': seed, 'view': vars(view)})}\n".encode()


@functools.cache
def _trial_view(seed: int) -> View:
    game = Game(reflexes="normal", seed=seed)
    while not game.asked:
        game.advance()
    return game.view(game.asked[0])
