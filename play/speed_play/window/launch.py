"""Opening the window, for the game and for the viewer."""

import contextlib
import functools
import os
from collections.abc import Iterator
from typing import NamedTuple

import pygame

from speed_agents.hosting import load_hosted
from speed_agents.players import load
from speed_env.errors import InputError, check_seed, flag, one_of, shown
from speed_env.painter.window import open_window, start_display
from speed_env.rules import PRESETS, Rules
from speed_env.support.shell import speed_command
from speed_play.storage.opponents import EVEN, LEVELS, Opponent
from speed_play.window.app import App
from speed_play.window.dropped_files import take_file
from speed_play.window.screens.menu import MenuScreen, start_game
from speed_play.window.warm_up import warm_up

FIRST_SIZE = (1_280, 800)
_SDL_HINTS = {
    "SDL_MOUSE_FOCUS_CLICKTHROUGH": "1",  # The click that brings the window back also presses Resume.
    "SDL_VIDEO_ALLOW_SCREENSAVER": "1",
}


class Request(NamedTuple):
    """What the command line or a script asked for. An empty one opens the title."""

    opponent: Opponent | None = None
    rules: str | None = None
    seed: int | None = None
    two_players: bool = False
    house_rules: dict[str, object] | None = None

    @classmethod
    def checked(
        cls,
        opponent: object = None,
        rules: str | None = None,
        seed: int | None = None,
        two_players: bool = False,
        house_rules: dict[str, object] | None = None,
    ) -> "Request":
        if flag("two_players", two_players) and opponent is not None:
            raise InputError("two players need no opponent: give one or the other")
        rules = None if rules is None else one_of("rules", rules, PRESETS)
        seed = None if seed is None else check_seed(seed)
        house_rules = house_rules or None
        if not isinstance(house_rules, dict | None):
            raise InputError(
                f"house_rules must be a dict such as {{'wrap': False}}, not {shown(house_rules)}"
            )
        Rules.preset("classic", **house_rules or {})
        if opponent is None:
            return cls(None, rules, seed, two_players, house_rules)
        if isinstance(opponent, str) and opponent == EVEN:
            return cls(Opponent(EVEN), rules, seed, False, house_rules)
        player = (
            load_hosted(os.fspath(opponent)) if isinstance(opponent, str | os.PathLike) else load(opponent)
        )
        return cls(Opponent(player.name, loaded=player), rules, seed, False, house_rules)


def open_game(request: Request) -> None:
    with running_app() as app:
        set_up_game(app, request)
        app.run()


def set_up_game(app: App, request: Request) -> None:
    if request.opponent:
        app.opponent = app.coach.paced(request.opponent)
        app.guests += [] if request.opponent.is_level else [request.opponent]
    if request.rules:
        app.change(rules=request.rules)
    app.on_drop = functools.partial(take_file, app)
    app.open(MenuScreen(app))
    if request != Request():
        start_game(app, request.two_players, request.seed, request.house_rules)
    else:
        app.frame(0)  # The title comes first, and the engine compiles behind it.
        app.work(warm_up, lambda _: None)
        _load_last_opponent(app)


def _load_last_opponent(app: App) -> None:
    last = app.opponent

    def keep(ready: Opponent) -> None:
        if app.opponent == last:
            app.opponent = app.coach.paced(ready)

    def give_up(why: str) -> None:
        app.notices.show(f"Your last opponent could not be loaded. {why}")
        keep(Opponent(LEVELS[0]))

    app.work(last.ready, keep, give_up)


@contextlib.contextmanager
def running_app(instead: str = "watch hard normal --text") -> Iterator[App]:
    """An app in a new window. With no display, the error offers the command `instead`."""
    added = [name for name in _SDL_HINTS if name not in os.environ]
    os.environ.update({name: _SDL_HINTS[name] for name in added})
    try:
        if not start_display():
            raise InputError(
                "there is no display to open a window on. This runs without one:\n\n    "
                f"{speed_command()} {instead}\n"
            )
        desktop = pygame.display.get_desktop_sizes()[0]
        width, height = (
            min(side, round(most * 0.88)) for side, most in zip(FIRST_SIZE, desktop, strict=True)
        )
        app = App(open_window((width, height)))
        try:
            yield app
        finally:
            app.shut_down()
            app.window.destroy()
    finally:
        pygame.display.quit()
        for name in added:
            os.environ.pop(name, None)
