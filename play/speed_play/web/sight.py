"""A table as one page may see it: from its own side, and with no hidden card."""

from dataclasses import replace

from speed_env.painter.html.frames import frame_of
from speed_env.table import Event, Move, Seat, Table
from speed_play.web.people import Visitor
from speed_play.web.protocol import Message, Press
from speed_play.web.race import Race, SentTable


def table_message(shown: SentTable, visitor: Visitor) -> Message:
    table = _as_seen_by(visitor, shown.table)
    events = map(_turned_event, shown.events) if visitor.is_turned else shown.events
    return {
        "type": "table",
        "number": shown.number,
        "delay": shown.delay.ms,
        "isUneven": shown.delay.is_uneven,
        "frame": frame_of(table, events, (True, len(visitor.seats) == 2)),
        "flights": [seat.flight and seat.flight.move for seat in table.seats[: len(visitor.seats)]],
        "winner": table.winner,
        "roundStartedAt": table.round_started_ms,
        "changedAt": table.changed_ms,
    }


def progress_of(race: Race, visitor: Visitor) -> Message:
    """Why a bot failed is for the terminal: it may name the server's files."""
    return {
        "now": race.match.now_ms,
        "phase": race.table.phase,
        "presses": [race.judge.presses[seat] for seat in visitor.seats],
        "reactions": [race.tallies[seat].analyst.found.median_ms() for seat in visitor.seats],
        "wasUneven": race.was_uneven,
        "hasFailed": bool(race.match.failure),
    }


def _as_seen_by(visitor: Visitor, table: Table) -> Table:
    if not visitor.is_turned:
        return table
    far, near = map(_turned_seat, table.seats)
    return replace(
        table,
        seats=(near, far),
        tops=table.tops[::-1],
        pile_sizes=table.pile_sizes[::-1],
        winner=_other(table.winner),
    )


def as_meant_by(visitor: Visitor, press: Press) -> Press:
    turned = {"seat": 1 - press.seat, "pile": _other(press.pile)}
    return press.model_copy(update=turned) if visitor.is_turned else press


def _turned_seat(seat: Seat) -> Seat:
    flight = seat.flight and replace(seat.flight, move=_turned_move(seat.flight.move))
    return replace(seat, moves=tuple(map(_turned_move, seat.moves)), flight=flight)


def _turned_event(event: Event) -> Event:
    return replace(event, seat=_other(event.seat), move=event.move and _turned_move(event.move))


def _turned_move(move: Move) -> Move:
    return Move(move.slot, 1 - move.pile)


def _other(side: int | None) -> int | None:
    return None if side is None else 1 - side
