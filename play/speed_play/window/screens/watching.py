"""Watching two bots play."""

import functools
import threading

from speed_agents.driver.live import LiveMatch
from speed_env.support.background import in_background
from speed_env.support.compiling import compiler
from speed_play.coach.warm_up import rehearse
from speed_play.storage.opponents import LEVELS, OFFERED, Opponent
from speed_play.window.app import App
from speed_play.window.footage import Footage
from speed_play.window.screens.base import Answer, Dialog
from speed_play.window.screens.viewer import ViewerScreen
from speed_play.window.ui.widgets import Column, Option, Ui


class MatchScreen(ViewerScreen):
    """Make the match with `patience_s=None`: the viewer waits for a slow policy, at no cost in game time."""

    def __init__(self, app: App, match: LiveMatch) -> None:
        super().__init__(app, Footage.starting(match))
        self._stop = threading.Event()
        self.filming = in_background(lambda: self._film(match))

    @compiler(is_allowed=False)
    def _film(self, match: LiveMatch) -> None:
        for player in filter(None, match.players):
            rehearse(player)
        self.footage.film(match, self._stop)

    def closed(self) -> None:
        self._stop.set()


class WatchDialog(Dialog):
    field_height = 160

    def __init__(self, app: App) -> None:
        text = f"Under {app.settings.rules} rules, each at its own speed. You see both hands."
        super().__init__(app, "Watch two bots", text, [Answer("Watch", self._watch), Answer("Cancel")])
        self._sources = {"Top": OFFERED[-1], "Bottom": LEVELS[-1]}

    def _watch(self) -> None:
        app, settings = self.app, self.app.settings
        players = [Opponent(self._sources[seat]).player(settings.rules) for seat in ("Bottom", "Top")]
        app.open(MatchScreen(app, LiveMatch(players, settings.house_rules(), patience_s=None)))

    def draw_field(self, ui: Ui, column: Column) -> None:
        bots = [Option(source, Opponent(source).label.split()[0]) for source in (*LEVELS, *OFFERED)]
        for seat, source in self._sources.items():
            column.caption(seat)
            ui.choice(
                column.take(44, 8), seat, bots, source, functools.partial(self._sources.__setitem__, seat)
            )
        column.take(8)
