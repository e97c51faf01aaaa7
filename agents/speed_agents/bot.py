"""Users' own bots: a class that is asked one view at a time."""

import copy
import hashlib
import inspect
import random
from abc import ABC, abstractmethod
from numbers import Integral

import numpy as np

from speed_agents.policy import Chooser, Policy, Question
from speed_env.engine.state import HAND, WAIT
from speed_env.errors import InputError, shown
from speed_env.support.arrays import Array
from speed_env.table import Move
from speed_env.view import View


class Bot(ABC):
    """Subclass this and write `choose`. Each game gets an instance of its own, so it may keep notes."""

    rng = random.Random(0)
    """Seeded for each game (before `__init__`, unless you made the instance). Use it, and results repeat."""

    @abstractmethod
    def choose(self, view: View) -> Move | None:
        """A play, usually one of `view.moves`, or None to wait. It is called only when a card fits."""


class BotPolicy(Policy):
    """Plays a `Bot` subclass, or a copy of an instance, in this process."""

    def __init__(self, bot: type[Bot] | Bot) -> None:
        self.bot = bot
        self.name = (bot if isinstance(bot, type) else type(bot)).__name__
        if isinstance(bot, type):
            _check_class(bot)

    def new_bot(self, seed: int) -> Bot:
        rng = random.Random(seed)
        if not isinstance(self.bot, type):
            copied = copy.deepcopy(self.bot)
            copied.rng = rng
            return copied
        bot = self.bot.__new__(self.bot)
        bot.rng = rng
        bot.__init__()  # type: ignore[misc]
        return bot

    def chooser(self) -> Chooser:
        return _BotChooser(self)


class _BotChooser:
    def __init__(self, policy: BotPolicy) -> None:
        self._policy = policy
        self._bots: dict[int, tuple[int, Bot]] = {}

    def __call__(self, question: Question) -> Array:
        actions = []
        for seat, stream, view in zip(
            question.seats.tolist(), question.streams.tolist(), question.views(), strict=True
        ):
            seated = self._bots.get(seat)
            if seated is None or seated[0] != stream:
                seated = self._bots[seat] = (stream, self._policy.new_bot(seed_for_bot(stream)))
            actions.append(action_of(seated[1].choose(view), self._policy.name))
        return np.array(actions, np.int64)


def seed_for_bot(stream: int) -> int:
    """A one-way hash, because the stream's key could be run backward to the deal."""
    return int.from_bytes(hashlib.blake2b(stream.to_bytes(8), digest_size=16).digest())


def action_of(move: object, bot_name: str) -> int:
    """The action for what `choose` returned."""
    if move is None:
        return WAIT
    if isinstance(move, tuple) and len(move) == 2:
        slot, pile = move
        if _is_whole(slot) and _is_whole(pile) and 0 <= slot < HAND and 0 <= pile < 2:
            return int(1 + 2 * slot + pile)
    raise InputError(
        f"{bot_name}.choose returned {shown(move)}; it must return None or a Move(slot, pile) "
        "with a slot from 0 to 4 and a pile of 0 or 1"
    )


def _is_whole(value: object) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def _check_class(bot: type[Bot]) -> None:
    if inspect.isabstract(bot):
        raise InputError(f"{bot.__name__} has no {' or '.join(sorted(bot.__abstractmethods__))} method")
    try:
        inspect.signature(bot).bind()
    except TypeError as error:
        raise InputError(f"{bot.__name__}() is made anew for each game, with no arguments: {error}") from None
