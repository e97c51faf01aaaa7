import runpy
import sys

import pytest

import speed_play
from speed_agents.driver.live import LiveMatch
from speed_env import Rules
from tests import ROOT

EXAMPLES = ROOT / "examples"


@pytest.fixture
def run_example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        names = runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        assert "against hard (250ms,chain=150): 95% interval" in capsys.readouterr().out
        return names

    return run


def test_maskable_ppo_trains_on_the_vec_env_to_a_measured_win_rate(run_example):
    assert run_example("maskable_ppo.py", 8_000)["model"].num_timesteps >= 8_000


def test_ppo_trains_through_supersuit_to_a_measured_win_rate(run_example):
    pytest.importorskip("supersuit")
    assert run_example("pettingzoo_supersuit.py", 2_000)["model"].num_timesteps >= 2_000


def test_an_own_algorithm_learns_on_the_batch_and_is_then_played_against(run_example, monkeypatch):
    matches = []

    def play(opponent):
        matches.append(match := LiveMatch([opponent, opponent], Rules.preset("quick"), 1, patience_s=None))
        while match.table.phase != "over":
            match.advance_to(match.now_ms + 60_000)
        match.close()

    monkeypatch.setattr(speed_play, "play", play)
    weights = run_example("own_algorithm.py", "--updates", 10, "--games", 200)["weights"]
    assert weights[:, 0].sum() < 0, "it should have learnt that waiting loses"
    assert [match.failure for match in matches] == [None]
