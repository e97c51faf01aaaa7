"""Users' own bots: a class that is asked one view at a time."""

import random
from abc import ABC, abstractmethod

from speed_env.table import Move
from speed_env.view import View


class Bot(ABC):
    """Subclass this and write `choose`. Each game gets an instance of its own, so it may keep notes."""

    rng = random.Random(0)
    """Seeded for each game (before `__init__`, unless you made the instance). Use it, and results repeat."""

    plays_ahead = False
    """Under the rule `play_ahead`, where a card need fit only on landing: be asked when none fits, too."""

    @abstractmethod
    def choose(self, view: View) -> Move | None:
        """A play, usually one of `view.moves`, or None to wait. Unless it plays ahead, a card fits."""
