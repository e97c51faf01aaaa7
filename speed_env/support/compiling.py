"""Whether a thread waits for the compiler, or runs the engine as plain Python until it is ready."""

import contextlib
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
