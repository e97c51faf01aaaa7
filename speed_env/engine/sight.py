"""What a seat sees."""

from speed_env.engine.cards import bit, rank
from speed_env.engine.jit import inlined
from speed_env.engine.simd import write_copy
from speed_env.engine.state import (
    LANDED,
    NEVER,
    NONE,
    RACE_LOST,
    RANKS,
    AnyTable,
    GameState,
    History,
    SeenTable,
    Sight,
)
from speed_env.table import HAND, WAIT


@inlined
def look(game: GameState, history: History, seat: int, sight: Sight) -> None:
    """The only way from a game to a policy. It reads no card that the seat cannot see."""
    look_at_cards(game, history, seat, sight)
    sight.reflexes[0], sight.reflexes[1] = game.players[seat].reflexes, game.players[1 - seat].reflexes


@inlined
def look_at_cards(game: GameState, history: History, seat: int, sight: Sight) -> None:
    """`look` without the reflexes, for compiled code that has no use for them."""
    if history is not None and game.is_lagged:
        look_late(game, history[seat], seat, sight)
    else:
        look_at(game, game, seat, sight)


@inlined
def look_late(game: GameState, seen: SeenTable, seat: int, sight: Sight) -> None:
    """A clock that has not started yet stands still, and a countdown holds on until the flip is seen."""
    look_at(game, seen, seat, sight)
    sight.top_age[0], sight.top_age[1] = max(0, sight.top_age[0]), max(0, sight.top_age[1])
    if seen.flip_at != NEVER:
        sight.flip_in = min(max(game.rules.tick_ms, sight.flip_in), game.rules.flip_pause_ms)


@inlined
def look_at(game: GameState, table: AnyTable, seat: int, sight: Sight) -> None:
    me, opponent = game.players[seat], table.players[1 - seat]
    legal = 0
    for slot in range(HAND):
        held = rank(me.hand[slot])
        sight.hand[slot] = held
        legal |= ((table.fitting[0] & bit(held)) != 0) << (1 + 2 * slot)
        legal |= ((table.fitting[1] & bit(held)) != 0) << (2 + 2 * slot)
    sight.legal = 1 | legal * (me.flight == WAIT)
    for pile in range(2):
        sight.tops[pile] = rank(table.tops[pile])
        sight.top_by[pile] = max(NONE, table.top_by[pile] ^ seat)
        sight.top_age[pile] = game.now - table.top_at[pile]
        sight.fitting[pile] = table.fitting[pile]
    write_copy(sight.seen, 0, RANKS, table.seen)
    sight.now = game.now
    sight.cards_left, sight.opponent_cards_left = me.cards_left, opponent.cards_left
    sight.side_size = table.side_size
    sight.rounds_won, sight.opponent_rounds_won = table.players[seat].rounds_won, opponent.rounds_won
    sight.rounds_to_win = game.rules.rounds_to_win
    sight.flip_in = (table.flip_at - game.now) * (table.flip_at != NEVER)
    sight.flight = me.flight
    sight.flight_age = (game.now - me.chosen_at) * (me.flight != WAIT)
    sight.just_landed, sight.came_back = me.outcome == LANDED, me.outcome_action * (me.outcome >= RACE_LOST)
    sight.plays_ahead, sight.is_ahead_allowed = me.plays_ahead, game.rules.play_ahead
    sight.opponent_lacked, sight.opponent_drawn = opponent.lacked_ranks, opponent.drawn
