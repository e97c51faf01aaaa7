"""The viewer in a window of its own, for `speed watch` and `speed replay`."""

import concurrent.futures
import threading
from collections.abc import Sequence

from speed_agents.driver.live import LiveMatch
from speed_env.replay import Replay
from speed_env.support.background import in_background
from speed_play.window.footage import Footage
from speed_play.window.launch import running_app
from speed_play.window.screens.viewer import ViewerScreen

_STOP_WAIT_S = 0.5


def watch(match: LiveMatch, instead: Sequence[str]) -> None:
    """Show a match between two policies. With no display, the error offers the command `instead`.

    Make the match with `patience_s=None`: the viewer waits for a slow policy, so thinking costs no game time.
    """
    with running_app(instead) as app:
        footage, stop = Footage.starting(match), threading.Event()
        filming = in_background(lambda: footage.film(match, stop))
        app.open(ViewerScreen(app, footage))
        try:
            app.run()
        finally:
            stop.set()
        if concurrent.futures.wait([filming], _STOP_WAIT_S).done:
            filming.result()


def show_replay(replay: Replay, instead: Sequence[str]) -> None:
    with running_app(instead) as app:
        app.open(ViewerScreen(app, Footage.of(replay)))
        app.run()
