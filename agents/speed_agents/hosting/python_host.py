"""The parent's side of `child.py`. Its replies are not trusted, since the bot could write them."""

import contextlib
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from speed_agents.hosting import host
from speed_agents.hosting.host import BotError, Host
from speed_agents.hosting.process_group import CAN_ASK_FOR_TRACEBACK, PYTHON_HOST
from speed_agents.hosting.protocol import ACTION_OF_ANSWER, MAX_REASON_LENGTH, MAX_TRACEBACK_LENGTH, line_of
from speed_agents.hosting.timing import TimeLimits
from speed_agents.hosting.watched_process import MAX_REPLY_BYTES
from speed_env.errors import InputError
from speed_env.rules import Rules
from speed_env.support.formats import parse_json
from speed_env.view import SIGHT_BYTES

_LAST_WORDS_S = 1.0


class PythonHost(Host):
    _instance = 0
    _rules: Rules | None = None

    def _load(self) -> None:
        self._start(PYTHON_HOST)
        request = {"path": str(self._path), "class_name": self.bot.class_name, "limit_s": host.LOAD_TIMEOUT_S}
        more = {"is_onnx": self.bot.is_onnx, "needs_alarm": not CAN_ASK_FOR_TRACEBACK}
        message, text = _message({**request, **more}), b""
        self._spare_s = host.LOAD_TIMEOUT_S
        """What is left of the time to load, which Numba's compiling may use later."""
        while (notice := _notice_in(text)) is None:  # A library may have printed while Python started.
            text += (reply := self._process.exchange(message, self._spare_s))
            message, self._spare_s = b"", self._spare_s - self._process.seconds
            if not reply or self._spare_s < 0 or len(text) > MAX_REPLY_BYTES:
                death = self._last_words(text, f"it took over {host.LOAD_TIMEOUT_S:g} s")
                raise self._error(f"{self._path} failed to load: {death}", death.traceback)
        if "failure" in notice:
            raise self._failure(notice)
        self.plays_ahead = notice.get("plays_ahead") is True

    def start_game(self, rules: Rules, seed: int, limits: TimeLimits) -> None:
        super().start_game(rules, seed, limits)
        news, self._rules = {} if rules is self._rules else {"rules": asdict(rules)}, rules
        self._request({"seed": seed, **news})

    def turn_to(self, instance: int) -> None:
        """Only `speed check` has a second one, to see whether they share notes."""
        self._instance = instance
        self._request({})

    def _request(self, request: dict[str, object]) -> None:
        message = _message(request | {"instance": self._instance, "limit_s": self._longest_move_s})
        self._action_after(self._process.exchange(message, self._longest_move_s))

    def ask(self, sight: bytes) -> int:
        reply = self._process.exchange(sight, self._longest_move_s)
        self.seconds = self._process.seconds
        return ACTION_OF_ANSWER.get(reply) or self._action_after(reply)

    def _action_after(self, reply: bytes) -> int:
        """It may first tell of compiling."""
        self.seconds = self._process.seconds
        while reply not in ACTION_OF_ANSWER:
            notice = _notice_in(reply)
            if notice is None or self.seconds > self._longest_move_s or self._spare_s < 0:
                raise self._last_words(reply, self._limits.lateness)
            if "is_compiling" not in notice:
                raise self._failure(notice)
            if notice["is_compiling"]:
                reply = self._process.exchange(b"\n", self._spare_s)
                self._spare_s -= self._process.seconds
            else:
                reply = self._process.exchange(b"\n", self._longest_move_s - self.seconds)
                self.seconds += self._process.seconds
        return ACTION_OF_ANSWER[reply]

    def _failure(self, notice: dict[str, Any]) -> BotError:
        reason, traceback = str(notice.get("failure")), str(notice.get("traceback", ""))
        cause: host.Cause = notice["lacks"] if notice.get("lacks") in ("file", "library") else "bot"
        return self._error(reason[:MAX_REASON_LENGTH], traceback[:MAX_TRACEBACK_LENGTH], cause)

    def _last_words(self, text: bytes, lateness: str) -> BotError:
        deadline = time.monotonic() + _LAST_WORDS_S
        while len(text) < MAX_TRACEBACK_LENGTH and (left_s := deadline - time.monotonic()) > 0:
            if not (more := self._process.exchange(b"", left_s)):
                break
            text += more
        lines = text[:MAX_TRACEBACK_LENGTH].decode(errors="replace").splitlines()
        return self._death(lateness, "\n".join(filter(_is_about_the_bot, lines)).strip())


def _message(request: dict[str, object]) -> bytes:
    return line_of(request).rjust(SIGHT_BYTES + 1)


def _notice_in(text: bytes) -> dict[str, Any] | None:
    """In its last line."""
    with contextlib.suppress(InputError):
        notice = parse_json(text.rstrip().rpartition(b"\n")[2].decode(errors="replace"))
        if isinstance(notice, dict) and notice.keys() & {"plays_ahead", "failure", "is_compiling"}:
            return notice
    return None


def _is_about_the_bot(line: str) -> bool:
    ours = str(Path(__file__).parent.parent)
    return not (
        ours in line or "<frozen runpy>" in line or line.startswith(("Extension modules", "Timeout ("))
    )
