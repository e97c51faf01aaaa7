import contextlib
import json
import os
import random
import shutil
import signal
from pathlib import Path

import filelock
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from speed_agents.tournament.results import results_of
from speed_agents.tournament.schedule import Schedule
from speed_agents.tournament.stored.copies import from_copy
from speed_agents.tournament.stored.folder import TournamentFolder
from speed_agents.tournament.stored.journal import _checksum
from speed_agents.tournament.stored.roster import admit
from speed_agents.tournament.totals import Totals
from speed_env import InputError, Reflexes
from tests import SAMPLES, posix_only
from tests.agents.helpers import (
    PATIENCE_S,
    by_name,
    family_of,
    files_in,
    holds,
    is_gone,
    refusal,
    speed,
    started,
    tournament,
    wait_for,
    write_bot,
)
from tests.damage import damaged_bytes, damaged_json

SAMPLE = SAMPLES / "tournament-v1"
COMMAND = ("easy", "normal", "hard", "quick-hard", "--games", 200, "--out", "out")
JOURNAL, OLD_JOURNAL = Path("out/games.jsonl"), Path("out/jobs.jsonl")


@pytest.fixture(scope="module")
def seeded_folder(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("seeded")):
        tournament(*COMMAND, "--seed", 1)
    return folder / "out"


def test_the_same_command_plays_only_the_missing_jobs_under_the_stored_seed(jobs_played):
    whole = tournament(*COMMAND)
    lines = JOURNAL.read_bytes().splitlines(keepends=True)
    JOURNAL.write_bytes(lines[3] + lines[0] + lines[3] + lines[1][:50])  # out of order, doubled and cut short
    missing = [jobs_played[job] for job in (1, 2, 4, 5)]
    jobs_played.clear()
    ran = speed("tournament", *COMMAND, "--workers", 1, "--json")
    assert (json.loads(ran.out), jobs_played) == (whole, missing)
    assert "Resuming after 400 of 1,200 games" in ran.err
    assert "damaged" not in ran.err
    assert (tournament("--resume", "out"), jobs_played) == (whole, missing)


def test_a_line_that_was_changed_is_named_and_played_again(jobs_played):
    whole = tournament(*COMMAND)
    lines = JOURNAL.read_text().splitlines()
    lines[2] = lines[2].replace('"rounds":200', '"rounds":201')
    JOURNAL.write_text("\n".join(lines))
    ran = speed("tournament", "--resume", "out", "--workers", 1, "--json")
    assert (json.loads(ran.out), jobs_played[6:]) == (whole, [jobs_played[2]])
    assert "games.jsonl is damaged at line 3" in ran.err
    assert (tournament("--resume", "out"), jobs_played[6:]) == (whole, [jobs_played[2]])


def test_outcomes_add_up_the_same_in_any_order():
    folder = TournamentFolder(SAMPLE)
    setup = folder.setup
    entrants, _ = admit(
        setup.entries, [entry.standing_for(from_copy(entry, Path(), Path())) for entry in setup.entries]
    )
    schedule = Schedule(tuple(entrants), setup.games, setup.conditions)
    outcomes, documents = list(folder.journal(setup).read()), []
    for seed in range(5):
        totals = Totals(schedule)
        for outcome in random.Random(seed).sample(outcomes * 2, 2 * len(outcomes)):
            totals.add(*outcome)
        documents.append(results_of(totals))
    assert documents[1:] == documents[:-1]
    assert {row["games"] for row in documents[0]["pairings"]} == {setup.games}


# It stands still after each job that it stores, so that the signal always finds work left to do.
STALLING = """
import sys, time
from speed_agents.tournament.stored.journal import Journal
from speed_play.cli import main
append = Journal.append
Journal.append = lambda *given: (append(*given), time.sleep(600))
sys.exit(main(sys.argv[1:]))
"""


@posix_only("it sends signals to a process group")
def test_killed_and_then_interrupted_it_loses_no_game_and_leaves_no_process():
    command = ("hard", "easy@hard", "--games", 80_000, "--seed", 1)

    def jobs_done():
        return JOURNAL.read_bytes().count(b"\n") if JOURNAL.exists() else 0

    for stop, workers in ((signal.SIGKILL, 2), (signal.SIGINT, 1)):
        before = jobs_done()
        arguments = ("-c", STALLING, "tournament", *command, "--out", "out", "--workers", workers)
        with started(*arguments, process_group=0, preexec_fn=_hear_ctrl_c) as process:
            wait_for(lambda before=before: jobs_done() > before)
            family = family_of(process)
            (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
            _, errors = process.communicate(timeout=PATIENCE_S)
        wait_for(lambda family=family: all(map(is_gone, family)))
        if stop == signal.SIGINT:
            assert (process.returncode, "Traceback" in errors) == (130, False)
            assert " tournament --resume out" in errors
    assert jobs_done() == 2
    assert tournament("--resume", "out") == tournament(*command)
    assert jobs_done() == 5


def _hear_ctrl_c():
    """A test run that was started in the background has it ignored, and would hand that down."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("--games", 100), "it has 200 games in each pairing, which can only be raised"),
        (("--seed", 2), "its seed is 1, not 2"),
        (("--rules", "quick"), "its rules have flip_pause_ms 1500, not 700"),
        (("--reflexes", "hard"), "'easy' had reflexes '900ms', not '250ms,chain=150'"),
        (("--house-rules", "wrap=false"), "its rules have wrap True, not False"),
        (("--game-timeout", 9), "its game timeout is unset, not 9"),
    ],
)
def test_another_tournament_is_refused_the_folder_which_stays_as_it_was(seeded_folder, change, message):
    shutil.copytree(seeded_folder, "out")
    before = files_in("out")
    assert message in refusal("tournament", *COMMAND, *change)
    assert files_in("out") == before


def test_files_that_are_not_a_tournaments_are_never_overwritten():
    tournament("hard", "easy", "--games", 2, "--out", "out")
    for name in set(os.listdir("out")) - {".lock"}:
        Path("mine").mkdir()
        Path("mine", name).write_text("my class list")
        assert str(Path("mine", name)) in refusal("tournament", "--out", "mine", "--workers", 1)
        assert "is a file" in refusal("tournament", "--out", Path("mine", name))
        assert files_in("mine") == {Path("mine", name): b"my class list"}
        shutil.rmtree("mine")


def test_an_upgrade_keeps_off_a_file_that_has_the_new_journals_name():
    shutil.copytree(SAMPLE, "out")
    JOURNAL.write_text("my own games")
    before = files_in("out")
    assert "games.jsonl is not this tournament's own" in refusal(
        "tournament", "--resume", "out", "--workers", 1
    )
    assert files_in("out") == before


def test_a_game_that_was_saved_among_the_reports_replays_stays(seeded_folder):
    shutil.copytree(seeded_folder, "out")
    speed("tournament", *COMMAND, "--save-game", "easy", "hard", 17, "out/replays/2026-game-17.json")
    tournament(*COMMAND)
    assert Path("out/replays/2026-game-17.json").exists()


def test_two_runs_cannot_share_a_folder():
    with filelock.FileLock("out/.lock"):
        assert "is running a tournament in out" in refusal("tournament", *COMMAND)


@pytest.mark.parametrize("sample", ["v1", "v1-bot", "v2", "v3", "v3-class", "v4", "v5"])
def test_a_folder_of_any_version_resumes_to_its_results_and_plays_nothing(sample, jobs_played):
    shutil.copytree(SAMPLES / f"tournament-{sample}", ".", dirs_exist_ok=True)
    before = files_in(".")
    assert holds(tournament("--resume", "."), json.loads(before[Path("results.json")]))
    assert (tournament("--resume", ".")["failures"], jobs_played) == ([], [])
    if sample.startswith(("v1", "v2")):
        assert Path("jobs.jsonl").read_bytes() == before[Path("jobs.jsonl")]
        assert Path(f"tournament-{sample[:2]}.json").read_bytes() == before[Path("tournament.json")]


def reflexes_in(results):
    return {name: player["reflexes"] for name, player in by_name(results).items()}


@pytest.mark.parametrize(("sample", "of_code"), [("v3-class", "500ms"), ("v4", "250ms,chain=150")])
@pytest.mark.parametrize("again", [("hard", "--out", "out"), ("--resume", "out")], ids=["out", "resume"])
def test_a_class_goes_on_at_the_reflexes_that_its_code_had(sample, of_code, again, jobs_played):
    shutil.copytree(SAMPLES / f"tournament-{sample}", "out")
    shutil.copytree("out/entries/0-ann", "class/ann")
    command, stored = ("--class", "class", *again), json.loads(Path("out/results.json").read_text())
    assert (holds(tournament(*command), stored), jobs_played) == (True, [])
    assert json.loads(Path("out/tournament.json").read_text())["code_reflexes"] == of_code

    write_bot(Path("class/bob/bot.py"))
    assert reflexes_in(tournament(*command, "--games", 6))["bob"] == of_code
    assert jobs_played[0] == ("ann", "hard", range(2, 3))

    write_bot(Path("class/ann/bot.py"))
    results = tournament(*command)
    assert reflexes_in(results) == {"ann": of_code, "bob": of_code, "hard": str(Reflexes.parse("hard"))}
    assert results["warnings"][-1] == "earlier games of ann are set aside: bot.py changed"


@pytest.mark.parametrize("sample", ["v1-bot", "v2"])
def test_the_command_that_made_an_old_folder_goes_on_at_500_ms_with_its_games(sample, jobs_played):
    shutil.copytree(SAMPLES / f"tournament-{sample}", ".", dirs_exist_ok=True)
    stored = json.loads(Path("results.json").read_text())
    players = [player["name"] for player in json.loads(Path("tournament.json").read_text())["players"]]
    assert (holds(tournament(*players, "--out", "."), stored), jobs_played) == (True, [])
    write_bot(Path("late.py"))
    assert reflexes_in(tournament("--resume", ".", "late.py"))["late.py"] == "500ms"


def test_an_unfinished_version_1_folder_resumes_and_then_lives_without_its_originals(jobs_played):
    shutil.copytree(SAMPLES / "tournament-v1-bot", ".", dirs_exist_ok=True)
    Path("jobs.jsonl").write_bytes(Path("jobs.jsonl").read_bytes().splitlines()[0])
    stored = json.loads(Path("results.json").read_text())
    assert holds(tournament("--resume", "."), stored)
    for name in ("bot.py", "utils.py"):
        os.remove(name)
    assert tournament("--resume", ".", "easy")["pairings"][0] == stored["pairings"][0]
    assert [job[:2] for job in jobs_played] == [
        ("bot.py", "hard"),
        *[("bot.py", "easy")] * 2,
        ("hard", "easy"),
    ]


def test_a_version_1_bot_that_has_changed_keeps_its_games_but_cannot_play_on():
    shutil.copytree(SAMPLES / "tournament-v1-bot", ".", dirs_exist_ok=True)
    Path("utils.py").write_text("PILE = 0")
    assert holds(tournament("--resume", "."), json.loads(Path("results.json").read_text()))
    assert "bot.py: it cannot play on" in refusal(
        "tournament", "--resume", ".", "--games", 200, "--workers", 1
    )


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_folder_that_an_editor_has_saved_again_is_read_as_it_was(jobs_played, newline):
    shutil.copytree(SAMPLE, "out")
    for path, encoding in ((OLD_JOURNAL, "utf-8-sig"), (Path("out/tournament.json"), "utf-16")):
        path.write_text(path.read_text(), encoding, newline=newline)
    assert (tournament("--resume", "out")["players"][0]["name"], jobs_played) == ("hard", [])


def test_a_schedule_of_a_later_version_asks_for_an_upgrade():
    shutil.copytree(SAMPLE, "out")
    schedule = Path("out/tournament.json")
    schedule.write_text(json.dumps(json.loads(schedule.read_text()) | {"version": 6}))
    assert "version 6 is newer" in refusal("tournament", "--resume", "out")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"seed": 1', '"seed": true', "seed must be a whole number, not True"),
        ('"wrap": true', '"wrap": 2', "rules: wrap must be"),
        ('"move_timeout_s": 2.0', '"move_timeout_s": 0', "the move timeout, in seconds, must be"),
        ('"code_reflexes"', '"other"', 'it has no "code_reflexes"'),
        ('"is_whole"', '"other"', 'entries[0] has no "is_whole"'),
        ('"number": 1', '"number": 0', "two players have the same number"),
        ('"0-ann"', '"../ann"', 'entries[0]: its "copy" or "main" leads outside'),
        ('"main": "bot.py"', '"main": "/bot.py"', 'entries[0]: its "copy" or "main" leads outside'),
    ],
)
def test_a_wrong_field_is_named_with_its_file_and_the_cause(old, new, message):
    text = (SAMPLES / "tournament-v4/tournament.json").read_text()
    Path("tournament.json").write_text(text.replace(old, new, 1))
    assert f"tournament.json: {message}" in refusal("tournament", "--resume", ".")


@pytest.mark.parametrize(
    "wrong",
    [
        {"a": 2},
        {"deals": [0, 3]},
        {"rounds": True},
        {"failures": [{"side": 2, "game": 0, "reason": "", "traceback": ""}]},
        {"failures": [{"side": 0, "game": 4, "reason": "", "traceback": ""}]},
        {"failures": [{"side": "0", "game": 0, "reason": "", "traceback": ""}]},
        {"samples": [{"game": 0, "winner": -1, "is_forfeit": False, "replay": ""}]},
    ],
)
def test_an_impossible_line_is_damaged_even_with_the_right_checksum(wrong):
    shutil.copytree(SAMPLES / "tournament-v4", "out")
    folder, good = TournamentFolder(Path("out")), json.loads(JOURNAL.read_text())
    lines = (each | {"check": _checksum(each, folder.setup.identity(0, 1))} for each in (good, good | wrong))
    JOURNAL.write_text("".join(json.dumps(line) + "\n" for line in lines))
    journal = folder.journal(folder.setup)
    assert (len(list(journal.read())), journal.damaged_lines) == (1, [2])


_REUSING_THE_FOLDER = settings(
    max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow]
)


def damage_to(path):
    first = path.read_text().splitlines()[0] if path.suffix == ".jsonl" else path.read_text()
    return st.one_of(damaged_json(first), damaged_bytes(path))


@pytest.mark.parametrize("sample", ["tournament-v1", "tournament-v3", "tournament-v5"])
@_REUSING_THE_FOLDER
@given(data=st.data())
def test_a_damaged_plan_is_read_or_refused_by_name(sample, data):
    Path("tournament.json").write_bytes(data.draw(damage_to(SAMPLES / sample / "tournament.json")))
    try:
        outcome = TournamentFolder(Path()).setup.conditions.rules.dead_table
    except InputError as error:
        outcome = "refused" if "tournament.json" in str(error) else error
    assert outcome in ("stocks", "draw", "refused")


@pytest.mark.parametrize("journal", ["tournament-v1/jobs.jsonl", "tournament-v3/games.jsonl"])
@_REUSING_THE_FOLDER
@given(data=st.data())
def test_a_damaged_journal_never_gives_an_outcome_that_was_not_played(journal, data):
    journal = SAMPLES / journal
    shutil.copy(journal.parent / "tournament.json", ".")
    Path(journal.name).write_bytes(data.draw(damage_to(journal)))
    whole, damaged = (TournamentFolder(folder) for folder in (journal.parent, Path()))
    true_outcomes = list(whole.journal(whole.setup).read())
    assert true_outcomes
    assert all(outcome in true_outcomes for outcome in damaged.journal(damaged.setup).read())
