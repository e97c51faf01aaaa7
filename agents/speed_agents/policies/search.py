"""`search` and `search-2`: the move that leads after short rollouts."""

from collections.abc import Iterator

from speed_agents.bot import Bot
from speed_agents.policies.bot_class import BotPolicy
from speed_agents.policies.rollouts import rollouts
from speed_agents.policy import Player
from speed_env.reflexes import NAMED
from speed_env.table import Move
from speed_env.view import View

WORLDS = 100


class Search(Bot):
    """Both seats play on as `expert`."""

    def choose(self, view: View) -> Move | None:
        if len(view.moves) < 2:
            return view.moves[0] if view.moves else None
        leads = rollouts(view, WORLDS, self.rng, strategy="expert")
        return max(view.moves, key=leads.__getitem__)


class SearchAhead(Bot):
    """It plays on as `expert-2`, against `hard`, which may have played cards that are not yet in sight."""

    plays_ahead = True
    worlds, horizon = 48, 16

    def choose(self, view: View) -> Move | None:
        moves = _worth_trying(view)
        if len(moves) < 2:
            return moves[0] if moves else None
        first = self._leads(view, moves, self.worlds)
        best_two = sorted(moves, key=first.__getitem__, reverse=True)[:2]
        second = self._leads(view, best_two, 3 * self.worlds)
        return max(best_two, key=lambda move: first[move] + 3 * second[move])

    def _leads(self, view: View, moves: list[Move | None], worlds: int) -> dict[Move | None, float]:
        return rollouts(
            view,
            worlds,
            self.rng,
            horizon=self.horizon,
            moves=moves,
            strategy="expert-2",
            opponent="hard",
            catch_up=True,
        )


def _worth_trying(view: View) -> list[Move | None]:
    """One card of each rank. A chain that fits is too good to give up for a throw ahead or a wait."""
    may_guess = view.plays_ahead and not view.in_flight and not (view.moves and view.just_landed)
    moves = [*view.moves, *(_throws_ahead(view) if may_guess else ())]
    distinct = {(view.hand[move.slot], move.pile): move for move in moves}
    return [*distinct.values(), None] if may_guess else [*distinct.values()]


def _throws_ahead(view: View) -> Iterator[Move]:
    """Cards that fit after one more card. A late player with nothing that fits also looks two ahead."""
    is_late = bool(view.reflexes and view.reflexes.lag_ms)
    for pile, top in enumerate(view.piles):
        ranks = _fitting_on(view, {top})
        for _ in range(2 if is_late and not view.moves else 1):
            ranks = _fitting_on(view, ranks)
            yield from (Move(slot, pile) for slot, rank in enumerate(view.hand) if rank in ranks)


def _fitting_on(view: View, tops: set[int | None]) -> set[int | None]:
    return {
        rank
        for top in tops
        if top
        for rank in (top, top % 13 + 1, (top - 2) % 13 + 1)
        if view.fits(rank, top)
    }


class _SearchPolicy(BotPolicy):
    is_ours = True


SEARCHES = {
    name: Player(name, _SearchPolicy(bot), NAMED["hard"])
    for name, bot in (("search", Search), ("search-2", SearchAhead))
}
