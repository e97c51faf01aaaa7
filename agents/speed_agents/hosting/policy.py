"""A bot in a host, as a policy that the driver can ask."""

import contextlib
import dataclasses
import os
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from speed_agents.hosting.host import Answers, BotError, Host, Traces
from speed_agents.hosting.pool import HostPool
from speed_agents.hosting.timing import TimeLimits
from speed_agents.policies.bot_class import seed_for_bot
from speed_agents.policies.bot_file import BotFile
from speed_agents.policies.loading import load_spelling
from speed_agents.policy import CODE_REFLEXES, Chooser, Player, Policy, Question
from speed_env.errors import InputError, printable
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array


def load_hosted(spelling: str | os.PathLike[str], code_reflexes: Reflexes = CODE_REFLEXES) -> Player:
    """As `load`, but a `.py` bot is loaded and run only in its own process, which ends with the player."""
    return load_spelling(spelling, started_policy, code_reflexes)


def started_policy(bot: BotFile) -> Policy:
    policy = HostedPolicy(bot)
    try:
        policy.start()
    except BotError as error:  # A program's own words are all that tells what went wrong.
        lines = "\n".join(map(printable, error.traceback.splitlines()))
        raise BotError(f"{error}\n{lines}".strip()) if bot.program else error from None
    return policy


class HostedPolicy(Policy):
    """Making one runs nothing."""

    def __init__(self, bot: BotFile) -> None:
        whole_folder = bot.whole_folder and bot.whole_folder.resolve()
        self.file = dataclasses.replace(bot, path=bot.path.resolve(), whole_folder=whole_folder)
        self.pool = HostPool(capacity=2)
        self._plays_ahead: bool | None = None

    def start(self) -> bool:
        """Load the bot, and give whether it plays ahead."""
        self._plays_ahead = self.pool.warm(self.file)
        return self._plays_ahead

    @property
    def plays_ahead(self) -> bool:
        return self.start() if self._plays_ahead is None else self._plays_ahead

    @property
    def games_at_once(self) -> int | None:
        return 1 if self.file.program else None

    def chooser(self) -> Chooser:
        return HostedChooser(self.file, self.pool, TimeLimits())

    def __reduce__(self) -> tuple[Any, ...]:
        return HostedPolicy, (self.file,), {"_plays_ahead": self._plays_ahead}


class HostedChooser(Chooser):
    """Raises `BotError` when the bot fails."""

    def __init__(self, bot: BotFile, pool: HostPool, limits: TimeLimits, steady_chance: bool = False) -> None:
        self.traces = Traces()
        """Complete once it is closed."""
        self._bot, self._pool, self._limits, self._steady_chance = bot, pool, limits, steady_chance
        self._host: Host | None = None
        self._seated: dict[int, int] = {}  # the stream of each game that the host has an instance for
        self._lock = threading.Lock()
        self._has_begun = self._is_asking = self._is_closed = False

    def __call__(self, question: Question) -> Array:
        answers = self._ask(question)
        if answers.failure is not None:
            raise answers.failure
        return np.frombuffer(answers.actions, np.uint8)

    def prepare(self) -> None:
        with self._loaded_host():
            pass

    def close(self) -> None:
        """Any thread may call it. A bot that is thinking is killed at once; an idle one is kept for reuse."""
        with self._lock:
            host, self._host, self._is_closed = self._host, None, True
            is_idle = not self._is_asking
        if host is None:
            return
        self.traces.add(host.take_traces())
        if is_idle and host.is_alive:
            self._pool.give(host)
        else:
            host.close()

    def __reduce__(self) -> tuple[Any, ...]:
        raise InputError(
            "a game against a bot in a process of its own cannot be copied or pickled in mid-game"
        )

    def _ask(self, question: Question) -> Answers:
        seats, streams = question.seats.tolist(), question.streams.tolist()
        with self._loaded_host() as host:
            if not self._has_begun:
                self._has_begun = True
                host.begin(question.rules, seed_for_bot(streams[0]) + 1, self._limits, self._steady_chance)
            unseated = {
                seat: stream
                for seat, stream in zip(seats, streams, strict=True)
                if self._seated.get(seat) != stream
            }
            self._seated |= unseated
            new_games = {seat: seed_for_bot(stream) for seat, stream in unseated.items()}
            answers = host.ask(seats, question.sights, new_games)
        self.thinking_s = answers.thinking_s
        return answers

    @contextlib.contextmanager
    def _loaded_host(self) -> Iterator[Host]:
        with self._lock:
            if self._is_closed:
                raise BotError("its process was stopped")
            host = self._host = self._host or self._pool.take(self._bot)
            self._is_asking = True
        try:
            if not host.is_loaded:
                host.load()
            yield host
        except BotError:  # The host is gone, with all its instances.
            self._host, self._seated, self._has_begun = None, {}, False
            self.traces.add(host.take_traces())
            raise
        finally:
            self._is_asking = False
