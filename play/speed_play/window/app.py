"""The running game: a stack of screens in a window."""

import gc
from collections.abc import Callable, Iterable
from pathlib import Path

import pygame

from speed_env.painter.repainting import Repainter
from speed_env.support.compiling import compiler
from speed_play.window.game_options import GameOptions
from speed_play.window.session import Session
from speed_play.window.speaker import Speaker
from speed_play.window.ui.input import MOUSE, HeldArrow, Pointers, key_of
from speed_play.window.ui.screen import Screen
from speed_play.window.ui.widgets import Ui

STALL_MS = 400
"""A frame longer than this was the machine's doing, and its time is not charged to the player."""
IDLE_FPS = 60
MAX_FPS = 144
_LOSES_THE_PICTURE = (pygame.WINDOWSIZECHANGED, pygame.WINDOWEXPOSED, pygame.WINDOWDISPLAYCHANGED)
_SMALLEST_DRAWN = 100  # A tiling window manager ignores the minimum size.


class App(Session):
    def __init__(self, window: pygame.Window) -> None:
        super().__init__()
        self.window = window
        self.screens: list[Screen] = []
        self.speaker = Speaker()
        self.has_focus = True
        self.is_touched = False
        """The last press came from a finger."""
        self.is_full_screen = False
        self.on_drop: Callable[[Path], object] = lambda path: None
        self.start: Callable[[GameOptions], object] = lambda options: None
        """Deals a game in place of any that is open, after a question if that one is under way."""
        self.ui: Ui | None = None
        """The last frame drawn."""
        self._held_arrow, self._pointers = HeldArrow(), Pointers()
        self._is_stale = True
        self._repainter: Repainter | None = None
        self._takes_text = False
        pygame.key.stop_text_input()  # Or an input method would swallow the keys.

    @property
    def top(self) -> Screen:
        return self.screens[-1]

    def open(self, screen: Screen) -> None:
        if self.screens:
            self.top.covered(is_by_question=screen.is_overlay)
        self.screens.append(screen)
        self._is_stale = True

    def close(self, screen: Screen) -> None:
        """Close a screen and all above it. Closing the first one ends the program."""
        while screen in self.screens:
            self.screens.pop().closed()
        self._is_stale = True

    def quit(self) -> None:
        if self.screens:
            self.close(self.screens[0])

    def sound(self, name: str) -> None:
        if self.settings.sound:
            self.speaker.play(name)

    def switch_sound(self) -> None:
        self.change(sound=not self.settings.sound)
        self.sound("snap")

    def set_full_screen(self, is_on: bool) -> None:
        try:
            if is_on:
                self.window.set_fullscreen(desktop=True)
            else:
                self.window.set_windowed()
        except pygame.error as error:
            self.notices.show(f"Full screen is not available: {error}")
        else:
            self.is_full_screen = is_on

    def run(self) -> None:
        clock = pygame.Clock()
        fps = min(max(IDLE_FPS, *pygame.display.get_desktop_refresh_rates()), MAX_FPS)
        young, middle, old = gc.get_threshold()
        try:
            while self.screens:
                # A full garbage collection takes several frames, so it waits until nothing moves.
                gc.set_threshold(young, middle, 10**9 if self.top.is_moving else old)
                elapsed_ms = clock.tick(fps if self.top.is_moving else IDLE_FPS)
                self.frame(elapsed_ms, pygame.event.get())
        finally:
            gc.set_threshold(young, middle, old)
            self.shut_down()

    @compiler(is_allowed=False)
    def shut_down(self) -> None:
        self.quit()
        self.save()
        self.speaker.close()

    @compiler(is_allowed=False)
    def frame(self, elapsed_ms: float, events: Iterable[pygame.Event] = ()) -> None:
        """Time passes, then input is acted on, then the result is drawn: all of it in one frame."""
        self._is_stale |= self.top.is_moving
        if elapsed_ms > STALL_MS:
            self.top.interrupted()
            elapsed_ms = 0
        self.top.update(elapsed_ms)
        self._is_stale |= self.notices.update(elapsed_ms)
        self._is_stale |= self._finish_jobs()
        if (arrow := self._held_arrow.repeat(elapsed_ms)) and self.top.repeats_arrows:
            self.top.key(arrow)
            self._is_stale = True
        for event in events:
            if self.screens:
                self._take(event)
        if not self.screens:
            return
        self.top.after_input()
        self._follow_text_input()
        if self._is_stale:
            self._draw()
            # A slider changes its setting many times a second, and a failed write is not tried every frame.
            if self._has_news_to_save and not self.top.controls.is_dragging:
                self._has_news_to_save = False
                self.records.save()

    def _follow_text_input(self) -> None:
        if self._takes_text != self.top.takes_text:
            self._takes_text = self.top.takes_text
            (pygame.key.start_text_input if self._takes_text else pygame.key.stop_text_input)()

    def _take(self, event: pygame.Event) -> None:
        self._is_stale = True
        if event.type in _LOSES_THE_PICTURE:
            self._repainter = None
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.quit()
        elif event.type in (pygame.WINDOWFOCUSLOST, pygame.WINDOWMINIMIZED):
            self.has_focus = False
            self._pointers.let_go()
            self.top.controls.let_go()
            self.top.interrupted()
        elif event.type == pygame.WINDOWFOCUSGAINED:
            self.has_focus = True
            if len(self.screens) == 1:
                self.leave_deleted_profile()
        elif event.type == pygame.WINDOWLEAVE:
            self.top.controls.mouse = None
        elif event.type == pygame.WINDOWRESIZED and not self.is_full_screen:
            self.records.remember({"window_width": event.x, "window_height": event.y})
        elif event.type == pygame.TEXTINPUT:
            self.top.type(event.text)
        elif event.type == pygame.DROPFILE:
            self.on_drop(Path(event.file))
        elif event.type == pygame.MOUSEWHEEL:
            scroll = self.top.controls.scroll
            scroll.move(-getattr(event, "precise_y", event.y) * scroll.viewport.height / 10)
        elif key := key_of(event):
            self._held_arrow.pressed(event)
            self._press(key)
        elif pointer := self._pointers.of(event, self.window.get_surface().size, self.window.size):
            if pointer.phase == "down":
                self.has_focus, self.is_touched = True, pointer.id != MOUSE
                self.notices.dismiss_at(pointer.at)
            self.top.point(pointer)

    def _press(self, key: str) -> None:
        self.has_focus, self.is_touched = True, False
        if key == "m" and not self.top.takes_text:
            self.switch_sound()
        elif key == "f11":
            self.set_full_screen(not self.is_full_screen)
        else:
            self.top.key(key)

    def _draw(self) -> None:
        surface = self.window.get_surface()
        if min(surface.size) < _SMALLEST_DRAWN:
            return
        if self._repainter is None or self._repainter.size != surface.size:
            self._repainter = Repainter(surface)
        lowest = max(place for place, screen in enumerate(self.screens) if not screen.is_overlay)
        for screen in self.screens[lowest:]:
            self.ui = Ui(self._repainter, screen.controls)
            self.ui.cloth = self.prize("felt").colours
            screen.draw(self.ui)
        if self.ui:
            self.notices.draw(self.ui)
        self._repainter.finish()
        self.window.flip()
        self._is_stale = False
