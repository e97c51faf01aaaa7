"""The viewer in a window of its own, for `speed watch` and `speed replay`."""

import concurrent.futures
from collections.abc import Sequence

from speed_agents.driver.live import LiveMatch
from speed_env.replay import Replay
from speed_play.window.footage import Footage
from speed_play.window.launch import running_app
from speed_play.window.screens.viewer import ViewerScreen
from speed_play.window.screens.watching import MatchScreen

_STOP_WAIT_S = 0.5


def watch(match: LiveMatch, instead: Sequence[str]) -> None:
    """Show a match between two policies. With no display, the error offers the command `instead`."""
    with running_app(instead) as app:
        app.open(screen := MatchScreen(app, match))
        app.run()
        if concurrent.futures.wait([screen.filming], _STOP_WAIT_S).done:
            screen.filming.result()


def show_replay(replay: Replay, instead: Sequence[str]) -> None:
    with running_app(instead) as app:
        app.open(ViewerScreen(app, Footage.of(replay)))
        app.run()
