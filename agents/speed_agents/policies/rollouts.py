"""Search: each move is tried in the same sampled worlds, with a scripted strategy in both seats."""

import random

import numpy as np

from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policies.strategies import scripted_action
from speed_env.engine import clock, lag
from speed_env.engine.chance import mix
from speed_env.engine.jit import compiled, entry_point
from speed_env.engine.sampling import sample_world
from speed_env.engine.simd import new_sight
from speed_env.engine.state import NEVER, ROUND_OVER, GameState, Sight
from speed_env.errors import one_of, whole_number
from speed_env.game import sampled_world
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, Move, action_of
from speed_env.view import View

MAX_WORLDS = 10**7
MAX_HORIZON = 1_000


def rollouts(
    view: View, n: int, rng: random.Random, *, horizon: int = 12, strategy: str = "hard", tick_ms: int = 10
) -> dict[Move, float]:
    """For each of `view.moves`, the viewer's mean lead in cards over `n` worlds from `Game.from_view`.

    The lead is counted after `horizon` more decisions, of both seats together, or at the round's end.
    """
    worlds, horizon = whole_number("n", n, 1, MAX_WORLDS), whole_number("horizon", horizon, 0, MAX_HORIZON)
    number = SCRIPTED[one_of("strategy", strategy, SCRIPTED)].policy.strategy or 0
    (games, _, sight), leads = sampled_world(view, rng, tick_ms), np.zeros(ACTIONS, np.int64)
    trial, key = games.copy(), rng.getrandbits(63)
    roll_out(games.rows, trial.rows, trial.histories, sight, key, worlds, horizon, number, leads)
    totals = leads.tolist()
    return {move: totals[action_of(move, "")] / worlds for move in view.moves}


@entry_point
def roll_out(
    worlds: Array,
    trials: Array,
    histories: Array,
    sights: Array,
    key: int,
    count: int,
    horizon: int,
    strategy: int,
    leads: Array,
) -> None:
    game, history, sight = trials[0], histories[0], sights[0]
    for world in range(count):
        sample_world(worlds[0], sight, mix(np.uint64(key), world))
        for action in range(1, ACTIONS):
            if sight.legal >> action & 1:
                trials[0] = worlds[0]
                lag.begin(game, history, False)
                clock.act(game, game, history, 0, action, True, 0.0)
                play_for(game, history, horizon, strategy, new_sight())
                leads[action] += game.players[1].cards_left - game.players[0].cards_left


@compiled
def play_for(game: GameState, history: Array, decisions: int, strategy: int, sight: Sight) -> None:
    while game.phase < ROUND_OVER:
        next_at = NEVER
        for seat in range(2):
            ask_at = clock.next_ask(game, history, seat)
            if ask_at > game.now:
                next_at = min(next_at, ask_at)
            elif not decisions:
                return
            else:
                decisions -= 1
                clock.act(
                    game,
                    game,
                    history,
                    seat,
                    scripted_action(game, history, seat, strategy, sight),
                    True,
                    0.0,
                )
        clock.run_tick(game, history, min(next_at, clock.next_event(game)))
