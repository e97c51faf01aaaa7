"""The clock by which policies are timed. It stands still while Numba compiles, as a first `rollouts` does."""

import threading
import time
from collections.abc import Callable

from numba.core import event


class _ThinkingClock(threading.local):
    def __init__(self) -> None:
        self.on_pause: Callable[[bool], object] = lambda is_paused: None
        self._depth, self._lost_s = 0, 0.0

    def now(self) -> float:
        return time.perf_counter() - self._lost_s

    def note_compiler(self, starts: bool) -> None:
        self._depth += 1 if starts else -1
        if self._depth == starts:  # The outermost of the compiler's nested calls.
            self._lost_s += -time.perf_counter() if starts else time.perf_counter()
            self.on_pause(starts)


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        THINKING_CLOCK.note_compiler(starts=True)

    def on_end(self, _: object) -> None:
        THINKING_CLOCK.note_compiler(starts=False)


THINKING_CLOCK = _ThinkingClock()
event.register("numba:compiler_lock", _Listener())
