import copy
import os
import pickle
from pathlib import Path

import gymnasium
import pytest

from speed_agents import evaluate, load
from tests.agents.helpers import tournament, write_bot, write_files
from tests.processes import python

FIRST = "return view.moves[0]"


def wins_on_both_paths(bot):
    (row,) = tournament(bot, "hard", "--reflexes", "hard", "--games", 4, "--seed", 1, "--move-timeout", 100)[
        "pairings"
    ]
    assert row["a_forfeits"] == 0
    return row["a_wins"], evaluate(bot, reflexes="hard", games=4, seed=1).wins


@pytest.fixture
def expected():
    return wins_on_both_paths(write_bot(Path("plain.py"), FIRST))


@pytest.mark.parametrize("where", ["top", "init", "choose"])
def test_a_bot_finds_its_files_from_any_folder_and_leaves_ours_as_it_was(where, expected, tmp_path):
    parts = {"choose": FIRST} | {where: "open('weights.json').close()\n" + FIRST * (where == "choose")}
    write_files("ann", {"weights.json": "[]"})
    assert wins_on_both_paths(write_bot(Path("ann/bot.py"), **parts)) == expected
    assert os.getcwd() == str(tmp_path)


def test_a_frozen_dataclass_is_a_bot(expected):
    source = """
        from dataclasses import dataclass
        from speed_agents import Bot
        @dataclass(frozen=True, slots=True)
        class Frozen(Bot):
            place: int = 0
            def choose(self, view):
                self.rng.random()
                return view.moves[self.place]
    """
    assert wins_on_both_paths(write_files(".", {"frozen.py": source}) / "frozen.py") == expected


def test_a_bot_may_use_a_spawn_pool(expected):
    top = """
        import functools, multiprocessing
        def first(moves): return moves[0]
        @functools.cache
        def place():
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                return pool.apply(first, [[0]])
    """
    assert wins_on_both_paths(write_bot(Path("ann/bot.py"), "return view.moves[place()]", top)) == expected


def test_an_env_whose_opponent_holds_its_helpers_object_goes_on_after_pickling():
    choose = "self.notes.seen += 1; return view.moves[self.notes.seen % len(view.moves)]"
    write_bot(Path("ann/bot.py"), choose, "import helper", "self.notes = helper.Notes()")
    write_files("ann", {"helper.py": "class Notes:\n    seen = 0"})
    env = gymnasium.make("Speed-v0", opponent=load("ann/bot.py@hard"))
    env.reset(seed=1)
    going_on = "[env.step(env.unwrapped.action_masks().argmax())[0].tolist() for _ in range(5)]"
    eval(going_on, {"env": env})
    Path("env.pickle").write_bytes(pickle.dumps(env))
    elsewhere = python("-c", f"import pickle; env = pickle.load(open('env.pickle', 'rb')); print({going_on})")
    copies = (copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env)
    assert {str(eval(going_on, {"env": each})) for each in copies} == {elsewhere.strip()}
