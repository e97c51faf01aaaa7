"""Getting the compiled engine ready.

The first launch has to compile it. In the game's own process that would make the cards stutter and hold
on to the compiler's memory, so a child process fills Numba's cache, and the game loads from there.
"""

import atexit
import contextlib
import itertools
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from numba.core import event

from speed_agents.driver.live import LiveMatch
from speed_agents.players import load
from speed_agents.policy import Player
from speed_env.support.compiling import compiler
from speed_env.table import Move

_loading, _compiling = threading.Lock(), threading.Lock()
_is_loaded, _is_cached = threading.Event(), threading.Event()


class _NotCachedError(Exception):
    pass


class _CacheOnly(event.Listener):  # type: ignore[misc]
    """Stops this thread from compiling."""

    def __init__(self) -> None:
        self._thread = threading.current_thread()

    def on_start(self, compilation: Any) -> None:
        if threading.current_thread() is self._thread:
            raise _NotCachedError

    def on_end(self, compilation: Any) -> None:
        pass


def load_engine() -> bool:
    """False if it is not in the cache. Loading slows other threads for a moment, so do it between games."""
    only_cached = event.install_listener("numba:compile", _CacheOnly())
    with _loading, contextlib.suppress(_NotCachedError), only_cached:
        _use_the_engine()
    return _is_loaded.is_set()


def fill_cache() -> None:
    quiet, command = subprocess.DEVNULL, [sys.executable, "-P", "-m", __name__]
    with _compiling, contextlib.suppress(OSError):
        if not _is_cached.is_set():
            with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as child:
                atexit.register(child.kill)
            _is_cached.set()


def is_compiling() -> bool:
    return _compiling.locked()


def warm_up(on_compiling: Callable[[], None] = lambda: None) -> bool:
    """Wait until the engine is compiled and loaded. Says whether it had to compile."""
    if load_engine():
        return False
    on_compiling()
    fill_cache()
    _use_the_engine()  # If the child failed, this compiles here.
    return True


def rehearse(player: Player) -> None:
    """A search is too slow in plain Python. Have it choose, so that it compiles now and not in mid-game."""
    if player.policy.is_ours and not player.policy.is_quick:
        warm_up()
        with compiler(is_allowed=True):
            _have_it_choose(player)


def _have_it_choose(player: Player) -> None:
    views = (LiveMatch([None, None], rules="quick", seed=seed).view(0) for seed in itertools.count())
    player.bot().choose(next(view for view in views if len(view.moves) > 1))


def play_briefly(opponent: Player) -> None:
    """Call the compiled code that a game against it and its replay need. A lag has code of its own."""
    with compiler(is_allowed=True), contextlib.closing(LiveMatch([None, opponent], "quick", seed=0)) as match:
        match.play(0, Move(0, 0))
        match.advance_to(1_000)
        match.view(0)
        match.replay().timeline().view_at(0, 0)


def _use_the_engine() -> None:
    if not _is_loaded.is_set():
        with compiler(is_allowed=True):
            _have_it_choose(load("champion-2"))
        play_briefly(load("hard"))
        _is_loaded.set()


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)  # On one core, the game comes first.
    _use_the_engine()
