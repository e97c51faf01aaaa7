"""A table as one page may see it: from its own side, and with no hidden card."""

from dataclasses import replace

from speed_env.painter.html.frames import frame_of, is_seen
from speed_env.painter.theme import CORAL
from speed_env.table import Event, Move, Table
from speed_play.web.people import Visitor
from speed_play.web.protocol import Message, Press
from speed_play.web.race import Shown


def table_message(shown: Shown, visitor: Visitor) -> Message:
    face_up = (True, len(visitor.seats) == 2)
    table = as_seen_by(visitor, shown.table)
    events = map(_turned_event, shown.events) if visitor.is_turned else shown.events
    seen = [event for event in events if is_seen(event, face_up)]
    sounds = visitor.cues.sounds(seen, table, table.now_ms)
    return {
        "type": "table",
        "number": shown.number,
        "delay": shown.delay.ms,
        "isUneven": shown.delay.is_uneven,
        "frame": frame_of(table, seen, face_up),
        "sounds": [name for name in sounds if name != "count"],  # The page counts by its own clock.
        "callouts": [
            (each.seat, each.text, "bad" if each.colour == CORAL else "good")
            for each in visitor.cues.callouts
        ],
    }


def as_seen_by(visitor: Visitor, table: Table) -> Table:
    if not visitor.is_turned:
        return table
    far, near = (
        replace(seat, moves=tuple(Move(slot, 1 - pile) for slot, pile in seat.moves), flight=None)
        for seat in table.seats
    )
    return replace(
        table,
        seats=(near, far),
        tops=table.tops[::-1],
        pile_sizes=table.pile_sizes[::-1],
        winner=_other(table.winner),
    )


def as_meant_by(visitor: Visitor, press: Press) -> Press:
    return press._replace(seat=1 - press.seat, pile=_other(press.pile)) if visitor.is_turned else press


def _turned_event(event: Event) -> Event:
    move = event.move and Move(event.move.slot, 1 - event.move.pile)
    return replace(event, seat=_other(event.seat), move=move)


def _other(side: int | None) -> int | None:
    return None if side is None else 1 - side
