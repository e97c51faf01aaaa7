"""Search: each move is tried in the same sampled worlds, with a scripted strategy in both seats."""

import random
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from speed_agents.policies.catching_up import sample_present
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policies.strategies import choose
from speed_env.engine import clock, lag
from speed_env.engine.chance import POLICY, mix, stream
from speed_env.engine.jit import compiled, entry_point
from speed_env.engine.sampling import sample_world
from speed_env.engine.sight import look_at_cards
from speed_env.engine.simd import new_sight
from speed_env.engine.state import NEVER, ROUND_OVER, GameState, Sight
from speed_env.errors import InputError, flag, one_of, shown, whole_number
from speed_env.game import sampled_world
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, WAIT, Move, action_of
from speed_env.view import View

MAX_WORLDS = 10**7
MAX_HORIZON = 1_000


class Plan(NamedTuple):
    actions: int  # a bit for each that is tried
    horizon: int
    strategies: tuple[int, int]  # by seat


def rollouts(
    view: View,
    n: int,
    rng: random.Random,
    *,
    horizon: int = 12,
    strategy: str = "hard",
    tick_ms: int = 10,
    moves: Iterable[Move | None] | None = None,
    opponent: str | None = None,
    catch_up: bool = False,
) -> dict[Any, float]:
    """For each of `moves`, or else of `view.moves`, the viewer's mean lead in cards over `n` sampled worlds.

    The lead is counted after `horizon` more decisions at which a card fits, of both seats together, or at the
    round's end. `opponent` is the other seat's strategy, if it differs. With `catch_up`, it has first played
    on as far as the viewer cannot know.
    """
    worlds, horizon = whole_number("n", n, 1, MAX_WORLDS), whole_number("horizon", horizon, 0, MAX_HORIZON)
    own = SCRIPTED[one_of("strategy", strategy, SCRIPTED)].policy
    other = own if opponent is None else SCRIPTED[one_of("opponent", opponent, SCRIPTED)].policy
    (games, _, sight), leads = sampled_world(view, rng, tick_ms), np.zeros(ACTIONS, np.int64)
    if other.plays_ahead:
        games.let_play_ahead((view.plays_ahead, True))
    if isinstance(moves, Move) or not isinstance(moves, Iterable | None):
        raise InputError(f"moves must be a list of moves, not {shown(moves)}")
    actions = {move: action_of(move, "moves holds") for move in (view.moves if moves is None else moves)}
    trial, key = games.copy(), rng.getrandbits(63)
    plan = Plan(
        sum({1 << each for each in actions.values()}), horizon, (own.strategy or 0, other.strategy or 0)
    )
    arrays = games.rows, games.histories, trial.rows, trial.histories
    roll_out(*arrays, sight, key, worlds, flag("catch_up", catch_up), plan, leads)
    totals = leads.tolist()
    return {move: totals[action] / worlds for move, action in actions.items()}


@entry_point
def roll_out(
    worlds: Array,
    histories: Array,
    trials: Array,
    trial_histories: Array,
    sights: Array,
    key: int,
    count: int,
    catches_up: bool,
    plan: Plan,
    leads: Array,
) -> None:
    for world in range(count):
        if catches_up:
            sample_present(worlds[0], histories[0], sights[0], mix(np.uint64(key), world))
        else:
            sample_world(worlds[0], sights[0], mix(np.uint64(key), world))
            lag.begin(worlds[0], histories[0], False)
        try_each(worlds, histories[0], trials, trial_histories[0], 0, plan, leads)


@compiled
def try_each(
    worlds: Array, past: Array, trials: Array, history: Array, seat: int, plan: Plan, leads: Array
) -> None:
    """Add the seat's lead after each of the plan's actions, in the first world."""
    game = trials[0]
    for action in range(ACTIONS):
        if plan.actions >> action & 1:
            trials[0] = worlds[0]
            for place in range(min(len(past), lag.SEATS + game.changes) if game.is_lagged else 0):
                history[place] = past[place]
            clock.act(game, game, history, seat, action, True, 0.0)
            play_for(game, history, plan.horizon, plan.strategies, new_sight())
            leads[action] += game.players[1 - seat].cards_left - game.players[seat].cards_left


@compiled
def play_for(
    game: GameState, history: Array, decisions: int, strategies: tuple[int, int], sight: Sight
) -> None:
    while game.phase < ROUND_OVER:
        next_at = NEVER
        for seat in range(2):
            ask_at = clock.next_ask(game, history, seat)
            if ask_at <= game.now:
                look_at_cards(game, history, seat, sight)
                key = stream(game, POLICY + seat)
                action = choose(strategies[seat], sight, game.rules.wrap, game.rules.same_rank, key)
                decisions -= sight.legal != 1 << WAIT
                if decisions < 0:
                    return
                clock.act(game, game, history, seat, action, True, 0.0)
                ask_at = clock.next_ask(game, history, seat)
            next_at = min(next_at, ask_at)
        clock.run_tick(game, history, min(next_at, clock.next_event(game)))
