import itertools

import pytest

from speed_agents.live import LiveMatch
from tests.play.driver import Driver


@pytest.fixture(autouse=True)
def _no_real_window_or_sound(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")


@pytest.fixture
def launch(monkeypatch):
    """Opens the game as `speed play` would. With `deck`, every game's first round is dealt from it.

    Games that would have a random seed get the same ones on every run.
    """
    drivers, seeds = [], itertools.count(1_000)

    def open_game(deck=None, **options) -> Driver:
        def new_match(players, seed, **terms):
            return LiveMatch(players, seed=next(seeds) if seed is None else seed, deck=deck, **terms)

        monkeypatch.setattr("speed_play.table.game.LiveMatch", new_match)
        drivers.append(Driver(**options))
        return drivers[-1]

    yield open_game
    for driver in drivers:
        driver.close()
