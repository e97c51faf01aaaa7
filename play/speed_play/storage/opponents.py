"""Whom a person can play: the levels, shipped policies, training runs and files."""

import dataclasses
import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from speed_agents.hosting import load_hosted
from speed_agents.players import PlayerLike, load, load_with_default
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policies.spelling import BEST_OF_RUN, BOT_TOML, POLICY_SUFFIXES, Spelling, shipped
from speed_agents.policy import CODE_REFLEXES_AGAINST_PEOPLE, Player, split_at_reflexes, split_spelling
from speed_env.errors import InputError
from speed_env.reflexes import ME, NAMED, Reflexes
from speed_env.rules import Rules
from speed_env.support.clock_text import seconds_text
from speed_play.storage.ladder import rung_of
from speed_play.storage.settings import EVEN_FIRST_MS

LEVELS = ("easy", "normal", "hard")
EVEN, EVEN_STRATEGY = "even", "normal"
"""The level whose reaction time follows the player's, and the bot whose choices it makes."""
CHAMPION = "champion-2"
"""The strongest player at any reflexes: the coach's, and the one that plays at the person's speed."""
OFFERED = ("expert", CHAMPION)
"""In the window, beside the levels. The other strong players are played by name."""
MAX_RUNS_LISTED = 30
_HABITS = {
    "quick-easy": "Gives you time to look",
    "quick-normal": "Keeps you busy",
    "quick-hard": "Leaves no time to hesitate",
    "easy": "Plays any card that fits",
    "normal": "Looks ahead half the time",
    "hard": "Plans runs and plays them fast",
    EVEN: "Follows your speed, so you win about half",
    "expert": "Follows four rules: see the tips",
    "search": "Imagines how each play turns out",
    "champion": "Taught itself at Hard’s speed",
    "champion-2": "Taught itself, and chooses best",
    "champion-3": "The newest of the three",
}


def level_bot(level: str, rule_set: str) -> str:
    return f"quick-{level}" if rule_set == "quick" and level != EVEN else level


def even_player(reaction_ms: int) -> Player:
    """As uneven as a person. With the usual jitter, a few ms either way would decide most races."""
    room = Rules().hold_limit_ms * 100 // reaction_ms - 100
    return Player(EVEN, SCRIPTED[EVEN_STRATEGY].policy, Reflexes(reaction_ms, jitter=min(50, room) / 100))


def habit(source: str, rule_set: str) -> str:
    """What sets a level or a shipped player apart."""
    return _HABITS.get(level_bot(source, rule_set) if source in LEVELS else source, "")


def speed_text(reflexes: Reflexes | None) -> str:
    lag = f" + {seconds_text(reflexes.lag_ms)} lag" if reflexes and reflexes.lag_ms else ""
    return seconds_text(reflexes.reaction_ms) + lag if reflexes else ""


@functools.lru_cache(maxsize=256)
def short_name(spelling: str) -> str:
    """A name for the screen: a run or program goes by its folder, and a bot by its class or file."""
    if rung := rung_of(spelling):
        return rung.name
    try:
        parsed = Spelling.parse(split_spelling(spelling)[0])
    except InputError:  # A name in a replay or of a Python function can be anything.
        parsed = Spelling(spelling, None, None)
    if parsed.source == EVEN:
        return "Adaptive"
    if parsed.source in shipped():
        return parsed.source.removeprefix("quick-").replace("-", " ").capitalize()
    path = Path(parsed.source)
    is_folder = path.name in (BEST_OF_RUN, BOT_TOML) and path.parent.name
    return parsed.class_name or (path.parent.name if is_folder else path.name) or spelling


def _load_against_people(player: PlayerLike) -> Player:
    if isinstance(player, str | os.PathLike):
        return load_hosted(player, CODE_REFLEXES_AGAINST_PEOPLE)
    return load_with_default(player, CODE_REFLEXES_AGAINST_PEOPLE)


@dataclass(frozen=True)
class Opponent:
    source: str
    """A level, whose bot depends on the rule set, or a player's spelling."""
    reaction_ms: int | None = None
    """The speed set with the slider, in place of the player's own."""
    loaded: Player | None = field(default=None, compare=False)
    my_speed: str = ""
    """`me`, with any options, if it was given the person's own speed."""
    me: Reflexes | None = field(default=None, compare=False)
    even_ms: Mapping[str, int] = field(default_factory=dict, compare=False)
    """The person's reflexes, and Even's reaction time under each rule set. `Coach.paced` fills them in."""

    @classmethod
    def of(cls, player: PlayerLike) -> "Opponent":
        """Whatever `load` takes. A name such as `hard` is that bot under any rules, and not the level."""
        source, typed = split_at_reflexes(player) if isinstance(player, str) else ("", None)
        my_speed = (typed or "").lower().replace(" ", "")
        if my_speed == ME:
            return dataclasses.replace(cls.of(source), my_speed=ME, me=Reflexes.parse(ME))
        loaded = _load_against_people(player)
        return cls(loaded.name, loaded=loaded, my_speed=my_speed if my_speed.startswith(f"{ME},") else "")

    @property
    def is_level(self) -> bool:
        return self.source in (*LEVELS, EVEN) and self.loaded is None

    @property
    def is_even(self) -> bool:
        return self.is_level and self.source == EVEN

    @property
    def label(self) -> str:
        return short_name(self.source)

    @property
    def is_remembered(self) -> bool:
        """Code is never remembered, or it would run unasked at the next launch."""
        is_file = self.source.endswith(POLICY_SUFFIXES) and Path(self.source).is_absolute()
        return self.is_level or (self.source in shipped() and self.source not in NAMED) or is_file

    def reflexes(self, rule_set: str) -> Reflexes | None:
        """None until a policy has been loaded."""
        if self.is_even:
            return self.player(rule_set).reflexes
        if self.is_level:
            return self._given_reflexes or NAMED[level_bot(self.source, rule_set)]
        return self._given_reflexes or (self.loaded.reflexes if self.loaded else None)

    @property
    def _given_reflexes(self) -> Reflexes | None:
        return self.me if self.reaction_ms is None else Reflexes(self.reaction_ms)

    def at(self, reaction_ms: int | None = None, my_speed: str = "") -> "Opponent":
        """With neither, at its own speed."""
        return dataclasses.replace(self, reaction_ms=reaction_ms, my_speed=my_speed, me=None)

    def pace_text(self, rule_set: str) -> str:
        """A speed that follows the person's is given no figure, or they would have several."""
        return "your speed" if self.is_even or self.my_speed else speed_text(self.reflexes(rule_set))

    def ready(self) -> "Opponent":
        """With its policy loaded. That may be slow, and may run a user's code."""
        if self.is_level or self.loaded:
            return self
        return dataclasses.replace(self, loaded=_load_against_people(self.source))

    def player(self, rule_set: str) -> Player:
        if self.is_even:
            return even_player(self.even_ms.get(rule_set, EVEN_FIRST_MS))
        player = self.ready().loaded or load(level_bot(self.source, rule_set))
        return player.at(self._given_reflexes) if self._given_reflexes else player

    def spelling(self, rule_set: str) -> str:
        """The name under which results are kept."""
        name = level_bot(self.source, rule_set) if self.is_level else self.source
        if self.reaction_ms is None and not self.my_speed:
            return name
        return f"{split_spelling(name)[0]}@{self.reflexes(rule_set)}"

    def listed_as(self, rule_set: str) -> str | None:
        return f"{split_spelling(self.spelling(rule_set))[0]}@{self.my_speed}" if self.my_speed else None


def training_runs() -> list[str]:
    """The best policy of each run under ./runs, newest first."""
    try:
        found = sorted(Path("runs").glob("*/best.npz"), key=lambda path: -path.stat().st_mtime)
        return [str(path.resolve()) for path in found[:MAX_RUNS_LISTED]]
    except OSError:
        return []
