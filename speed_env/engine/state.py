"""The layout of one game in memory. The classes type the states for mypy and define their dtypes.

Cards are numbers 0–51. Inside the engine ranks run 0–12, and a set of ranks or cards is a bit mask.
Times are ms from the start of the game, always on a tick. Stocks and side piles have their top card last.
"""

import functools
import typing
from typing import Annotated, Protocol

import numpy as np

from speed_env.support.arrays import Array
from speed_env.table import HAND

CARDS = 52
RANKS = 13
STOCK = 15
SIDE_PILE = 6
MAX_SIDE_PILE = 24  # Both tops and a card in each hand stay out of a reshuffle.

NONE = -1  # No card, seat or time.
NEVER = 2**31 - 1
LAST_MS = 2_000_000_000  # 23 days; any time can be added to this without overflow.
ASK_AGAIN_MS = 100

# GameState.phase
PLAYING, PAUSE, ROUND_OVER, OVER = range(4)

# GameState.happened: bits for the present tick.
DEALT, STUCK, RESHUFFLED, FLIPPED, STOCKS_FLIPPED = (1 << bit for bit in range(5))

# PlayerState.outcome: what became of the player's card in the present tick. From RACE_LOST on, it came back.
NOTHING, LANDED, FORCED, RACE_LOST, MISPLAYED, CALLED_BACK, MISSED = range(7)

# Sight.top_by
ME, OPPONENT = 0, 1

Flag = Annotated[bool, "?"]
Small = Annotated[int, "i1"]
Short = Annotated[int, "i2"]
Int = Annotated[int, "i4"]
Float = Annotated[float, "f8"]
Bits64 = Annotated[np.uint64, "u8"]


@functools.cache
def dtype_of(record: type) -> np.dtype[np.void]:
    """The dtype of a class whose fields are records or `Annotated[type, format, *shape]`."""
    layout = []
    for name, hint in typing.get_type_hints(record, include_extras=True).items():
        item, *shape = getattr(hint, "__metadata__", (hint,))
        layout.append((name, item if isinstance(item, str) else dtype_of(item), tuple(shape)))
    return np.dtype(layout, align=True)


class RuleState(Protocol):
    """The rules in force, with times rounded to ticks."""

    tick_ms: Int
    flip_pause_ms: Int
    hold_limit_ms: Int
    rounds_to_win: Small
    wrap: Flag
    same_rank: Flag
    countdown: Flag
    dead_table_draws: Flag
    play_ahead: Flag


class ReflexState(Protocol):
    reaction_ms: Float
    chain_ms: Float  # NONE without a chain
    jitter: Float
    lag_us: Int  # in thousandths of a ms
    lag_jitter: Short  # in ten-thousandths
    lognormal: Flag
    is_person: Flag


class Tally(Protocol):
    """Counts over a game. Reactions and chains are of the throws that seemed to fit when chosen."""

    reactions: Int  # throws other than chains
    reaction_ms: Int  # their total delay
    chains: Int  # throws chosen just as the player's own card landed
    chain_ms: Int
    landed: Int
    landed_chains: Int
    races_lost: Int
    misplays: Int
    forced: Int
    thrown_ahead: Int
    landed_ahead: Int  # also among `landed`


class PlayerState(Protocol):
    reflexes: ReflexState
    tally: Tally
    hand: Annotated[Array, "i1", HAND]  # NONE in an empty slot
    stock: Annotated[Array, "i1", STOCK]
    side_pile: Annotated[Array, "i1", MAX_SIDE_PILE]
    stock_size: Small
    cards_left: Small
    rounds_won: Small
    drawn: Small  # cards drawn since the last stand-still
    shed: Int  # cards got rid of in the whole game
    hand_ranks: Int
    lacked_ranks: Int  # what everyone saw it lack at the last stand-still

    flight: Small  # the action in flight, or WAIT
    flight_fitted: Flag  # when it was chosen
    flight_seemed_to_fit: Flag  # on the table that the player saw or, without `play_ahead`, on the real one
    flight_is_chain: Flag
    flight_is_ahead: Flag  # it did not seem to fit, and may land all the same
    plays_ahead: Flag  # it has opted in, and the rule is on
    hides_own_plays: Flag  # from a lagged player, as only `ObservationDelay` does
    outcome: Small
    outcome_action: Small
    outcome_card: Small
    outcome_was_ahead: Flag
    chosen_at: Int  # of its last throw; NONE before the first
    lands_at: Int  # NEVER with no card in flight
    waited_at: Int  # when it last answered by waiting; NONE after any other answer


class GameState(Protocol):
    rules: RuleState
    round: Int
    players: Annotated[Array, PlayerState, 2]
    game_key: Bits64  # seed and game number
    episode_key: Bits64
    round_key: Bits64
    buried: Bits64  # the centre cards under the tops
    episode: Annotated[int, "i8"]
    flips: Int  # in the whole game, not counting a round's opening
    now: Int
    round_started_at: Int
    changed_at: Int
    flip_at: Int  # NEVER outside a pause
    changes: Int  # put into the history since it was last empty
    top_at: Annotated[Array, "i4", 2]
    fitting: Annotated[Array, "i4", 2]  # the ranks that fit each pile
    tops: Annotated[Array, "i1", 2]
    top_by: Annotated[Array, "i1", 2]  # the seat that played each top; NONE for a flip
    pile_sizes: Annotated[Array, "i1", 2]
    seen: Annotated[Array, "i1", RANKS]  # how many of each rank have been face up in this round
    deck: Annotated[Array, "i1", CARDS]  # room for shuffling
    side_size: Small  # the side piles are always equally high
    reshuffled: Flag
    is_lagged: Flag
    phase: Small
    happened: Small
    winner: Small


class Standing(Protocol):
    """What everyone can tell of a player."""

    lacked_ranks: Short
    cards_left: Small
    rounds_won: Small
    drawn: Small


class SeenTable(Protocol):
    """What lies open in a `GameState`, under the same names: after a change, or as a lagged seat sees it."""

    players: Annotated[Array, Standing, 2]
    shown_at: Annotated[Array, "i4", 2]  # when the change comes into each seat's sight
    sighted: Int  # how many of the game's `changes` the seat has seen
    changed_at: Int
    flip_at: Int
    top_at: Annotated[Array, "i4", 2]
    fitting: Annotated[Array, "i2", 2]
    tops: Annotated[Array, "i1", 2]
    top_by: Annotated[Array, "i1", 2]
    seen: Annotated[Array, "i1", RANKS]
    side_size: Small


AnyTable = GameState | SeenTable
History = Array | None
"""The tables that lagged seats see; see `lag.py`. With None, Numba leaves all the code for lag out."""


class Sight(Protocol):
    """All that one seat knows: the compiled form of a `View`. Nothing else reaches a policy."""

    reflexes: Annotated[Array, ReflexState, 2]  # its own, and the opponent's
    hand: Annotated[Array, "i4", HAND]  # ranks
    tops: Annotated[Array, "i4", 2]  # ranks
    top_by: Annotated[Array, "i4", 2]  # ME, OPPONENT or NONE
    top_age: Annotated[Array, "i4", 2]
    fitting: Annotated[Array, "i4", 2]
    seen: Annotated[Array, "i4", RANKS]
    legal: Int  # a bit for each action
    now: Int
    cards_left: Int
    opponent_cards_left: Int
    side_size: Int
    rounds_won: Int
    opponent_rounds_won: Int
    rounds_to_win: Int
    flip_in: Int  # 0 outside a pause
    flight: Int
    flight_age: Int
    just_landed: Int
    came_back: Int  # the action whose card came back on this tick, or WAIT
    plays_ahead: Int
    is_ahead_allowed: Int  # the rule, which holds for both seats
    opponent_lacked: Int
    opponent_drawn: Int


GAME = dtype_of(GameState)
SEEN_TABLE = dtype_of(SeenTable)
SIGHT = dtype_of(Sight)
REFLEXES = dtype_of(ReflexState)
