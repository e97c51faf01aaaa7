"""How one person played a game over a network."""

import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from speed_env.table import Event, Move, Table


class Opening(NamedTuple):
    """Since when a move has fitted with the person's last card down: where the coach starts its clock too."""

    since_ms: int
    is_chain: bool


class Timings:
    def __init__(self, seat: int) -> None:
        self.reactions_ms: list[float] = []
        self.chains_ms: list[float] = []
        self.round_trips_ms: list[float] = []
        self.delays_ms: list[float] = []
        self.races_lost = self.late_cards = 0
        self._seat = seat
        self._openings: dict[Move, Opening] = {}
        self._has_studied = False
        """The deal, a pause or a card that came back has left time to look: the next play is no reaction."""
        self._thrown: tuple[Opening, float] | None = None

    def follow(self, table: Table, events: Sequence[Event], is_after_a_wait: bool) -> Mapping[Move, Opening]:
        """Gives the moves on this table that can be timed."""
        own = {event.kind for event in events if event.seat == self._seat and event.move}
        if "land" in own and self._thrown:
            opening, at_ms = self._thrown
            (self.chains_ms if opening.is_chain else self.reactions_ms).append(at_ms - opening.since_ms)
        self.races_lost += "race_lost" in own
        has_flipped = any(event.kind in ("flip", "stock_flip") for event in events)
        if own or has_flipped:
            self._openings, self._has_studied, self._thrown = {}, False, None
        moves, fresh = table.seats[self._seat].moves, Opening(table.now_ms, "land" in own and not has_flipped)
        self._has_studied = bool(moves) and (self._has_studied or is_after_a_wait or bool(own - {"land"}))
        self._openings = {move: self._openings.get(move, fresh) for move in moves}
        return {} if self._has_studied else self._openings

    def note_throw(self, opening: Opening | None, at_ms: float) -> None:
        self._thrown = opening and (opening, at_ms)


def median(values: Sequence[float]) -> int | None:
    return round(statistics.median(values)) if values else None
