"""Living beside other libraries that install pygame, or shut it down."""

import subprocess
import sys
from pathlib import Path

import pygame
import pytest

from speed_env import Game
from speed_env.painter import TableWindow, table_image
from tests.agents.helpers import speed

pytestmark = pytest.mark.long

EVERY_WAY_TO_DRAW = """
import contextlib, io, sys
import speed_env
from speed_play.cli import main

sys.path.insert(0, "site")
for command in (
    "play", "serve --port 0", "watch hard easy", "replay game.json", "replay game.json --html",
    "replay game.json --gif", "tournament hard easy --games 2 --workers 1 --out out",
):
    with contextlib.redirect_stdout(io.StringIO()):
        status = main(command.split())
    print(status, end=" ")
for mode in ("human", "rgb_array"):
    try:
        env = speed_env.parallel_env(render_mode=mode)
        env.reset()
        env.render()
    except ValueError as error:
        print(error, file=sys.stderr)
"""


@pytest.mark.parametrize("code", ["", "raise ImportError('DLL load failed')"], ids=["replaced", "broken"])
def test_every_way_to_draw_names_the_cure_and_a_report_is_still_written(code):
    Path("site").mkdir()
    Path("site/pygame.py").write_text(code)
    speed("watch", "hard", "easy", "--text", "--rules", "quick", "--save", "game.json")
    done = subprocess.run([sys.executable, "-c", EVERY_WAY_TO_DRAW], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (0, "2 2 2 2 2 2 0 "), done.stderr
    assert done.stderr.count("-m pip install --force-reinstall pygame-ce") == 9
    assert " wins, " in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize("screen_saver", ["0", "1"])
@pytest.mark.parametrize("shut_down", [pygame.quit, pygame.display.quit], ids=["all", "video alone"])
def test_an_envs_window_comes_back_after_a_shutdown_and_leaves_the_next_window_alone(
    shut_down, screen_saver, monkeypatch
):
    monkeypatch.setenv("SDL_VIDEO_ALLOW_SCREENSAVER", screen_saver)
    pygame.joystick.init()  # It keeps SDL's events going while the video is down.
    table, size = Game(seed=1).table, (360, 360)
    viewers = [TableWindow(size) for _ in range(3)]
    for _ in range(8):  # Only some of the new windows take the memory of an old one.
        viewers[0].show(table)
        viewers[1].show(table)
        shut_down()
        pygame.display.init()
        theirs = pygame.Window("theirs", (99, 99))
        viewers[0].show(table)
        viewers.pop(1).close()
        viewers.append(TableWindow(size))
        shown = pygame.surfarray.array3d(viewers[0]._window.get_surface()).swapaxes(0, 1)
        assert (shown == table_image(table, size)).all()
        assert theirs.title == "theirs"
        theirs.destroy()
    viewers[0].close()
    pygame.joystick.quit()
