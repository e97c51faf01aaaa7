"""The ladder: twelve animals, each as much harder than the last, and the prizes for beating them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from speed_agents.players import load
from speed_agents.policy import Player
from speed_env.painter.theme import CRIMSON, GREEN_CLOTH, Cloth
from speed_env.reflexes import Reflexes
from speed_play.storage.records import GameRecord


class Rung(NamedTuple):
    name: str
    strategy: str
    reflexes: Reflexes
    """They give it the rhythm that `style` describes."""
    style: str
    cry: str
    """When it wins a race or makes a run."""
    boast: str
    excuse: str
    """After it has won, or lost."""

    @property
    def spelling(self) -> str:
        """The name under which results are kept."""
        return f"ladder-{self.name.lower()}"

    def player(self) -> Player:
        return Player(self.spelling, load(self.strategy).policy, self.reflexes)


# `benchmarks/players.py ladder` measures the steps.
RUNGS = (
    Rung("Sloth", "easy", Reflexes(1_390, 2_780), "Needs a nap after every card",
         "Oh. Me?", "Was that a race?", "Wake me for the next one."),
    Rung("Tortoise", "easy", Reflexes(1_580, jitter=0), "As steady as a clock",
         "Tick, tock", "Slow and steady, you know.", "That is not how the story goes."),
    Rung("Hedgehog", "easy", Reflexes(1_930, 480), "Stays curled up, then rolls out a run",
         "Wheee!", "I was on a roll.", "I shall curl up now."),
    Rung("Badger", "normal", Reflexes(1_050, jitter=1), "Moody: it snaps at once, or it sulks",
         "Mine.", "Now get off my hill.", "Hmph."),
    Rung("Otter", "hard", Reflexes(1_070, 530, 0.1), "Looks for runs, and slides through them",
         "Splash!", "Again, again!", "That was fun all the same."),
    Rung("Fox", "expert", Reflexes(490, 980), "Pounces on your card, then slinks away",
         "Why, thank you", "You set them up so nicely.", "I did not want those cards."),
    Rung("Hare", "hard", Reflexes(640, jitter=1, spread="lognormal"), "Very quick, between naps",
         "Zoom!", "And I slept through half of it.", "Not again!"),
    Rung("Greyhound", "hard", Reflexes(640, 180), "Slow out of the trap, then flat out",
         "Woof!", "Is there another lap?", "I never got going."),
    Rung("Gazelle", "expert", Reflexes(360, jitter=0), "Never misses a beat",
         "Hop, hop", "It is all in the rhythm.", "You broke my stride."),
    Rung("Cheetah", "expert", Reflexes(210, 390), "Strikes first, then catches its breath",
         "Got it", "Did you blink?", "Let me… get… my breath."),
    Rung("Swift", "champion-2", Reflexes(250, jitter=1), "Darts in when you least expect it",
         "Over here!", "I did not even land.", "Who taught you to fly?"),
    Rung("Falcon", "champion-2", Reflexes(280, 120), "Circles, then dives through a whole run",
         "Look up", "The sky is mine.", "The summit is yours."),
)  # fmt: skip


class Prize(NamedTuple):
    setting: Literal["card_back", "felt"]
    name: str
    rung: int
    """The number of the one that gives it."""
    colours: Cloth
    """A felt's middle and edge. A back has only the first."""

    @property
    def label(self) -> str:
        return f"{self.name} {'felt' if self.setting == 'felt' else 'cards'}"


PRIZES = (
    Prize("card_back", "red", 0, (CRIMSON, CRIMSON)),
    Prize("felt", "green", 0, GREEN_CLOTH),
    Prize("card_back", "blue", 1, ((34, 78, 160), (34, 78, 160))),
    Prize("felt", "teal", 3, ((20, 116, 130), (6, 52, 66))),
    Prize("card_back", "purple", 5, ((104, 50, 150), (104, 50, 150))),
    Prize("felt", "brown", 7, ((124, 84, 52), (56, 34, 20))),
    Prize("card_back", "black", 9, ((30, 32, 40), (30, 32, 40))),
    Prize("felt", "wine", 11, ((128, 40, 62), (56, 12, 28))),
    Prize("card_back", "gold", 12, ((176, 122, 16), (176, 122, 16))),
)


def prize_in_use(setting: str, name: str) -> Prize:
    own = [prize for prize in PRIZES if prize.setting == setting]
    return next((prize for prize in own if prize.name == name), own[0])


def prize_for(rung: int) -> Prize | None:
    return next((prize for prize in PRIZES if prize.rung == rung), None)


def rung_of(spelling: str) -> Rung | None:
    return next((rung for rung in RUNGS if rung.spelling == spelling), None)


def climbed(games: Iterable[GameRecord]) -> int:
    """The number, from 1, of the highest rung that was beaten in a game that counts."""
    beaten = {game.opponent for game in games if game.is_standard and game.result == "won"}
    return max((number for number, rung in enumerate(RUNGS, 1) if rung.spelling in beaten), default=0)
