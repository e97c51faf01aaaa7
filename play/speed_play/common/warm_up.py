"""Getting the compiled engine ready before cards are in play.

The first launch has to compile it. In the game's own process that would make the title stutter and hold
on to the compiler's memory, so a child process fills Numba's cache, and the game loads from there.
"""

import atexit
import contextlib
import itertools
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from numba.core import event

from speed_agents.driver.live import LiveMatch
from speed_agents.players import load
from speed_agents.policy import Player
from speed_env.table import Move

_one_at_a_time = threading.Lock()
_is_warm = threading.Event()


class _NotCachedError(Exception):
    pass


class _CacheOnly(event.Listener):  # type: ignore[misc]
    """Stops this thread from compiling what another process could cache for it."""

    def __init__(self) -> None:
        self._thread = threading.current_thread()

    def on_start(self, compilation: Any) -> None:
        if threading.current_thread() is self._thread and compilation.data["dispatcher"].stats.cache_path:
            raise _NotCachedError

    def on_end(self, compilation: Any) -> None:
        pass


def warm_up(on_compiling: Callable[[], None] = lambda: None) -> bool:
    """Slow the first time, so call it in the background. Says whether it had to compile."""
    with _one_at_a_time:
        if _is_warm.is_set():
            return False
        had_to_compile = False
        try:
            with event.install_listener("numba:compile", _CacheOnly()):
                _use_the_engine()
        except _NotCachedError:
            had_to_compile = True
            on_compiling()
            with contextlib.suppress(OSError):
                _compile_in_a_child()
            _use_the_engine()  # If the child failed, this compiles here.
        _is_warm.set()
        return had_to_compile


def rehearse(player: Player) -> None:
    """Have it choose between moves, so that what it needs compiles now and not in mid-game."""
    views = (LiveMatch([None, None], rules="quick", seed=seed).view(0) for seed in itertools.count())
    if player.policy.strategy is None:
        player.bot().choose(next(view for view in views if len(view.moves) > 1))


def _compile_in_a_child() -> None:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__], stdin=quiet, stdout=quiet, stderr=quiet
    ) as child:
        atexit.register(child.kill)


def _use_the_engine() -> None:
    """Call every piece of compiled code that a game and its replay need."""
    with contextlib.closing(LiveMatch([None, load("hard")], rules="quick", seed=0)) as match:
        match.view(0)
        match.play(0, Move(0, 0))
        match.advance_to(1_000)
        match.replay().timeline().view_at(0, 0)


if __name__ == "__main__":
    _use_the_engine()
