"""Bots on disk, and the `speed` command run in this process or in its own."""

import contextlib
import io
import json
import shutil
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from speed_play.cli import main

PATIENCE_S = 120
ANY_CARD = "return self.rng.choice(view.moves)"
SHELL_BOT = 'while read -r line; do\nmoves=${line#*moves?:?}\necho "${moves%%]*}]"\ndone\n'
CAN_CONFINE = sys.platform == "linux" and bool(shutil.which("bwrap"))
needs_a_sandbox = pytest.mark.skipif(not CAN_CONFINE, reason="it needs Linux and bubblewrap")


def write_bot(path, choose=ANY_CARD, top="", init="pass"):
    """A file whose class `MyBot` has those bodies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    init, choose = (textwrap.indent(textwrap.dedent(body).strip(), " " * 8) for body in (init, choose))
    path.write_text(
        "import os, pathlib, random, sys, time\nfrom speed_agents import Bot, Move\n"
        f"{textwrap.dedent(top)}\n"
        f"class MyBot(Bot):\n    def __init__(self):\n{init}\n    def choose(self, view):\n{choose}\n",
        "utf-8",
    )
    return path


@dataclass
class Ran:
    status: int
    out: str
    err: str


def speed(*arguments):
    out, err = io.StringIO(), io.StringIO()
    if arguments[:1] in (("tournament",), ("check",)) and not CAN_CONFINE:
        arguments = (arguments[0], "--trusted", *arguments[1:])
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return Ran(status, out.getvalue(), err.getvalue())


def tournament(*arguments):
    """The results, from one worker unless the arguments say otherwise."""
    workers = () if {"--workers", "--scheduler"} & set(arguments) else ("--workers", 1)
    ran = speed("tournament", *arguments, *workers, "--json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


def refusal(*arguments):
    """The message with which a command stops."""
    ran = speed(*arguments)
    assert (ran.status, ran.out) == (2, "")
    return ran.err.splitlines()[-1]


def by_name(results):
    return {player["name"]: player for player in results["players"]}


@contextlib.contextmanager
def started(*arguments, **options):
    """Python with those arguments; it is killed, with its descendants, when the block ends."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
    with subprocess.Popen([sys.executable, *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            for member in family_of(process) if process.poll() is None else ():
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()


def family_of(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def holds(whole, part):
    """Whether a JSON document has all that an earlier release's had."""
    if isinstance(part, dict):
        return all(key == "speed_version" or holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def write_files(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(textwrap.dedent(text), "utf-8", newline="")
    return Path(folder)


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
