"""The host process: it loads one bot, and answers for it until its parent hangs up."""

import faulthandler
import mmap
import os
import random
import signal
import sys
import traceback
from pathlib import Path
from typing import IO

import numpy as np

import speed_agents
from speed_agents.bot import Bot
from speed_agents.hosting import protocol
from speed_agents.policies.bot_class import BotPolicy
from speed_agents.policies.bot_file import FileBotPolicy, describe_error
from speed_agents.policies.thinking_clock import THINKING_CLOCK
from speed_env.errors import InputError
from speed_env.rules import Rules
from speed_env.table import action_of
from speed_env.view import views_of

MAX_REASON_LENGTH = 500
MAX_TRACEBACK_LENGTH = 4_000


class Server:
    """Each request is a method: `load` once, then `begin` and any number of `ask`s for each chooser."""

    policy: BotPolicy
    path: Path
    rules: Rules
    timeout_s: float

    def __init__(self, status_file: mmap.mmap) -> None:
        self.status_file = status_file
        self.row = protocol.IDLE
        self.bots: dict[int, Bot] = {}
        self.unborn: dict[int, int] = {}

    def show_progress(self, is_compiling: bool = False) -> None:
        protocol.PROGRESS.pack_into(self.status_file, 0, protocol.IDLE if is_compiling else self.row)

    def load(self, request: protocol.Header, _: bytes) -> tuple[protocol.Header, bytes]:
        self.path = Path(request["path"])
        sys.dont_write_bytecode = True  # Leave no __pycache__ in the author's folder.
        sys.argv = [str(self.path)]
        sys.path.insert(0, str(self.path.parent))
        _seed_global_generators(0)
        try:
            os.chdir(self.path.parent)
            self.policy = FileBotPolicy(self.path, request["class_name"])
        except InputError as error:
            return _failure(str(error), error.__cause__), b""
        except BaseException as error:
            return _failure(f"{self.path} failed to load: {describe_error(error, self.path)}", error), b""
        return {}, b""

    def begin(self, request: protocol.Header, _: bytes) -> tuple[protocol.Header, bytes]:
        self.bots, self.unborn = {}, {}
        self.rules, self.timeout_s = Rules(**request["rules"]), request["timeout_s"] or float("inf")
        _seed_global_generators(request["seed"])
        return {}, b""

    def ask(self, request: protocol.Header, data: bytes) -> tuple[protocol.Header, bytes]:
        """The actions for the rows, up to the first on which the bot fails."""
        self.unborn.update(request["new_games"])
        views = views_of(np.frombuffer(data, np.uint8), self.rules)
        actions, reply, slowest, thinking_s = bytearray(), {}, 0.0, 0.0
        first_started = started = THINKING_CLOCK.now()
        for row, (seat, view) in enumerate(zip(request["seats"], views, strict=True)):
            self.row = row
            self.show_progress()
            try:
                if seat in self.unborn:
                    self.bots[seat] = self.policy.bot(self.unborn.pop(seat))
                asked = THINKING_CLOCK.now()
                move = self.bots[seat].choose(view)
            except BaseException as error:  # SystemExit too
                reply = _failure(describe_error(error, self.path), error)
                break
            ended = THINKING_CLOCK.now()
            slowest, started, thinking_s = max(slowest, ended - started), ended, ended - asked
            if slowest > self.timeout_s:
                reply = {"late": True}
                break
            try:
                actions.append(action_of(move, f"{self.policy.name}.choose returned"))
            except InputError as error:
                reply = _failure(str(error), None)
                break
        times = {"seconds": started - first_started, "slowest_s": slowest, "thinking_s": thinking_s}
        return reply | times, bytes(actions)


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


def _take_over_streams() -> tuple[IO[bytes], IO[bytes], mmap.mmap]:
    """Move the parent's three channels aside, and leave the bot nothing to read and nowhere to print."""
    sys.stdout.flush()
    requests, replies, status_file = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), os.dup(2)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    faulthandler.enable(status_file, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, status_file, all_threads=False)
    return requests, replies, mmap.mmap(status_file, protocol.PROGRESS.size)


def main() -> None:
    requests, replies, status_file = _take_over_streams()
    server = Server(status_file)
    THINKING_CLOCK.on_pause = server.show_progress
    replies.write(b"\n" + protocol.GREETING)
    while True:
        try:
            request, data = protocol.receive(requests)
        except EOFError:
            os._exit(0)  # Without waiting for any thread that the bot started.
        reply = getattr(server, request["do"])(request, data)
        server.row = protocol.IDLE
        server.show_progress()
        protocol.send(replies, *reply)


if __name__ == "__main__":
    main()
