"""`speed play` and `speed_play.play`."""

import os
import shlex
import subprocess
import sys

import pygame
import pytest

import speed_play
from speed_agents import load
from speed_agents.driver.live import LiveMatch
from speed_env import Reflexes, Rules
from speed_play import cli
from speed_play.window import launch
from speed_play.window.app import App
from speed_play.window.screens.table import TableScreen


@pytest.fixture
def games(monkeypatch):
    """The games that a run of the real loop began. It closes the window as soon as there is one."""
    real_frame, begun = App.frame, []

    def frame(app, elapsed_ms, events=()):
        if isinstance(app.top, TableScreen) and app.top.game:
            begun.append(app.top.game.match)
            events = [pygame.Event(pygame.QUIT)]
        real_frame(app, 0, events)

    monkeypatch.setattr(App, "frame", frame)
    return begun


def test_options_choose_the_opponent_the_rules_and_the_deal(games):
    assert cli.main(["play", "--opponent", "hard@400ms", "--rules", "quick", "--seed", "9"]) == 0
    assert cli.main(["play", "--two-players", "--rules", "classic"]) == 0
    first, second = games
    assert (first.players[1].reflexes, first.rules) == (Reflexes(400), Rules.preset("quick"))
    assert first.table.seats[0].hand == LiveMatch([None, None], "quick", seed=9).table.seats[0].hand
    assert (second.players, second.rules) == ([None, None], Rules())


def test_play_takes_a_player_from_python_and_leaves_the_environment_as_it_was(games):
    before, mine = dict(os.environ), load("champion@normal")
    speed_play.play(opponent=mine)
    assert games[0].players[1] is mine
    assert dict(os.environ) == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--opponent", "hrad"], "did you mean 'hard'"),
        (["--opponent", "gone.npz"], "no file 'gone.npz'"),
        (["--rules", "fast"], "choose from classic, quick"),
        (["--seed", "-1"], "seed must be"),
    ],
)
def test_a_bad_option_is_named_before_any_window_opens(options, cause, capsys, monkeypatch):
    monkeypatch.delattr(launch, "open_window")
    assert cli.main(["play", *options]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
def test_with_no_display_it_says_so_and_gives_a_command_that_runs():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER", "SPEED_COMMAND")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run(
        [sys.executable, "-m", "speed_play"], env=env, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "no display" in done.stderr
    command = shlex.split(done.stderr.strip().splitlines()[-1])
    assert command[-4:] == ["watch", "hard", "normal", "--text"]
    assert "wins" in subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout


def test_importing_the_package_loads_neither_pygame_nor_the_engine():
    script = (
        "import sys, speed_play.cli; print([name for name in ('pygame', 'numba') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
