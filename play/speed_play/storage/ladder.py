"""The ladder: twelve opponents, each as much harder than the last."""

from collections.abc import Iterable
from typing import NamedTuple

from speed_agents.players import load
from speed_agents.policy import Player
from speed_env.reflexes import Reflexes
from speed_play.storage.records import GameRecord


class Rung(NamedTuple):
    name: str
    strategy: str
    reflexes: Reflexes

    @property
    def spelling(self) -> str:
        """The name under which results are kept."""
        return f"ladder-{self.name.lower()}"

    def player(self) -> Player:
        return Player(self.spelling, load(self.strategy).policy, self.reflexes)


# `benchmarks/players.py ladder` measures the steps.
RUNGS = (
    Rung("Sloth", "easy", Reflexes(2_000)),
    Rung("Tortoise", "easy", Reflexes(1_600)),
    Rung("Hedgehog", "easy", Reflexes(1_280)),
    Rung("Badger", "normal", Reflexes(1_040)),
    Rung("Otter", "normal", Reflexes(830)),
    Rung("Fox", "normal", Reflexes(670)),
    Rung("Hare", "hard", Reflexes(600, 450)),
    Rung("Greyhound", "hard", Reflexes(510, 330)),
    Rung("Gazelle", "expert", Reflexes(460, 280)),
    Rung("Cheetah", "expert", Reflexes(370, 220)),
    Rung("Swift", "champion-2", Reflexes(310, 190)),
    Rung("Falcon", "champion-2", Reflexes(250, 150)),
)


def rung_of(spelling: str) -> Rung | None:
    return next((rung for rung in RUNGS if rung.spelling == spelling), None)


def climbed(games: Iterable[GameRecord]) -> int:
    """The number, from 1, of the highest rung that was beaten in a game that counts."""
    beaten = {game.opponent for game in games if game.is_standard and game.result == "won"}
    return max((number for number, rung in enumerate(RUNGS, 1) if rung.spelling in beaten), default=0)
