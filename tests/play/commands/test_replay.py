import dataclasses
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from speed_env import Replay
from speed_env.painter import table_image
from speed_env.replay import Contestant, gif
from speed_play.window import viewer
from tests import ROOT, SAMPLES
from tests.agents.helpers import refusal, speed

REPLAY_TESTS = ROOT / "tests" / "env" / "replay"
SIZE = (240, 180)
SMALL = ("--size", "240x180")


@pytest.fixture(autouse=True)
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "replay-v1.json", "game.json")
    return Replay.load("game.json")


def frames_of(path):
    """Each frame as a viewer shows it, with its duration."""
    with Image.open(path) as image:
        return [
            (np.asarray(frame.convert("RGB")), frame.info["duration"])
            for frame in ImageSequence.Iterator(image)
        ]


def test_a_gif_shows_each_moment_of_the_game_at_its_time(game):
    assert speed("replay", "game.json", "--gif", *SMALL, "--speed", 4).status == 0
    timeline, elapsed = game.timeline(), 0
    frames = frames_of("game.gif")
    for pixels, duration in frames:
        now_ms = min(4 * elapsed, game.end_ms)
        errors = np.abs(pixels.astype(int) - table_image(timeline.table_at(now_ms), SIZE, game.names, now_ms))
        assert errors.mean() < 3
        assert errors.max() < 100
        elapsed += duration
    assert elapsed - gif.LAST_FRAME_MS == pytest.approx(game.end_ms / 4, abs=gif.FRAME_MS)


def test_a_part_of_a_game_can_be_slowed_down():
    speed("replay", "game.json", "--gif", "part.gif", *SMALL, "--start", 1, "--end", 1.5, "--speed", 0.5)
    assert sum(duration for _, duration in frames_of("part.gif")) == 1_000 + gif.LAST_FRAME_MS


def test_a_gif_of_a_match_rests_on_each_rounds_result():
    match = REPLAY_TESTS / "transcripts/match.json"
    speed("replay", match, "--gif", "match.gif", *SMALL, "--speed", 100)
    rounds = [event.kind for event in Replay.load(match).timeline().events].count("round_over")
    assert sum(duration >= gif.ROUND_RESULT_MS for _, duration in frames_of("match.gif")) == rounds


def test_any_names_can_be_drawn_and_printed(game):
    players = (Contestant("\0\x1b[2J\ud800\n" + "W" * 490, None), Contestant("", None))
    dataclasses.replace(game, players=players).save("odd.json")
    ran = speed("replay", "odd.json", "--text", "--gif", *SMALL, "--start", game.end_ms / 1000)
    assert (ran.status, len(frames_of("odd.gif"))) == (0, 1)
    assert all(line.isprintable() for line in ran.out.splitlines())


def test_with_no_option_the_viewer_gets_the_replay(game, monkeypatch):
    shown = []
    monkeypatch.setattr(viewer, "show_replay", lambda replay, instead: shown.append((replay, instead)))
    assert speed("replay", "game.json").status == 0
    assert shown == [(game, ["replay", "game.json", "--text"])]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--gif game.json", "would overwrite the replay"),
        ("--gif nowhere/a.gif", "no such folder"),
        ("--gif .", "it is a folder"),
        ("--gif --size big", "as in 640x480"),
        ("--gif --size 9000x9000", "from 160 to 1,920"),
        ("--gif --speed 0", "speed must be a number"),
        ("--gif --speed 0.01", "the limit is 300 s"),
        ("--gif --start 999", "must start before its end"),
        ("--gif --end 1e9", "--end must be a number"),
        ("--text --speed 2", "go with --gif"),
    ],
)
def test_bad_options_are_refused_and_write_nothing(arguments, message, game):
    assert message in refusal("replay", "game.json", *arguments.split())
    assert [Replay.load(path) for path in Path().iterdir()] == [game]


def test_a_page_overwrites_no_replay_and_has_a_limit(game, monkeypatch):
    assert "would overwrite the replay" in refusal("replay", "game.json", "--html", "game.json")
    monkeypatch.setattr("speed_env.replay.page.MAX_THROWS", len(game.throws) - 1)
    assert "a page plays up to" in refusal("replay", "game.json", "--html")
    assert (game._repr_html_(), Path("game.html").exists()) == (None, False)
