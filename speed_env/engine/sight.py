"""What a seat sees."""

from speed_env.engine.cards import bit, rank
from speed_env.engine.jit import inlined
from speed_env.engine.simd import write_copy
from speed_env.engine.state import LANDED, NEVER, NONE, RANKS, GameState, Sight
from speed_env.table import HAND, WAIT


@inlined
def look(game: GameState, seat: int, sight: Sight) -> None:
    """The only way from a game to a policy. It reads no card that the seat cannot see."""
    me, opponent = game.players[seat], game.players[1 - seat]
    legal = 0
    for slot in range(HAND):
        held = rank(me.hand[slot])
        sight.hand[slot] = held
        legal |= ((game.fitting[0] & bit(held)) != 0) << (1 + 2 * slot)
        legal |= ((game.fitting[1] & bit(held)) != 0) << (2 + 2 * slot)
    sight.legal = 1 | legal * (me.flight == WAIT)
    for pile in range(2):
        sight.tops[pile] = rank(game.tops[pile])
        sight.top_by[pile] = max(NONE, game.top_by[pile] ^ seat)
        sight.top_age[pile] = game.now - game.top_at[pile]
        sight.fitting[pile] = game.fitting[pile]
    write_copy(sight.seen, 0, RANKS, game.seen)
    sight.now = game.now
    sight.cards_left, sight.opponent_cards_left = me.cards_left, opponent.cards_left
    sight.side_size = game.side_size
    sight.rounds_won, sight.opponent_rounds_won = me.rounds_won, opponent.rounds_won
    sight.rounds_to_win = game.rules.rounds_to_win
    sight.flip_in = (game.flip_at - game.now) * (game.flip_at != NEVER)
    sight.flight = me.flight
    sight.flight_age = (game.now - me.chosen_at) * (me.flight != WAIT)
    sight.just_landed = me.outcome == LANDED
    sight.opponent_lacked, sight.opponent_drawn = opponent.lacked_ranks, opponent.drawn
