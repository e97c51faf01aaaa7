"""The whole table as plain values, and what happens on it: all that drawing and transcripts read.

A `Table` shows both hands, so it is never handed to a policy. Policies get a `View`.
"""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal, NamedTuple

from speed_env.errors import InputError, shown
from speed_env.rules import Rules

HAND = 5
WAIT = 0
ACTIONS = 1 + 2 * HAND
"""A wait, and each slot's card on each pile."""

RANK_NAMES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUIT_SIGNS = ("♣", "♦", "♥", "♠")


def rank_of(card: int) -> int:
    """1 for an ace up to 13 for a king."""
    return card % 13 + 1


def suit_of(card: int) -> int:
    """0 clubs, 1 diamonds, 2 hearts, 3 spades."""
    return card // 13


class Move(NamedTuple):
    """The card in hand slot 0–4, played to centre pile 0 (left) or 1 (right)."""

    slot: int
    pile: int

    @property
    def action(self) -> int:
        return 1 + 2 * self.slot + self.pile

    @classmethod
    def from_action(cls, action: int) -> "Move":
        return cls(*divmod(action - 1, 2))


def action_of(move: object, source: str) -> int:
    """The action for a user's move, or for None. `source` opens the complaint, as in "the move is"."""
    if move is None:
        return WAIT
    if isinstance(move, tuple) and len(move) == 2:
        slot, pile = move
        if _is_whole(slot) and _is_whole(pile) and 0 <= slot < HAND and 0 <= pile < 2:
            return int(1 + 2 * slot + pile)
    raise InputError(
        f"{source} {shown(move)}; it must be None or a Move(slot, pile) "
        "with a slot from 0 to 4 and a pile of 0 or 1"
    )


def _is_whole(value: object) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


@dataclass(frozen=True)
class Flight:
    """A card on its way to a pile. It is still in its hand slot until it lands."""

    move: Move
    chosen_ms: int
    lands_ms: int
    is_ahead: bool = False
    """It was thrown ahead: under `play_ahead`, at a top that it did not fit as its player saw it."""


@dataclass(frozen=True)
class Seat:
    hand: tuple[int | None, ...]
    """Five card numbers, None where a slot is empty."""
    stock: int
    side_pile: int
    rounds_won: int
    moves: tuple[Move, ...]
    """Every play that fits the present tops, whether or not a card is in flight."""
    flight: Flight | None

    @property
    def cards_left(self) -> int:
        return self.stock + sum(card is not None for card in self.hand)


Phase = Literal["playing", "pause", "round_over", "over"]


@dataclass(frozen=True)
class Table:
    rules: Rules
    seats: tuple[Seat, Seat]
    tops: tuple[int | None, int | None]
    """The card on top of each centre pile; None before the opening flip."""
    pile_sizes: tuple[int, int]
    phase: Phase
    """`pause` runs up to a flip. `round_over` lasts one tick, and then the next round is dealt."""
    now_ms: int
    round: int
    """Counted from 0."""
    round_started_ms: int
    changed_ms: int
    flip_ms: int | None
    """When the next flip comes, during a pause."""
    winner: int | None
    """The seat that took the round or the game, once it is over; None for a draw."""


EventKind = Literal[
    "deal",  # a new round was dealt
    "throw",  # a card left for a pile
    "land",  # it landed
    "forced",  # the hold limit played a card, in place of any that was in flight
    "race_lost",  # it fitted when chosen, but no longer did or lost the coin, and came back
    "misplay",  # it did not fit when chosen, and came back
    "missed",  # it was thrown ahead by a player that plays ahead, did not fit on landing, and came back
    "called_back",  # a flip or the end of the round called it back
    "stuck",  # no card fits: the pause before a flip began
    "reshuffle",  # the buried cards became fresh side piles; a flip follows in the same tick
    "flip",  # both side piles turned a card
    "stock_flip",  # dead table: the stocks turned a card
    "round_over",  # `seat` took the round, or None for a draw
    "game_over",  # `seat` took the game, or None for a draw
]


@dataclass(frozen=True)
class Event:
    """One thing that happened. Events about a card carry its seat, move and card number."""

    kind: EventKind
    at_ms: int
    seat: int | None = None
    move: Move | None = None
    card: int | None = None
    is_ahead: bool = False
    """The card was thrown ahead."""

    @property
    def is_told(self) -> bool:
        """A throw changes nothing yet, so a replay tells only of one that was made ahead."""
        return self.kind != "throw" or self.is_ahead
