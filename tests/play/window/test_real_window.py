"""A whole match in a real window, with real key and mouse events."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from speed_env import Replay
from speed_env.support.files import data_folder
from speed_play.storage.records import Records

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)

SCREEN, WINDOW = "800x600x24", (704, 528)
WINDOWS_PYTHON = os.environ.get("SPEED_WINDOWS_PYTHON")  # From .ci/check_windows.py
PATIENCE_S = 900 if WINDOWS_PYTHON else 240


@pytest.fixture
def display():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", SCREEN, "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.mark.long
def test_a_best_of_three_is_played_to_its_end_and_recorded(launch, display):
    # A windowless copy at the same size says where things are.
    guide = launch(size=WINDOW, settings={"rules": "classic", "flip_pause_ms": 300})
    spots = {name: control.rect.center for name, control in guide.controls.items()}
    guide.click("Play")
    cards, pile = [guide.card(slot) for slot in range(5)], guide.pile(0)
    guide.close()

    env = {**os.environ, "DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
    python = [sys.executable]
    if WINDOWS_PYTHON:
        python, env["SDL_VIDEODRIVER"] = ["wine", WINDOWS_PYTHON], "windows"
    records, deadline = Records(data_folder(), print), time.monotonic() + PATIENCE_S

    def xdotool(*words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE_S).stdout

    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*python, "-m", "speed_play"], env=env, text=True, **streams) as game:
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--class", ".").split()[0]

            def at(point):
                return ["mousemove", "--window", window, *point]

            def keep_on(until, *words):
                while not until():
                    assert time.monotonic() < deadline
                    xdotool(*words, "sleep", 0.2)

            xdotool("windowfocus", "--sync", window)
            keep_on(lambda: records.settings().opponent == "normal", *at(spots["Level: Normal"]), "click", 1)
            xdotool(*at(spots["Play"]), "click", 1)
            drag = [*at(cards[0]), "mousedown", 1, *at(pile), "mouseup", 1]
            keys = ["key", "--delay", 20, *"22334455", "1", "Right", "space"]
            keep_on(lambda: records.games() or game.poll() is not None, *drag, *keys)
            keep_on(
                lambda: game.poll() is not None, "key", "Escape", "sleep", 0.3, *at(spots["Quit"]), "click", 1
            )
        finally:
            game.kill()
        assert (game.wait(), game.stderr.read()) == (0, "")
    record = records.games()[0]
    assert (record.rules, record.opponent, max(record.rounds_won, record.rounds_lost)) == (
        "classic",
        "normal",
        2,
    )
    events = Replay.from_json(records.replay_of(records.saved_games()[0])).timeline().events
    assert sum(event.kind == "land" and event.seat == 0 for event in events) > 5
