"""`speed page`: what it writes, and whom it refuses."""

import base64
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from speed_agents import load
from speed_agents.policies.policy_file import save_policy
from speed_env import Reflexes
from speed_env.rules import PRESETS
from speed_play.common import sound
from speed_play.page import media, players
from speed_play.page.facts import facts
from speed_play.page.menu import menu_with, rule_sets_with
from tests import SAMPLES
from tests.agents.helpers import refusal, speed, write_bot


def data_in(name):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(name).read_text("utf-8"))[1])


def save_champion(path, reflexes="hard"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    save_policy(Path(path), load("champion").policy, Reflexes.parse(reflexes))


def test_a_page_with_a_trained_policy_is_small_has_it_first_and_holds_no_path():
    save_champion("private/hard-1/best.npz")
    ran = speed("page", "private/hard-1/best.npz@600ms", "champion@600ms", "--out", "me.html")
    assert (ran.status, ran.out[:14]) == (0, "Wrote me.html ")
    assert Path("me.html").stat().st_size < 1_500_000
    assert "private/hard-1/best.npz@600ms is “hard-1”" in ran.out
    assert "private" not in Path("me.html").read_text("utf-8")
    menu = data_in("me.html")["menu"]
    labels = "hard-1, Champion at 0.6 s, Easy, Normal, Hard, Expert, Champion, Champion 2, Champion 3"
    assert (", ".join(entry["label"] for entry in menu), menu[0]["speeds"]["quick"]) == (labels, 600)


@pytest.mark.parametrize(
    ("player", "reason"),
    [
        ("search", "only scripted bots"),
        ("bot.py", "only scripted bots"),
        ("policy.onnx", "only scripted bots"),
        ("champion@hard,lag=100", "as in champion@hard"),
        ("late.npz", "100 ms late"),
        ("champion-3", "limit is 180,000"),
        ("hard@9s", "hold_limit_ms"),
        ("nobody", "unknown player"),
    ],
)
def test_a_player_that_it_cannot_run_exactly_is_refused_with_the_reason_and_none_of_its_code_runs(
    monkeypatch, player, reason
):
    monkeypatch.setattr(players, "MAX_WEIGHT_BYTES", 180_000)
    write_bot(Path("bot.py"), top="open('ran', 'w')")
    shutil.copy(SAMPLES / "policy-v1.onnx", "policy.onnx")
    save_champion("late.npz", "hard,lag=100")
    assert reason in refusal("page", player)
    assert not any(map(Path.exists, (Path("speed.html"), Path("ran"))))


def test_a_name_that_no_browser_would_open_is_refused():
    assert "must end in .html" in refusal("page", "--out", "game")


@pytest.mark.parametrize(
    ("home", "house_rules", "on_the_server"),
    [
        ("server", {"same_rank": True}, {"Hard at 0.25 s", "Search"}),
        ("server", {"play_ahead": True}, None),
        ("study", {}, None),
    ],
)
def test_a_served_page_runs_whom_it_can_unless_the_games_are_kept(home, house_rules, on_the_server):
    data = facts(menu_with(["hard@hard,lag=50"]), rule_sets_with(house_rules), home)
    labels = {entry["label"] for entry in data["menu"]}
    assert {entry["label"] for entry in data["menu"] if not entry["players"]} == (on_the_server or labels)
    assert home != "study" or not any("layers" in policy for policy in data["policies"].values())


def test_namesakes_and_copies_each_have_a_name_and_an_id_of_their_own():
    long = "ppo-relative-selfplay-lr3e-4-gamma0.99-seed"
    paths = ["a/final.npz", "b/final.npz", f"{long}1.npz", f"{long}2.npz"]
    for path in paths:
        save_champion(path)
    data = facts(menu_with([*paths, "hard@300ms", "hard@300ms,jitter=0"]), PRESETS, "file")
    names = ["final.npz (A)", "final.npz (B)", *(f"ppo-relative-se…ma0.99-seed{n}.npz" for n in "12")]
    assert [entry["label"] for entry in data["menu"][:6]] == [
        *names,
        "Hard at 0.3 s (A)",
        "Hard at 0.3 s (B)",
    ]
    assert [data["players"][entry["players"]["quick"]]["label"] for entry in data["menu"][:4]] == names


def test_a_policy_that_is_trained_further_under_one_name_gets_another_id():
    ids = set()
    for name in ("champion", "champion-2"):
        save_policy(Path("best.npz"), load(name).policy, Reflexes(300))
        ids.add(facts(menu_with(["best.npz"]), PRESETS, "file")["menu"][0]["players"]["quick"])
    assert len(ids) == 2


@pytest.mark.parametrize("name", ["snap", "win", "lock"])
def test_a_sound_is_about_as_loud_as_the_windows(name):
    packed = media.sounds()
    roots = np.frombuffer(base64.b64decode(packed["waves"][name]), np.int8) / 127
    loudness = np.std(packed["peak"] * roots * np.abs(roots))
    assert loudness == pytest.approx(np.std(sound.samples(name) / 32_767), rel=0.15)
