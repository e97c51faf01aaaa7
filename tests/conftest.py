import functools
import gc
import itertools
import os

# Before NumPy and torch load. The tests' workers fill the cores, where threads spin waiting for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Whichever library imports onnxruntime first.

import pytest
from hypothesis import HealthCheck, settings

from speed_agents.driver.live import LiveMatch
from speed_play.common import sound
from tests.play.window.driver import Driver

# The first example of a run may compile the engine, and a red CI should be the same red at home.
settings.register_profile(
    "speed", deadline=None, derandomize=True, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("speed")

sound.samples = functools.cache(sound.samples)  # Or each of some 300 windows synthesizes every sound again.
gc.set_threshold(50_000)


def pytest_collection_finish():
    """Collecting imports torch and more, whose objects every full garbage collection would visit."""
    gc.freeze()


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, tmp_path_factory, monkeypatch):
    """No test writes into the checkout, or touches a real player's records."""
    data = tmp_path_factory.getbasetemp() / "data"
    data.mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPEED_DATA_DIR", str(data))
    monkeypatch.setattr("platformdirs.user_downloads_path", lambda: tmp_path / "Downloads")
    _keep_the_environment_alike()
    yield
    if data.exists():
        data.rename(tmp_path_factory.mktemp("used") / "data")


def _keep_the_environment_alike():
    """Any change to it starts a new forker of bots' hosts, which takes most of a second."""
    os.environ["PYTEST_CURRENT_TEST"] = "speed"


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call():
    _keep_the_environment_alike()


@pytest.fixture(autouse=True)
def _threads_for_small_batches(monkeypatch):
    """So that `threads=` means threads, at the sizes that tests use."""
    monkeypatch.setattr("speed_env.support.slices.MIN_GAMES_A_THREAD", 1)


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
        def new_match(players, seed, **more):
            more["deck"] = deck or more["deck"]
            return LiveMatch(players, seed=next(seeds) if seed is None else seed, **more)

        monkeypatch.setattr("speed_play.window.table.game.LiveMatch", new_match)
        drivers.append(Driver(**options))
        return drivers[-1]

    yield open_game
    for driver in drivers:
        driver.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything is installed, so a skipped test is a failure."""
    report = yield
    if report.skipped and os.environ.get("SPEED_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped with SPEED_NO_SKIPS set: {report.longrepr}"
    return report
