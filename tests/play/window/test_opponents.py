"""Trained and user-written opponents, well behaved or not."""

import shutil
import threading
import time

import pytest

from speed_agents import Bot, from_function
from speed_env import Reflexes
from tests import CHAMPION, SAMPLES
from tests.games import COLLISION
from tests.play.window import decks

BOT = """
import pathlib, speed_agents
pathlib.Path(__file__).with_suffix(".ran").touch()
class Mine(speed_agents.Bot):
    def choose(self, view):
        {}
"""


def opponent_of(game):
    return game.game.match.players[1]


def wait_for_a_thinker(game, condition):
    """A policy on another thread needs real time, which frames of a chosen length do not give it."""
    for _ in range(3_000):
        if condition():
            return
        time.sleep(0.01)
        game.frame(ms=10)
    raise AssertionError(game.words)


def test_the_menu_lists_the_champion_and_the_users_runs_and_remembers_the_choice(
    launch, tmp_path, monkeypatch
):
    policy = tmp_path / "runs" / "my-run" / "best.npz"
    policy.parent.mkdir(parents=True)
    shutil.copy(CHAMPION, policy)
    monkeypatch.chdir(tmp_path)
    game = launch(COLLISION)
    game.click("More opponents")
    game.click("Player: champion-2")
    assert game.app.opponent.source == "champion-2"
    game.click(f"Player: {policy.resolve()}")
    game.press("escape", "enter")
    assert game.says("my-run")
    game.wait_until(lambda: game.table.seats[1].cards_left < 20)
    game.close()

    monkeypatch.chdir(tmp_path.parent)
    again = launch()
    assert again.says("my-run at ")
    again.close()
    policy.unlink()
    without = launch()
    assert without.says("Your last opponent could not be loaded")
    without.click("Play")
    assert opponent_of(without).name == "quick-easy"


@pytest.mark.parametrize("name", ["expert", "search", "champion-2"])
def test_a_strong_player_that_was_given_by_name_is_listed_plays_and_is_remembered(launch, name):
    game = launch(COLLISION, opponent=name, rules="quick")
    for control in ("Level", f"Player: {name}", "Done"):
        game.click(control)
    game.wait_until(lambda: game.table.seats[1].cards_left < 20)
    assert (opponent_of(game).name, game.game.match.failure) == (name, None)
    game.close()
    assert launch().app.opponent.source == name


def test_a_dropped_onnx_policy_plays(launch, tmp_path):
    game = launch(COLLISION)
    game.drop(shutil.copy(SAMPLES / "policy-v1.onnx", tmp_path / "gift.onnx"))
    game.click("Play")
    wait_for_a_thinker(game, lambda: game.table.seats[1].cards_left < 20)
    assert opponent_of(game).name.endswith("gift.onnx")


def test_a_dropped_policy_becomes_the_opponent(launch, tmp_path):
    game = launch()
    game.drop(shutil.copy(CHAMPION, tmp_path / "gift.npz"))
    assert game.says("gift.npz is now your opponent")
    game.click("Play")
    assert opponent_of(game).name.endswith("gift.npz")


@pytest.mark.parametrize(
    ("name", "saying"), [("broken.npz", "broken.npz"), ("cat.png", "is not a policy"), ("x.json", "x.json")]
)
def test_a_dropped_file_that_cannot_be_used_says_why_and_changes_nothing(launch, tmp_path, name, saying):
    (tmp_path / name).write_text("nonsense")
    game = launch()
    game.drop(tmp_path / name)
    assert saying in game.app.notices.waiting[0]
    assert (game.app.opponent.source, len(game.app.screens)) == ("easy", 1)


def test_a_dropped_program_runs_only_after_a_yes_and_is_not_remembered(launch, tmp_path):
    path = tmp_path / "bot.py"
    path.write_text(BOT.format("return view.moves[0]"))
    game = launch(COLLISION)
    for refusal in ("enter", "escape"):
        game.drop(path)
        assert game.says("Run this file?")
        game.press(refusal)
    assert not path.with_suffix(".ran").exists()
    game.drop(path)
    game.click("Run it")
    game.click("Play")
    wait_for_a_thinker(game, lambda: game.table.seats[1].cards_left < 20)
    game.close()
    assert launch().app.opponent.source == "easy"


def test_a_bot_file_that_kills_its_process_ends_the_game_but_not_the_window(launch, tmp_path):
    path = tmp_path / "bot.py"
    path.write_text(BOT.format("import os; os._exit(3)"))
    game = launch(COLLISION, opponent=f"{path}:Mine@400ms")
    assert opponent_of(game).reflexes == Reflexes(400)
    wait_for_a_thinker(game, lambda: game.table_screen.result)
    assert game.says("Mine stopped")
    assert "exited with status 3" in game.table_screen.result.remark
    assert game.app.records.games() == []


def test_a_policy_held_in_python_plays(launch):
    mine = from_function(lambda observations, masks: masks[:, 1:].argmax(axis=1) + 1)
    game = launch(COLLISION, opponent=mine)
    wait_for_a_thinker(game, lambda: game.table.seats[1].cards_left < 20)
    assert game.rank_on(0) == 5


def test_a_policy_that_raises_is_reported_and_the_game_does_not_count(launch):
    class Crasher(Bot):
        def choose(self, view):
            raise KeyError("no\0such\ncard")

    game = launch(COLLISION, opponent=Crasher)
    wait_for_a_thinker(game, lambda: game.table_screen.result)
    assert game.says("This game does not count")
    assert game.says("KeyError")
    assert game.app.records.games() == []
    game.press("escape")
    assert "Play" in game.controls


def test_a_policy_that_never_answers_holds_up_neither_the_clock_nor_your_cards(launch):
    released = threading.Event()

    class Sleeper(Bot):
        def choose(self, view):
            released.wait()

    game = launch(COLLISION, opponent=Sleeper)
    game.wait(1_000)
    game.press("1")
    released.set()
    assert (game.table.seats[0].cards_left, game.table.now_ms) == (19, 1_020)


def test_an_opponent_too_slow_for_the_hold_limit_is_refused_with_the_reason(launch):
    game = launch(decks.ONE_EACH, opponent="easy@9000ms")
    assert game.says("The game could not start")
    assert "hold_limit_ms" in game.app.notices.waiting[0]
    game.click("Level: Easy")
    game.click("Play")
    assert opponent_of(game).name == "quick-easy"
