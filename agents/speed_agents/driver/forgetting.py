"""The memory task's players, who are not told what could only be known by counting cards."""

import dataclasses

import numpy as np

from speed_agents.policies.strategies import EXPERT, EXPERT_AHEAD
from speed_agents.policy import Chooser, Player, Policy, Question
from speed_env.support.arrays import Array


def without_counts(question: Question) -> Question:
    """Only the two tops have been seen, and nothing is known of the opponent's hand."""
    sights = question.sights.copy()
    sights["seen"] = (sights["tops"][:, :, None] == np.arange(sights["seen"].shape[1])).sum(axis=1)
    sights["opponent_lacked"] = sights["opponent_drawn"] = 0
    return dataclasses.replace(question, sights=sights)


def forgetful(player: Player) -> Player:
    never_counts = player.policy.strategy not in (None, EXPERT, EXPERT_AHEAD)
    return player if never_counts else dataclasses.replace(player, policy=_Forgetful(player.policy))


class _Forgetful(Policy):
    def __init__(self, policy: Policy) -> None:
        self._policy, self.plays_alone = policy, policy.plays_alone

    @property
    def plays_ahead(self) -> bool:
        return self._policy.plays_ahead

    def chooser(self) -> Chooser:
        return _ForgetfulChooser(self._policy.chooser())


class _ForgetfulChooser(Chooser):
    def __init__(self, chooser: Chooser) -> None:
        self._chooser = chooser

    def __call__(self, question: Question) -> Array:
        return self._chooser(without_counts(question))

    def close(self) -> None:
        self._chooser.close()
