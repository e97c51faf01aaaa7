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

from speed_agents.tournament import dispatch
from speed_agents.tournament.folder import TournamentFolder
from speed_agents.tournament.results import results_of
from speed_agents.tournament.totals import Totals
from speed_env import InputError
from tests import CHAMPION, SAMPLES
from tests.agents.helpers import (
    PATIENCE_S,
    family_of,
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
JOURNAL = Path("out/jobs.jsonl")


@pytest.fixture
def jobs_played(monkeypatch):
    played, play_job = [], dispatch.play_job
    monkeypatch.setattr(dispatch, "play_job", lambda job: played.append(job.number) or play_job(job))
    return played


def test_the_same_command_plays_only_the_missing_jobs_under_the_stored_seed(jobs_played):
    whole = tournament(*COMMAND)
    lines = JOURNAL.read_bytes().splitlines(keepends=True)
    JOURNAL.write_bytes(lines[3] + lines[0] + lines[3] + lines[1][:50])  # out of order, doubled and cut short
    jobs_played.clear()
    ran = speed("tournament", *COMMAND, "--workers", 1, "--json")
    assert (json.loads(ran.out), jobs_played) == (whole, [1, 2, 4, 5])
    assert "Resuming after 400 of 1,200 games" in ran.err
    assert "damaged" not in ran.err
    assert (tournament("--resume", "out"), jobs_played) == (whole, [1, 2, 4, 5])


def test_a_line_that_was_changed_is_named_and_played_again(jobs_played):
    whole = tournament(*COMMAND)
    lines = JOURNAL.read_text().splitlines()
    lines[2] = lines[2].replace('"rounds":200', '"rounds":201')
    JOURNAL.write_text("\n".join(lines))
    ran = speed("tournament", "--resume", "out", "--workers", 1, "--json")
    assert (json.loads(ran.out), jobs_played[6:]) == (whole, [2])
    assert "jobs.jsonl is damaged at line 3" in ran.err
    assert (tournament("--resume", "out"), jobs_played[6:]) == (whole, [2])


def test_outcomes_add_up_the_same_in_any_order():
    folder = TournamentFolder(SAMPLE)
    schedule = folder.stored_schedule()
    outcomes, documents = list(folder.journal(schedule).read()), []
    for seed in range(5):
        totals = Totals(schedule)
        for outcome in random.Random(seed).sample(outcomes * 2, 2 * len(outcomes)):
            totals.add(outcome)
        documents.append(results_of(totals))
    assert documents[1:] == documents[:-1]


def test_killed_and_then_interrupted_it_loses_no_game_and_leaves_no_process():
    command = ("hard", "easy@hard", "--games", 300_000, "--seed", 1)

    def jobs_done():
        return JOURNAL.read_bytes().count(b"\n") if JOURNAL.exists() else 0

    for stop, workers in ((signal.SIGKILL, 2), (signal.SIGINT, 1)):
        before = jobs_done()
        arguments = ("-m", "speed_play", "tournament", *command, "--out", "out", "--workers", workers)
        with started(*arguments, process_group=0, preexec_fn=_hear_ctrl_c) as process:
            wait_for(lambda before=before: jobs_done() > before)
            family = family_of(process)
            (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
            _, errors = process.communicate(timeout=PATIENCE_S)
        wait_for(lambda family=family: all(map(is_gone, family)))
        if stop == signal.SIGINT:
            assert (process.returncode, "Traceback" in errors) == (130, False)
            assert "speed tournament --resume out" in errors
    assert jobs_done() < 19
    assert tournament("--resume", "out") == tournament(*command)
    assert jobs_done() == 19


def _hear_ctrl_c():
    """A test run that was started in the background has it ignored, and would hand that down."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("--games", 400), "its games is 200, not 400"),
        (("--seed", 2), "its seed is 1, not 2"),
        (("--rules", "quick"), "its rules have flip_pause_ms 1500, not 700"),
        (("--reflexes", "hard"), "'easy' had reflexes '900ms', not '250ms,chain=150'"),
        (("--gauntlet",), "its challengers is 0, not 1"),
    ],
)
def test_another_tournament_is_refused_the_folder_which_stays_as_it_was(change, message):
    tournament(*COMMAND, "--seed", 1)
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert message in refusal("tournament", *COMMAND, *change)
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_a_player_whose_code_has_changed_cannot_resume(tmp_path):
    write_bot(tmp_path / "bot.py")
    shutil.copy(CHAMPION, "best.npz")
    tournament("bot.py", "best.npz", "--games", 2, "--out", "out")
    write_bot(tmp_path / "bot.py", "return None")
    assert "the code or weights of 'bot.py' have changed" in refusal("tournament", "--resume", "out")


def test_files_that_are_not_a_tournaments_are_never_overwritten(tmp_path):
    (tmp_path / "players.csv").write_text("my class list")
    assert "has a players.csv but no tournament.json" in refusal("tournament", "--out", ".")
    assert "is a file" in refusal("tournament", "--out", "players.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my class list"]


def test_two_runs_cannot_share_a_folder():
    with filelock.FileLock("out/.lock"):
        assert "is running a tournament in out" in refusal("tournament", *COMMAND)


def test_a_version_1_folder_still_resumes_to_its_results(jobs_played):
    shutil.copytree(SAMPLE, "out")
    JOURNAL.write_bytes(b"".join(JOURNAL.read_bytes().splitlines(keepends=True)[:-1]))
    stored = json.loads((SAMPLE / "results.json").read_text())
    assert tournament("--resume", "out") | {"speed_version": stored["speed_version"]} == stored
    assert len(jobs_played) == 1


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_folder_that_an_editor_has_saved_again_is_read_as_it_was(jobs_played, newline):
    shutil.copytree(SAMPLE, "out")
    for path, encoding in ((JOURNAL, "utf-8-sig"), (Path("out/tournament.json"), "utf-16")):
        path.write_text(path.read_text(), encoding, newline=newline)
    assert (tournament("--resume", "out")["players"][0]["name"], jobs_played) == ("hard", [])


def test_a_schedule_of_a_later_version_asks_for_an_upgrade():
    shutil.copytree(SAMPLE, "out")
    schedule = Path("out/tournament.json")
    schedule.write_text(json.dumps(json.loads(schedule.read_text()) | {"version": 3}))
    assert "version 3 is newer" in refusal("tournament", "--resume", "out")


_REUSING_THE_FOLDER = settings(
    max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow]
)


@_REUSING_THE_FOLDER
@given(
    st.one_of(
        damaged_json((SAMPLE / "tournament.json").read_text()), damaged_bytes(SAMPLE / "tournament.json")
    )
)
def test_a_damaged_plan_is_read_or_refused_by_name(data):
    Path("tournament.json").write_bytes(data)
    try:
        outcome = TournamentFolder(Path()).stored_schedule().job(0).conditions.rules.dead_table
    except InputError as error:
        outcome = "refused" if "tournament.json" in str(error) else error
    assert outcome in ("stocks", "draw", "refused")


@_REUSING_THE_FOLDER
@given(
    st.one_of(
        damaged_json((SAMPLE / "jobs.jsonl").read_text().splitlines()[0]),
        damaged_bytes(SAMPLE / "jobs.jsonl"),
    )
)
def test_a_damaged_journal_never_gives_an_outcome_that_was_not_played(data):
    schedule = TournamentFolder(SAMPLE).stored_schedule()
    shutil.copy(SAMPLE / "tournament.json", ".")
    Path("jobs.jsonl").write_bytes(data)
    true_outcomes = list(TournamentFolder(SAMPLE).journal(schedule).read())
    assert all(outcome in true_outcomes for outcome in TournamentFolder(Path()).journal(schedule).read())
