import sys

import numba
import pytest

from speed_play.commands.compile_notice import compile_notice


@pytest.mark.parametrize(("is_terminal", "notices"), [(True, 1), (False, 0)])
def test_compiling_is_explained_once_and_only_at_a_terminal(is_terminal, notices, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with compile_notice():
        assert [numba.njit(lambda: 1)(), numba.njit(lambda: 2)()] == [1, 2]
    assert capsys.readouterr().err.count("Compiling the rules") == notices
