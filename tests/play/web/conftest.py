import logging

import pytest

from tests.play.web.serving import deal


@pytest.fixture(autouse=True)
def _seeded_and_without_tracebacks(monkeypatch, caplog):
    deal(monkeypatch)
    yield
    assert [each.getMessage() for each in caplog.get_records("call") if each.levelno >= logging.ERROR] == []
