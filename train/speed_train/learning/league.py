"""Whom the learner plays: a fixed list of opponents, or a league that its frozen past selves join."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from speed_agents.driver.batch import Driver
from speed_agents.driver.learners import LEARNER, OPPONENT, LearnerBatch
from speed_agents.policies.network import Network
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policy import Player
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array
from speed_train.learning.checks import LEAGUE
from speed_train.learning.config import Config

DRAWS = 4
"""Members met in a stage. Each network among them is asked once for all its games, so few are cheap."""
FOCUS = 4
"""A member is drawn in proportion to its win rate to this power: skill moves win rates only a little."""
MEMORY_GAMES = 10_000
_STRATEGIES = ("easy", "normal", "hard")  # The quick bots choose as `easy` does.


@dataclass
class Member:
    player: Player
    keeps_reflexes: bool = False
    """Those that the user names do, unless reflexes are to be equal. The others take the learner's."""
    frozen_at: int | None = None
    """For a past self, the decisions it had been trained on."""
    win_rate: float = 0.5
    """Against the learner, lately."""


class Opponents:
    def __init__(self, config: Config, listed: Sequence[Player]) -> None:
        self.config, self.reflexes = config, config.learners_reflexes
        self.is_league = LEAGUE in config.opponent
        self.members = [
            Member(player.at(self.reflexes[0]))
            if config.equal_reflexes
            else Member(player, keeps_reflexes=True)
            for player in listed
        ]
        self.judges = list(self.members)
        """Those against whom a policy is selected and measured."""
        if self.is_league:
            self.members += [Member(SCRIPTED[name].at(self.reflexes[0])) for name in _STRATEGIES]
            self.judges.append(self.members[-1])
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
            config.n_envs,
            opponent="hard",
            reflexes=self.reflexes[0],
            rules=config.round_rules,
            equal_reflexes=True,
            encoding=config.encoding,
            shaping=config.shaping,
            threads=config.threads_in_use,
        )
        batch.stop_drawing_reflexes()
        self._seated = {}
        for member, rows in self._blocks(batch.driver.all_rows, rng):
            number = batch.driver.enrol(member.player)
            batch.driver.seat(number, OPPONENT, rows)
            self._seated[number] = member
            self._give_reflexes(batch.driver, member, rows, rng)
            if config.league_no_ahead and not member.keeps_reflexes:
                batch.driver.lift_play_ahead(rows[rng.random(len(rows)) < config.league_no_ahead])
        return batch

    def _blocks(self, rows: Array, rng: np.random.Generator) -> list[tuple[Member, Array]]:
        if not self.is_league:
            return list(zip(self.members, np.array_split(rows, len(self.members)), strict=True))
        drawn = [self.members[place] for place in rng.choice(len(self.members), DRAWS, p=self.chances())]
        kept = round(len(rows) * self.config.league_hard)
        return [*zip(drawn, np.array_split(rows[kept:], DRAWS), strict=True), (self.judges[-1], rows[:kept])]

    def _give_reflexes(self, driver: Driver, member: Member, rows: Array, rng: np.random.Generator) -> None:
        is_varied = self.is_league and not member.keeps_reflexes
        others = [Reflexes.parse(spelling) for spelling in self.config.league_reflexes] if is_varied else []
        varied = round(len(rows) * self.config.league_variety) if is_varied else 0
        own = len(self.reflexes)
        places = np.concatenate(
            [own + _shared(varied, len(others), rng), _shared(len(rows) - varied, own, rng)]
        )
        choices = self.reflexes + others
        driver.give_reflexes(LEARNER, rows, choices, places)
        if is_varied:
            is_uneven = rng.random(len(rows)) < self.config.league_uneven
            places = np.where(is_uneven, rng.integers(len(choices), size=len(rows)), places)
        if is_varied and self.config.league_late:
            places += len(choices) * (rng.random(len(rows)) < self.config.league_late)
            choices += [replace(each, lag_ms=0, lag_jitter=0) for each in choices]
        if not member.keeps_reflexes:
            driver.give_reflexes(OPPONENT, rows, choices, places)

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
        self.members.append(Member(Player(f"self at {steps:,}", network, self.reflexes[0]), frozen_at=steps))


def _shared(rows: int, choices: int, rng: np.random.Generator) -> Array:
    """A choice for each row, evenly. Those that get one row more change from stage to stage."""
    return np.sort(np.resize(rng.permutation(choices), rows))
