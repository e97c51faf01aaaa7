"""Sampled worlds in which the opponent has played on, up to the present, without the viewer seeing it.

The viewer is seat 0. The opponent is taken to throw a card that fits as soon as it sees one.
"""

import numpy as np

from speed_agents.policies.strategies import pick
from speed_env.engine import cards, clock, lag
from speed_env.engine.chance import below, mix
from speed_env.engine.jit import compiled, inlined
from speed_env.engine.sampling import sample_world
from speed_env.engine.state import (
    LANDED,
    ME,
    NEVER,
    NONE,
    NOTHING,
    OPPONENT,
    PLAYING,
    RANKS,
    GameState,
    Sight,
)
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, WAIT

_TRIES = 40


@compiled
def sample_present(game: GameState, history: Array, sight: Sight, key: np.uint64) -> None:
    """Draws until a world agrees with what the viewer has seen happen, and not happen. Or else any world."""
    for attempt in range(_TRIES + 1):
        sample_world(game, sight, mix(key, attempt))
        lag.begin(game, history, False)
        if game.phase != PLAYING or attempt == _TRIES:
            return
        agrees = let_opponent_play(game, history, mix(game.round_key, -1))
        game.now = sight.now
        if game.is_lagged:
            lag.show_what_is_due(game, history)
        is_refuted = (
            game.is_lagged and sight.came_back != WAIT and cards.fits(game, game.players[0], sight.came_back)
        )
        if agrees and not is_refuted:
            return


@compiled
def let_opponent_play(game: GameState, history: Array, key: np.uint64) -> bool:
    """From when it was last free. False if it lands a card that the viewer would have seen."""
    opponent, now = game.players[1], game.now
    my_lag, its_lag = lag.lag_of(game, 0, 1.0), lag.lag_of(game, 1, 1.0)
    for pile in range(2):
        game.top_at[pile] -= my_lag * (game.top_by[pile] != ME)
    at, is_chain = last_free(game, key)
    opponent.flight, opponent.lands_at, opponent.outcome = WAIT, NEVER, NOTHING
    while at < now:
        plays = plays_at(game, at - its_lag, key)
        if not plays:
            at, is_chain = next_top_after(game, at - its_lag) + its_lag, False
            continue
        action = pick(plays, mix(key, 2 * at))
        pile = cards.pile_of(action)
        lands_at = at + clock.in_ticks(
            game, clock.draw_delay(opponent.reflexes, is_chain, mix(key, 2 * at + 1))
        )
        if lands_at > now:
            opponent.flight, opponent.chosen_at, opponent.lands_at = action, at, lands_at
            opponent.flight_fitted = opponent.flight_seemed_to_fit = True
            opponent.flight_is_chain, opponent.flight_is_ahead = is_chain, False
            return True
        at, is_chain = lands_at, plays_at(game, lands_at, key) >> action & 1 == 1
        if is_chain:
            if at <= now - my_lag or at <= game.top_at[pile] or opponent.cards_left == 1:
                return False
            play_unseen(game, history, action, at, now)
    opponent.outcome = LANDED if is_chain and at == now else NOTHING
    return True


@compiled
def play_unseen(game: GameState, history: Array, action: int, at: int, now: int) -> None:
    """A flip that would have followed is put off until after `now`, as the clock cannot run backward."""
    game.now = at
    cards.play(game, 1, action)
    cards.see_if_stuck(game)
    game.flip_at = max(game.flip_at, now + game.rules.tick_ms)
    lag.queue_change(game, history)


@compiled
def last_free(game: GameState, key: np.uint64) -> tuple[int, bool]:
    """At its last card or the last flip, or else about when the viewer's last card was chosen."""
    free_at = mine_at = -NEVER
    is_chain = False
    for pile in range(2):
        if game.top_by[pile] == ME:
            mine_at = max(mine_at, game.top_at[pile])
        elif game.top_at[pile] > free_at:
            free_at, is_chain = game.top_at[pile], game.top_by[pile] == OPPONENT
    was_chain = below(key, -1, 2) == 0
    delay = clock.in_ticks(game, clock.draw_delay(game.players[0].reflexes, was_chain, mix(key, -2)))
    chosen_at = mine_at - delay - (0 if was_chain else lag.lag_of(game, 0, 1.0))
    return (int(free_at), is_chain) if free_at >= chosen_at else (int(chosen_at), False)


@compiled
def plays_at(game: GameState, time: int, key: np.uint64) -> int:
    """The opponent's, as a bit for each action. Under a later card of the viewer's lay a neighbour of it."""
    plays = 0
    for action in range(1, ACTIONS):
        pile = cards.pile_of(action)
        fitting = game.fitting[pile]
        if time < game.top_at[pile] and game.top_by[pile] == ME:
            under = (cards.rank(game.tops[pile]) + (RANKS - 1 if below(key, -3 - pile, 2) else 1)) % RANKS
            fitting = cards.fitting_on(under, game.rules.wrap, game.rules.same_rank)
        elif time < game.top_at[pile] and game.top_by[pile] == NONE:
            fitting = 0
        held = cards.bit(cards.rank(game.players[1].hand[cards.slot_of(action)]))
        plays |= (fitting & held != 0) << action
    return plays


@inlined
def next_top_after(game: GameState, time: int) -> int:
    left, right = game.top_at[0], game.top_at[1]
    return int(min(left if left > time else NEVER, right if right > time else NEVER))
