"""Where jobs run: in this process, in local worker processes, or on a Dask cluster."""

import concurrent.futures
import contextlib
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, Self, TypeVar

from speed_env.errors import InputError, shown, whole_number
from speed_env.support.extras import require_extra
from speed_env.support.slices import cores

MAX_WORKERS = 61 if sys.platform == "win32" else 1_024
CONNECT_TIMEOUT_S = 10
_ATTEMPTS = 4

Work = TypeVar("Work")
Result = TypeVar("Result")


def open_workers(workers: int | None = None, scheduler: str | None = None) -> "Workers":
    """The workers that `--workers` and `--scheduler` ask for. Use them in a `with` block."""
    if scheduler is not None:
        return _Cluster(scheduler)
    count = min(cores(), MAX_WORKERS) if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    return Workers() if count == 1 else _Processes(count)


class Workers:
    """This base class has one worker: the calling thread."""

    is_remote = False
    """The workers may not see this machine's files."""

    @property
    def count(self) -> int:
        return 1

    def run(self, function: Callable[[Work], Result], jobs: Iterable[Work]) -> Iterator[tuple[Work, Result]]:
        """Each job with its result, as they finish. A job whose worker died is run again.

        Jobs are drawn only as there is room for them, so memory stays flat however many there are. An
        iterator that has run out is tried again after each result.
        """
        return ((job, function(job)) for job in jobs)

    def close(self) -> None:
        """Stop at once, unfinished jobs included."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Pool(Workers, ABC):
    _lost: type[Exception]
    """What a job raises if its worker died."""

    def run(self, function: Callable[[Work], Result], jobs: Iterable[Work]) -> Iterator[tuple[Work, Result]]:
        waiting = iter(jobs)
        running: dict[Future[Result], tuple[Work, int]] = {}
        while True:
            room = self._window() - len(running)
            for _, job in zip(range(room), waiting, strict=False):
                running[self._submit(function, job)] = job, 1
            if not running:
                return
            # With a timeout, so that Ctrl-C is heard on Windows and new workers of a cluster get work.
            done, _ = concurrent.futures.wait(running, 1, concurrent.futures.FIRST_COMPLETED)
            self._check()
            for future in sorted(done, key=lambda future: future.cancelled() or bool(future.exception())):
                job, attempt = running.pop(future)
                if not (future.cancelled() or isinstance(future.exception(), self._lost)):
                    yield job, future.result()
                elif attempt < _ATTEMPTS:
                    running[self._submit(function, job)] = job, attempt + 1
                else:
                    raise InputError(f"a job's worker died {_ATTEMPTS} times: is there enough memory?")

    @abstractmethod
    def _window(self) -> int:
        """How many jobs to keep under way."""

    @abstractmethod
    def _submit(self, function: Callable[[Work], Result], job: Work) -> Future[Result]: ...

    def _check(self) -> None:
        """Raise if no job can finish any more."""


class _Processes(_Pool):
    _lost = BrokenProcessPool

    def __init__(self, count: int) -> None:
        self._count = count
        self._start()

    @property
    def count(self) -> int:
        return self._count

    def close(self) -> None:
        self._hang_up.close()
        self._executor.shutdown(cancel_futures=True)
        self._lifeline.close()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # Forking is unsafe once there are threads.
        self._lifeline, self._hang_up = context.Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(self._count, context, _start_worker, (self._lifeline,))

    def _window(self) -> int:
        return 2 * self._count

    def _submit(self, function: Callable[[Work], Result], job: Work) -> Future[Result]:
        with _deaf_to_ctrl_c():
            try:
                return self._executor.submit(function, job)
            except BrokenProcessPool:
                self.close()
                self._start()
                return self._executor.submit(function, job)


@contextlib.contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A worker started in here inherits the mask, and prints no traceback if Ctrl-C comes as it starts."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(lifeline: Any) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when that hangs up or dies."""

    def exit_with_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


class _Cluster(_Pool):
    is_remote = True

    def __init__(self, address: str) -> None:
        require_extra("cluster")
        import distributed

        dask: Any = distributed
        if not (isinstance(address, str) and address.strip()):  # Dask would start a cluster of its own.
            raise InputError("--scheduler needs an address such as tcp://127.0.0.1:8786")
        try:
            self._client = dask.Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {shown(address)}: {error}") from None
        self._executor: Executor = self._client.get_executor(pure=False)
        self._address, self._lost = address, dask.KilledWorker
        self._threads, self._counted_at = -1, -float("inf")

    @property
    def count(self) -> int:
        if time.monotonic() > self._counted_at + 5:
            threads = sum(self._client.nthreads().values())
            if threads == 0 != self._threads:
                print(f"Waiting for a worker to join {self._address}", file=sys.stderr)
            self._threads, self._counted_at = threads, time.monotonic()
        return max(1, self._threads)

    def close(self) -> None:
        if self._client.status != "running":  # Dask would log a traceback for its attempt to reconnect.
            logging.getLogger("distributed.client").disabled = True
        self._client.close()  # The scheduler then drops this client's jobs.

    def _window(self) -> int:
        return 3 * self.count + 8  # A backlog is what makes an adaptive cluster grow.

    def _submit(self, function: Callable[[Work], Result], job: Work) -> Future[Result]:
        return self._executor.submit(function, job)

    def _check(self) -> None:
        if self._client.status != "running":
            raise InputError(f"lost the Dask scheduler at {self._address}")
