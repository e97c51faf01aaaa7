"""`search`: the move that leads after short rollouts, in which both seats play as `expert`."""

from speed_agents.bot import Bot
from speed_agents.policies.bot_class import BotPolicy
from speed_agents.policies.rollouts import rollouts
from speed_agents.policy import Player
from speed_env.reflexes import NAMED
from speed_env.table import Move
from speed_env.view import View

WORLDS = 100


class Search(Bot):
    def choose(self, view: View) -> Move | None:
        if len(view.moves) < 2:
            return view.moves[0] if view.moves else None
        leads = rollouts(view, WORLDS, self.rng, strategy="expert")
        return max(view.moves, key=leads.__getitem__)


class _SearchPolicy(BotPolicy):
    is_ours = True


SEARCH = Player("search", _SearchPolicy(Search), NAMED["hard"])
