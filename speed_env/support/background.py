"""Work that may take long, such as compiling the engine or loading a policy, kept off the window's thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from speed_env.errors import InputError

Result = TypeVar("Result")


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Unlike an executor's, this thread cannot keep the program from ending if the work hangs."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # A user's file may even call exit().
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def reason(error: BaseException) -> str:
    """An error in words for the screen. Ours are written to be read; others need their type."""
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return text[:600]
