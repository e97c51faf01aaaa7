"""Opening the window, for the game and for the viewer."""

import contextlib
import functools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pygame

from speed_agents.players import PlayerLike
from speed_env.errors import InputError, check_seed, flag, one_of, shown
from speed_env.painter.window import SMALLEST_WINDOW, open_window, start_display
from speed_env.rules import PRESETS, Rules
from speed_env.support.background import in_background
from speed_env.support.shell import speed_command
from speed_play.coach.warm_up import fill_cache, load_engine
from speed_play.storage.opponents import EVEN, Opponent
from speed_play.window.app import App
from speed_play.window.dropped_files import take_file
from speed_play.window.game_options import free_game
from speed_play.window.screens.menu import MenuScreen, start_game

_SDL_HINTS = {
    "SDL_MOUSE_FOCUS_CLICKTHROUGH": "1",  # The click that brings the window back also presses Resume.
    "SDL_VIDEO_ALLOW_SCREENSAVER": "1",
    "SDL_WINDOWS_DPI_SCALING": "1",  # Without it, Windows stretches the picture on a dense screen.
}


@dataclass
class Request:
    """What the command line or a script asked for. An empty one opens the title."""

    opponent: PlayerLike = None
    rules: str | None = None
    seed: int | None = None
    two_players: bool = False
    house_rules: dict[str, object] | None = None

    def __post_init__(self) -> None:
        """Checks it and loads the opponent, so that a mistake opens no window."""
        if flag("two_players", self.two_players) and self.opponent is not None:
            raise InputError("two players need no opponent: give one or the other")
        if self.rules is not None:
            one_of("rules", self.rules, PRESETS)
        self.seed = None if self.seed is None else check_seed(self.seed)
        self.house_rules = given = self.house_rules or None
        if not isinstance(given, dict | None):
            raise InputError(f"house_rules must be a dict such as {{'wrap': False}}, not {shown(given)}")
        Rules.preset("classic", **given or {})
        if self.opponent is not None:
            is_even = isinstance(self.opponent, str) and self.opponent == EVEN
            self.opponent = Opponent(EVEN) if is_even else Opponent.of(self.opponent)


def open_game(request: Request) -> None:
    with running_app() as app:
        set_up_game(app, request)
        app.run()


def set_up_game(app: App, request: Request) -> None:
    if request.opponent:
        app.opponent = request.opponent
        app.guests += [] if request.opponent.is_level else [request.opponent.at()]
    if request.rules:
        app.change(rules=request.rules)
    app.on_drop = functools.partial(take_file, app)
    app.start = functools.partial(start_game, app)
    app.open(MenuScreen(app))
    if request != Request():
        app.start(free_game(app, request.two_players, request.seed, request.house_rules))
    else:
        app.frame(0)  # The title comes first.
        app.load_opponent()
    # Until the engine is compiled, games run as plain Python.
    app.work(load_engine, lambda is_loaded: is_loaded or in_background(fill_cache))


def _restore_size(app: App) -> None:
    """A size that the desktop no longer has room for is made smaller, with a margin."""
    sides = app.settings.window_width, app.settings.window_height
    app.window.size = [
        max(side if side < most else round(most * 0.88), least)
        for side, most, least in zip(
            sides, pygame.display.get_desktop_sizes()[0], SMALLEST_WINDOW, strict=True
        )
    ]
    app.window.position = pygame.WINDOWPOS_CENTERED
    app.window.show()


@contextlib.contextmanager
def running_app(instead: Sequence[str] = ("watch", "hard", "normal", "--text")) -> Iterator[App]:
    """An app in a new window. With no display, the error offers the command `instead`."""
    added = [name for name in _SDL_HINTS if name not in os.environ]
    os.environ.update({name: _SDL_HINTS[name] for name in added})
    try:
        if not start_display():
            raise InputError(
                "there is no display to open a window on. This runs without one:\n\n    "
                f"{speed_command(*instead)}\n"
            )
        app = App(open_window(SMALLEST_WINDOW, is_hidden=True))
        _restore_size(app)
        try:
            yield app
        finally:
            app.shut_down()
            app.window.destroy()
    finally:
        pygame.display.quit()
        for name in added:
            os.environ.pop(name, None)
