import gc
import os
import pickle
import sys

import psutil
import pytest

from speed_agents import evaluate, load
from speed_agents.driver.live import LiveMatch
from speed_agents.hosting import host, load_hosted
from speed_env import InputError, Reflexes
from tests.agents.helpers import ANY_CARD, is_gone, started, wait_for, write_bot

# It starts a process of its own, and then sits in C code that never lets another thread run.
STUCK = """
    import subprocess
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    pathlib.Path("pids.new").write_text(f"{os.getpid()} {child.pid}")
    os.rename("pids.new", "pids")
    return 10**10**10
"""


def stuck_processes(folder):
    wait_for((folder / "pids").exists)
    return [psutil.Process(int(pid)) for pid in (folder / "pids").read_text().split()]


def test_a_hosted_bot_plays_the_same_games_elsewhere_in_silence_and_ends_with_its_player(tmp_path, capfd):
    noisy = f"print('a'); os.write(1, b'b'); os.write(2, b'c'); {ANY_CARD}"
    bot = write_bot(tmp_path / "bot.py", noisy, top="pathlib.Path('pid').write_text(str(os.getpid()))")
    player = load_hosted(f"{bot}:MyBot@300ms")
    process = psutil.Process(int((tmp_path / "pid").read_text()))
    hosted = evaluate(player, games=20, seed=1)
    assert (process.pid != os.getpid(), player.reflexes, capfd.readouterr()) == (
        True,
        Reflexes(300),
        ("", ""),
    )
    assert not is_gone(process)
    assert not (tmp_path / "__pycache__").exists()
    assert hosted == evaluate(f"{bot}:MyBot@300ms", games=20, seed=1)

    assert pickle.loads(pickle.dumps(player)).policy.file == player.policy.file
    del player
    gc.collect()
    assert is_gone(process)


def test_only_python_files_are_hosted():
    assert load_hosted("hard@normal") == load("hard@normal")


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ("import no_such_module", r"failed to load: ModuleNotFoundError.*\(bot.py, line 3\)"),
        ("os._exit(7)", "failed to load: its process exited with status 7"),
    ],
)
def test_a_file_that_fails_to_load_says_why(tmp_path, top, message):
    with pytest.raises(InputError, match=message):
        load_hosted(write_bot(tmp_path / "bot.py", top=top))


def test_a_file_that_never_finishes_loading_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(host, "LOAD_TIMEOUT_S", 0.1)
    with pytest.raises(InputError, match=r"failed to load: it took over 0\.1 s"):
        load_hosted(write_bot(tmp_path / "bot.py", top="time.sleep(600)"))


def test_a_crash_reaches_the_live_match_with_its_place_in_the_bot(tmp_path):
    bot = write_bot(tmp_path / "bot.py", "return 1 / 0")
    match = LiveMatch([load_hosted(bot), load("easy")], "quick", seed=1, patience_s=None)
    match.advance_to(60_000)
    match.close()
    assert match.failure == f"{bot} failed: ZeroDivisionError: division by zero (bot.py, line 8)"


def test_closing_a_match_kills_a_stuck_bot_and_what_it_started(tmp_path):
    match = LiveMatch([load_hosted(write_bot(tmp_path / "bot.py", STUCK)), load("easy")], "quick", seed=1)
    match.advance_to(20_000)
    bot, its_child = stuck_processes(tmp_path)
    match.close()
    assert is_gone(bot)
    wait_for(lambda: is_gone(its_child))


def test_a_stuck_bot_does_not_outlive_a_parent_that_is_killed(tmp_path):
    write_bot(tmp_path / "bot.py", STUCK)
    script = (
        "import speed_agents.hosting as h, speed_agents as s; s.evaluate(h.load_hosted('bot.py'), seed=1)"
    )
    with started("-c", script) as parent:
        processes = stuck_processes(tmp_path)
        parent.kill()
        parent.wait()
    assert wait_for(lambda: all(map(is_gone, processes)))


def test_bots_loaded_into_one_process_each_get_their_own_neighbours(tmp_path):
    for name in ("ann", "bob"):
        write_bot(tmp_path / name / "bot.py", top="import their_utils", init="self.name = their_utils.NAME")
        (tmp_path / name / "their_utils.py").write_text(f"NAME = {name!r}")
    assert [load(f"{name}/bot.py").bot(0).name for name in ("ann", "bob")] == ["ann", "bob"]
    assert "their_utils" not in sys.modules


def test_an_abstract_base_beside_the_bot_need_not_be_told_apart_from_it(tmp_path):
    assert load(write_bot(tmp_path / "bot.py", top="class Base(Bot): pass")).policy.name == "MyBot"
