import functools

import pytest

from speed_agents.live import LiveMatch
from tests.play.driver import Driver


@pytest.fixture(autouse=True)
def _no_real_window_or_sound(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")


@pytest.fixture
def launch(monkeypatch):
    """Opens the game as `speed play` would. With `deck`, every game's first round is dealt from it."""
    drivers = []

    def open_game(deck=None, **options) -> Driver:
        if deck is not None:
            monkeypatch.setattr("speed_play.table.game.LiveMatch", functools.partial(LiveMatch, deck=deck))
        drivers.append(Driver(**options))
        return drivers[-1]

    yield open_game
    for driver in drivers:
        driver.close()
