"""Code that was given no reflexes plays a person at `normal`, and another bot at `hard`."""

from pathlib import Path

import pytest

from speed_agents import Bot
from speed_env import Reflexes, Replay
from speed_play.page.menu import menu_with
from tests.agents.helpers import speed

NORMAL, HARD = Reflexes(500), Reflexes(250, 150)
SOURCE = """
import speed_agents
class Mine(speed_agents.Bot):
    def choose(self, view):
        return view.moves[0]
"""


class Mine(Bot):
    def choose(self, view):
        return view.moves[0]


def first_move(observations, masks):
    return masks[:, 1:].argmax(axis=1) + 1


@pytest.fixture(autouse=True)
def _a_bot_file():
    Path("bot.py").write_text(SOURCE)


@pytest.mark.parametrize(
    ("opponent", "reflexes"),
    [
        ("bot.py", NORMAL),
        ("bot.py:Mine", NORMAL),
        (Path("bot.py"), NORMAL),
        (Mine, NORMAL),
        (Mine(), NORMAL),
        (first_move, NORMAL),
        ("bot.py@hard", HARD),
        ("champion", HARD),
    ],
)
def test_an_opponent_that_is_named_to_the_window(launch, opponent, reflexes):
    assert launch(opponent=opponent).game.match.players[1].reflexes == reflexes


def test_a_dropped_file(launch):
    game = launch()
    game.drop(Path("bot.py").resolve())
    game.click("Run it")
    assert game.says("bot.py at 0.5 s")
    game.click("Play")
    assert game.game.match.players[1].reflexes == NORMAL


def test_the_servers_menu():
    named, at_hard, *_ = (entry.opponent for entry in menu_with(["bot.py", "bot.py@hard"]).values())
    assert (named.player("quick").reflexes, at_hard.player("quick").reflexes) == (NORMAL, HARD)


def test_a_watched_match():
    assert speed("watch", "bot.py", "easy", "--rules", "quick", "--text", "--save", "game.json").status == 0
    assert Replay.load("game.json").players[0].reflexes == HARD
