"""What Windows does differently, acted out on any system. `.ci/check_windows.py` runs on its real Python."""

import argparse
import errno
import importlib
import io
import os
import pickle
import shutil
import sys
from pathlib import Path

import pytest

from speed_agents import load
from speed_agents.hosting import process_group, program_host, python_host
from speed_agents.tournament.entering.field import Field
from speed_agents.tournament.jobs import Conditions, Job, play_job
from speed_agents.tournament.worker_bots import Bundle
from speed_env import InputError, Rules
from speed_env.support import shell
from speed_env.support.files import write_atomically
from speed_play import cli
from tests.agents.helpers import refusal, speed, tournament, write_bot, write_files

WATCH = ["watch", "hard", "easy", "--text", "--rules", "quick", "--seed", "1"]


@pytest.fixture
def hold(monkeypatch):
    """Opens a file as Excel would. Gives the function that closes it."""
    held, replace = {}, Path.replace

    def refusing(new, old):
        if Path(old).resolve() in held:
            raise PermissionError(errno.EACCES, "Access is denied", str(new))
        return replace(new, old)

    def open_file(name):
        path = Path(name).resolve()
        held[path] = path.open("rb")
        return lambda: held.pop(path).close()

    if sys.platform != "win32":
        monkeypatch.setattr(Path, "replace", refusing)
    yield open_file
    for file in held.values():
        file.close()


def test_what_cannot_replace_an_open_file_waits_beside_it_until_the_next_save(hold):
    write_atomically(path := Path("a.csv"), b"1")
    closers = []
    for data, held in ((b"2", "a.csv"), (b"3", "a.unsaved-1.csv")):
        closers.append(hold(held))
        with pytest.raises(PermissionError, match=r"^a\.csv is open in another program.* is in a\.unsaved-"):
            write_atomically(path, data)
    found = {name: Path(name).read_bytes() for name in os.listdir()}
    assert found == {"a.csv": b"1", "a.unsaved-1.csv": b"2", "a.unsaved-2.csv": b"3"}
    for close in closers:
        close()
    write_atomically(path, b"4")
    assert (os.listdir(), path.read_bytes()) == (["a.csv"], b"4")


def test_a_command_names_the_file_to_close(hold):
    Path("game.json").touch()
    hold("game.json")
    ran = speed(*WATCH, "--save", "game.json", "--overwrite")
    assert (ran.status, "game.json is open in another program" in ran.err) == (2, True)
    assert " wins, " in speed("replay", "game.unsaved-1.json", "--text").out


def test_a_spreadsheet_that_is_open_holds_up_none_of_a_tournaments_other_files(hold):
    tournament("hard", "easy", "--games", 2, "--out", "out")
    hold("out/pairings.csv")
    ran = speed("tournament", "--resume", "out", "normal", "--workers", 1)
    assert (ran.status, "pairings.csv is open in another program" in ran.err) == (0, True)
    for name in ("pairings.unsaved-1.csv", "players.csv", "report.html", "results.json"):
        assert "normal" in Path("out", name).read_text("utf-8")


@pytest.mark.parametrize(("chosen", "has_suits"), [("", True), ("cp1252", False)])
def test_redirected_output_keeps_its_suits_unless_an_encoding_was_chosen(chosen, has_suits, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", chosen)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(file := io.BytesIO(), "cp1252"))
    assert cli.main(WATCH) == 0
    assert ("♠".encode() in file.getvalue()) == has_suits


@pytest.mark.parametrize(("number", "status"), [(errno.EINVAL, 0), (errno.EPIPE, 0), (errno.ENOSPC, 2)])
@pytest.mark.parametrize("command", [WATCH, ["stats", "--csv"]], ids=["text", "bytes"])
def test_a_closed_pipe_is_no_failure_and_a_full_disk_is(command, number, status, monkeypatch):
    class Failing(io.FileIO):
        def write(self, data):
            raise OSError(number, os.strerror(number))

    with Failing("out", "w") as file:
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(file, write_through=True))
        assert cli.main(command) == status


@pytest.mark.parametrize(
    ("words", "line"),
    [
        ([r"C:\v\speed", "--opponent", r"a\b.npz@hard"], r"C:\v\speed --opponent a\b.npz@hard"),
        ([r"C:\Ann Lee\python.exe", "-e", r"C:\s[web]"], r'& "C:\Ann Lee\python.exe" -e "C:\s[web]"'),
        (["speed", "hard,lag=9", "@me", "a&b", "(1)", "-a.b"], 'speed "hard,lag=9" "@me" "a&b" "(1)" "-a.b"'),
        (["speed", "O'Neil", "$5 O'Neil’s"], "speed \"O'Neil\" '$5 O''Neil’’s'"),
    ],
)
def test_a_command_is_quoted_for_powershell(words, line):
    assert shell.powershell_line(words) == line


def test_a_program_on_the_path_goes_by_its_name_though_its_launcher_drops_the_exe(monkeypatch, tmp_path):
    monkeypatch.delenv("SPEED_COMMAND", raising=False)
    monkeypatch.setattr(sys, "argv", [str(tmp_path / "speed")])
    monkeypatch.setattr(shutil, "which", lambda name: str(tmp_path / "speed.EXE"))
    assert shell.speed_command("stats") == "speed stats"
    monkeypatch.setattr(shutil, "which", lambda name: str(tmp_path / "other" / "speed.EXE"))
    assert str(tmp_path) in shell.speed_command("stats")


@pytest.mark.parametrize(
    ("command", "name"),
    [("tournament", "players"), ("check", "bots"), ("serve", "players"), ("train --opponent", "opponent")],
)
def test_wildcards_are_expanded_in_every_list_of_players(command, name):
    second, first = (str(write_bot(Path("bots [1]", f"{each}.py"))) for each in "ba")
    command, *options = command.split()
    importlib.import_module(cli.COMMANDS[command][0]).add_arguments(parser := argparse.ArgumentParser())
    args = parser.parse_args([*options, "hard", f"bots [1]{os.sep}*.py", f"bots [1]{os.sep}b*@easy"])
    assert getattr(args, name) == ["hard", first, second, f"{second}@easy"]


def test_a_wildcard_that_matches_nothing_is_named():
    assert "there is no file 'bots/*.py'" in refusal("tournament", "bots/*.py", "hard")


@pytest.mark.parametrize("hang", ["time.sleep(99)", "sum(range(10**12))"], ids=["asleep", "holding the GIL"])
def test_a_bot_that_hangs_has_a_traceback_with_no_signal_to_ask_for_one(hang, monkeypatch):
    monkeypatch.setattr(python_host, "CAN_ASK_FOR_TRACEBACK", False)
    monkeypatch.setattr(process_group._Group, "ask_for_traceback", lambda self: None)
    write_bot(Path("bot.py"), "stuck()", top=f"def stuck(): {hang}")
    results = tournament("bot.py", "hard", "--games", 2, "--move-timeout", 0.3, "--max-failures", 1)
    assert 'bot.py", line 3 in stuck' in results["failures"][0]["traceback"]


def test_a_bots_own_program_is_found_without_its_exe(monkeypatch):
    monkeypatch.setattr(program_host, "_EXE", ".exe")
    write_files("bot", {"bot.toml": 'command = "./own"', "own.exe": "no program"})
    Path("bot/own.exe").chmod(0o755)
    with pytest.raises(InputError, match=r"own\.exe: Exec format error|its program: "):
        load("bot")


def test_a_job_is_played_by_a_worker_with_another_kind_of_path(tmp_path):
    class Stranger(pickle.Unpickler):
        def find_class(self, module, name):
            assert not module.startswith("pathlib")
            return super().find_class(module, name)

    write_bot(Path("class/ann/bot.py"))
    (scratch := tmp_path / "scratch").mkdir()
    field = Field(scratch)
    field.add_class("class")
    field.add(str(write_bot(Path("bob.py"))))
    sides = (field.entrants[0], field.entrants[1].copied(scratch))
    bundles = tuple(Bundle.of(each.bot_file.whole_folder) for each in sides)
    job = Job(sides, range(1), Conditions(Rules(rounds_to_win=1), 1), bundles=bundles)
    # A folder of the same length, which the worker lacks and takes for a relative one.
    here = tmp_path.resolve().as_posix().encode()
    sent = pickle.dumps(job).replace(here, b"Q:/".ljust(len(here), b"q"))
    result = play_job(Stranger(io.BytesIO(sent)).load())
    assert (result.failures, result.rounds) == ([], 2)
