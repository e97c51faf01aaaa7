import shutil

import pytest

from tests.train.helpers import speed, tiny


@pytest.fixture(autouse=True)
def _command_to_print(monkeypatch):
    monkeypatch.setenv("SPEED_COMMAND", "bin/speed")


@pytest.fixture(scope="session")
def league_run(tmp_path_factory):
    """A finished league run of four stages. No test may change it."""
    folder = tmp_path_factory.mktemp("league") / "run"
    assert speed("train", *tiny(league=True), "--out", folder) == 0
    return folder


@pytest.fixture
def run(league_run, tmp_path):
    """A copy of that run."""
    return shutil.copytree(league_run, tmp_path / "run")
