"""The process of a Python bot. It answers each of its parent's messages with a line, until that hangs up.

A message is one raw sight, since writing each view as JSON would take five times as long. Or it is a longer
line of JSON, which loads the bot, starts a game or turns to another instance.
"""

import faulthandler
import json
import os
import random
import signal
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import Any, cast

import numpy as np

import speed_agents
from speed_agents.bot import Bot
from speed_agents.hosting.protocol import ANSWERS, MAX_TRACEBACK_LENGTH, line_of
from speed_agents.hosting.timing import MAX_TIMEOUT_S
from speed_agents.policies.bot_file import FileBotPolicy
from speed_agents.policies.bot_modules import describe_error
from speed_agents.policies.onnx_file import OnnxPolicy, load_onnx
from speed_agents.policies.thinking_clock import THINKING_CLOCK
from speed_env.errors import InputError
from speed_env.rules import Rules
from speed_env.table import action_of
from speed_env.view import SIGHT_BYTES, THROWS, view_of

_ALARM_SLACK_S = 0.02
_READ_BYTES = 400
_LACKS = {ModuleNotFoundError: "library", FileNotFoundError: "file"}
_USUAL_ANSWERS = dict(zip(map(id, THROWS), ANSWERS, strict=True))


class BotServer:
    policy: FileBotPolicy | OnnxPolicy
    path: Path
    rules: Rules
    _bot: Bot

    def __init__(self, requests: int, replies: int) -> None:
        self._requests, self._replies, self._owner = requests, replies, os.getpid()
        self._bots: dict[int, Bot] = {}
        self._steps = 0
        """It is odd while the bot's time runs."""
        self._limit_s, self._has_alarm = 0.0, False
        self._instance, self._chance = 0, dict[int, Any]()

    def serve(self) -> None:
        while message := os.read(self._requests, _READ_BYTES):
            self._steps += 1
            if len(message) != SIGHT_BYTES:
                reply = self._obey(message)
            else:
                try:
                    move = self._bot.choose(view_of(message, self.rules))
                    reply = _USUAL_ANSWERS.get(id(move)) or self._answer(move)
                except BaseException as error:  # SystemExit too
                    reply = line_of(_failure(describe_error(error, self.path), error))
            self._steps += 1
            os.write(self._replies, reply)

    def _answer(self, move: object) -> bytes:
        try:
            return ANSWERS[action_of(move, f"{self.policy.name}.choose returned")]
        except InputError as error:
            return line_of(_failure(str(error), None))

    def _obey(self, message: bytes) -> bytes:
        while not message.endswith(b"\n") and (more := os.read(self._requests, _READ_BYTES)):
            message += more
        request = json.loads(message)
        self._limit_s = request["limit_s"]
        if self._has_alarm:
            self._set_alarm()
        return line_of(self._load(request) if "path" in request else self._turn_to(request))

    def _load(self, request: dict[str, Any]) -> object:
        self.path = Path(request["path"])
        if request["needs_alarm"]:
            self._has_alarm = True
            threading.Thread(target=self._keep_alarm_set, daemon=True).start()
        sys.dont_write_bytecode = True  # Leave no __pycache__ in the author's folder.
        os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
        sys.argv = [str(self.path)]
        _seed_global_generators(0)
        sys.path.insert(0, str(self.path.parent))
        os.write(self._replies, b"\n")  # Whatever a library printed while Python started may lack one.
        try:
            os.chdir(self.path.parent)
            if request["is_onnx"]:
                self.policy = cast(OnnxPolicy, load_onnx(self.path).policy)
            else:
                self.policy = FileBotPolicy(self.path, request["class_name"], _own_name(self.path))
        except InputError as error:
            return _failure(str(error), error.__cause__)
        except BaseException as error:
            return _failure(f"{self.path} failed to load: {describe_error(error, self.path)}", error)
        THINKING_CLOCK.on_pause = self._tell_of_compiler
        return {"plays_ahead": self.policy.plays_ahead}

    def _turn_to(self, request: dict[str, Any]) -> object:
        """With a seed, that instance starts a game."""
        if "rules" in request:
            self.rules = Rules(**request["rules"])
        if request["instance"] != self._instance:  # Each draws on from the global generators as if alone.
            self._chance[self._instance] = random.getstate(), np.random.get_state()
            self._instance = request["instance"]
            if states := self._chance.get(self._instance):
                random.setstate(states[0])
                np.random.set_state(states[1])
        if "seed" in request:
            _seed_global_generators(request["seed"] + 1)
            try:
                self._bots[self._instance] = self.policy.bot(request["seed"])
            except BaseException as error:
                return _failure(describe_error(error, self.path), error)
        if self._instance in self._bots:
            self._bot = self._bots[self._instance]
        return None

    def _tell_of_compiler(self, starts: bool) -> None:
        if self._owner == os.getpid():
            self._steps += 1
            os.write(self._replies, line_of({"is_compiling": starts}))
            os.read(self._requests, 1)

    def _keep_alarm_set(self) -> None:
        """Where no signal can ask for a hang's traceback. The alarm rings once this stops putting it off."""
        seen = -1
        while True:
            if self._steps != seen or not seen % 2:
                seen = self._steps
                self._set_alarm()
            time.sleep(_ALARM_SLACK_S / 2)

    def _set_alarm(self) -> None:
        faulthandler.dump_traceback_later(
            min(self._limit_s, MAX_TIMEOUT_S) + _ALARM_SLACK_S, file=self._replies
        )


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


def _failure(reason: str, error: BaseException | None) -> dict[str, object]:
    text = ""
    if error is not None:
        frames, ours = error.__traceback__, str(Path(speed_agents.__file__).parent)
        while frames is not None and frames.tb_frame.f_code.co_filename.startswith(ours):
            frames = frames.tb_next
        text = "".join(traceback.format_exception(type(error), error, frames))
    if len(text) > MAX_TRACEBACK_LENGTH:
        text = f"{text[: MAX_TRACEBACK_LENGTH // 3]}\n...\n{text[-MAX_TRACEBACK_LENGTH // 2 :]}"
    lacks = next((what for kind, what in _LACKS.items() if isinstance(error, kind)), None)
    return {"failure": reason[:MAX_TRACEBACK_LENGTH], "traceback": text, "lacks": lacks}


def main() -> None:
    # The parent's two channels move aside. The bot has nothing to read, and prints to standard error.
    sys.stdout.flush()
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    faulthandler.enable(replies, all_threads=False)  # The traceback of a crash or a hang is our last reply.
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, replies, all_threads=False)
    BotServer(requests, replies).serve()
    os._exit(0)  # Without waiting for any thread that the bot started.


if __name__ == "__main__":
    if sys.platform == "linux" and sys.argv[1:]:
        from speed_agents.hosting.forker import serve_forks

        serve_forks(main, is_for_strangers=sys.argv[1] == "confined")
    else:
        main()
