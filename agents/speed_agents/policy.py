"""What the driver asks of a policy, and the player that is a policy plus reflexes."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from speed_agents.policies.spelling import split_spelling
from speed_env.reflexes import Reflexes
from speed_env.rules import Rules
from speed_env.support.arrays import Array
from speed_env.view import View, views_of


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


Chooser = Callable[[Question], Array]
"""Gives a slot action, or `loop.FORFEIT`, for each seat. It may have a `close()`."""


class Policy(ABC):
    """A strategy that Python answers for."""

    is_ours = False
    """It runs only this project's code, so it is known to be quick and not to fail."""

    @abstractmethod
    def chooser(self) -> Chooser:
        """A chooser for one driver. Whatever the policy remembers of its games lives there."""


@dataclass(frozen=True)
class Scripted:
    """A strategy that the compiled loop plays by its number."""

    strategy: int


@dataclass(frozen=True)
class Player:
    """A strategy plus reflexes."""

    name: str
    policy: Policy | Scripted = dataclasses.field(repr=False)
    reflexes: Reflexes

    def __post_init__(self) -> None:
        object.__setattr__(self, "reflexes", Reflexes.parse(self.reflexes))

    def at(self, reflexes: str | Reflexes) -> "Player":
        """The same strategy with other reflexes."""
        return Player(split_spelling(self.name)[0], self.policy, Reflexes.parse(reflexes))
