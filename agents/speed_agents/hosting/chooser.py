"""Plays a driver's games through a bot's hosts, and holds it to its time limits."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from speed_agents.hosting.host import BotError, Host
from speed_agents.hosting.pool import HostPool
from speed_agents.hosting.timing import TimeLimits
from speed_agents.hosting.watched_process import MAX_OUTPUT
from speed_agents.policies.bot_class import seed_for_bot
from speed_agents.policies.bot_file import BotFile
from speed_agents.policy import Chooser, Question
from speed_env.errors import InputError
from speed_env.rules import Rules
from speed_env.support.arrays import Array


@dataclass
class HostedGame:
    """One seat's side of a game so far."""

    rules: Rules
    seat: int
    """As a `Question` numbers them."""
    stream: int
    moves: list[tuple[bytes, int]] = field(default_factory=list)
    """Each sight, with the action that it chose."""
    times_s: list[float] = field(default_factory=list)
    spent_s: float = 0.0

    @property
    def seed(self) -> int:
        return seed_for_bot(self.stream)


class HostedChooser(Chooser):
    """Raises `BotError` when the bot fails. To go back to a game, a host is shown it from its start."""

    _host: Host

    def __init__(self, bot: BotFile, pool: HostPool, limits: TimeLimits) -> None:
        self.games: dict[int, HostedGame] = {}
        self.output = ""
        """Complete once it is closed. One character past `MAX_OUTPUT` shows that there was more."""
        self._bot, self._pool, self.limits = bot, pool, limits
        self._hosts: dict[int, Host] = {}
        self._game: HostedGame | None = None
        """The one that `_host` is playing."""
        self._lock = threading.Lock()
        self._is_asking = self._is_closed = False

    def __call__(self, question: Question) -> Array:
        sights = enumerate(question.sights)
        return np.array(
            [self._answer(self._game_at(question, place), each.tobytes()) for place, each in sights]
        )

    def answerer(self, question: Question) -> Callable[[], int]:
        game, sight = self._game_at(question, 0), question.sights.tobytes
        return lambda: self._answer(game, sight())

    def prepare(self) -> None:
        self.host_for(0)

    def close(self) -> None:
        """Any thread may call it. A bot that is thinking is killed at once; an idle one is kept for reuse."""
        with self._lock:
            hosts, self._hosts, self._game, self._is_closed = self._hosts, {}, None, True
        for host in hosts.values():
            self._let_go(host, is_kept=not self._is_asking and host.is_alive)

    def __reduce__(self) -> tuple[Any, ...]:
        raise InputError(
            "a game against a bot in a process of its own cannot be copied or pickled in mid-game"
        )

    def host_for(self, seat: int) -> Host:
        """A confined bot has one for each side of the table, or it would know each deal the second time."""
        side = seat % 2 if self._bot.confinement else 0
        with self._lock:
            if self._is_closed:
                raise BotError("its process was stopped")
            host = self._hosts[side] = self._hosts.get(side) or self._pool.take(self._bot, side)
        if not host.is_loaded:
            try:
                host.load()
            except BotError:
                self._drop_dead_hosts()
                raise
        return host

    def _game_at(self, question: Question, place: int) -> HostedGame:
        seat, stream = int(question.seats[place]), int(question.streams[place])
        if seat not in self.games or self.games[seat].stream != stream:
            self.games[seat] = HostedGame(question.rules, seat, stream)
        return self.games[seat]

    def _answer(self, game: HostedGame, sight: bytes) -> int:
        self._is_asking = True  # First, so that `close` either sees it or has taken the game away.
        try:
            seconds = 0.0 if game is self._game else self._turn_to(game)
            try:
                action = self._host.ask(sight)
            finally:
                self.thinking_s = self._host.seconds
                game.times_s.append(seconds := seconds + self.thinking_s)
            game.spent_s += seconds
            if seconds > self.limits.move_s or game.spent_s > self.limits.game_s:
                raise BotError(self.limits.broken_by(seconds, game.spent_s) or "")
        except BotError as error:
            self._drop_dead_hosts()
            return self._failed(game, error)
        finally:
            self._is_asking = False
        game.moves.append((sight, action))
        return action

    def _failed(self, game: HostedGame, error: BotError) -> int:
        raise error

    def _turn_to(self, game: HostedGame) -> float:
        """Gives the time that making its bot took, which counts with a game's first move."""
        host = self.host_for(game.seat)
        try:
            host.start_game(game.rules, game.seed, self.limits)
        except BotError:
            game.times_s.append(host.seconds)
            raise
        seconds = 0.0 if game.moves else host.seconds
        for sight, _ in game.moves:
            host.ask(sight)
        self._game, self._host = game, host
        return seconds

    def _drop_dead_hosts(self) -> None:
        with self._lock:
            dead = [self._hosts.pop(side) for side, host in list(self._hosts.items()) if not host.is_alive]
            self._game = None
        for host in dead:
            self._let_go(host, is_kept=False)

    def _let_go(self, host: Host, is_kept: bool) -> None:
        if not is_kept:
            host.close()
        self.output = (self.output + host.take_output())[: MAX_OUTPUT + 1]
        if is_kept:
            self._pool.give(host)
