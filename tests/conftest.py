import os

import pytest
from hypothesis import HealthCheck, settings

# The first example of a run may compile the engine, and a red CI should be the same red at home.
settings.register_profile(
    "speed", deadline=None, derandomize=True, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("speed")


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path_factory, monkeypatch):
    """No test reads or writes a real player's records."""
    monkeypatch.setenv("SPEED_DATA_DIR", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(autouse=True)
def _threads_for_small_batches(monkeypatch):
    """So that `threads=` means threads, at the sizes that tests use."""
    monkeypatch.setattr("speed_env.slices.MIN_GAMES_A_THREAD", 1)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything is installed, so a skipped test is a failure."""
    report = yield
    if report.skipped and os.environ.get("SPEED_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped with SPEED_NO_SKIPS set: {report.longrepr}"
    return report
