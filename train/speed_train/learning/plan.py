"""From a config to everything a run needs, with every mistake found before torch is loaded."""

from dataclasses import dataclass

from speed_agents.players import load
from speed_agents.policy import Player
from speed_env.errors import check_seed
from speed_env.reflexes import NAMED, Reflexes, check_hold_limit
from speed_train.learning.checks import LEAGUE
from speed_train.learning.config import DEFAULT_STEPS, Config


@dataclass(frozen=True)
class Plan:
    config: Config
    """With its seed, its reflexes and its length filled in."""
    opponents: tuple[Player, ...]
    """Those that the config lists, without the league."""

    @classmethod
    def of(cls, config: Config, opponents: tuple[Player, ...] | None = None) -> "Plan":
        if opponents is None:
            opponents = tuple(load(spelling) for spelling in config.opponent if spelling != LEAGUE)
        usual = NAMED["hard"] if config.opponent[0] == LEAGUE else opponents[0].reflexes
        filled = {"seed": check_seed(config.seed), "reflexes": config.reflexes or str(usual)}
        if config.steps is None and config.minutes is None:
            filled["steps"] = DEFAULT_STEPS
        plan = cls(config.changed(filled), opponents)
        plan._check_hold_limit()
        return plan

    def _check_hold_limit(self) -> None:
        seated = [("the learner", each) for each in self.config.learners_reflexes]
        if not self.config.equal_reflexes:
            seated += [(each.name, each.reflexes) for each in self.opponents]
        if LEAGUE in self.config.opponent:
            seated += [("league_reflexes", Reflexes.parse(each)) for each in self.config.league_reflexes]
        for who, reflexes in seated:
            check_hold_limit(self.config.round_rules, reflexes, who)
