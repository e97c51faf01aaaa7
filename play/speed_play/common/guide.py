"""The guided game. Each rule is told when the table shows it, so the cards can go in any order."""

from collections.abc import Sequence
from typing import NamedTuple

from speed_agents.players import load
from speed_agents.policy import Player
from speed_env.painter.scene import Mark
from speed_env.reflexes import Reflexes
from speed_env.rules import Rules
from speed_env.table import HAND, RANK_NAMES, Event, Move, Table, rank_of

NAME, RULES = "Guide", Rules.preset("quick", flip_pause_ms=1_500)
DECK = (
    8, 9, 1, 21, 34, 22, 11, 24, 12, 10, 14, 37, 25, 0, 13, 35, 26, 48, 23, 39, 36, 49, 50, 47, 2, 7,
    6, 5, 19, 32, 45, 3, 16, 29, 42, 15, 17, 18, 20, 28, 30, 31, 33, 41, 43, 44, 27, 4, 40, 38, 46, 51,
)  # fmt: skip
"""It shows every rule, and is won in any order: the guide holds 4s to 7s, far from the person's 9s to 2s."""
READING_MS = 2_500
PLAYS_POINTED_OUT, GOING_WELL = 2, 5


class Lines(NamedTuple):
    first_rule: str = "One rank up or down fits, in any suit"
    flip: str = "Nobody can play, so two cards flip"
    flipped: str = "Nobody could play, so two cards flipped"
    corner: str = "King and ace are neighbours"
    refill: str = "Your stock refills your hand"
    race: str = "No turns: the quicker card wins"
    highlights: str = "Cards that fit rise. Keep going!"
    goal: str = "Shed every card to win"
    play: str = "{card} goes on {top}: tap it, or press {key}"
    done: str = "Those are all the rules. From here on, it is about speed."


LINES = Lines()


def player() -> Player:
    return load("easy").at(Reflexes(3_500))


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
            LINES.first_rule: played == 0,
            LINES.flip: table.phase == "pause",
            LINES.corner: corner is not None,
        }
        lasting = {
            LINES.refill: played > 0,
            LINES.race: self._has_opponent_played,
            LINES.highlights: played > GOING_WELL,
            LINES.goal: own.cards_left <= HAND,
        }
        was_read = table.now_ms - self._since_ms >= READING_MS or self._line in (LINES.first_rule, "")
        due = [line for line, holds in (passing | (lasting if was_read else {})).items() if holds]
        if line := next((line for line in due if line not in self._told), None):
            if not was_read and self._line in lasting:  # It gets another turn.
                self._told.remove(self._line)
            self._line, self._since_ms = line, table.now_ms
            self._told.add(line)
        self._pointed_at = corner if self._line == LINES.corner else None
        if played < PLAYS_POINTED_OUT and own.moves:
            self._pointed_at = self._pointed_at or own.moves[0]

    def marks(self) -> list[Mark]:
        return [Mark(0, *self._pointed_at)] if self._pointed_at else []

    def messages(self, table: Table) -> dict[int, str]:
        line = LINES.flipped if self._line == LINES.flip and table.phase != "pause" else self._line
        if (move := self._pointed_at) is None or move not in table.seats[0].moves:
            return {1: line}
        card, top = (RANK_NAMES[rank - 1] for rank in _ranks(table, move))
        return {1: line, 0: LINES.play.format(card=card, top=top, key=move.slot + 1)}


def _ranks(table: Table, move: Move) -> tuple[int, int]:
    return rank_of(table.seats[0].hand[move.slot] or 0), rank_of(table.tops[move.pile] or 0)
