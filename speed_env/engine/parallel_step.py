"""The compiled step of the PettingZoo env, with the delayed table and the skipping that wrappers turn on."""

from typing import Annotated, Protocol

from speed_env.engine.cards import rank
from speed_env.engine.clock import act, is_asked, next_ask, next_event, run_tick, start_game
from speed_env.engine.encode import decode, encode
from speed_env.engine.jit import compiled, entry_point, inlined
from speed_env.engine.log import note_throw
from speed_env.engine.rewards import lead, reward_since
from speed_env.engine.sight import look
from speed_env.engine.state import (
    DEALT,
    NEVER,
    OVER,
    ROUND_OVER,
    Flag,
    Float,
    GameState,
    Int,
    Sight,
    dtype_of,
)
from speed_env.support.arrays import Array

START = -1  # In place of an action: begin an episode.


class ParallelState(Protocol):
    game: GameState
    perceived: Annotated[Array, GameState, 2]  # the game as each seat takes it to be, when tables are delayed
    sights: Annotated[Array, Sight, 2]
    encodings: Annotated[Array, "i4", 2]
    lags: Annotated[Array, "i4", 2]
    asked: Annotated[Array, "i1", 2]
    deck: Annotated[Array, "i1", 52]
    deck_size: Int
    shaping: Float
    skips_idle: Flag
    shows_own_plays: Flag
    remembered: Int  # tables put into the history in this round
    elapsed: Int


PARALLEL = dtype_of(ParallelState)


@entry_point
def step(
    envs: Array,
    history: Array,
    log: Array,
    first_action: int,
    second_action: int,
    first_observation: Array,
    second_observation: Array,
    first_mask: Array,
    second_mask: Array,
) -> tuple[float, bool]:
    """One step, or a reset. Gives the first seat's reward and whether the game is over.

    `history` is a ring of this round's tables, one for each change. It is empty when no seat lags.
    """
    env: ParallelState = envs[0]
    game = env.game
    starting = first_action == START
    if starting:
        start_game(game, env.deck[: env.deck_size])
        perceive(env, history)
    else:
        for seat in range(2):
            action = decode(env.sights[seat], env.encodings[seat], second_action if seat else first_action)
            if act(game, game, seat, action, env.asked[seat]):
                note_throw(log, game, seat)
    started, earlier_lead = game.now, lead(game)
    must_move = not starting
    while game.phase != OVER and (must_move or (env.skips_idle and not env.asked[0] and not env.asked[1])):
        must_move = False
        run_tick(game, next_stop(env, history) if env.skips_idle else game.now + game.rules.tick_ms)
        perceive(env, history)
    env.elapsed = game.now - started
    for seat in range(2):
        look(as_seen(env, history, seat), seat, env.sights[seat])
        observation, mask = (second_observation, second_mask) if seat else (first_observation, first_mask)
        encode(env.sights[seat], env.encodings[seat], observation, mask)
    return reward_since(game, earlier_lead, env.shaping), game.phase == OVER


@inlined
def as_seen(env: ParallelState, history: Array, seat: int) -> GameState:
    return env.perceived[seat] if history.size else env.game


@compiled
def perceive(env: ParallelState, history: Array) -> None:
    """After a tick: remember a changed table, and work out what each seat sees and whether it is asked."""
    game = env.game
    if history.size:
        if game.happened & DEALT:
            env.remembered = 0
        if game.changed_at == game.now or game.phase >= ROUND_OVER:
            history[env.remembered % history.size] = game
            env.remembered += 1
    for seat in range(2):
        if history.size:
            delay_table(env, history, seat)
        seen = as_seen(env, history, seat)
        env.asked[seat] = is_asked(seen, seen.players[seat])


@inlined
def shown_entry(env: ParallelState, history: Array, seat: int) -> int:
    """The newest table that is old enough for the seat to see; at first, the round's opening one."""
    entry = env.remembered - 1
    while entry > 0 and history[entry % history.size].now + env.lags[seat] > env.game.now:
        entry -= 1
    return entry


@compiled
def delay_table(env: ParallelState, history: Array, seat: int) -> None:
    """An earlier table with its clocks moved up to now, and the seat's own cards as they are now."""
    game, entry = env.game, shown_entry(env, history, seat)
    env.perceived[seat] = history[entry % history.size]
    seen: GameState = env.perceived[seat]
    rounds_won = seen.players[seat].rounds_won
    seen.players[seat] = game.players[seat]
    seen.players[seat].rounds_won = rounds_won
    shift = min(env.lags[seat], game.now - game.round_started_at)
    seen.now = game.now
    seen.top_at[0] += shift
    seen.top_at[1] += shift
    if entry:
        seen.changed_at += shift
    if seen.flip_at != NEVER:
        seen.flip_at += shift
    if env.shows_own_plays:
        for later in range(entry, env.remembered):
            lay_own_top(seen, history[later % history.size], seat, later > entry)


@inlined
def lay_own_top(seen: GameState, table: GameState, seat: int, is_news: bool) -> None:
    """Show a top that the seat played itself, without delay."""
    for pile in range(2):
        if table.top_by[pile] == seat:
            seen.tops[pile], seen.top_by[pile] = table.tops[pile], seat
            seen.top_at[pile], seen.fitting[pile] = table.top_at[pile], table.fitting[pile]
            if is_news and table.top_at[pile] == table.now:
                seen.seen[rank(table.tops[pile])] += 1
                seen.flip_at = NEVER


@compiled
def next_stop(env: ParallelState, history: Array) -> int:
    """The next tick at which anything happens, a seat is asked or a delayed table comes into sight."""
    game = env.game
    stop = next_event(game)
    for seat in range(2):
        stop = min(stop, next_ask(as_seen(env, history, seat), game.players[seat]))
        if history.size:
            coming = shown_entry(env, history, seat) + 1
            if coming < env.remembered:
                stop = min(stop, history[coming % history.size].now + env.lags[seat])
    return max(stop, game.now + game.rules.tick_ms)
