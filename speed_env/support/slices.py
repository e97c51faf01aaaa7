"""Runs compiled code on slices of a batch, on threads. (After Numba's `prange`, a forked child would die.)"""

import functools
import itertools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from speed_env.errors import whole_number

MAX_THREADS = 256
MIN_GAMES_A_THREAD = 2_048
"""Handing a slice to a thread takes about as long as stepping this many games."""

Part = TypeVar("Part")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cut(count: int, threads: object) -> list[slice]:
    parts = min(max(1, count // MIN_GAMES_A_THREAD), whole_number("threads", threads, 1, MAX_THREADS))
    edges = [count * part // parts for part in range(parts + 1)]
    return [slice(start, stop) for start, stop in itertools.pairwise(edges)]


def map_over(parts: Sequence[Part], work: Callable[[Part], Result]) -> list[Result]:
    """The results of `work` on the parts; this thread takes the first."""
    others = [_pool(os.getpid()).submit(work, part) for part in parts[1:]]
    return [work(parts[0]), *(other.result() for other in others)]


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(MAX_THREADS, "speed")
