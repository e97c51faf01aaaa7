import json
import os
import shutil
from pathlib import Path

import pytest

from speed_agents.policies.entry_files import digest_of, file_hash, hashes_of
from tests import SAMPLES
from tests.agents.helpers import ANY_CARD, files_in, refusal, tournament, write_bot, write_files

SETTINGS = ("hard", "--games", 4, "--seed", 1)
BY_PLACE = "return view.moves[PLACE]"
FALLING_BACK = "PLACE = int(open('params.json').read()) if os.path.exists('params.json') else 0"


def test_its_copy_has_what_it_imports_and_its_namesakes_and_nothing_else(tmp_path):
    write_bot(Path("ann/bot.py"), f"import utils; {ANY_CARD}", "WORDS = ['private', 'notes.txt', '*.csv']")
    kept = {"utils.py": "from deep import search", "deep/search.py": "", "bot.json": ""}
    write_files("ann", kept | dict.fromkeys(("private/grades.csv", "notes.txt", "other.py", "bot.log"), ""))
    tournament("ann/bot.py", *SETTINGS, "--out", "out")
    assert set(files_in("out/entries")) == {Path("out/entries/0-ann", name) for name in (*kept, "bot.py")}
    assert not any(tmp_path.name.encode() in content for content in files_in("out").values())


@pytest.mark.parametrize(
    "top",
    [
        "PLACE = int(open('params.json').read())",
        FALLING_BACK,
        f"{FALLING_BACK}\nopen('params.json', 'w').write(str(PLACE))",
    ],
    ids=["needed", "optional", "rewritten"],
)
def test_one_that_needs_more_plays_in_place_but_is_stored_only_as_a_folder(top):
    write_bot(Path("ann/bot.py"), BY_PLACE, top)
    write_files("ann", {"params.json": "-1"})
    in_place = tournament("ann/bot.py", *SETTINGS)["pairings"][0]["pair_scores"]
    assert "a bot.toml that says" in refusal("tournament", "ann/bot.py", *SETTINGS, "--out", "out")
    assert not Path("out").exists()
    write_files("ann", {"bot.toml": 'bot = "bot.py"'})
    assert tournament("ann", *SETTINGS, "--out", "out")["pairings"][0]["pair_scores"] == in_place


def test_a_file_that_comes_to_matter_is_noticed_though_nothing_is_left_to_play():
    write_bot(Path("bot.py"), BY_PLACE, FALLING_BACK)
    tournament("bot.py", *SETTINGS, "--out", "out")
    Path("params.json").write_text("-1")
    assert "plays otherwise from a copy" in refusal("tournament", "bot.py", *SETTINGS, "--out", "out")


def test_one_that_needs_a_file_only_rarely_is_refused_when_it_does():
    write_bot(Path("bot.py"), init="self.rng.random() < 0.01 and open('rare.txt')")
    command = ("tournament", "bot.py", *SETTINGS, "--games", 400, "--workers", 1, "--out", "out")
    Path("rare.txt").touch()
    assert "plays otherwise from a copy" in refusal(*command)
    Path("rare.txt").unlink()
    assert {failure["cause"] for failure in tournament(*command[1:])["failures"]} == {"file"}


def test_one_that_changes_its_own_files_is_refused_and_a_log_is_none_of_them(jobs_played):
    write_bot(Path("mine.py"), init="open('mine.pkl', 'ab').write(os.urandom(8))")
    assert "changes mine.pkl" in refusal("tournament", "mine.py", *SETTINGS, "--out", "out")
    write_bot(Path("mine.py"), init="open('mine.log', 'ab').write(os.urandom(8))")
    for games in (4, 8):
        assert tournament("mine.py", *SETTINGS, "--games", games, "--out", "out")["warnings"] == []
    assert [job[2] for job in jobs_played] == [range(2), range(2, 4)]


def as_version_3_left_it(top, opened, writes=()):
    """It ran `ann/bot.py` in place, and noted those files."""
    write_bot(Path("ann/bot.py"), BY_PLACE, top)
    shutil.copytree(SAMPLES / "tournament-v3-class", "out", ignore=shutil.ignore_patterns("*.jsonl", "*.py"))
    stored, files = json.loads(Path("out/tournament.json").read_text()), ["bot.py", *opened]
    stored["entries"][0] |= {"name": "ann/bot.py", "source": os.path.abspath("ann/bot.py"), "is_whole": False}
    stored["entries"][0] |= {"files": {n: file_hash(Path("ann", n)) for n in files}, "writes": list(writes)}
    Path("out/tournament.json").write_text(json.dumps(stored))
    for name in (name for name in files if name not in writes and ".." not in name):
        shutil.copy(Path("ann", name), "out/entries/0-ann")
    return tournament("ann/bot.py@500ms", *SETTINGS)["pairings"][0]["pair_scores"]


@pytest.mark.parametrize("again", [("--resume", "out"), ("ann/bot.py", "hard", "--out", "out")], ids=str)
@pytest.mark.parametrize("name", ["params.json", "../params.json"])
def test_one_in_an_old_folder_goes_on_with_the_files_that_it_had(name, again):
    write_files("ann", {name: "-1"})
    expected = as_version_3_left_it(f"PLACE = int(open({name!r}).read())", [name])
    results = tournament(*again)
    assert (results["pairings"][0]["pair_scores"], results["failures"]) == (expected, [])
    shutil.rmtree("ann")
    if ".." in name:
        assert "cannot play on" in refusal("tournament", "--resume", "out", "--games", 6, "--workers", 1)
    else:
        assert tournament("--resume", "out", "--games", 6)["failures"] == []


def test_one_in_an_old_folder_that_lives_by_a_file_that_it_rewrites_plays_no_more():
    write_files("ann", {"params.json": "-1"})
    as_version_3_left_it(FALLING_BACK, ["params.json"], ["params.json"])
    assert "needs a file that it writes" in refusal("tournament", "--resume", "out", "--workers", 1)


def test_one_in_a_version_1_folder_is_known_by_the_weights_that_it_named():
    write_files(".", {"data/w.npy": "-1"})
    write_bot(Path("bot.py"), BY_PLACE, "PLACE = int((pathlib.Path('data') / 'w.npy').read_text())")
    stored = json.loads((SAMPLES / "tournament-v1-bot/tournament.json").read_text())
    stored["players"][0]["fingerprint"] = digest_of(hashes_of(Path(), [Path("bot.py"), Path("data/w.npy")]))
    write_files("out", {"tournament.json": json.dumps(stored)})
    assert tournament("--resume", "out")["failures"] == []
    assert Path("out/entries/0-bot-py/data/w.npy").read_text() == "-1"
