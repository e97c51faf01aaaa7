"""Work that may take long or hang, such as loading or asking a policy, kept off the caller's thread."""

import contextlib
import queue
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from speed_env.errors import InputError

Result = TypeVar("Result")


class BackgroundThread:
    """Does its work in order. Unlike an executor's thread, it cannot keep the program from ending."""

    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        threading.Thread(target=self._serve, name="speed-background", daemon=True).start()

    def submit(self, work: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        self._queue.put((work, future))
        return future

    def close(self) -> None:
        """The thread ends once the work so far is done."""
        self._queue.put(None)

    def _serve(self) -> None:
        for work, future in iter(self._queue.get, None):
            try:
                future.set_result(work())
            except BaseException as error:  # A user's file may even call exit().
                future.set_exception(error)


def in_background(work: Callable[[], Result]) -> Future[Result]:
    with contextlib.closing(BackgroundThread()) as thread:
        return thread.submit(work)


def reason(error: BaseException) -> str:
    """An error in words for the screen. Ours are written to be read; others need their type."""
    if isinstance(error, InputError):
        return str(error)[:600]
    return "".join(traceback.format_exception_only(error)).strip()[:600]
