"""A bot in a host, as a policy that the driver can ask."""

import os
import threading
from pathlib import Path
from typing import Any

import numpy as np

from speed_agents.hosting.host import Answers, BotError, Host
from speed_agents.hosting.pool import HostPool
from speed_agents.players import load_spelling
from speed_agents.policies.bot_class import seed_for_bot
from speed_agents.policies.bot_file import BotFile
from speed_agents.policy import Chooser, Player, Policy, Question
from speed_env.support.arrays import Array


def load_hosted(spelling: str | os.PathLike[str]) -> Player:
    """As `load`, but a `.py` bot is loaded and run only in its own process, which ends with the player."""
    player = load_spelling(spelling, HostedPolicy)
    if isinstance(player.policy, HostedPolicy):
        player.policy.pool.warm(player.policy.file)
    return player


class HostedPolicy(Policy):
    """Making one runs nothing."""

    def __init__(self, path: Path, class_name: str | None) -> None:
        self.file = BotFile(path.resolve(), class_name)
        self.pool = HostPool(capacity=2)

    def chooser(self) -> Chooser:
        return HostedChooser(self.file, self.pool)

    def __reduce__(self) -> tuple[Any, ...]:
        return HostedPolicy, (self.file.path, self.file.class_name)


class HostedChooser(Chooser):
    """Raises `BotError` when the bot fails."""

    def __init__(self, bot: BotFile, pool: HostPool, move_timeout_s: float | None = None) -> None:
        self.moves, self.seconds, self.slowest_s = 0, 0.0, 0.0
        self._bot, self._pool, self._move_timeout_s = bot, pool, move_timeout_s
        self._host: Host | None = None
        self._seated: dict[int, int] = {}  # the stream of each game that the host has an instance for
        self._lock = threading.Lock()
        self._is_asking = self._is_closed = False

    def __call__(self, question: Question) -> Array:
        answers = self._ask(question)
        if answers.failure is not None:
            raise answers.failure
        return np.frombuffer(answers.actions, np.uint8)

    def close(self) -> None:
        """Any thread may call it. A bot that is thinking is killed at once; an idle one is kept for reuse."""
        with self._lock:
            host, self._host, self._is_closed = self._host, None, True
            is_idle = not self._is_asking
        if host is not None and is_idle and host.is_alive:
            self._pool.give(host)
        elif host is not None:
            host.close()

    def _ask(self, question: Question) -> Answers:
        with self._lock:
            if self._is_closed:
                raise BotError("its process was stopped")
            is_new = self._host is None
            host = self._host = self._host or self._pool.take(self._bot)
            self._is_asking = True
        try:
            seats, streams = question.seats.tolist(), question.streams.tolist()
            if is_new:
                if not host.is_loaded:
                    host.load()
                host.begin(question.rules, seed_for_bot(streams[0]) + 1, self._move_timeout_s)
            unseated = {
                seat: stream
                for seat, stream in zip(seats, streams, strict=True)
                if self._seated.get(seat) != stream
            }
            self._seated |= unseated
            new_games = {seat: seed_for_bot(stream) for seat, stream in unseated.items()}
            answers = host.ask(seats, question.sights, new_games)
        except BotError:  # The host is gone, with all its instances.
            self._host, self._seated = None, {}
            raise
        finally:
            self._is_asking = False
        self.moves += len(answers.actions)
        self.seconds += answers.seconds
        self.thinking_s = answers.thinking_s
        self.slowest_s = max(self.slowest_s, answers.slowest_s)
        return answers
