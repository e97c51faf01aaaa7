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
    is_watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    if is_watched and multiprocessing.parent_process() is None:
        print("Speed is compiling its rules. That takes some seconds, the first time only.", file=sys.stderr)
