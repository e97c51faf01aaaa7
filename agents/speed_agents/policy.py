"""What the driver asks of a policy, and the player that is a policy plus reflexes."""

import dataclasses
import random
import re
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from speed_agents.bot import Bot
from speed_env.errors import InputError, check_seed
from speed_env.reflexes import NAMED, Reflexes, with_units
from speed_env.rules import Rules
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, WAIT, Move
from speed_env.view import View, sight_of, views_of


@dataclass(frozen=True)
class Question:
    """A batch of seats that have a choice."""

    rules: Rules
    sights: Array
    seats: Array
    """A number for each seat (2 × row + seat), which stays the same from game to game."""
    streams: Array
    """A key for each seat's randomness, new in each game. It would give away the deal: never pass it on."""

    def views(self) -> list[View]:
        return views_of(self.sights, self.rules)


FORFEIT = -1
CODE_REFLEXES = NAMED["hard"]
"""For a `Bot`, function or program that was given none: as fast as a learner and the strong players."""
CODE_REFLEXES_AGAINST_PEOPLE = NAMED["normal"]


class Chooser(ABC):
    """Answers for a policy in one driver. Whatever the policy remembers of its games lives here."""

    thinking_s = 0.0
    """What the policy's own code took over the last answer, when it was asked about one seat."""

    @abstractmethod
    def __call__(self, question: Question) -> Array:
        """A slot action, or `FORFEIT`, for each seat."""

    def answerer(self, question: Question) -> Callable[[], int]:
        """For one seat in one game. Before each call, its sight is written into that `question`."""
        return lambda: int(ask(self, question)[0])

    def prepare(self) -> None:  # noqa: B027 (most need nothing)
        """Do now what would slow the first answer."""

    def close(self) -> None:  # noqa: B027 (most hold nothing)
        """Give back what it holds."""


def ask(chooser: Chooser, question: Question) -> Array:
    """A chooser's answers, checked so that they may go to compiled code."""
    actions = np.array(chooser(question), np.int64)
    if actions.shape != question.seats.shape or actions.min() < FORFEIT or actions.max() >= ACTIONS:
        raise InputError(
            f"a policy must give one action from 0 to {ACTIONS - 1} for each of {len(question.seats)} seats"
        )
    return actions


class Policy(ABC):
    """A strategy, without reflexes."""

    is_ours = False
    """It runs only this project's code, so it is known to answer and not to fail."""
    is_quick = False
    """It is ours, and does no search."""
    strategy: int | None = None
    """The number by which the compiled loop plays a scripted policy, without asking Python."""
    plays_alone = False
    """It is best given one game at a time, where the driver has the choice."""

    @property
    def plays_ahead(self) -> bool:
        """It opts in to the rule `play_ahead`."""
        return False

    @abstractmethod
    def chooser(self) -> Chooser:
        """A new one, for one driver."""

    def bot(self, seed: int | None) -> Bot:
        return PolicyBot(self, seed)


class PolicyBot(Bot):
    def __init__(self, policy: Policy, seed: int | None) -> None:
        self.rng = random.Random(seed)
        self._chooser, self._is_scripted = policy.chooser(), policy.strategy is not None
        self._stream, self.plays_ahead = self.rng.getrandbits(64), policy.plays_ahead
        weakref.finalize(self, self._chooser.close)

    def choose(self, view: View) -> Move | None:
        if view.plays_ahead and not self.plays_ahead and not view.moves:  # No driver would have asked it.
            return None
        # To a scripted policy the stream is one choice's chance; any other tells its games apart by it.
        streams = np.array([self.rng.getrandbits(64) if self._is_scripted else self._stream], np.uint64)
        sight = sight_of(view)
        (action,) = ask(self._chooser, Question(view.rules, sight, np.zeros(1, int), streams)).tolist()
        return Move.from_action(action) if action > WAIT else None


@dataclass(frozen=True)
class Player:
    """A strategy plus reflexes."""

    name: str
    policy: Policy = dataclasses.field(repr=False)
    reflexes: Reflexes

    def __post_init__(self) -> None:
        object.__setattr__(self, "reflexes", Reflexes.parse(self.reflexes))

    def at(self, reflexes: str | Reflexes) -> "Player":
        """The same strategy with other reflexes."""
        return Player(split_spelling(self.name)[0], self.policy, Reflexes.parse(reflexes))

    def bot(self, seed: int | None = None) -> Bot:
        """The strategy alone, as a `Bot` for one `Game`, which gives the reflexes. `seed` seeds its `rng`."""
        return self.policy.bot(check_seed(seed))


def split_at_reflexes(name: str) -> tuple[str, str | None]:
    """What comes before and after the `@` of a name such as `hard@400ms`."""
    source, at, reflexes = name.rpartition("@")
    # A path may hold an @ (a folder named for a student's address), but reflexes name no file.
    if not at or re.search(r"[/\\]|\.(py|npz|onnx|zip|toml)(:\w+)?$", reflexes, re.IGNORECASE):
        return name, None
    return source, reflexes


def split_spelling(name: str) -> tuple[str, Reflexes | None]:
    """A player's name without its reflexes, and those reflexes."""
    source, reflexes = split_at_reflexes(name)
    try:
        return source, None if reflexes is None else Reflexes.parse(with_units(reflexes))
    except InputError:  # A name in a replay or of a Python function can be anything.
        return name, None
