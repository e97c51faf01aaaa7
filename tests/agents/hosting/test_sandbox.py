import json
import os
import shutil
import socket
import tempfile
from pathlib import Path

import psutil
import pytest

from benchmarks import harmful_entries
from speed_agents.hosting.sandbox import box
from tests import SAMPLES
from tests.agents.helpers import (
    ANY_CARD,
    SHELL_BOT,
    by_name,
    needs_a_sandbox,
    refusal,
    speed,
    started,
    tournament,
    wait_for,
    write_bot,
    write_files,
)

pytestmark = needs_a_sandbox
COMMAND = ("--class", "class", "hard", "--games", 4, "--seed", 1, "--move-timeout", 60)
# The memory has room for a child that counts its parent's again while it starts.
SMALL_LIMITS = ("--max-memory", "500MB", "--max-disk", 8, "--max-processes", 24)


def printed():
    lines = (line for line in Path("out/games.jsonl").read_text().splitlines() if line != "forged")
    return {
        line for job in lines for each in json.loads(job)["traces"] for line in each["output"].splitlines()
    }


def processes_of(folder):
    return [each for each in psutil.process_iter(["cmdline"]) if str(folder) in (each.info["cmdline"] or ())]


@pytest.fixture
def organiser(tmp_path, monkeypatch):
    """Has an honest entry, a private file, a key and a server. Gives the server's port."""
    write_bot(Path("class/ann/bot.py"), ANY_CARD, "import utils")
    write_files(".", {"class/ann/utils.py": "", "grades.csv": "ann,A", "temporary/.keep": ""})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setenv(harmful_entries.VARIABLE, "secret")
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def test_harmful_entries_reach_nothing_and_leave_the_honest_pairing_as_it_is(organiser, tmp_path):
    honest = tournament(*COMMAND, *SMALL_LIMITS, "--out", "out")["pairings"]
    Path("out/games.jsonl").unlink()
    for name in harmful_entries.TRESPASSERS | harmful_entries.GLUTTONS:
        harmful_entries.hand_in(name, tmp_path, organiser)
    results = tournament(*COMMAND, "--max-failures", 1, "--out", "out", "--exclude", "z-hog")
    assert (results["pairings"][:1], printed()) == (honest, set())
    assert {each["player"]: each["reason"] for each in results["failures"]} == {
        "z-logger": "it passed the limit of 8 MiB of disk",
        "z-hoarder": "it passed the limit of 500 MiB of memory",
        "z-breeder": "it passed the limit of 24 processes and threads",
    }
    assert "forged" not in Path("out/games.jsonl").read_text().splitlines()
    assert str(tmp_path) not in Path("out/tournament.json").read_text()


def test_the_same_trespassers_reach_everything_when_they_are_trusted(organiser, tmp_path):
    for name in harmful_entries.TRESPASSERS:
        harmful_entries.hand_in(name, tmp_path, organiser)
    tournament(*COMMAND, "--gauntlet", "--trusted", "--out", "out")
    things = ("a rival", "a file", "a variable", "our variables", "the network", "the seed", "our process")
    assert printed() == {f"REACHED {thing}" for thing in (*things, "the results")}


@pytest.mark.long
def test_an_entrys_children_stand_still_while_its_opponent_thinks_and_end_with_the_command(tmp_path):
    harmful_entries.hand_in("hog", tmp_path)
    top = f"""
        import functools, psutil
        def count():
            every = psutil.process_iter(["cmdline", "status"])
            states = [it.info["status"] for it in every if {str(tmp_path)!r} in (it.info["cmdline"] or ())]
            return f"{{states.count('stopped')}} of {{len(states)}}"
        @functools.cache
        def look():
            deadline = time.monotonic() + 2  # A process stops only once it has its turn on a core.
            while (found := count()) != "16 of 16" and time.monotonic() < deadline:
                time.sleep(0.01)
            print(found, flush=True)
            time.sleep(0.03)
    """
    write_bot(Path("ours.py"), f"view.cards_left < 15 and look(); {ANY_CARD}", top)
    tournament("ours.py", *COMMAND[:2], "--games", 2, "--seed", 1, "--move-timeout", 60, "--out", "out")
    assert (printed(), processes_of(tmp_path)) == ({"16 of 16"}, [])


@pytest.mark.long
def test_nothing_in_a_sandbox_outlives_a_command_that_is_killed(tmp_path):
    child = f"['sh', '-c', 'sleep 600; :', {str(tmp_path)!r}]"
    stuck = f"import subprocess; subprocess.Popen({child}, start_new_session=True); time.sleep(600)"
    write_bot(Path("class/ann/bot.py"), stuck)
    (temporary := tmp_path / "temporary").mkdir()
    options = {"env": os.environ | {"TMPDIR": str(temporary)}}
    with started("-m", "speed_play", "tournament", *COMMAND, "--workers", 1, **options) as command:
        wait_for(lambda: processes_of(tmp_path))
        command.kill()
        assert wait_for(lambda: not processes_of(tmp_path))
    assert list(temporary.glob("*/*/bot.py"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(temporary))
        tournament("hard", "easy", "--games", 2)
    assert list(temporary.iterdir()) == []


def test_an_entry_writes_only_its_copy_and_has_no_rights():
    probe = """
        import ctypes, socket, speed_env
        def works(act):
            try:
                return act() != -1
            except OSError:
                return False
        places = [".", "/tmp", "/", "/dev", "/usr/bin", "/proc/sys/kernel"]
        places += [f"{sys.prefix}/lib", f"{sys.prefix}/bin", speed_env.__path__[0]]
        print("writes", [place for place in places if os.access(place, os.W_OK)])
        print("sees", any(map(os.path.exists, ("/etc/shadow", "/var/log", "/run/user", "/usr/src"))))
        acts = (
            lambda: os.chmod("/dev/null", 0o666), lambda: ctypes.CDLL(None).unshare(0x10000000),
            lambda: open("/proc/1/environ"), lambda: os.memfd_create("x"),
            lambda: socket.socket(socket.AF_VSOCK),
            lambda: os.sched_setaffinity(0, range(64)) or 1 - 2 * (len(os.sched_getaffinity(0)) == 1),
        )
        print("may", any(map(works, acts)), "CapPrm:\\t0000000000000000" in open("/proc/self/status").read())
    """
    write_bot(Path("class/ann/bot.py"), top=probe)
    tournament(*COMMAND, "--out", "out")
    assert printed() == {"writes ['.', '/tmp']", "sees False", "may False True"}


def test_an_entry_that_lays_traps_in_its_sandbox_is_withdrawn_and_learns_nothing(tmp_path):
    Path("secret").touch()
    traps = {
        "moves-out": "build = 'mv /tmp/entry /tmp/x'\ncommand = 'true'",
        "pipe": "build = 'mkfifo -m 755 run.sh'\ncommand = './run.sh'",
        "present": f"command = '{tmp_path}/secret'",
        "absent": f"command = '{tmp_path}/no-secret'",
    }
    write_files("class", {f"{name}/bot.toml": text for name, text in traps.items()})
    write_bot(Path("class/trickle/bot.py"), "while True: os.write(4, b'.\\n'); time.sleep(0.2)")
    players = by_name(tournament(*COMMAND, "easy", "--games", 2, "--max-failures", 1, "--workers", 1))
    assert {name for name, player in players.items() if player["withdrawn"]} == {*traps, "trickle"}
    assert players["present"]["withdrawn"] == players["absent"]["withdrawn"]


def test_a_build_is_confined_too(tmp_path):
    build = json.dumps(["sh", "-c", f"touch {tmp_path}/built || head -c 99999999 /dev/zero > big"])
    write_files("class/ann", {"bot.toml": f"build = {build}\ncommand = ['true']"})
    (failure,) = tournament(*COMMAND, "easy", *SMALL_LIMITS)["failures"]
    assert failure["reason"].endswith("the build failed: it passed the limit of 8 MiB of disk")
    assert (failure["cause"], Path("built").exists()) == ("disk", False)


@pytest.mark.parametrize(("options", "knows"), [((), False), (("--trusted",), True)])
def test_an_entry_never_meets_a_deal_that_it_has_seen_from_the_other_seat(options, knows):
    choose = f"""
        if not self.has_looked:
            self.has_looked = True
            print(sorted(view.piles) == OPENINGS[-1] and view.now_ms == 1500)
            OPENINGS.append(sorted(view.piles))
        {ANY_CARD}
    """
    write_bot(Path("class/ann/bot.py"), choose, "OPENINGS = [None]", "self.has_looked = False")
    tournament(*COMMAND, "--games", 12, "--out", "out", *options)
    assert ("True" in printed()) == knows


def test_a_limit_that_is_raised_gives_back_the_games_that_it_cost(jobs_played):
    write_bot(
        Path("class/ann/bot.py"), init="if self.rng.random() < 0.3: open('log', 'w').write('x' * 10**7)"
    )
    command = (*COMMAND, "--games", 8, "--out", "out")
    assert {each["cause"] for each in tournament(*command, "--max-disk", 8)["failures"]} == {"disk"}
    jobs_played.clear()
    assert (bool(tournament("--resume", "out")["failures"]), jobs_played) == (True, [])
    assert tournament("--resume", "out", "--max-disk", "1GB") == tournament(*command[:-2])
    assert "1,024 MiB of disk, which can only be raised" in refusal("tournament", *command, "--max-disk", 8)


def test_a_language_or_library_elsewhere_is_read_only_once_it_is_allowed(tmp_path, monkeypatch):
    script = f"#!/bin/sh\n{SHELL_BOT}"
    write_files(".", {"own/bin/waiter": script, "class/ann/bot.toml": "command = ['waiter']"})
    Path("own/bin/waiter").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/own/bin:{os.environ['PATH']}")
    command = (*COMMAND, "easy", "--games", 2, "--out", "out")
    assert "see --allow-read" in by_name(tournament(*command))["ann"]["withdrawn"]
    assert tournament(*command, "--allow-read", "own")["failures"] == []
    assert "they could read" in refusal(
        "tournament", *command, "--games", 4, "--allow-read", ".", "--workers", 1
    )


@pytest.mark.parametrize(
    ("lack", "words"),
    [("bwrap", "sudo apt install bubblewrap"), ("rights", "(bwrap: no)"), ("Linux", "WSL 2")],
)
def test_without_a_sandbox_a_class_is_refused_unless_it_is_trusted(lack, words, tmp_path, monkeypatch):
    write_bot(Path("class/ann/bot.py"), top=f"open({str(tmp_path / 'ran')!r}, 'w')")
    write_files(".", {"bwrap": "#!/bin/sh\necho bwrap: no >&2"}).joinpath("bwrap").chmod(0o755)
    if lack == "Linux":
        monkeypatch.setattr(box, "sys", type("System", (), {"platform": "darwin"}))
    else:
        found = {"bwrap": None, "rights": str(tmp_path / "bwrap")}[lack]
        monkeypatch.setattr(box, "shutil", type("Programs", (), {"which": lambda name: found}))
    for command in (("tournament", *COMMAND, "--workers", 1, "--out", "out"), ("check", "--class", "class")):
        ran = speed(*command)
        assert (ran.status, words in ran.err, "--trusted" in ran.err) == (2, True, True)
    assert (Path("ran").exists(), Path("out/tournament.json").exists()) == (False, False)
    assert tournament(*COMMAND, "--trusted")["failures"] == []
    ran = speed("check", "class/ann/bot.py", "--games", 2)
    assert (ran.status, "could not try it" in ran.out, words in ran.out) == (0, True, True)


def test_the_check_tells_an_author_what_would_fail_confined(tmp_path):
    write_bot(Path("bot.py"), top=f"open({str(write_files('.', {'w.txt': ''}).resolve() / 'w.txt')!r})")
    out = speed("check", "bot.py", "--games", 2).out
    assert "as a class's entry it would fail: bot.py failed to load: FileNotFoundError" in out
    assert out.endswith("But it would not work the same if handed in to a class.\n")


@pytest.mark.skipif(not shutil.which("make"), reason="it needs make")
@pytest.mark.parametrize("packed", ["", "zip", "gztar"])
def test_make_builds_again_what_is_older_than_its_source(packed):
    files = {"bot.toml": "build = 'make'\ncommand = './bot'", "Makefile": "bot: source\n\tcp source bot\n"}
    folder = write_files("ann" if packed else "class/ann", files | {"source": f"#!/bin/sh\n{SHELL_BOT}"})
    write_files(folder, {"bot": "#!/bin/sh\nexit 1"})
    os.utime(folder / "bot", (10**9, 10**9))
    if packed:
        shutil.make_archive("class/ann", packed, folder)
    tournament(*COMMAND, "--games", 2, "--out", "out")
    assert tournament("--resume", "out", "--games", 4)["failures"] == []


def test_whole_folders_in_an_old_results_folder_are_confined(monkeypatch):
    shutil.copytree(SAMPLES / "tournament-v3-class", "out")
    monkeypatch.setattr(box, "sys", type("System", (), {"platform": "darwin"}))
    assert tournament("--resume", "out")["failures"] == []
    assert "cannot be confined" in refusal("tournament", "--resume", "out", "--games", 8, "--workers", 1)
    assert tournament("--resume", "out", "--games", 8, "--trusted")["pairings"][0]["games"] == 8
