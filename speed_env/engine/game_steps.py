"""The compiled steps with which a replay is played back."""

from speed_env.engine.clock import can_throw, forfeit, next_event, run_tick, start_game, throw
from speed_env.engine.jit import entry_point
from speed_env.engine.sight import look
from speed_env.engine.state import GameState
from speed_env.support.arrays import Array


@entry_point
def start(games: Array, deck: Array) -> None:
    start_game(games[0], deck)


@entry_point
def run_next_tick(games: Array, until: int) -> None:
    """Run the next tick at which something happens, or `until` if that comes first."""
    game: GameState = games[0]
    run_tick(game, min(next_event(game), until))


@entry_point
def throw_card(games: Array, seat: int, action: int, delay: int) -> bool:
    game: GameState = games[0]
    if not can_throw(game, game.players[seat], action):
        return False
    throw(game, game.players[seat], action, delay)
    return True


@entry_point
def give_up(games: Array, seat: int) -> None:
    forfeit(games[0], seat)


@entry_point
def look_from(games: Array, seat: int, sights: Array) -> None:
    look(games[0], seat, sights[0])
