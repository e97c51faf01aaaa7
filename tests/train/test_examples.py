import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import supersuit

import speed_env
import speed_play
from speed_agents import load
from speed_agents.driver.live import LiveMatch
from speed_env import Rules
from tests import ROOT

EXAMPLES = ROOT / "examples"


@pytest.fixture
def run_example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        names = runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        printed = re.search(r"wins ([\d.]+)% against hard \(250ms,chain=150\): 95%", capsys.readouterr().out)
        return names | {"per_cent": float(printed[1])}

    return run


@pytest.mark.long
def test_maskable_ppo_learns_on_the_vec_env_to_beat_hard(run_example):
    assert run_example("maskable_ppo.py", 400_000)["per_cent"] > 51  # Four seeds won 53.9 to 54.4.


def test_maskable_ppo_learns_on_both_seats(run_example):
    names = run_example("both_seats.py", 30_000)
    buffer = names["model"].rollout_buffer
    assert np.take_along_axis(buffer.action_masks, buffer.actions.astype(int), axis=-1).all()
    assert (buffer.rewards[:, ::2] == -buffer.rewards[:, 1::2]).all()
    assert buffer.rewards.any()


@pytest.mark.long
def test_torchrl_learns_with_the_masks_of_the_right_game(run_example):
    pytest.importorskip("torchrl")
    rollout = run_example("torchrl_ppo.py", 60_000)["rollout"]
    held = rollout["observation"][..., [29, 18, 42, 31]] > 0
    assert (rollout["action_mask"][..., 1:].bool() == held).all()
    assert rollout["next", "done"].any()


def test_a_clone_learns_from_replay_files_to_play_as_their_player_did(run_example):
    record = run_example("clone_from_replays.py", "--record", 2)["recorded"]
    for seed in range(120):
        record(load("expert"), seed).save(f"{seed}.json")
    assert run_example("clone_from_replays.py", *Path().glob("*.json"))["per_cent"] > 53


@pytest.mark.long
def test_a_recurrent_learner_comes_back_as_an_onnx_player_with_a_memory(run_example):
    run_example("recurrent_ppo.py", 30_000)
    assert load("recurrent/policy.onnx").policy.state_size == 64


@pytest.mark.long
def test_ppo_learns_through_supersuit_to_win_a_quarter_of_its_rounds_against_hard(run_example):
    assert run_example("pettingzoo_supersuit.py", 60_000)["per_cent"] > 25  # Untrained, it wins about 5.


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
