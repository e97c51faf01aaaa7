"""What one seat knows."""

import functools
import struct
from collections.abc import Mapping, Sized
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from speed_env.engine.cards import ranks_that_fit
from speed_env.engine.games import reflex_state, reflexes_of
from speed_env.engine.state import LAST_MS, MAX_SIDE_PILE, ME, NONE, OPPONENT, RANKS, REFLEXES, SIGHT, STOCK
from speed_env.errors import InputError, shown, whole_number
from speed_env.reflexes import Reflexes
from speed_env.rules import Rules
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, HAND, WAIT, Move, action_of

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
    reflexes: Reflexes | None = None
    """Nominal ones, which tell no drawn delay. None for a person."""
    opponent_reflexes: Reflexes | None = None
    came_back: Move | None = None
    """The seat's own throw, if its card came back on this tick."""
    plays_ahead: bool = False
    """The rule is on and the seat has opted in, so it is also asked when `moves` is empty."""

    def fits(self, rank: int | None, top: int | None) -> bool:
        """Whether a card of `rank` may go on one of rank `top` under the rules in force."""
        if rank is None or top is None:
            return False
        return rank - 1 in _ranks_that_fit(top - 1, self.rules.wrap, self.rules.same_rank)


_ranks_that_fit = functools.cache(ranks_that_fit)
_RANKS: dict[int, int | None] = {NONE: None} | {rank: rank + 1 for rank in range(RANKS)}
_MOVERS: dict[int, Mover] = {NONE: "flip", ME: "me", OPPONENT: "opponent"}

# A sight is written as numbers, since going through NumPy's fields by name is ten times slower.
_AT: dict[str, Any] = {
    name: slice(offset // 4, (offset + kind.itemsize) // 4) if kind.shape else offset // 4
    for name, (kind, offset, *_) in (SIGHT.fields or {}).items()
}


SIGHT_BYTES = SIGHT.itemsize
THROWS = [None, *map(Move.from_action, range(1, ACTIONS))]
"""By action. Every view holds these very objects."""
_REFLEX_BYTES = 2 * REFLEXES.itemsize
_unpack = struct.Struct(f"={_REFLEX_BYTES}s{(SIGHT_BYTES - _REFLEX_BYTES) // 4}i").unpack_from


class _Unfrozen:
    """Becomes a `View` once it is filled in. A frozen dataclass's `__init__` would take most of the time."""


def views_of(sights: Array, rules: Rules) -> list[View]:
    """Views from an array of the engine's `Sight` records."""
    data = sights.tobytes()
    return [view_of(data, rules, start) for start in range(0, len(data), SIGHT_BYTES)]


def view_of(sights: bytes, rules: Rules, start: int = 0) -> View:
    """It takes the fields in the order of `Sight`."""
    view: Any = _Unfrozen()
    (
        reflexes, first, second, third, fourth, fifth, left, right, left_by, right_by, left_age, right_age,
        _, _, *seen, legal, view.now_ms, view.cards_left, view.opponent_cards_left, view.side_pile,
        view.rounds_won, view.opponent_rounds_won, _, flip_in, flight, view.in_flight_ms, just_landed,
        came_back, plays_ahead, _, lacked, view.opponent_drawn, _,
    ) = _unpack(sights, start)  # fmt: skip
    view.rules, view.moves, view.seen = rules, _moves(legal), tuple(seen)
    view.hand = (_RANKS[first], _RANKS[second], _RANKS[third], _RANKS[fourth], _RANKS[fifth])
    view.piles, view.flip_in_ms = (_RANKS[left], _RANKS[right]), flip_in or None
    view.changed_by, view.changed_ago_ms = (_MOVERS[left_by], _MOVERS[right_by]), (left_age, right_age)
    view.in_flight, view.came_back, view.just_landed = THROWS[flight], THROWS[came_back], just_landed != 0
    view.opponent_lacked, view.plays_ahead = _rank_set(lacked), plays_ahead != 0
    view.reflexes, view.opponent_reflexes = _reflex_pair(reflexes)
    view.__class__ = View
    return view  # type: ignore[no-any-return]


@functools.lru_cache(4_096)
def _reflex_pair(states: bytes) -> list[Reflexes | None]:
    return [reflexes_of(state) for state in np.frombuffer(states, REFLEXES)]


@functools.lru_cache(4_096)
def _reflex_numbers(*pair: Reflexes | None) -> list[int]:
    states = np.zeros(2, REFLEXES)
    states[:] = [reflex_state(reflexes) for reflexes in pair]
    return list(states.view(np.int32).tolist())


@functools.cache
def _moves(legal: int) -> tuple[Move, ...]:
    return tuple(move for action, move in enumerate(THROWS) if move and legal >> action & 1)


@functools.cache
def _rank_set(bits: int) -> frozenset[int]:
    return frozenset(rank + 1 for rank in range(RANKS) if bits >> rank & 1)


def sight_of(view: View) -> Array:
    """An array of the one `Sight` that gives this view. A user may have made the view, so it is checked."""
    if not isinstance(view, View):
        raise InputError(f"a view is a View, such as game.view(0), not {shown(view)}")
    if not isinstance(view.rules, Rules):
        raise InputError(f"view.rules must be Rules, not {shown(view.rules)}")
    hand, tops = _codes("hand", view.hand, _RANK_CODES, HAND), _codes("piles", view.piles, _RANK_CODES, 2)
    legal, fitting, flight = 1 << WAIT, [0, 0], action_of(view.in_flight, "view.in_flight is")
    for move in _sized("moves", view.moves, None):
        slot, pile = Move.from_action(action := action_of(move, "view.moves holds"))
        if flight != WAIT or action == WAIT or not view.fits(view.hand[slot], view.piles[pile]):
            raise InputError(f"view.moves holds {shown(move)}, which cannot be played in that view")
        legal, fitting[pile] = legal | 1 << action, fitting[pile] | 1 << hand[slot]
    if not isinstance(view.reflexes, Reflexes | None) or not isinstance(
        view.opponent_reflexes, Reflexes | None
    ):
        raise InputError(
            "view.reflexes and view.opponent_reflexes must each be Reflexes, or None for a person"
        )
    values: dict[str, Any] = {
        "reflexes": _reflex_numbers(view.reflexes, view.opponent_reflexes),
        "hand": hand,
        "tops": tops,
        "top_by": _codes("changed_by", view.changed_by, _MOVER_CODES, 2),
        "top_age": [
            _count("changed_ago_ms", age) for age in _sized("changed_ago_ms", view.changed_ago_ms, 2)
        ],
        "fitting": fitting,  # Only the ranks in the hand, which is all that a policy looks at.
        "seen": _codes("seen", view.seen, _SEEN_CODES, RANKS),
        "legal": legal,
        "rounds_to_win": view.rules.rounds_to_win,
        "rounds_won": _count("rounds_won", view.rounds_won, view.rules.rounds_to_win),
        "opponent_rounds_won": _count(
            "opponent_rounds_won", view.opponent_rounds_won, view.rules.rounds_to_win
        ),
        "flip_in": _count("flip_in_ms", view.flip_in_ms or 0),
        "flight": flight,
        "just_landed": bool(view.just_landed),
        "came_back": action_of(view.came_back, "view.came_back is"),
        "plays_ahead": bool(view.plays_ahead) and view.rules.play_ahead,
        "is_ahead_allowed": view.rules.play_ahead,
        "opponent_lacked": sum(set(_codes("opponent_lacked", view.opponent_lacked, _RANK_BITS))),
        **{name: _count(field, getattr(view, field), most) for name, field, most in _COUNTS},
    }
    if any(rank != NONE and values["seen"][rank] + hand.count(rank) > 4 for rank in hand):
        raise InputError("view.hand and view.seen hold more than four cards of one rank")
    row = [0] * (SIGHT.itemsize // 4)
    for name, place in _AT.items():
        row[place] = values[name]
    return np.array(row, np.int32).view(SIGHT)


_RANK_CODES = {rank: code for code, rank in _RANKS.items()}
_RANK_BITS = {rank + 1: 1 << rank for rank in range(RANKS)}
_MOVER_CODES = {mover: code for code, mover in _MOVERS.items()}
_SEEN_CODES = {count: count for count in range(5)}
_COUNTS = (
    *(
        ("now", "now_ms", LAST_MS),
        ("flight_age", "in_flight_ms", LAST_MS),
        ("side_size", "side_pile", MAX_SIDE_PILE),
    ),
    *((name, name, HAND + STOCK) for name in ("cards_left", "opponent_cards_left", "opponent_drawn")),
)


def _count(field: str, value: Any, most: int = LAST_MS) -> int:
    return (
        value if type(value) is int and 0 <= value <= most else whole_number(f"view.{field}", value, 0, most)
    )


def _sized(field: str, values: Any, size: int | None) -> Any:
    if not isinstance(values, Sized) or size not in (None, len(values)):
        raise InputError(f"view.{field} must hold {size or 'several'} values, not {shown(values)}")
    return values


def _codes(field: str, values: Any, codes: Mapping[Any, int], size: int | None = None) -> list[int]:
    try:
        return [codes[value] for value in _sized(field, values, size)]
    except (KeyError, TypeError):
        raise InputError(
            f"view.{field} may hold only {', '.join(map(repr, codes))}, not {shown(values)}"
        ) from None
