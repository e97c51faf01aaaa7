"""The compiled step of `BatchEnv`.

On most ticks nothing happens, and an observation differs from the last only in its clocks. So a quiet tick
never touches its game: it writes the clocks from a memo, and the rest from a packed copy of the last
observations, unless those are still in place. With `quiet_until` at 0 a step takes the plain way.
"""

from typing import Annotated, Protocol

from speed_env.engine.clock import act, draw_reflexes, is_asked, next_event, run_tick, run_to_ask, start_game
from speed_env.engine.encode import (
    AHEAD,
    COMMON_SIZE,
    RELATIVE,
    RELATIVE_ACTIONS,
    RELATIVE_SIZE,
    SLOTS,
    SLOTS_SIZE,
    decode,
    encode,
    encode_clocks,
    hold_back,
)
from speed_env.engine.jit import compiled, entry_point, inlined
from speed_env.engine.lag import history_of, steady_until
from speed_env.engine.rewards import lead, reward_since
from speed_env.engine.sight import look, look_at_cards
from speed_env.engine.simd import new_sight, prefetch, read_quarters, write_copy, write_quarters
from speed_env.engine.state import NEVER, NOTHING, OVER, GameState, History, Int, Sight, dtype_of
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, WAIT

SLOTS_TAIL, RELATIVE_TAIL = SLOTS_SIZE - COMMON_SIZE, RELATIVE_SIZE - COMMON_SIZE


class SeatMemo(Protocol):
    chosen_at: Int  # NEVER with no card in flight
    flip_at: Int
    top_at: Annotated[Array, "i4", 2]


class Packed(Protocol):
    common: Annotated[Array, "f4", COMMON_SIZE]
    quarters: Annotated[Array, "i1", SLOTS_TAIL]  # the rest of an observation is all in quarters
    mask: Annotated[Array, "i1", ACTIONS]


class Memo(Protocol):
    now: Int  # ahead of the game's own clock while it is quiet, so that such ticks never touch the game
    quiet_until: Int
    tick_ms: Int
    seats: Annotated[Array, SeatMemo, 2]


MEMO, PACKED = dtype_of(Memo), dtype_of(Packed)
LOOK_AHEAD = 16


@entry_point
def step(
    games: Array,
    histories: History,
    memos: Array,
    packed: Array,
    starting: bool,
    deck: Array,
    choices: Array,
    actions: Array,
    encoding: int,
    shaping: float,
    observations: Array,
    masks: Array,
    rewards: Array,
    terminated: Array,
    final_observations: Array,
) -> int:
    """One tick of every game, or with `starting` a reset. Gives the number of games that ended.

    `packed` has no columns if the observations and masks are as the last step left them.
    """
    sight = new_sight()
    ended = 0
    for index in range(len(games)):
        soon = min(index + LOOK_AHEAD, len(games) - 1)
        if actions[soon, 0] | actions[soon, 1] | (not is_quiet(memos[soon])):
            prefetch(games[soon])
        game: GameState = games[index]
        memo, history, kept = memos[index], history_of(histories, index), packed[index]
        reward, over, thrown = 0.0, False, False
        if actions[index, 0] != WAIT or actions[index, 1] != WAIT:
            game.now = memo.now
            thrown = take_actions(game, history, actions[index], encoding, sight, False)
        if not (starting or thrown) and is_quiet(memo):
            memo.now += memo.tick_ms
            for seat in range(2):
                if len(kept):
                    unpack(kept[seat], encoding, observations[index, seat], masks[index, seat])
                write_clocks(memo, seat, observations[index, seat])
        else:
            if not starting:
                earlier_lead = lead(game)
                run_tick(game, history, memo.now + memo.tick_ms)
                reward, over = reward_since(game, earlier_lead, shaping), game.phase == OVER
            if over:
                observe(game, history, memo, kept, encoding, sight, final_observations[index], masks[index])
                game.episode += 1
                ended += 1
            if over or starting:
                draw_reflexes(game, choices)
                start_game(game, history, deck)
            observe(game, history, memo, kept, encoding, sight, observations[index], masks[index])
        rewards[index, 0], rewards[index, 1] = reward, 0 - reward
        terminated[index, 0] = terminated[index, 1] = over
    return ended


@entry_point
def step_to_asks(
    games: Array,
    histories: History,
    starting: bool,
    deck: Array,
    choices: Array,
    actions: Array,
    encoding: int,
    shaping: float,
    observations: Array,
    masks: Array,
    rewards: Array,
    terminated: Array,
    final_observations: Array,
    asked: Array,
    elapsed: Array,
) -> int:
    """As `step`, but each game runs on until one of its seats is asked."""
    sight = new_sight()
    ended = 0
    for index in range(len(games)):
        game, history = games[index], history_of(histories, index)
        reward, over, started = 0.0, False, game.now
        if not starting:
            take_actions(game, history, actions[index], encoding, sight, True)
            earlier_lead = lead(game)
            run_to_ask(game, history, NEVER)
            reward, over = reward_since(game, earlier_lead, shaping), game.phase == OVER
        elapsed_ms = game.now - started
        if over:
            observe_plainly(game, history, encoding, sight, final_observations[index], masks[index])
            game.episode += 1
            ended += 1
        if over or starting:
            draw_reflexes(game, choices)
            start_game(game, history, deck)
            run_to_ask(game, history, NEVER)
        observe_plainly(game, history, encoding, sight, observations[index], masks[index])
        rewards[index, 0], rewards[index, 1] = reward, 0 - reward
        for seat in range(2):
            terminated[index, seat], asked[index, seat] = over, is_asked(game, history, seat)
            elapsed[index, seat] = game.now if starting else elapsed_ms
            if not asked[index, seat]:
                hold_back(encoding, masks[index, seat])
    return ended


@compiled
def take_actions(
    game: GameState, history: History, actions: Array, encoding: int, sight: Sight, skips_idle: bool
) -> bool:
    thrown = False
    for seat in range(2):
        is_due = skips_idle and is_asked(game, history, seat)
        if game.players[seat].flight == WAIT and (is_due or not skips_idle or encoding != AHEAD):
            action = actions[seat]
            if action != WAIT and encoding != SLOTS:
                look_at_cards(game, history, seat, sight)
                action = decode(sight, encoding, action)
            thrown |= act(game, game, history, seat, action, is_due, 0.0)
    return thrown


@compiled
def observe_plainly(
    game: GameState, history: History, encoding: int, sight: Sight, observations: Array, masks: Array
) -> None:
    for seat in range(2):
        look(game, history, seat, sight)
        encode(sight, encoding, observations[seat], masks[seat])


@compiled
def observe(
    game: GameState,
    history: History,
    memo: Memo,
    packed: Array,
    encoding: int,
    sight: Sight,
    observations: Array,
    masks: Array,
) -> None:
    """Write both seats' observations afresh, and their memo, which holds only `slots` and `relative`."""
    memo.now, memo.quiet_until, memo.tick_ms = game.now, next_event(game), game.rules.tick_ms
    if history is not None and game.is_lagged:
        memo.quiet_until = min(memo.quiet_until, steady_until(game, history))
    if encoding > RELATIVE:
        memo.quiet_until = 0
        observe_plainly(game, history, encoding, sight, observations, masks)
        return
    for seat in range(2):
        player, kept, observation = game.players[seat], memo.seats[seat], observations[seat]
        look_at_cards(game, history, seat, sight)
        encode(sight, encoding, observation, masks[seat])
        if player.outcome != NOTHING:  # The next tick has to clear it.
            memo.quiet_until = 0
        kept.flip_at = game.now + sight.flip_in
        kept.top_at[0], kept.top_at[1] = game.now - sight.top_age[0], game.now - sight.top_age[1]
        kept.chosen_at = NEVER if player.flight == WAIT else player.chosen_at
        if len(packed):
            pack(packed[seat], encoding, observation, masks[seat])


@inlined
def is_quiet(memo: Memo) -> bool:
    return memo.now + memo.tick_ms < memo.quiet_until


@inlined
def pack(kept: Packed, encoding: int, observation: Array, mask: Array) -> None:
    write_copy(kept.common, 0, COMMON_SIZE, observation)
    if encoding == SLOTS:
        read_quarters(kept.quarters, 0, SLOTS_TAIL, observation[COMMON_SIZE:])
        write_copy(kept.mask, 0, ACTIONS, mask)
    else:
        read_quarters(kept.quarters, 0, RELATIVE_TAIL, observation[COMMON_SIZE:])
        write_copy(kept.mask, 0, RELATIVE_ACTIONS, mask)


@inlined
def unpack(kept: Packed, encoding: int, observation: Array, mask: Array) -> None:
    write_copy(observation, 0, COMMON_SIZE, kept.common)
    if encoding == SLOTS:
        write_quarters(observation, COMMON_SIZE, SLOTS_TAIL, kept.quarters)
        write_copy(mask, 0, ACTIONS, kept.mask)
    else:
        write_quarters(observation, COMMON_SIZE, RELATIVE_TAIL, kept.quarters)
        write_copy(mask, 0, RELATIVE_ACTIONS, kept.mask)


@inlined
def write_clocks(memo: Memo, seat: int, observation: Array) -> None:
    now, kept = memo.now, memo.seats[seat]
    flip_in, flight_age = max(0, kept.flip_at - now), max(0, now - kept.chosen_at)
    encode_clocks(flip_in, flight_age, now - kept.top_at[0], now - kept.top_at[1], observation)
