import contextlib
import itertools
import json
import os
import socket
import sys
from pathlib import Path

import psutil
import pytest

from speed_agents.workers import executors
from speed_agents.workers.executors import open_workers
from speed_env import InputError
from tests.agents.helpers import (
    ANY_CARD,
    CAN_CONFINE,
    PATIENCE_S,
    is_gone,
    refusal,
    started,
    tournament,
    wait_for,
    write_bot,
)

LOOPBACK_ONLY = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def test_jobs_are_drawn_only_as_there_is_room_for_them():
    endless = itertools.count()
    with open_workers(1) as workers:
        assert list(itertools.islice(workers.run(str, endless), 3)) == [(0, "0"), (1, "1"), (2, "2")]
    assert next(endless) == 3


def test_a_jobs_error_reaches_the_caller():
    with open_workers(1) as workers, pytest.raises(ValueError, match="'x'"):
        list(workers.run(int, ["1", "x"]))


def test_a_job_whose_local_worker_died_is_run_again(tmp_path):
    dies_once = f"__import__('os').mkdir({str(tmp_path / 'died')!r}) or __import__('os')._exit(1)"
    jobs = ["1", f"2 if __import__('os').path.exists({str(tmp_path / 'died')!r}) else {dies_once}", "3"]
    with open_workers(2) as workers:
        assert sorted(result for _, result in workers.run(eval, jobs)) == [1, 2, 3]


def test_a_job_that_kills_every_worker_is_given_up(monkeypatch):
    monkeypatch.setattr(executors, "_ATTEMPTS", 1)
    with open_workers(2) as workers, pytest.raises(InputError, match="worker died"):
        list(workers.run(os._exit, [1]))


def test_a_scheduler_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "cluster extra" in refusal("tournament", "--scheduler", "tcp://127.0.0.1:1")


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_TIMEOUT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert f"cannot reach a Dask scheduler at '{address}'" in refusal(
            "tournament", "--scheduler", address
        )


@pytest.fixture
def dask(tmp_path):
    """Starts one of Dask's commands in a folder of the cluster's own."""
    own = tmp_path / "cluster"
    own.mkdir()
    options = {"cwd": own, "env": os.environ | {"TMPDIR": str(own)}, "stdout": None, "stderr": None}
    with contextlib.ExitStack() as stack:
        yield lambda *command: stack.enter_context(started("-m", "dask", *command, *LOOPBACK_ONLY, **options))


def address_in(scheduler_file):
    with contextlib.suppress(OSError, ValueError):
        return json.loads(scheduler_file.read_text())["address"]


@pytest.mark.long
def test_a_cluster_without_our_disk_gives_the_same_results_though_a_worker_is_killed(tmp_path, dask):
    dask("scheduler", "--port", 0, "--scheduler-file", tmp_path / "scheduler.json")
    address = wait_for(lambda: address_in(tmp_path / "scheduler.json"))
    mortal = dask("worker", address, "--nthreads", 1, "--no-nanny")  # A nanny would start it again.
    signs = tmp_path / "signs"
    signs.mkdir()
    top = f"""
        import psutil, utils
        WORKER = [0, *(each.pid for each in psutil.Process().parents() if "worker" in each.cmdline())][-1]
        SIGNS = pathlib.Path({str(signs)!r})
        (SIGNS / f"{{WORKER}} {{os.getpid()}}.at").write_text(__file__)
        while WORKER and not (SIGNS / "go").exists():
            time.sleep(0.05)
    """
    write_bot(tmp_path / "ann/bot.py", f"assert utils.WORD == 'speed'; {ANY_CARD}", top)
    (tmp_path / "ann/utils.py").write_text("WORD = open('bot.txt').read()")
    (tmp_path / "ann/bot.txt").write_text("speed")
    write_bot(tmp_path / "class/bob/bot.py", top=f"assert os.path.exists({str(signs)!r}) != {CAN_CONFINE}")
    trust = () if CAN_CONFINE else ("--trusted",)
    command = ("--class", "class", *trust, "ann/bot.py", "hard", "--games", 400, "--seed", 1)

    with started("-m", "speed_play", "tournament", *command, "--scheduler", address, "--json") as client:
        (sign,) = wait_for(lambda: list(signs.glob(f"{mortal.pid} *.at")))
        its_host = psutil.Process(int(sign.stem.split()[1]))
        dask("worker", address, "--nthreads", 1)
        wait_for(lambda: len(list(signs.glob("[1-9]*.at"))) == 2)
        mortal.kill()  # Both are in the middle of a job.
        wait_for(lambda: is_gone(its_host))
        (signs / "go").touch()
        out, errors = client.communicate(timeout=PATIENCE_S)
    assert client.returncode == 0, errors
    places = {Path(path.read_text()).parent for path in signs.glob("[1-9]*.at") if path != sign}
    assert {place.is_relative_to(tmp_path / "cluster") for place in places} == {True}
    assert json.loads(out)["failures"] == []
    assert json.loads(out) == tournament(*command)
