"""Asks a forker for a bot's process. Strangers' bots have their own, which has none of our variables."""

import contextlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import weakref
from typing import IO, Any

assert sys.platform == "linux"

_lock = threading.Lock()
_forkers: dict[str, "_Forker"] = {}


class _Forker:
    def __init__(self, command: list[str], env: dict[str, str]) -> None:
        self.made_for = (os.getpid(), env)
        self.socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        quiet: dict[str, Any] = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        with theirs:
            self.process = subprocess.Popen(command, env=env, stdin=theirs.fileno(), process_group=0, **quiet)
        weakref.finalize(self, _dismiss, self.socket, self.process)


def _dismiss(requests: socket.socket, forker: subprocess.Popen[bytes]) -> None:
    """Its hosts live on. In a forked copy of us, `Popen` knows that the process is not ours to end."""
    requests.close()
    forker.kill()
    forker.wait()


class ForkedProcess:
    """As much of `Popen` as a host needs, with a pipe for each stream. It runs on our thread's cores."""

    def __init__(self, command: list[str], env: dict[str, str], order: dict[str, Any]) -> None:
        (its_stdin, stdin), (stdout, its_stdout), (stderr, its_stderr), (news, its_news) = (
            os.pipe() for _ in range(4)
        )
        self.stdin: IO[bytes] = os.fdopen(stdin, "wb", buffering=0)
        self.stdout: IO[bytes] = os.fdopen(stdout, "rb", buffering=0)
        self.stderr: IO[bytes] = os.fdopen(stderr, "rb", buffering=0)
        self.returncode: int | None = None
        self._news, self._reading = os.fdopen(news, "rb", buffering=0), threading.Lock()
        theirs = [its_stdin, its_stdout, its_stderr, its_news]
        try:
            _ask_forker(command, env, order | {"cores": sorted(os.sched_getaffinity(0))}, theirs)
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        self.pid = json.loads(self._news.readline() or "null")
        if not isinstance(self.pid, int):
            raise OSError(self.pid or f"Python could not start a host for a bot: try {' '.join(command)}")

    def poll(self) -> int | None:
        return self.wait(0)

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)

    def wait(self, timeout_s: float | None = None) -> int | None:
        with self._reading:
            if self.returncode is None:
                news = select.poll()
                news.register(self._news, select.POLLIN)
                if news.poll(timeout_s and 1_000 * timeout_s):
                    with self._news:
                        self.returncode = int(self._news.readline() or -signal.SIGKILL)
            return self.returncode


def _ask_forker(
    command: list[str], env: dict[str, str], order: dict[str, Any], descriptors: list[int]
) -> None:
    kind = "confined" if "sandbox" in order else "trusted"
    with _lock:
        forker = _forkers.get(kind)
        if not forker or forker.made_for != (os.getpid(), env) or forker.process.poll() is not None:
            forker = _forkers[kind] = _Forker([*command, kind], env)
        socket.send_fds(forker.socket, [json.dumps(order).encode()], descriptors)
