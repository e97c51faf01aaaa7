"""The critic's thread. Two small networks side by side gain more than each does from two threads.

With one thread for each, every sum is made in the same order, and the weights are as they are without it.
"""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import torch


class SideThread:
    """Outside `running`, and if it is not wanted, it does its work at once on the caller's thread."""

    def __init__(self) -> None:
        self._executor: ThreadPoolExecutor | None = None
        self._jobs: list[Future[Any]] = []

    @contextlib.contextmanager
    def running(self, is_wanted: bool) -> Iterator[None]:
        with ThreadPoolExecutor(1, "speed-critic") as executor:
            self._executor = executor if is_wanted else None
            try:
                yield
            finally:
                self._executor, self._jobs = None, []

    def start(self, work: Callable[..., object], *arguments: object) -> None:
        if self._executor is None:
            work(*arguments)
        else:
            in_this_mode = torch.set_grad_enabled(torch.is_grad_enabled())(work)  # Each thread has its own.
            self._jobs.append(self._executor.submit(in_this_mode, *arguments))

    def finish(self) -> None:
        while self._jobs:
            self._jobs.pop().result()
