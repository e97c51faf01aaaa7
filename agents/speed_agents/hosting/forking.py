"""On Linux a Python host is forked from a process that has made the imports, which take most of a second.

this process ─ the forker ─ a waiter, which reports the exit status ─ the host
"""

import contextlib
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from typing import IO

assert sys.platform != "win32"

_lock = threading.Lock()
_forker: "_Forker | None" = None


class _Forker:
    def __init__(self, command: list[str], env: dict[str, str]) -> None:
        self.made_for = (os.getpid(), command, env)
        self.socket, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [*command, "fork"], env=env, stdin=theirs.fileno(), stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL, process_group=0,
            )  # fmt: skip
        weakref.finalize(self, _dismiss, self.socket, self.process)


def _dismiss(requests: socket.socket, forker: subprocess.Popen[bytes]) -> None:
    """Its hosts live on. In a forked copy of us, `Popen` knows that the process is not ours to end."""
    requests.close()
    forker.kill()
    forker.wait()


class ForkedProcess:
    """As much of `Popen` as a host needs, with a pipe for each stream."""

    def __init__(self, command: list[str], env: dict[str, str], process_group: int) -> None:
        (its_stdin, stdin), (stdout, its_stdout), (stderr, its_stderr), (news, its_news) = (
            os.pipe() for _ in range(4)
        )
        self.stdin: IO[bytes] = os.fdopen(stdin, "wb")
        self.stdout: IO[bytes] = os.fdopen(stdout, "rb")
        self.stderr: IO[bytes] = os.fdopen(stderr, "rb")
        self.returncode: int | None = None
        self._news, self._reading = os.fdopen(news, "rb", buffering=0), threading.Lock()
        theirs = [its_stdin, its_stdout, its_stderr, its_news]
        try:
            _ask_forker(command, env, process_group, theirs)
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        self.pid = _receive(self._news)
        if self.pid is None:
            raise OSError(f"Python could not start a host for a bot: try {' '.join(command)}")

    def poll(self) -> int | None:
        return self.wait(0)

    def send_signal(self, number: int) -> None:
        if self.pid and self.poll() is None:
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
                        status = _receive(self._news)
                    self.returncode = -signal.SIGKILL if status is None else status
            return self.returncode


def _ask_forker(command: list[str], env: dict[str, str], process_group: int, descriptors: list[int]) -> None:
    global _forker
    with _lock:
        if (
            not _forker
            or _forker.made_for != (os.getpid(), command, env)
            or _forker.process.poll() is not None
        ):
            _forker = _Forker(command, env)
        socket.send_fds(_forker.socket, [process_group.to_bytes(4)], descriptors)


def _receive(pipe: IO[bytes]) -> int | None:
    return int.from_bytes(data, signed=True) if (data := pipe.read(4)) else None


def serve_forks(run_host: Callable[[], object]) -> None:
    """The forker's life, until its parent hangs up."""
    requests = socket.socket(fileno=sys.stdin.fileno())
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Nobody waits for a waiter.
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, 4, 4)
        if not message:
            os._exit(0)
        if not os.fork():
            try:
                os.close(requests.detach())
                _fork_and_wait(run_host, int.from_bytes(message), descriptors)
            finally:
                os._exit(1)
        for descriptor in descriptors:
            os.close(descriptor)


def _fork_and_wait(run_host: Callable[[], object], process_group: int, descriptors: list[int]) -> None:
    *streams, news = descriptors
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if not (pid := os.fork()):
        os.setpgid(0, process_group)
        os.write(news, os.getpid().to_bytes(4))
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        for descriptor in descriptors:
            os.close(descriptor)
        run_host()
    for stream in streams:
        os.close(stream)
    os.write(news, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]).to_bytes(4, signed=True))
