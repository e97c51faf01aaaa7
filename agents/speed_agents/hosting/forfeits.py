"""A hosted bot whose failure costs it that game, and the traces that it leaves."""

from dataclasses import dataclass, field

from speed_agents.hosting.chooser import HostedChooser, HostedGame
from speed_agents.hosting.host import BotError
from speed_agents.hosting.pool import HostPool
from speed_agents.hosting.timing import Thinking, TimeLimits
from speed_agents.hosting.watched_process import MAX_OUTPUT
from speed_agents.policies.bot_file import BotFile
from speed_agents.policy import FORFEIT, Chooser, Policy


@dataclass
class Traces:
    """What a bot did besides choosing."""

    thinking: Thinking = field(default_factory=Thinking)
    output: str = ""
    plays_ahead: bool = False
    is_unsteady: bool = False
    """Shown a game again, it chose otherwise."""

    def add(self, other: "Traces") -> None:
        self.thinking.add(other.thinking)
        self.output = (self.output + other.output)[: MAX_OUTPUT + 1]
        self.plays_ahead |= other.plays_ahead
        self.is_unsteady |= other.is_unsteady


class ForfeitingChooser(HostedChooser, Policy):
    """For one game at each seat, so it is its own policy. `prepare` it first."""

    plays_alone = True

    def __init__(self, bot: BotFile, pool: HostPool, limits: TimeLimits) -> None:
        super().__init__(bot, pool, limits)
        self.failures: list[tuple[int, BotError]] = []
        """With the row of each."""
        self._plays_ahead = self._is_unsteady = False

    def prepare(self) -> None:
        self._plays_ahead = all([self.host_for(0).plays_ahead, self.host_for(1).plays_ahead])

    @property
    def plays_ahead(self) -> bool:
        return self._plays_ahead

    def chooser(self) -> Chooser:
        return self

    @property
    def traces(self) -> Traces:
        thinking = Thinking()
        for game in self.games.values():
            thinking.add(Thinking.of_game(game.times_s))
        return Traces(thinking, self.output, self._plays_ahead, self._is_unsteady)

    def repeats(self, game: HostedGame) -> bool:
        """Whether it chooses as it did, shown that game again."""
        again = HostedGame(game.rules, game.seat, game.stream)
        return all(self._answer(again, sight) == action for sight, action in game.moves)

    def try_first_deal_again(self) -> None:
        """For its `traces`. A failure here says nothing of its choices."""
        self._is_unsteady = not (all(map(self.repeats, list(self.games.values())[:2])) or self.failures)

    def _failed(self, game: HostedGame, error: BotError) -> int:
        self.failures.append((game.seat // 2, error.with_traceback(None)))
        return FORFEIT
