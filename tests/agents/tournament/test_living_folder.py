import contextlib
import json
import os
import shutil
from pathlib import Path

import pytest

from speed_env import Replay
from tests import CHAMPION
from tests.agents.helpers import (
    ANY_CARD,
    by_name,
    files_in,
    refusal,
    speed,
    tournament,
    write_bot,
    write_files,
)

SETTINGS = ("--games", 10, "--seed", 1, "--reflexes", "hard")
COMMAND = ("--class", "class", *SETTINGS, "--out", "out")
FIRST, LAST = "return view.moves[0]", "return view.moves[-1]"


@pytest.fixture(scope="module")
def first_folder(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("first")):
        for name, choose in (("bob", FIRST), ("cy", LAST), ("dee", ANY_CARD)):
            write_bot(Path("class", name, "bot.py"), choose)
        tournament(*COMMAND)
    return folder


@pytest.fixture
def first_results(first_folder):
    """A class of three has played, and its folders are here."""
    shutil.copytree(first_folder, ".", dirs_exist_ok=True)
    return json.loads(Path("out/results.json").read_text())


def pairs_of(jobs):
    return {frozenset(job[:2]) for job in jobs}


def test_a_late_entry_that_sorts_first_plays_only_its_own_pairings(first_results, jobs_played):
    write_bot(Path("class/ann/bot.py"))
    assert "new" in speed("tournament", *COMMAND, "--list").out.splitlines()[-1]
    assert not jobs_played
    results = tournament(*COMMAND)
    assert pairs_of(jobs_played) == {frozenset(("ann", other)) for other in ("bob", "cy", "dee")}
    assert [row for row in results["pairings"] if row["b"] != "ann"] == first_results["pairings"]


def test_a_changed_entry_starts_afresh_and_its_old_games_come_back_with_it(first_results, jobs_played):
    write_bot(Path("class/cy/bot.py"), "return None")
    results = tournament(*COMMAND)
    assert pairs_of(jobs_played) == {frozenset(("cy", other)) for other in ("bob", "dee")}
    assert results["warnings"] == ["earlier games of cy are set aside: bot.py changed"]
    assert results["players"] == tournament("--class", "class", *SETTINGS)["players"]

    write_bot(Path("class/cy/bot.py"), LAST)
    jobs_played.clear()
    assert (tournament(*COMMAND)["players"], jobs_played) == (first_results["players"], [])
    assert len(list(Path("out/entries").glob("*-cy/bot.py"))) == 2


def test_a_dropped_entry_leaves_the_others_their_games_and_can_come_back(first_results, jobs_played):
    results = tournament("--resume", "out", "--exclude", "bob")
    assert (results["pairings"], sorted(by_name(results))) == (first_results["pairings"][2:], ["cy", "dee"])
    assert "earlier games of bob are set aside: it was dropped" in results["warnings"]
    assert (tournament(*COMMAND), jobs_played) == (first_results, [])


def test_raised_games_add_up_to_what_one_run_gives(first_results, jobs_played, monkeypatch):
    monkeypatch.setattr("speed_agents.tournament.totals.deals_in_a_job", lambda *_: 8)
    results = tournament("--resume", "out", "--games", 20)
    assert {job[2] for job in jobs_played} == {range(5, 8), range(8, 10)}
    assert results == tournament("--class", "class", *SETTINGS, "--games", 20)


def test_a_moved_folder_needs_no_original():
    write_bot(Path("class/ann/bot.py"), f"import utils; {FIRST}")
    write_bot(Path("lone/bot.py"), "return view.moves[PLACE]", "PLACE = int(open('bot.txt').read())")
    write_files(".", {"class/ann/utils.py": "", "lone/bot.txt": "-1"})
    shutil.copy(CHAMPION, "lone/best.npz")
    command = ("--class", "class", "lone/bot.py", "lone/best.npz", *SETTINGS)
    longer = tournament(*command, "--games", 20)
    tournament(*command, "--out", "out")
    for folder in ("class", "lone"):
        shutil.rmtree(folder)
    os.rename("out", "sent to a friend")
    assert tournament("--resume", "sent to a friend", "--games", 20) == longer
    ran = speed(
        "tournament", "--resume", "sent to a friend", "--save-game", "ann", "lone/bot.py", 13, "g.json"
    )
    assert (Replay.load("g.json").names, "Warning" in ran.err) == (("ann", "lone/bot.py"), False)


def test_a_copy_that_was_edited_is_never_played_as_the_entry(first_results):
    write_bot(next(Path("out/entries").glob("*-cy/bot.py")), "return None")
    assert tournament("--resume", "out")["pairings"] == first_results["pairings"]
    assert "lacks bot.py as it was" in refusal("tournament", "--resume", "out", "--games", 20, "--workers", 1)
    assert tournament(*COMMAND, "--games", 20)["failures"] == []


@pytest.mark.parametrize(
    ("entry", "top", "name"),
    [
        (["--class", "class"], "PLACE = int(open(f'.data/{2 + 2}.txt').read())", ".data/4.txt"),
        (["class/ann/bot.py"], "PLACE = int(open('bot.json').read())", "bot.json"),
        (["class/ann/bot.py"], "from speed_utils import PLACE", "speed_utils.py"),
    ],
)
def test_two_versions_of_any_file_of_an_entry_are_never_blended(entry, top, name):
    def set_place(place):
        write_files("class/ann", {name: "PLACE = " * name.endswith(".py") + str(place)})

    write_bot(Path("class/ann/bot.py"), "return view.moves[PLACE]", top)
    command = (*entry, "hard", *SETTINGS)
    set_place(0)
    as_it_was = tournament(*command, "--games", 20)["pairings"]
    tournament(*command, "--out", "out")
    set_place(-1)
    assert tournament("--resume", "out", "--games", 20)["pairings"] == as_it_was
    results = tournament(*command, "--games", 20, "--out", "out")
    assert results["pairings"] == tournament(*command, "--games", 20)["pairings"] != as_it_was
    assert results["warnings"][-1].endswith(f"are set aside: {name} changed")


def test_what_an_entry_writes_is_no_change_to_it(jobs_played):
    write_bot(Path("class/ann/bot.py"), init="open('q.pkl', 'ab').write(os.urandom(8))")
    write_files("class/ann", {"q.pkl": ""})
    handed_in = files_in("class")
    for games in (10, 20):
        assert tournament(*COMMAND, "hard", "--games", games)["warnings"] == []
    assert ([job[2] for job in jobs_played], files_in("class")) == ([range(5), range(5, 10)], handed_in)


@pytest.mark.parametrize("is_new", [True, False])
def test_a_kill_during_copying_blames_no_entry(is_new, monkeypatch):
    def die(source, copy, **_):
        Path(copy).mkdir()
        raise SystemExit

    write_bot(Path("class/ann/bot.py"))
    before = None if is_new else tournament(*COMMAND, "hard")
    write_bot(Path("class/bob/bot.py"))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(shutil, "copytree", die)
        tournament(*COMMAND, "hard")
    if is_new:
        assert "run its command again" in refusal("tournament", "--resume", "out")
    else:
        assert tournament("--resume", "out") == before
    assert tournament(*COMMAND, "hard")["warnings"] == []
    assert [name.partition("-")[2] for name in sorted(os.listdir("out/entries"))] == ["ann", "bob"]


def test_the_report_has_each_entrys_capped_output_as_text_and_replays_of_its_real_games():
    write_bot(Path("class/ann/bot.py"), f"print('<script>' + 'x' * 500); {FIRST}")
    write_bot(Path("class/bob/bot.py"), LAST)
    tournament(*COMMAND)
    page = Path("out/report.html").read_text("utf-8")
    assert ("<script>" in page, page.count("&lt;script&gt;")) == (False, 8)
    assert "the first 4,000 characters" in page
    replays = sorted(Path("out/replays").iterdir())
    assert {(replay := Replay.load(path)).names[replay.winner] for path in replays} == {"ann", "bob"}
    for path in replays:
        game = ("ann", "bob", path.stem.split("-")[-1], path.name)
        speed("tournament", "--resume", "out", "--save-game", *game)
        assert json.loads(path.read_text()) == json.loads(Path(path.name).read_text())
    assert "replays/" not in page


def test_ranks_are_tied_only_where_the_games_cannot_tell():
    command = ("hard", "easy@hard", "normal@hard", "easy", "champion", "--games", 1_000, "--seed", 1)
    assert [player["ranks"] for player in tournament(*command)["players"]] == [[1, 1], *[[2, 4]] * 3, [5, 5]]
    assert speed("tournament", *command, "--workers", 1).out.count("=2–4") >= 3


LONE = ("mine.py", "hard", "--games", 4, "--seed", 1, "--out", "out")


def test_a_library_that_a_method_lacked_can_be_installed():
    write_bot(Path("class/ann/bot.py"), init=f"sys.path.append({str(Path('site').resolve())!r}); import late")
    command = (*COMMAND, "hard", "easy", "--allow-read", write_files("site", {"other.py": ""}))
    assert {each["cause"] for each in tournament(*command)["failures"]} == {"library"}
    Path("site/late.py").touch()
    assert not tournament(*command)["failures"]


@pytest.mark.parametrize("again", [("--resume", "out", "--class", "class"), (*COMMAND, "hard")])
def test_a_late_entry_to_a_gauntlet_joins_the_class(again):
    write_bot(Path("class/ann/bot.py"))
    tournament(*COMMAND, "hard", "--gauntlet")
    write_bot(Path("class/bob/bot.py"))
    pairings = tournament(*again)["pairings"]
    assert [{row["a"], row["b"]} for row in pairings] == [{"ann", "hard"}, {"bob", "hard"}]


def test_a_refused_new_version_leaves_the_old_one_playing_with_a_note_until_it_is_mended(first_results):
    Path("class/bob/bot.py").rename("class/bob/a.py")
    write_bot(Path("class/bob/b.py"))
    again = ("--resume", "out", "--class", "class")
    assert "bob: the version that was entered before plays on" in tournament(*again)["warnings"]
    Path("class/bob/b.py").unlink()
    assert [each for each in tournament(*again)["warnings"] if "set aside" not in each] == []


def test_a_file_named_from_another_folder_replaces_its_old_version():
    write_bot(Path("mine.py"), FIRST)
    tournament(*LONE)
    path = write_bot(Path("mine.py"), LAST).resolve()
    assert len(tournament("--resume", "out", path)["players"]) == 2
