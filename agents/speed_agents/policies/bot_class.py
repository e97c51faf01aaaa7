"""A user's `Bot` as a policy, in this process."""

import copy
import hashlib
import inspect
import random

import numpy as np

from speed_agents.bot import Bot
from speed_agents.policies.thinking_clock import THINKING_CLOCK
from speed_agents.policy import Chooser, Policy, Question
from speed_env.errors import InputError, flag
from speed_env.support.arrays import Array
from speed_env.table import action_of


class BotPolicy(Policy):
    """Plays a `Bot` subclass, or a copy of an instance."""

    def __init__(self, bot: type[Bot] | Bot) -> None:
        self._template = bot
        self.name = (bot if isinstance(bot, type) else type(bot)).__name__
        if isinstance(bot, type):
            _check_class(bot)
        self._plays_ahead = flag(f"{self.name}.plays_ahead", bot.plays_ahead)

    @property
    def plays_ahead(self) -> bool:
        return self._plays_ahead

    def bot(self, seed: int | None) -> Bot:
        template = self._template
        bot = template.__new__(template) if isinstance(template, type) else copy.deepcopy(template)
        object.__setattr__(bot, "rng", random.Random(seed))  # It may be a frozen dataclass.
        if isinstance(template, type):
            bot.__init__()  # type: ignore[misc]
        if getattr(bot, "play_ahead", None) is True and not bot.plays_ahead:
            raise InputError(f"{self.name} sets play_ahead, which is the rule: a bot sets plays_ahead = True")
        if bot.plays_ahead != self._plays_ahead:
            raise InputError(
                f"set plays_ahead in the class {self.name}, not in __init__: it is read before the deal"
            )
        return bot

    def chooser(self) -> Chooser:
        return BotChooser(self)


class BotChooser(Chooser):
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
                seated = self._bots[seat] = (stream, self._policy.bot(seed_for_bot(stream)))
            started = THINKING_CLOCK.now()
            move = seated[1].choose(view)
            self.thinking_s = THINKING_CLOCK.now() - started
            actions.append(action_of(move, f"{self._policy.name}.choose returned"))
        return np.array(actions, np.int64)


def seed_for_bot(stream: int) -> int:
    """A one-way hash, because the stream's key could be run backward to the deal."""
    return int.from_bytes(hashlib.blake2b(stream.to_bytes(8), digest_size=16).digest())


def _check_class(bot: type[Bot]) -> None:
    if inspect.isabstract(bot):
        raise InputError(f"{bot.__name__} has no {' or '.join(sorted(bot.__abstractmethods__))} method")
    try:
        inspect.signature(bot).bind()
    except TypeError as error:
        raise InputError(f"{bot.__name__}() is made anew for each game, with no arguments: {error}") from None
