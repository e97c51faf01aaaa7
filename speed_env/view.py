"""What one seat knows."""

import functools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from speed_env.engine.cards import ranks_that_fit
from speed_env.engine.jit import as_python
from speed_env.engine.state import ACTIONS, ME, NONE, OPPONENT, RANKS, WAIT
from speed_env.rules import Rules
from speed_env.support.arrays import Array
from speed_env.table import Move

Mover = Literal["me", "opponent", "flip"]


@dataclass(frozen=True)
class View:
    """What an attentive person in one seat knows, and nothing else. Ranks run from 1 (ace) to 13 (king)."""

    rules: Rules
    now_ms: int
    hand: tuple[int | None, ...]
    """Five ranks, None where a slot is empty."""
    piles: tuple[int | None, ...]
    """The rank on top of each centre pile; None before the opening flip."""
    moves: tuple[Move, ...]
    """The plays that fit. Empty while a card is in flight."""
    cards_left: int
    opponent_cards_left: int
    side_pile: int
    """Cards in each side pile."""
    rounds_won: int
    opponent_rounds_won: int
    flip_in_ms: int | None
    in_flight: Move | None
    in_flight_ms: int
    """How long ago the card in flight was chosen."""
    just_landed: bool
    """The seat's own card landed on this tick, so a play chosen now is a chain."""
    changed_by: tuple[Mover, ...]
    """Who put each pile's top there."""
    changed_ago_ms: tuple[int, ...]
    seen: tuple[int, ...]
    """`seen[rank - 1]` cards of that rank have been face up in this round."""
    opponent_lacked: frozenset[int]
    """Ranks that the opponent cannot have held at the last stand-still."""
    opponent_drawn: int
    """Cards that it has drawn since."""

    def fits(self, rank: int | None, top: int | None) -> bool:
        """Whether a card of `rank` may go on one of rank `top` under the rules in force."""
        if rank is None or top is None:
            return False
        return bool(_ranks_that_fit(top - 1, self.rules.wrap, self.rules.same_rank) >> (rank - 1) & 1)


_ranks_that_fit = functools.cache(as_python(ranks_that_fit))
_RANKS: dict[int, int | None] = {NONE: None} | {rank: rank + 1 for rank in range(RANKS)}
_MOVERS: dict[int, Mover] = {NONE: "flip", ME: "me", OPPONENT: "opponent"}


def views_of(sights: Array, rules: Rules) -> list[View]:
    """Views from an array of the engine's `Sight` records."""
    rows = np.ascontiguousarray(sights).view((np.int32, sights.itemsize // 4)).tolist()
    return [_view_of(row, rules) for row in rows]


def _view_of(row: list[int], rules: Rules) -> View:
    # Unpacked by position, in the order of `Sight`: reading NumPy's fields by name is ten times slower.
    legal, now, cards, opponent_cards, side, won, lost, _, flip_in, flight, age, landed, lacked, drawn = row[
        26:
    ]
    return View(
        rules=rules,
        now_ms=now,
        hand=tuple([_RANKS[rank] for rank in row[:5]]),
        piles=(_RANKS[row[5]], _RANKS[row[6]]),
        moves=_moves(legal),
        cards_left=cards,
        opponent_cards_left=opponent_cards,
        side_pile=side,
        rounds_won=won,
        opponent_rounds_won=lost,
        flip_in_ms=flip_in or None,
        in_flight=None if flight == WAIT else Move.from_action(flight),
        in_flight_ms=age,
        just_landed=bool(landed),
        changed_by=(_MOVERS[row[7]], _MOVERS[row[8]]),
        changed_ago_ms=(row[9], row[10]),
        seen=tuple(row[13:26]),
        opponent_lacked=_rank_set(lacked),
        opponent_drawn=drawn,
    )


@functools.cache
def _moves(legal: int) -> tuple[Move, ...]:
    return tuple(Move.from_action(action) for action in range(1, ACTIONS) if legal >> action & 1)


@functools.cache
def _rank_set(bits: int) -> frozenset[int]:
    return frozenset(rank + 1 for rank in range(RANKS) if bits >> rank & 1)
