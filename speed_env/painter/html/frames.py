"""A table and its events as the JSON that `table.js` draws. A card that is face down is left out."""

from collections.abc import Iterable
from typing import Any

from speed_env.table import Event, Seat, Table

BACK = 52
"""Stands for any card that is face down."""

Frame = dict[str, Any]


def frame_of(table: Table, events: Iterable[Event], face_up: tuple[bool, bool] = (True, True)) -> Frame:
    return {
        "now": table.now_ms,
        "phase": table.phase,
        "tops": table.tops,
        "sizes": table.pile_sizes,
        "flipAt": table.flip_ms,
        "flipPause": table.rules.flip_pause_ms,
        "counts": table.rules.countdown,
        "isMatch": table.rules.rounds_to_win > 1,
        "seats": [_seat(seat, is_open) for seat, is_open in zip(table.seats, face_up, strict=True)],
        "events": [
            {"kind": event.kind, "seat": event.seat, "move": event.move}
            | ({"isAhead": True} if event.is_ahead else {})
            for event in events
            if _is_seen(event, face_up)
        ],
    }


def _is_seen(event: Event, face_up: tuple[bool, bool]) -> bool:
    """A card that never arrived is known to its owner alone."""
    if event.kind == "called_back":
        return event.seat is not None and face_up[event.seat]
    return event.kind != "throw"


def _seat(seat: Seat, is_open: bool) -> dict[str, object]:
    return {
        "hand": [card if is_open or card is None else BACK for card in seat.hand],
        "moves": seat.moves if is_open else (),
        "stock": seat.stock,
        "side": seat.side_pile,
        "left": seat.cards_left,
        "rounds": seat.rounds_won,
    }
