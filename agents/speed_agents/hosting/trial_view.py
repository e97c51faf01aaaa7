"""A first choice from a game that counts for nothing, on which to try something out."""

import functools

from speed_env.game import Game
from speed_env.view import View


@functools.cache
def trial_view(seed: int) -> View:
    game = Game(reflexes="normal", seed=seed)
    while not game.asked:
        game.advance()
    return game.view(game.asked[0])
