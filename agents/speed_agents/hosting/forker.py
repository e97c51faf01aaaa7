"""On Linux a bot's process is forked from one that has made the imports, which take most of a second.

the worker ─ the forker ─ a waiter, which reports the exit status ─ the bot's process
"""

import gc
import importlib
import json
import os
import random
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any

from speed_agents.hosting.protocol import NOT_STARTED, line_of
from speed_agents.hosting.sandbox import confining
from speed_agents.hosting.trial_view import trial_view
from speed_agents.policies.rollouts import rollouts

assert sys.platform == "linux"

_MAX_ORDER_BYTES = 2**20


def serve_forks(run_host: Callable[[], object], is_for_strangers: bool) -> None:
    """The forker's life, until its parent hangs up."""
    importlib.import_module("numpy.random")
    if is_for_strangers:  # They cannot write Numba's cache, so each would compile it again.
        rollouts(trial_view(0), 1, random.Random(0))
    gc.freeze()  # Or each fork's collector would copy the pages that they share.
    requests = socket.socket(fileno=sys.stdin.fileno())
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Nobody waits for a waiter.
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, _MAX_ORDER_BYTES, 4)
        if not message:
            os._exit(0)
        if not os.fork():
            try:
                os.close(requests.detach())
                _fork_and_wait(run_host, json.loads(message), descriptors)
            finally:
                os._exit(1)
        for descriptor in descriptors:
            os.close(descriptor)


def _fork_and_wait(run_host: Callable[[], object], order: dict[str, Any], descriptors: list[int]) -> None:
    """The news is the process's id or why there is none, and later its exit status."""
    *streams, news = descriptors
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        os.sched_setaffinity(0, order["cores"])
        if "sandbox" in order:
            confining.enter(**order["sandbox"])
    except OSError as error:
        os.write(news, line_of(str(error)))
        return
    trouble, its_trouble = os.pipe()
    if not (pid := os.fork()):
        try:
            if "sandbox" in order:
                confining.confine(order["processes"])
            else:
                os.setpgid(0, order["group"])
        except OSError as error:
            os.write(its_trouble, str(error).encode())
            return
        os.close(trouble)
        os.close(its_trouble)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        for descriptor in descriptors:
            os.close(descriptor)
        _run(run_host, order)
    for descriptor in (*streams, its_trouble):
        os.close(descriptor)
    os.write(news, line_of(os.read(trouble, 1_000).decode(errors="replace") or pid))
    os.write(news, line_of(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])))


def _run(run_host: Callable[[], object], order: dict[str, Any]) -> None:
    os.environ.update(order.get("env", {}))
    if not (command := order.get("command") or []):
        run_host()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.chdir(order["folder"])
        os.execv(command[0], command)
    except OSError as error:
        print(f"{error.filename or command[0]}: {error.strerror}", file=sys.stderr, flush=True)
        os._exit(NOT_STARTED)
