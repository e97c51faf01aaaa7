"""The ladder: whom you have beaten, and who is next."""

import functools

from pygame import Rect

from speed_env.painter.theme import GOLD, HEADING, LABEL, MUTED, SMALL, TEXT, faded
from speed_env.support.clock_text import clock_text
from speed_play.coach.wording import PHRASES
from speed_play.storage.ladder import RUNGS, Rung, climbed
from speed_play.storage.opponents import HABITS, speed_text
from speed_play.storage.records import Standing, standings
from speed_play.window.app import App
from speed_play.window.game_options import ladder_game
from speed_play.window.screens.base import Page
from speed_play.window.ui.widgets import Column, Ui


class LadderScreen(Page):
    title = "Ladder"

    def __init__(self, app: App) -> None:
        super().__init__(app)
        games = app.records.games()
        self._climbed, self._standings = climbed(games), standings(games)
        self._next = RUNGS[min(self._climbed, len(RUNGS) - 1)]
        self._has_scrolled = False

    def _play(self, rung: Rung) -> None:
        self.app.start(ladder_game(self.app.settings.rules, rung))

    def draw_head(self, ui: Ui, column: Column) -> None:
        standing = f"{self._climbed} of {len(RUNGS)} beaten"
        ui.text(standing, (column.area.right, column.area.top + ui.px(24)), HEADING, GOLD, "right")
        play = functools.partial(self._play, self._next)
        ui.button(column.take(56, 8), f"Play {self._next.name}", play, "play", primary=True, name="Play")
        text = PHRASES.ladder.format(rules=self.app.settings.rules)
        column.paragraph(text, SMALL, MUTED, 4)

    def draw_body(self, ui: Ui, column: Column) -> None:
        if not self._has_scrolled:  # Opens with the next rung in the middle.
            self._has_scrolled, scroll = True, self.controls.scroll
            rows_above = len(RUNGS) - 1 - RUNGS.index(self._next)
            height = ui.px(60) * len(RUNGS) + ui.px(12) - scroll.viewport.height
            scroll.offset = max(0, min(ui.px(60 * rows_above + 30) - scroll.viewport.height // 2, height))
            column.area.top = column.y = column.y - scroll.offset
        for number, rung in reversed([*enumerate(RUNGS, 1)]):
            self._draw_rung(ui, column.take(54, 6), number, rung)

    def _draw_rung(self, ui: Ui, rect: Rect, number: int, rung: Rung) -> None:
        is_beaten, is_open = number <= self._climbed, number <= self._climbed + 1
        if is_open:
            ui.row(rect, rung.name, functools.partial(self._play, rung))
        else:
            ui.box(rect, faded(TEXT, 0.03), 11)
        if is_open and not is_beaten:
            ui.box(rect, GOLD, 11, 2)
        best_ms = self._standings.get((self.app.settings.rules, rung.spelling), Standing()).best_ms
        note = HABITS[rung.strategy] if best_ms is None else f"Your best is {clock_text(best_ms)}"
        ui.text(
            str(number), (rect.left + ui.px(22), rect.centery), LABEL, GOLD if is_open else MUTED, "centre"
        )
        ui.row_text(rect.move(ui.px(30), 0), rung.name, note, rect.width - ui.px(148))
        ui.text(speed_text(rung.reflexes), (rect.right - ui.px(38), rect.centery), LABEL, MUTED, "right")
        icon = "check" if is_beaten else "play" if is_open else "lock"
        ui.icon(icon, (rect.right - ui.px(20), rect.centery), 18, GOLD if is_open else MUTED)
