"""The window of `render_mode="human"`."""

import os
import warnings
import weakref
from collections.abc import Callable, Sequence

import pygame

from speed_env.painter.cards import back
from speed_env.painter.still import DEFAULT_SIZE, SMALLEST_SIDE, draw_still
from speed_env.painter.theme import Size
from speed_env.support.seats import AGENTS
from speed_env.table import Table

SMALLEST_WINDOW = (360, 360)
_ACCELERATION = "SDL_FRAMEBUFFER_ACCELERATION"


def start_display() -> bool:
    """Start SDL's video, and say whether anyone could see a window.

    With no display SDL quietly picks a driver that shows nothing. One that was asked for by name is fine.
    """
    try:
        pygame.display.init()
    except pygame.error:
        return False
    driver = pygame.display.get_driver()
    return driver not in ("offscreen", "dummy", "evdev") or os.environ.get("SDL_VIDEODRIVER") == driver


def open_window(size: Size, is_hidden: bool = False) -> pygame.Window:
    window = pygame.Window("Speed", size, resizable=True, allow_high_dpi=True, hidden=is_hidden)
    window.minimum_size = SMALLEST_WINDOW
    icon = pygame.Surface((64, 64), pygame.SRCALPHA)
    icon.blit(back(45), (9, 0))
    window.set_icon(icon)
    # X11 takes pixels straight from shared memory. SDL would go through OpenGL, which without a graphics
    # card is ten times slower. It reads this hint when it makes the first surface.
    skips_opengl = pygame.display.get_driver() == "x11" and _ACCELERATION not in os.environ
    if skips_opengl:
        os.environ[_ACCELERATION] = "0"
    try:
        window.get_surface()
    finally:
        if skips_opengl:
            del os.environ[_ACCELERATION]
    return window


class _EnvWindows:
    """Another env's `close()` may shut SDL's video down, and with it our windows.

    Such a window often points at the next one that anyone opens, so it must never be used, or even freed.
    Nothing tells of a shutdown, so we turn the screen saver's switch, which SDL's video resets as it starts.
    """

    def __init__(self) -> None:
        self._open: list[pygame.Window] = []
        self._lost: list[pygame.Window] = []

    def open(self, size: Size) -> pygame.Window:
        self._note_losses()
        pygame.display.set_allow_screensaver(self._turned)
        self._open.append(open_window(size))
        return self._open[-1]

    def is_open(self, window: pygame.Window) -> bool:
        self._note_losses()
        return window in self._open

    def close(self, window: pygame.Window) -> None:
        if self.is_open(window):
            self._open.remove(window)
            window.destroy()

    @property
    def _turned(self) -> bool:
        return os.environ.get("SDL_VIDEO_ALLOW_SCREENSAVER", "").lower() in ("", "0", "false")

    def _note_losses(self) -> None:
        if not pygame.display.get_init() or pygame.display.get_allow_screensaver() != self._turned:
            self._lost += self._open
            self._open = []


_windows = _EnvWindows()


class TableWindow:
    """Shows the tables handed to it. Once it is closed, by a call or by its button, it shows no more."""

    def __init__(self, size: Size = DEFAULT_SIZE, names: Sequence[str] = AGENTS) -> None:
        self._size, self._names = size, names
        self._window: pygame.Window | None = None
        self._close_window: Callable[[], object] = lambda: None
        self._is_closed = False

    def show(self, table: Table) -> None:
        if self._is_closed:
            return
        if self._window is None or not _windows.is_open(self._window):
            if not start_display():
                warnings.warn('no display: use render_mode="rgb_array" or "ansi"', stacklevel=2)
                self._is_closed = True
                return
            self._window = _windows.open(self._size)
            self._close_window = weakref.finalize(self, _windows.close, self._window)
        for event in pygame.event.get():
            if event.type == pygame.WINDOWCLOSE and event.window is self._window:
                self.close()
                return
            if event.type == pygame.WINDOWCLOSE and event.window is not None:  # Another env's window.
                pygame.event.post(event)
        if min(self._window.get_surface().size) >= SMALLEST_SIDE:
            draw_still(self._window.get_surface(), table, self._names)
            self._window.flip()

    def close(self) -> None:
        self._close_window()
        self._window, self._is_closed = None, True
