"""From a config to everything a run needs, with every mistake found before torch is loaded."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np

from speed_agents.players import load
from speed_agents.policies.spelling import BOT_TOML
from speed_agents.policy import Player, split_spelling
from speed_env.errors import InputError, check_seed
from speed_env.reflexes import NAMED, Reflexes, check_hold_limit, described, whose_lag
from speed_env.user_text import printable
from speed_train.learning.checks import LEAGUE
from speed_train.learning.config import DEFAULT_STEPS, Config


class Purpose(IntEnum):
    """Each has seeds of its own, so no reported deal was ever trained or selected on."""

    WEIGHTS, LEAGUE, TRAINING, SELECTION, RUN_OFF, REPORT, SCREENING = range(7)


@dataclass(frozen=True)
class Plan:
    config: Config
    """With its seed, its reflexes and its length filled in."""
    opponents: tuple[Player, ...]
    """Those that the config lists, without the league."""

    @classmethod
    def of(cls, config: Config) -> "Plan":
        opponents = tuple(load(spelling) for spelling in config.opponent if spelling != LEAGUE)
        usual = NAMED["hard"] if config.opponent[0] == LEAGUE else opponents[0].reflexes
        filled = {"seed": check_seed(config.seed), "reflexes": config.reflexes or usual}
        if config.steps is None and config.minutes is None:
            filled["steps"] = DEFAULT_STEPS
        return cls(config.changed(filled), opponents)

    def __post_init__(self) -> None:
        seated = [("the learner", each) for each in self.config.learners_reflexes]
        if not self.config.equal_reflexes:
            seated += [(each.name, each.reflexes) for each in self.opponents]
        if LEAGUE in self.config.opponent:
            seated += [("league_reflexes", Reflexes.parse(each)) for each in self.config.league_reflexes]
        if self.config.league_late and not any(reflexes.lag_ms for _, reflexes in seated):
            raise InputError("league_late needs a lag in reflexes or league_reflexes, as in hard,lag=100")
        for who, reflexes in seated:
            check_hold_limit(self.config.round_rules, reflexes, who)

    def seed(self, purpose: Purpose, number: int = 0) -> int:
        sequence = np.random.SeedSequence(self.config.seed, spawn_key=(purpose, number))
        return int(sequence.generate_state(1, np.uint64)[0]) >> 16

    def against(self, league: str = "the league") -> str:
        """The opponents in words, each with its reflexes."""
        same = "the same reflexes"
        sides = [
            (each.name, same if self.config.equal_reflexes else each.reflexes) for each in self.opponents
        ]
        sides += [(league, same)] if LEAGUE in self.config.opponent else []
        return printable(", ".join(f"{_short(name)} ({at})" for name, at in sides))

    def __str__(self) -> str:
        config = self.config
        learner = f"The learner ({described(config.learners_reflexes)}; {config.encoding} encoding)"
        start = f" starts from {config.init} and" if config.init else ""
        rules = ", ".join([f"{config.rules} rules", *(f"{k}={v}" for k, v in config.house_rules.items())])
        return f"{learner}{start} plays {self.against()} under {rules}{self._lag_note()}"

    def _lag_note(self) -> str:
        config, own = self.config, self.config.learners_reflexes
        if config.league_late:
            return f"; in {config.league_late:.0%} of the league's games, a lag is the learner's alone"
        theirs = [own if config.equal_reflexes else each.reflexes for each in self.opponents]
        theirs += [own] if LEAGUE in config.opponent else []
        notes = {whose_lag("the learner", own, "the opponent", other) for other in theirs}
        return f"; {', or '.join(sorted(notes - {''}))}" if any(notes) else ""


def _short(name: str) -> str:
    path = Path(split_spelling(name)[0])
    return path.parent.name if path.name == BOT_TOML else path.name
