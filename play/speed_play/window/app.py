"""The running game: a stack of screens in a window, and what they share."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

import pygame

from speed_env.support.background import in_background, reason
from speed_env.support.files import data_folder
from speed_play.coach.coach import Coach
from speed_play.storage.opponents import Opponent
from speed_play.storage.records import GameRecord, Records
from speed_play.storage.saved_games import SavedGame
from speed_play.window.sound import Speaker
from speed_play.window.ui.input import HeldArrow, key_of, pointer_of
from speed_play.window.ui.notices import Notices
from speed_play.window.ui.screen import Screen
from speed_play.window.ui.widgets import Ui

STALL_MS = 400
"""A frame longer than this was the machine's doing, and its time is not charged to the player."""
IDLE_FPS = 60
MAX_FPS = 144
_SMALLEST_DRAWN = 100  # A tiling window manager ignores the minimum size.

Result = TypeVar("Result")


class App:
    def __init__(self, window: pygame.Window) -> None:
        self.window = window
        self.screens: list[Screen] = []
        self.notices = Notices()
        self.records = Records(data_folder(), self.notices.show)
        self.settings = self.records.settings()
        self.speaker = Speaker()
        self.coach = Coach(self.settings)
        self.opponent = self.coach.paced(Opponent(self.settings.opponent, self.settings.reaction_ms))
        if not self.opponent.is_remembered:
            self.opponent = Opponent("easy")
        self._has_new_settings = False
        self._held_arrow = HeldArrow()
        self.guests: list[Opponent] = []
        """Opponents that came from the command line or were dropped on the window."""
        self.has_focus = True
        self.is_full_screen = False
        self.on_drop: Callable[[Path], object] = lambda path: None
        self.ui: Ui | None = None
        """The last frame drawn."""
        self._jobs: list[tuple[Future[Any], Callable[[Any], object], Callable[[str], object]]] = []
        self._is_stale = True

    @property
    def top(self) -> Screen:
        return self.screens[-1]

    @property
    def is_working(self) -> bool:
        return bool(self._jobs)

    def open(self, screen: Screen) -> None:
        if self.screens:
            self.top.covered()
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

    def change(self, **settings: Any) -> None:
        self.settings = dataclasses.replace(self.settings, **settings)
        self.records.remember(settings)
        self._has_new_settings = True

    def choose(self, opponent: Opponent) -> None:
        self.opponent = self.coach.paced(opponent)
        if opponent.is_remembered:
            self.change(opponent=opponent.source, reaction_ms=opponent.reaction_ms)

    def save_game(self, saved: SavedGame, record: GameRecord | None, earlier: Sequence[GameRecord]) -> None:
        """Store a game that has ended or been left. `earlier` holds the records before a finished one."""
        self.records.add(record, saved)
        if record:
            learning = self.coach.learn([*earlier, record], self.records.saved_games())
            self.work(learning.result, lambda _: self._follow_coach())

    def _follow_coach(self) -> None:
        speeds = {f"even_{rule_set}_ms": ms for rule_set, ms in self.coach.even_ms.items()}
        self.change(**{name: ms for name, ms in speeds.items() if getattr(self.settings, name) != ms})
        self.opponent = self.coach.paced(self.opponent)
        if self.coach.trouble and not self.records.trouble:  # One notice is enough for one full disk.
            self.notices.show(self.coach.trouble)
        self.coach.trouble = ""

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

    def work(
        self,
        job: Callable[[], Result],
        then: Callable[[Result], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Do something slow while the window stays alive. The callbacks run in a later frame."""
        self._jobs.append((in_background(job), then, failed or self.notices.show))

    def run(self) -> None:
        clock = pygame.Clock()
        fps = min(max(IDLE_FPS, *pygame.display.get_desktop_refresh_rates()), MAX_FPS)
        try:
            while self.screens:
                elapsed_ms = clock.tick(fps if self.top.is_moving else IDLE_FPS)
                self.frame(elapsed_ms, pygame.event.get())
        finally:
            self.shut_down()

    def shut_down(self) -> None:
        self.quit()
        if self.coach.wait():
            self._follow_coach()
        self.records.save()
        self.speaker.close()

    def frame(self, elapsed_ms: float, events: Iterable[pygame.Event] = ()) -> None:
        """Time passes, then input is acted on, then the result is drawn: all of it in one frame."""
        self._is_stale |= self.top.is_moving
        if elapsed_ms > STALL_MS:
            self.top.interrupted()
            elapsed_ms = 0
        self.top.update(elapsed_ms)
        self._is_stale |= self.notices.update(elapsed_ms)
        self._finish_jobs()
        if (arrow := self._held_arrow.repeat(elapsed_ms)) and self.top.repeats_arrows:
            self.top.key(arrow)
            self._is_stale = True
        for event in events:
            if self.screens:
                self._take(event)
        if not self.screens:
            return
        self.top.after_input()
        if self._is_stale:
            self._draw()
            # A slider changes its setting many times a second, and a failed write is not tried every frame.
            if self._has_new_settings and not self.top.controls.is_dragging:
                self._has_new_settings = False
                self.records.save()

    def _finish_jobs(self) -> None:
        for job in [job for job in self._jobs if job[0].done()]:
            self._jobs.remove(job)
            future, then, failed = job
            if error := future.exception():
                failed(reason(error))
            else:
                then(future.result())
            self._is_stale = True

    def _take(self, event: pygame.Event) -> None:
        self._is_stale = True
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.quit()
        elif event.type in (pygame.WINDOWFOCUSLOST, pygame.WINDOWMINIMIZED):
            self.has_focus = False
            self.top.controls.let_go()
            self.top.interrupted()
        elif event.type == pygame.WINDOWFOCUSGAINED:
            self.has_focus = True
        elif event.type == pygame.WINDOWLEAVE:
            self.top.controls.mouse = None
        elif event.type == pygame.DROPFILE:
            self.on_drop(Path(event.file))
        elif event.type == pygame.MOUSEWHEEL:
            scroll = self.top.controls.scroll
            scroll.move(-getattr(event, "precise_y", event.y) * scroll.viewport.height / 10)
        elif key := key_of(event):
            self._held_arrow.pressed(event)
            self._press(key)
        elif pointer := pointer_of(event, self.window.get_surface().size, self.window.size):
            if pointer.phase == "down":
                self.has_focus = True
                self.notices.dismiss_at(pointer.at)
            self.top.point(pointer)

    def _press(self, key: str) -> None:
        self.has_focus = True
        if key == "m":
            self.switch_sound()
        elif key == "f11":
            self.set_full_screen(not self.is_full_screen)
        else:
            self.top.key(key)

    def _draw(self) -> None:
        surface = self.window.get_surface()
        if min(surface.size) < _SMALLEST_DRAWN:
            return
        lowest = max(place for place, screen in enumerate(self.screens) if not screen.is_overlay)
        for screen in self.screens[lowest:]:
            self.ui = Ui(surface, screen.controls)
            screen.draw(self.ui)
        if self.ui:
            self.notices.draw(self.ui)
        self.window.flip()
        self._is_stale = False
