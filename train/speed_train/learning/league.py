"""Whom the learner plays: a fixed list of opponents, or a league that its frozen past selves join."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speed_agents.driver.learners import OPPONENT, LearnerBatch
from speed_agents.policies.network import Network
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policy import Player
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array
from speed_train.learning.config import LEAGUE, Config

DRAWS = 4
"""Members met in a stage. Each network among them is asked once for all its games, so few are cheap."""
FOCUS = 4
"""A member is drawn in proportion to its win rate to this power: skill moves win rates only a little."""
MEMORY_GAMES = 10_000
_STRATEGIES = ("easy", "normal", "hard")  # The quick bots choose as `easy` does.


@dataclass
class Member:
    player: Player
    is_listed: bool = False
    """Named by the user, and so played at its own reflexes. The others take the learner's."""
    frozen_at: int | None = None
    """For a past self, the decisions it had been trained on."""
    win_rate: float = 0.5
    """Against the learner, lately."""


class Opponents:
    def __init__(self, config: Config, listed: Sequence[Player], reflexes: Reflexes) -> None:
        self.config, self.reflexes = config, reflexes
        self.is_league = LEAGUE in config.opponent
        self.members = [Member(player, is_listed=True) for player in listed]
        self.judges = list(listed)
        """Those against whom a policy is selected and measured."""
        if self.is_league:
            self.members += [Member(SCRIPTED[name]) for name in _STRATEGIES]
            self.judges.append(SCRIPTED["hard"].at(reflexes))
        self._seated: dict[int, Member] = {}

    @property
    def past_selves(self) -> list[Member]:
        return [member for member in self.members if member.frozen_at is not None]

    def chances(self) -> Array:
        weights = np.array([max(member.win_rate, 0.1) for member in self.members]) ** FOCUS
        chances: Array = weights / weights.sum()
        return chances

    def seat(self, seed: int) -> LearnerBatch:
        """The games for one stage, shared evenly among the listed opponents or the members drawn."""
        config, rng = self.config, np.random.default_rng(seed)
        batch = LearnerBatch(
            config.n_envs, SCRIPTED["hard"].at(self.reflexes), self.reflexes, config.round_rules,
            encoding=config.encoding, shaping=config.shaping,
        )  # fmt: skip
        drawn = self.members
        if self.is_league:
            drawn = [self.members[place] for place in rng.choice(len(self.members), DRAWS, p=self.chances())]
        self._seated = {}
        for member, block in zip(drawn, np.array_split(batch.driver.all_rows, len(drawn)), strict=True):
            if member.is_listed:
                self._seat_member(batch, member, member.player, block)
                continue
            for reflexes, part in self._by_reflexes(block):
                batch.seat_learner(reflexes, part)
                self._seat_member(batch, member, member.player.at(reflexes), part)
        return batch

    def _by_reflexes(self, block: Array) -> list[tuple[Reflexes, Array]]:
        varied = round(len(block) * self.config.league_variety)
        others = [Reflexes.parse(spelling) for spelling in self.config.league_reflexes]
        parts = np.array_split(block[:varied], len(others))
        return [(self.reflexes, block[varied:]), *zip(others, parts, strict=True)]

    def _seat_member(self, batch: LearnerBatch, member: Member, player: Player, block: Array) -> None:
        number = batch.driver.enrol(player)
        batch.driver.seat(number, OPPONENT, block)
        self._seated[number] = member

    def record(self, endings: Array) -> None:
        """Bring the win rates up to date with the reports of this stage's finished games."""
        for member in self.members:
            numbers = [number for number, seated in self._seated.items() if seated is member]
            results = endings["result"][np.isin(endings["opponent"], numbers)]
            if results.size:
                weight = results.size / (results.size + MEMORY_GAMES)
                member.win_rate += weight * ((1 - float(results.mean())) / 2 - member.win_rate)

    def wants_new_self(self, steps: int) -> bool:
        newest = max((member.frozen_at or 0 for member in self.members), default=0)
        return self.is_league and steps - newest >= self.config.league_every

    def add_self(self, network: Network, steps: int) -> None:
        """In a full league it takes the place of the past self that wins least."""
        if len(self.past_selves) >= self.config.league_size:
            self.members.remove(min(self.past_selves, key=lambda member: member.win_rate))
        self.members.append(Member(Player(f"self at {steps:,}", network, self.reflexes), frozen_at=steps))
