"""The scripted bots: the six that reflexes are named after, and the experts."""

import numpy as np

from speed_agents.policies.strategies import (
    ANY_CARD,
    EXPERT,
    EXPERT_AHEAD,
    HALF_AND_HALF,
    KEEP_GOING,
    choose_all,
)
from speed_agents.policy import Chooser, Player, Policy, Question
from speed_env.reflexes import NAMED
from speed_env.support.arrays import Array


class Scripted(Policy, Chooser):
    is_ours = is_quick = True
    strategy: int

    def __init__(self, strategy: int, plays_ahead: bool = False) -> None:
        self.strategy, self._plays_ahead = strategy, plays_ahead

    @property
    def plays_ahead(self) -> bool:
        return self._plays_ahead

    def chooser(self) -> Chooser:
        return self

    def __call__(self, question: Question) -> Array:
        actions, rules = np.empty(len(question.sights), np.int64), question.rules
        choose_all(self.strategy, question.sights, rules.wrap, rules.same_rank, question.streams, actions)
        return actions


_STRATEGIES = {"normal": HALF_AND_HALF, "hard": KEEP_GOING}
SCRIPTED = {name: Player(name, Scripted(_STRATEGIES.get(name, ANY_CARD)), own) for name, own in NAMED.items()}


SCRIPTED["expert"] = Player("expert", Scripted(EXPERT), NAMED["hard"])
SCRIPTED["expert-2"] = Player("expert-2", Scripted(EXPERT_AHEAD, plays_ahead=True), NAMED["hard"])
