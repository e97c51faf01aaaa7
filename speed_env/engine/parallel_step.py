"""The compiled step of the PettingZoo env."""

from typing import Annotated, Protocol

from speed_env.engine.clock import act, is_asked, run_tick, run_to_ask, start_game
from speed_env.engine.encode import AHEAD, decode, encode, hold_back
from speed_env.engine.jit import entry_point
from speed_env.engine.lag import history_of
from speed_env.engine.log import note_throw
from speed_env.engine.rewards import lead, reward_since
from speed_env.engine.sight import look
from speed_env.engine.state import NEVER, OVER, Flag, Float, GameState, History, Int, Sight, dtype_of
from speed_env.support.arrays import Array

START = -1  # In place of an action: begin an episode.


class ParallelState(Protocol):
    game: GameState
    sights: Annotated[Array, Sight, 2]
    encodings: Annotated[Array, "i4", 2]
    is_delayed: Annotated[Array, "i1", 2]  # by `ObservationDelay`, a lag that is no part of the reflexes
    asked: Annotated[Array, "i1", 2]
    deck: Annotated[Array, "i1", 52]
    deck_size: Int
    shaping: Float
    skips_idle: Flag
    elapsed: Int


PARALLEL = dtype_of(ParallelState)


@entry_point
def step(
    envs: Array,
    histories: History,
    log: Array,
    first_action: int,
    second_action: int,
    first_observation: Array,
    second_observation: Array,
    first_mask: Array,
    second_mask: Array,
) -> tuple[float, bool]:
    """One step, or a reset. Gives the first seat's reward and whether the game is over."""
    env: ParallelState = envs[0]
    game, history = env.game, history_of(histories, 0)
    starting = first_action == START
    if starting:
        start_game(game, history, env.deck[: env.deck_size])
    else:
        for seat in range(2):
            if env.skips_idle and not env.asked[seat] and env.encodings[seat] == AHEAD:
                continue
            action = decode(env.sights[seat], env.encodings[seat], second_action if seat else first_action)
            if act(game, game, history, seat, action, env.asked[seat], 0.0):
                note_throw(log, game, seat, 0)
    started, earlier_lead = game.now, lead(game)
    if env.skips_idle:
        run_to_ask(game, history, NEVER)
    elif not starting:
        run_tick(game, history, game.now + game.rules.tick_ms)
    env.elapsed = game.now - started
    for seat in range(2):
        env.asked[seat] = is_asked(game, history, seat)
        look(game, history, seat, env.sights[seat])
        env.sights[seat].reflexes[0].lag_us *= not env.is_delayed[seat]
        env.sights[seat].reflexes[1].lag_us *= not env.is_delayed[1 - seat]
        observation, mask = (second_observation, second_mask) if seat else (first_observation, first_mask)
        encode(env.sights[seat], env.encodings[seat], observation, mask)
        if env.skips_idle and not env.asked[seat]:
            hold_back(env.encodings[seat], mask)
    return reward_since(game, earlier_lead, env.shaping), game.phase == OVER
