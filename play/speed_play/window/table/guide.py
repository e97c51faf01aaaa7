"""The guided game's words. Each rule is told when the table shows it, so the cards can go in any order."""

from collections.abc import Sequence

from speed_env.painter.scene import Mark
from speed_env.table import RANK_NAMES, Event, Move, Table, rank_of

_READING_MS = 2_500
_PLAYS_POINTED_OUT = 2
_FIRST_RULE = "One rank up or down fits, in any suit"
_CORNER_RULE = "King and ace are neighbours"


class Guide:
    def __init__(self) -> None:
        self._line, self._told, self._since_ms = "", set[str](), 0
        self._has_opponent_played = False
        self._pointed_at: Move | None = None

    def follow(self, events: Sequence[Event], table: Table) -> None:
        own = table.seats[0]
        played = 20 - own.cards_left
        self._has_opponent_played |= any(event.kind == "land" and event.seat == 1 for event in events)
        corner = next((move for move in own.moves if _ranks(table, move) in ((1, 13), (13, 1))), None)
        passing = {
            _FIRST_RULE: played == 0,
            "Nobody can play, so two cards flip": table.phase == "pause",
            _CORNER_RULE: corner is not None,
        }
        lasting = {
            "Your stock refills your hand": played > 0,
            "No turns: the quicker card wins": self._has_opponent_played,
            "Cards that fit rise. Keep going!": played > 5,
            "Shed every card to win": own.cards_left <= 5,
        }
        was_read = table.now_ms - self._since_ms >= _READING_MS or self._line in (_FIRST_RULE, "")
        due = [line for line, holds in (passing | (lasting if was_read else {})).items() if holds]
        if line := next((line for line in due if line not in self._told), None):
            if not was_read and self._line in lasting:  # It gets another turn.
                self._told.remove(self._line)
            self._line, self._since_ms = line, table.now_ms
            self._told.add(line)
        self._pointed_at = corner if self._line == _CORNER_RULE else None
        if played < _PLAYS_POINTED_OUT and own.moves:
            self._pointed_at = self._pointed_at or own.moves[0]

    def marks(self) -> list[Mark]:
        return [Mark(0, *self._pointed_at)] if self._pointed_at else []

    def messages(self, table: Table) -> dict[int, str]:
        if (move := self._pointed_at) is None or move not in table.seats[0].moves:
            return {1: self._line}
        card, top = (RANK_NAMES[rank - 1] for rank in _ranks(table, move))
        return {1: self._line, 0: f"{card} goes on {top}: tap it, or press {move.slot + 1}"}


def _ranks(table: Table, move: Move) -> tuple[int, int]:
    return rank_of(table.seats[0].hand[move.slot] or 0), rank_of(table.tops[move.pile] or 0)
