"""The host process: it loads one bot, and answers for it until its parent hangs up."""

import faulthandler
import math
import mmap
import os
import random
import signal
import sys
import time
import traceback
from pathlib import Path
from typing import IO

import numpy as np

import speed_agents
from speed_agents.bot import Bot
from speed_agents.hosting import protocol
from speed_agents.hosting.opened_files import OpenedFiles
from speed_agents.hosting.timing import Thinking, TimeLimits
from speed_agents.policies.bot_class import BotPolicy
from speed_agents.policies.bot_file import FileBotPolicy
from speed_agents.policies.bot_modules import describe_error
from speed_agents.policies.thinking_clock import THINKING_CLOCK
from speed_env.errors import InputError
from speed_env.rules import Rules
from speed_env.table import action_of
from speed_env.view import views_of

MAX_REASON_LENGTH = 500
MAX_TRACEBACK_LENGTH = 4_000


class Alarm:
    """Writes the traceback of a hang just before the parent kills us, where the parent cannot ask for it."""

    SLACK_S = 0.05
    """Setting it starts a thread, so quick moves share one setting. The parent waits for twice as long."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._set_at = descriptor, -math.inf

    def set(self, limit_s: float) -> None:
        if limit_s < math.inf and (now := time.monotonic()) > self._set_at + self.SLACK_S:
            self._set_at = now
            faulthandler.dump_traceback_later(max(limit_s, 0) + self.SLACK_S, file=self._descriptor)

    def cancel(self) -> None:
        self._set_at = -math.inf
        faulthandler.cancel_dump_traceback_later()


class BotServer:
    """Each request is a method: `load` once, then `begin` and any number of `ask`s for each chooser."""

    policy: BotPolicy
    path: Path
    rules: Rules
    limits: TimeLimits
    status_file: mmap.mmap
    alarm: Alarm | None = None

    def __init__(self) -> None:
        self.row, self.steady_chance = protocol.IDLE, False
        self.bots: dict[int, Bot] = {}
        self.seeds: dict[int, int] = {}
        self.spent_s: dict[int, float] = {}
        self.opened = OpenedFiles()

    def show_progress(self, is_compiling: bool = False) -> None:
        row = protocol.IDLE if is_compiling else self.row
        protocol.PROGRESS.pack_into(self.status_file, 0, row)
        if self.alarm:
            self.alarm.cancel() if row == protocol.IDLE else self.alarm.set(self.limits.longest_move_s)

    def load(self, request: protocol.Header, _: bytes) -> tuple[protocol.Header, bytes]:
        self.path, descriptor = Path(request["path"]), _open_status_file(request["status_file"])
        self.status_file = mmap.mmap(descriptor, protocol.PROGRESS.size)
        if request["alarm_at"]:
            self.alarm = Alarm(descriptor)
            self.alarm.set(request["alarm_at"] - time.time())
        sys.dont_write_bytecode = True  # Leave no __pycache__ in the author's folder.
        os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
        sys.argv = [str(self.path)]
        _seed_global_generators(0)
        self.opened.watch(self.path.parent)
        sys.path.insert(0, str(self.path.parent))
        try:
            os.chdir(self.path.parent)
            self.policy = FileBotPolicy(self.path, request["class_name"], _own_name(self.path))
        except InputError as error:
            return _failure(str(error), error.__cause__), b""
        except BaseException as error:
            return _failure(f"{self.path} failed to load: {describe_error(error, self.path)}", error), b""
        return {"plays_ahead": self.policy.plays_ahead}, b""

    def begin(self, request: protocol.Header, _: bytes) -> tuple[protocol.Header, bytes]:
        self.bots, self.steady_chance = {}, request["steady_chance"]
        self.rules, self.limits = Rules(**request["rules"]), TimeLimits(**request["limits"])
        _seed_global_generators(request["seed"])
        return {}, b""

    def ask(self, request: protocol.Header, data: bytes) -> tuple[protocol.Header, bytes]:
        """The actions for the rows, up to the first on which the bot fails."""
        for seat, seed in request["new_games"]:
            self.seeds[seat], self.spent_s[seat] = seed, 0.0
            self.bots.pop(seat, None)
        views = views_of(np.frombuffer(data, np.uint8), self.rules)
        actions, reply, thinking, choosing_s = bytearray(), {}, Thinking(), 0.0
        for row, (seat, view) in enumerate(zip(request["seats"], views, strict=True)):
            self.row = row
            self.show_progress()
            if self.steady_chance:
                _seed_global_generators(self.seeds[seat] + view.now_ms)
            started = asked = THINKING_CLOCK.now()
            try:
                if seat not in self.bots:
                    self.bots[seat] = self.policy.bot(self.seeds[seat])
                    asked = THINKING_CLOCK.now()
                move = self.bots[seat].choose(view)
            except BaseException as error:  # SystemExit too
                reply = _failure(describe_error(error, self.path), error)
                break
            ended = THINKING_CLOCK.now()
            choosing_s = ended - asked
            thinking.note(ended - started, is_first=not self.spent_s[seat])
            self.spent_s[seat] += ended - started
            if late := self.limits.broken_by(ended - started, self.spent_s[seat]):
                reply = _failure(late, None)
                break
            try:
                actions.append(action_of(move, f"{self.policy.name}.choose returned"))
            except InputError as error:
                reply = _failure(str(error), None)
                break
        return reply | {"thinking": list(vars(thinking).values()), "thinking_s": choosing_s}, bytes(actions)


def _own_name(path: Path) -> str | None:
    """The name under which the bot's helpers and its pickles know it, unless another module has that."""
    is_taken = (
        path.stem in sys.modules or path.stem in sys.stdlib_module_names or path.with_suffix("").is_dir()
    )
    return None if is_taken or "." in path.stem or path.suffix != ".py" else path.stem


def _seed_global_generators(seed: int) -> None:
    """So that results repeat even for a bot that calls `random.choice` in place of `self.rng.choice`."""
    random.seed(seed)
    np.random.seed(seed % 2**32)


def _failure(reason: str, error: BaseException | None) -> protocol.Header:
    text = ""
    if error is not None:
        frames, ours = error.__traceback__, str(Path(speed_agents.__file__).parent)
        while frames is not None and frames.tb_frame.f_code.co_filename.startswith(ours):
            frames = frames.tb_next
        text = "".join(traceback.format_exception(type(error), error, frames))
    if len(text) > MAX_TRACEBACK_LENGTH:
        text = f"{text[: MAX_TRACEBACK_LENGTH // 2]}\n...\n{text[-MAX_TRACEBACK_LENGTH // 2 :]}"
    return {"reason": reason[:MAX_REASON_LENGTH], "traceback": text}


def _open_status_file(name: str) -> int:
    """It shows the parent which move we are on, and takes the traceback of a crash or a hang."""
    descriptor = os.open(name, os.O_RDWR | os.O_APPEND)
    faulthandler.enable(descriptor, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, descriptor, all_threads=False)
        os.unlink(name)
    return descriptor


def _take_over_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Move the parent's two channels aside. The bot has nothing to read, and prints to standard error."""
    sys.stdout.flush()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def main() -> None:
    requests, replies = _take_over_streams()
    server = BotServer()
    THINKING_CLOCK.on_pause = server.show_progress
    replies.write(b"\n" + protocol.GREETING)
    while True:
        try:
            request, data = protocol.receive(requests)
        except EOFError:
            os._exit(0)  # Without waiting for any thread that the bot started.
        reply, data = getattr(server, request["do"])(request, data)
        server.row = protocol.IDLE
        server.show_progress()
        protocol.send(replies, reply | ({"files": files} if (files := server.opened.take()) else {}), data)


if __name__ == "__main__":
    if sys.platform != "win32" and sys.argv[1:] == ["fork"]:
        from speed_agents.hosting.forking import serve_forks

        serve_forks(main)
    else:
        main()
