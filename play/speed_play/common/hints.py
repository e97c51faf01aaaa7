"""Help for a person: hints, nudges, and the pile for a tap that could go to either."""

from collections.abc import Iterable, Sequence

from speed_env.painter.scene import Mark
from speed_env.table import Event, Move, Table
from speed_env.view import View
from speed_play.coach.wording import PHRASES

NUDGE_MS = 5_000


def best_move(view: View, moves: Iterable[Move]) -> Move | None:
    """The move that leaves the most other hand cards playable; the first of equals."""

    def playable_after(move: Move) -> int:
        tops = (view.hand[move.slot], view.piles[1 - move.pile])
        others = (rank for slot, rank in enumerate(view.hand) if slot != move.slot)
        return sum(any(view.fits(rank, top) for top in tops) for rank in others)

    return max(moves, key=playable_after, default=None)


class Hints:
    def __init__(self, people: tuple[int, ...]) -> None:
        self.moves: dict[int, Move | None] = {}
        """What each seat was told: a move, or that it has none."""
        self._people = people
        self._nudged: list[int] = []
        self._nudged_ms: int | None = None

    def follow(self, events: Sequence[Event], table: Table, may_nudge: bool) -> bool:
        """Drop the hints that no longer hold, and say whether a nudge has just begun."""
        for seat, hint in list(self.moves.items()):
            has_played = any(event.kind == "land" and event.seat == seat for event in events)
            if has_played or (hint not in table.seats[seat].moves if hint else table.seats[seat].moves):
                del self.moves[seat]
        is_due = may_nudge and table.now_ms - table.changed_ms >= NUDGE_MS
        self._nudged = [seat for seat in self._people if is_due and table.seats[seat].moves]
        if not self._nudged or self._nudged_ms == table.changed_ms:
            return False
        self._nudged_ms = table.changed_ms
        return True

    def marks(self) -> list[Mark]:
        return [Mark(seat, hint.slot, hint.pile, PHRASES.hint) for seat, hint in self.moves.items() if hint]

    def messages(self, table: Table) -> dict[int, str]:
        no_move = PHRASES.no_move_in_a_pause if table.phase == "pause" else PHRASES.no_move
        stuck = {seat: no_move for seat, hint in self.moves.items() if not hint}
        return dict.fromkeys(self._nudged, PHRASES.nudge) | stuck
