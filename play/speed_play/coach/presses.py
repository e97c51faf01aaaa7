"""Judges each try to play a card: it fitted, it lost a race, or it was wrong."""

from collections import deque
from collections.abc import Iterable
from typing import Literal

from speed_env.table import Event, Move, Table
from speed_play.coach.analysis import TOO_LATE_MS
from speed_play.storage.saved_games import Presses

FOLLOW_THROUGH_MS = 400
"""After a lost race, the next card of a planned run may be on its way already."""
LOCK_MS, RECENT_PRESSES = 1_000, 5
"""A lock lasts that long for each wrong press among those. At a second a guess, mashing would still pay."""
LEAST_ACCURACY = 0.75
FREE_PAUSES = 1
"""One interruption is no study."""

Verdict = Literal["right", "late", "wrong"]


def is_mashing(presses: Presses) -> bool:
    """A blind press fits about one time in three at best, and a careful one nine times in ten."""
    return presses.right < LEAST_ACCURACY * sum(presses)


class PressJudge:
    def __init__(self) -> None:
        self.presses = [Presses(), Presses()]
        self._fitted_until: list[dict[Move, int]] = [{}, {}]
        self._were_wrong = [deque[bool](maxlen=RECENT_PRESSES) for _ in range(2)]
        self._excused_until, self.locked_until = [0, 0], [0, 0]
        self._played_ms = [0, 0]

    def follow(self, before: Table, events: Iterable[Event]) -> None:
        """`before` is the table that the events changed."""
        for event in events:
            if event.kind == "deal":
                self._fitted_until, self.locked_until = [{}, {}], [0, 0]
            elif event.seat is not None and event.kind in ("land", "forced"):
                other = 1 - event.seat
                self._forget_covered(event.seat, event.move)
                self._fitted_until[other] |= dict.fromkeys(before.seats[other].moves, event.at_ms)
            elif event.seat is not None and event.kind == "race_lost":
                self._excused_until[event.seat] = event.at_ms + FOLLOW_THROUGH_MS

    def _forget_covered(self, seat: int, played: Move | None) -> None:
        """But for what was taken while the card was in flight: the next press may have been made by then."""
        self._fitted_until[seat] = {
            move: until_ms
            for move, until_ms in self._fitted_until[seat].items()
            if until_ms > self._played_ms[seat] and played and move.slot != played.slot
        }

    def missed_move(self, now_ms: float, seat: int, slot: int) -> Move | None:
        """The play that this card had until the other player took it, a moment ago."""
        fitted = self._fitted_until[seat]
        recent = [move for move in fitted if move.slot == slot and now_ms - fitted[move] <= TOO_LATE_MS]
        return max(recent, key=fitted.__getitem__, default=None)

    def judge(
        self, table: Table, seat: int, slot: int, pile: int | None, held_ms: float = 0
    ) -> tuple[Verdict, Move | None]:
        """Count a press, and give the card to throw. It was picked up `held_ms` ago."""
        move, (right, wrong) = None if pile is None else Move(slot, pile), self.presses[seat]
        if move in table.seats[seat].moves:
            self.presses[seat], self._played_ms[seat] = Presses(right + 1, wrong), table.now_ms
            self._were_wrong[seat].append(False)
            return "right", move
        if missed := self.missed_move(table.now_ms - held_ms, seat, slot):
            self._excused_until[seat] = table.now_ms + FOLLOW_THROUGH_MS
            fitted = self._fitted_until[seat]
            self._fitted_until[seat] = {each: fitted[each] for each in fitted if each.slot != slot}
            return "late", move or missed
        if table.now_ms < self._excused_until[seat]:
            self._excused_until[seat] = 0
            return "late", None
        self.presses[seat] = Presses(right, wrong + 1)
        self._were_wrong[seat].append(True)
        return "wrong", move

    def lock(self, table: Table, seat: int) -> None:
        self.locked_until[seat] = table.now_ms + LOCK_MS * sum(self._were_wrong[seat])

    def is_locked(self, table: Table, seat: int) -> bool:
        return table.now_ms < self.locked_until[seat]
