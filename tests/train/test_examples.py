import runpy
import sys

import pytest
import supersuit

import speed_env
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


def test_supersuits_copies_of_a_seeded_env_get_deals_of_their_own_in_the_documented_way():
    def first_deals():
        env = speed_env.parallel_env("quick")
        env.reset(seed=5)
        env = supersuit.pettingzoo_env_to_vec_env_v1(env)
        env = supersuit.concat_vec_envs_v1(env, 32, base_class="stable_baselines3")
        env.venv.reset(seed=1_000)
        return [row.tobytes() for row in env.reset()[::2]]

    assert len(set(first_deals())) == 32
    assert first_deals() == first_deals()
