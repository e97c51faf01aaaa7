"""Seeing late: each change of the table waits in a queue until it comes into a seat's sight.

A game's `history` holds the table that each seat sees, and then that queue, as a ring whose size is a power
of two. A game in which nobody lags never touches it.
"""

import numpy as np

from speed_env.engine.cards import rank
from speed_env.engine.chance import LAG, fraction, stream
from speed_env.engine.jit import compiled, inlined
from speed_env.engine.simd import write_copy
from speed_env.engine.state import NEVER, RANKS, ROUND_OVER, STOCK, GameState, History, SeenTable
from speed_env.support.arrays import Array
from speed_env.table import HAND

SEATS = 2


def history_size(longest_lag_ms: float, tick_ms: int, flip_pause_ms: int) -> int:
    """Room for all the changes of so long: one a tick, or a round's cards and a flip for each pause."""
    span = int(longest_lag_ms) + tick_ms
    changes = 2 + min(span // tick_ms, 2 * (HAND + STOCK) + span // flip_pause_ms)
    return SEATS + (1 << (changes - 1).bit_length())


@inlined
def history_of(histories: History, row: int) -> History:
    if histories is None:
        return None
    history: Array = histories[row]
    return history


@inlined
def queued(history: Array, number: int) -> SeenTable:
    change: SeenTable = history[np.uint64(SEATS + (number & (history.size - SEATS - 1)))]
    return change


@inlined
def has_lag(game: GameState) -> bool:
    return bool(game.players[0].reflexes.lag_us | game.players[1].reflexes.lag_us)


@inlined
def lag_of(game: GameState, seat: int, stretch: float) -> int:
    """The seat's mean lag times `stretch`, rounded to the nearest tick."""
    lag_us = game.players[seat].reflexes.lag_us * stretch
    return int(lag_us / (1_000 * game.rules.tick_ms) + 0.5) * game.rules.tick_ms


@inlined
def draw_lag(game: GameState, seat: int, key: np.uint64) -> int:
    jitter = game.players[seat].reflexes.lag_jitter
    stretch = 1 + jitter * 1e-4 * (2 * fraction(key, seat) - 1)
    return lag_of(game, seat, stretch)


@inlined
def copy_table(game: GameState, table: SeenTable) -> None:
    for side in range(2):
        player, standing = game.players[side], table.players[side]
        standing.cards_left, standing.rounds_won = player.cards_left, player.rounds_won
        standing.lacked_ranks, standing.drawn = player.lacked_ranks, player.drawn
        table.tops[side], table.top_by[side] = game.tops[side], game.top_by[side]
        table.top_at[side], table.fitting[side] = game.top_at[side], game.fitting[side]
    write_copy(table.seen, 0, RANKS, game.seen)
    table.side_size, table.flip_at, table.changed_at = game.side_size, game.flip_at, game.changed_at


@compiled
def begin(game: GameState, history: History, is_deal: bool) -> None:
    """Both seats see the present table. A deal's clocks stand still for each until its lag has passed."""
    game.is_lagged, game.changes = has_lag(game), 0
    if history is None:
        return
    for seat in range(SEATS if game.is_lagged else 0):
        seen: SeenTable = history[seat]
        copy_table(game, seen)
        seen.sighted = 0
        delay = lag_of(game, seat, 1.0) if is_deal else 0
        seen.top_at[0] += delay
        seen.top_at[1] += delay
        seen.flip_at += delay * (seen.flip_at != NEVER)


@inlined
def follow(game: GameState, history: Array) -> None:
    """After a tick: show each seat what is due, and queue the table if it has changed."""
    show_what_is_due(game, history)
    if game.changed_at == game.now or game.phase >= ROUND_OVER:
        queue_change(game, history)


@compiled
def queue_change(game: GameState, history: Array) -> None:
    if history[0].sighted == history[1].sighted == game.changes:  # Start again, where the cache is warm.
        history[0].sighted = history[1].sighted = game.changes = 0
    change = queued(history, game.changes)
    copy_table(game, change)
    change.changed_at = game.now
    game.changes += 1
    key = stream(game, LAG)
    for seat in range(SEATS):
        change.shown_at[seat] = game.now + draw_lag(game, seat, key)
        if game.changes > 1:  # It never comes into sight ahead of an earlier change.
            change.shown_at[seat] = max(
                change.shown_at[seat], queued(history, game.changes - 2).shown_at[seat]
            )
        if not game.players[seat].hides_own_plays:
            lay_own_tops(history[seat], change, seat, True)
    if min(change.shown_at[0], change.shown_at[1]) == game.now:
        show_what_is_due(game, history)


@inlined
def show_what_is_due(game: GameState, history: Array) -> None:
    for seat in range(SEATS):
        if next_sighting(game, history, seat) <= game.now:
            catch_up(game, history, seat)


@inlined
def next_sighting(game: GameState, history: Array, seat: int) -> int:
    sighted = history[seat].sighted
    return int(queued(history, sighted).shown_at[seat]) if sighted < game.changes else NEVER


@inlined
def next_chance(game: GameState, history: Array, seat: int) -> int:
    """The next sighting after which a card might fit. The loops need not stop for those before it."""
    seen, held = history[seat], game.players[seat].hand_ranks
    for number in range(seen.sighted, game.changes):
        change = queued(history, number)
        if held & (change.fitting[0] | change.fitting[1] | seen.fitting[0] | seen.fitting[1]):
            return int(change.shown_at[seat])
    return NEVER


@inlined
def catch_up(game: GameState, history: Array, seat: int) -> None:
    """Show the newest change that is due. To the seat, things happened when they came into its sight."""
    seen: SeenTable = history[seat]
    left_at, right_at, sighted = seen.top_at[0], seen.top_at[1], seen.sighted
    player, changed_at = game.players[seat], seen.changed_at
    while sighted < game.changes and queued(history, sighted).shown_at[seat] <= game.now:
        change = queued(history, sighted)
        left_at = change.shown_at[seat] if change.top_at[0] == change.changed_at else left_at
        right_at = change.shown_at[seat] if change.top_at[1] == change.changed_at else right_at
        if not player.plays_ahead or player.hides_own_plays or not is_own_play(change, seat):
            changed_at = change.shown_at[seat]
        sighted += 1
    history[seat] = queued(history, sighted - 1)
    seen.top_at[0], seen.top_at[1], seen.sighted = left_at, right_at, sighted
    seen.flip_at += (seen.shown_at[seat] - seen.changed_at) * (seen.flip_at != NEVER)
    seen.changed_at = changed_at
    if not player.hides_own_plays:
        lay_own_tops(seen, queued(history, sighted - 1), seat, False)
        for number in range(sighted, game.changes):
            lay_own_tops(seen, queued(history, number), seat, True)


@compiled
def is_own_play(change: SeenTable, seat: int) -> bool:
    """Nothing changed but by the seat's own card, which is no news to it once it has landed."""
    for pile in range(2):
        if change.top_at[pile] == change.changed_at and change.top_by[pile] != seat:
            return False
    return True


@inlined
def lay_own_tops(seen: SeenTable, change: SeenTable, seat: int, is_news: bool) -> None:
    """A seat sees the cards that it has played itself at once."""
    for pile in range(2):
        own = -int(
            change.top_by[pile] == seat
        )  # All ones or none: a branch here would often be mispredicted.
        seen.tops[pile] ^= (seen.tops[pile] ^ change.tops[pile]) & own
        seen.top_by[pile] ^= (seen.top_by[pile] ^ seat) & own
        seen.top_at[pile] ^= (seen.top_at[pile] ^ change.top_at[pile]) & own
        seen.fitting[pile] ^= (seen.fitting[pile] ^ change.fitting[pile]) & own
        if is_news:
            is_played = own & (change.top_at[pile] == change.changed_at)
            seen.seen[np.uint64(max(0, rank(change.tops[pile])))] += is_played
            seen.flip_at = max(seen.flip_at, NEVER * is_played)


@compiled
def steady_until(game: GameState, history: Array) -> int:
    """Up to when both seats see nothing new, and clocks that simply run."""
    until = NEVER
    for seat in range(SEATS):
        seen: SeenTable = history[seat]
        if max(seen.top_at[0], seen.top_at[1]) > game.now:
            return game.now
        until = min(until, next_sighting(game, history, seat), seen.flip_at)
    return until
