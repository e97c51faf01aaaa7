"""No command replaces a file unasked."""

import shutil
from pathlib import Path

import pytest

from speed_env.support.files import data_folder
from speed_play.storage.database import FILE_NAME
from speed_play.storage.records import GameRecord, Records
from tests import SAMPLES
from tests.agents.helpers import refusal, speed

GIF = "--size 160x160 --end 0.1"


@pytest.fixture(autouse=True)
def _a_replay():
    shutil.copy(SAMPLES / "replay-v1.json", "game.json")


@pytest.mark.parametrize(
    ("command", "name", "beginning"),
    [
        ("stats --csv games.csv", "games.csv", b"game,played_at"),
        ("watch hard easy --rules quick --text --save keep.py", "keep.py", b'{\n"format":"speed-replay"'),
        (f"replay game.json --gif {GIF}", "game.gif", b"GIF89a"),
        (f"replay game.json --gif mine.gif {GIF}", "mine.gif", b"GIF89a"),
        ("page", "speed.html", b"<!doctype html>"),
        ("replay game.json --html", "game.html", b"<!doctype html>"),
    ],
)
def test_a_file_is_replaced_only_with_overwrite(command, name, beginning):
    Path(name).write_text("mine")
    ran = speed(*command.split())
    assert (ran.status, ran.out, Path(name).read_text()) == (2, "", "mine")
    assert f"{name} exists" in ran.err
    assert "--overwrite" in ran.err
    assert speed(*command.split(), "--overwrite").status == 0
    assert Path(name).read_bytes().startswith(beginning)


def test_a_refusal_comes_before_any_work():
    Path("game.html").write_text("mine")
    Path("bot.py").write_text("open('ran', 'w')")
    assert "game.html exists" in refusal("replay", "game.json", "--gif", "--html")
    assert "game.html exists" in refusal("watch", "bot.py", "easy", "--text", "--save", "game.html")
    assert "both name" in refusal("replay", "game.json", "--gif", "out", "--html", "./out")
    assert sorted(path.name for path in Path().iterdir()) == ["bot.py", "game.html", "game.json"]


def test_not_even_overwrite_replaces_what_is_being_read():
    Records(data_folder(), pytest.fail).add(GameRecord("", "quick", "easy", "won", 1, None, True))
    assert "records file itself" in refusal("stats", "--csv", data_folder() / FILE_NAME, "--overwrite")
    assert "would overwrite the replay" in refusal(
        "replay", "game.json", "--html", "game.json", "--overwrite"
    )
