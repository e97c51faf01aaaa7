import functools
import gc
import itertools
import os
from pathlib import Path

# Before NumPy and torch load. The tests' workers fill the cores, where threads spin waiting for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Whichever library imports onnxruntime first.

import jinja2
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


def _once_a_template(compile_template):
    """Or each of some 200 reports compiles its templates again."""
    compiled = {}

    def compile_once(environment, *arguments):
        if arguments not in compiled:
            compiled[arguments] = compile_template(environment, *arguments)
        return compiled[arguments]

    return compile_once


sound.samples = functools.cache(sound.samples)  # Or each of some 300 windows synthesizes every sound again.
jinja2.Environment.compile = _once_a_template(jinja2.Environment.compile)
gc.set_threshold(50_000)


def pytest_collection_finish():
    """Collecting imports torch and more, whose objects every full garbage collection would visit."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _variables(tmp_path_factory):
    """No real records, window or sound, for shared fixtures too."""
    variables = {
        "SPEED_DATA_DIR": str(tmp_path_factory.getbasetemp() / "data"),
        "SDL_VIDEODRIVER": "dummy",
        "SDL_AUDIODRIVER": "dummy",
    }
    os.environ.update(variables)
    return variables


@pytest.fixture(autouse=True)
def _own_folders(_variables, tmp_path, tmp_path_factory, monkeypatch):
    """No test writes into the checkout, or finds what another has left."""
    os.environ.update(_variables)
    data = Path(_variables["SPEED_DATA_DIR"])
    data.mkdir(exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_downloads_path", lambda: tmp_path / "Downloads")
    yield
    if data.exists():
        data.rename(tmp_path_factory.mktemp("used") / "data")


def _keep_the_environment_alike():
    """Any change to it starts a new forker of bots' hosts, which takes most of a second."""
    os.environ["PYTEST_CURRENT_TEST"] = "speed"


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup():
    _keep_the_environment_alike()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call():
    _keep_the_environment_alike()


@pytest.fixture(autouse=True)
def _threads_for_small_batches(monkeypatch):
    """So that `threads=` means threads, at the sizes that tests use."""
    monkeypatch.setattr("speed_env.support.slices.MIN_GAMES_A_THREAD", 1)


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
