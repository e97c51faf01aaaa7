"""Waiting for the compiler: a thread may run the engine as plain Python instead, and a person is told."""

import contextlib
import functools
import multiprocessing
import sys
from collections.abc import Iterator
from contextvars import ContextVar

may_compile = ContextVar("may_compile", default=True)


@contextlib.contextmanager
def compiler(is_allowed: bool) -> Iterator[None]:
    """Plain Python plays the same games, and is quick enough for one table in real time."""
    token = may_compile.set(is_allowed)
    try:
        yield
    finally:
        may_compile.reset(token)


@functools.cache
def say_why_it_is_slow() -> None:
    """Once, and only to a person: at a terminal or in a notebook."""
    is_terminal = getattr(sys.stderr, "isatty", bool)  # A user's logger may only write.
    with contextlib.suppress(OSError, ValueError):
        if ("ipykernel" in sys.modules or is_terminal()) and multiprocessing.parent_process() is None:
            print(
                "Speed is compiling its rules. That takes some seconds, once for each kind of game.",
                file=sys.stderr,
            )
