"""Picking a move for a person: for a hint, and for a tap that could go to either pile."""

from collections.abc import Iterable

from speed_env.table import Move
from speed_env.view import View


def best_move(view: View, moves: Iterable[Move]) -> Move | None:
    """The move that leaves the most other hand cards playable; the first of equals."""

    def playable_after(move: Move) -> int:
        tops = (view.hand[move.slot], view.piles[1 - move.pile])
        others = (rank for slot, rank in enumerate(view.hand) if slot != move.slot)
        return sum(any(view.fits(rank, top) for top in tops) for rank in others)

    return max(moves, key=playable_after, default=None)
