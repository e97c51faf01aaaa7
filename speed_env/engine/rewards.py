"""Rewards, all from the first seat's side."""

from speed_env.engine.jit import inlined
from speed_env.engine.state import NONE, OVER, GameState
from speed_env.errors import number


def check_shaping(shaping: object) -> float:
    return number("shaping", shaping, 0, 100)


@inlined
def lead(game: GameState) -> int:
    """How many more cards the first seat has shed than the second, over the whole game."""
    return int(game.players[0].shed - game.players[1].shed)


@inlined
def result(game: GameState) -> int:
    """1 for a game that was won, -1 for one that was lost, 0 for a draw or a game that goes on."""
    return 0 if game.phase != OVER or game.winner == NONE else 1 - 2 * game.winner


@inlined
def reward_since(game: GameState, earlier_lead: int, shaping: float) -> float:
    return result(game) + shaping * (lead(game) - earlier_lead)
