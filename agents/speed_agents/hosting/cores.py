"""On Linux a worker and its bots keep to one core, which no other worker on the machine has claimed.

They take turns, which is quickest on one core. And a busy bot slows nobody who plays elsewhere.
"""

import contextlib
import ctypes
import os
import socket
import sys
from collections.abc import Iterator


class Core:
    """The system frees its claim however this process ends. With none free, it shares the present one."""

    def __init__(self) -> None:
        self._claim: socket.socket | None = None
        if sys.platform == "linux":
            self._number, self._claim = ctypes.CDLL(None).sched_getcpu(), socket.socket(socket.AF_UNIX)
            for number in (self._number, *sorted(os.sched_getaffinity(0))):
                with contextlib.suppress(OSError):
                    self._claim.bind(f"\0speed-core-{number}")  # A name that is no file; nothing connects.
                    self._number = number
                    break

    @contextlib.contextmanager
    def used(self) -> Iterator[None]:
        """By this thread, and for good by the hosts that it starts."""
        if sys.platform != "linux":
            yield
            return
        before = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {self._number})
        try:
            yield
        finally:
            os.sched_setaffinity(0, before)

    def close(self) -> None:
        if self._claim:
            self._claim.close()
