"""The ladder: the climb as a picture, the animal that you picked, and the prizes."""

import functools

import pygame
from pygame import Rect, Surface

from speed_env.painter import cards, icons, shapes
from speed_env.painter.cache import drawn_once
from speed_env.painter.theme import BODY, GOLD, HEADING, INK, LABEL, MUTED, NIGHT, SMALL, TEXT, WHITE, faded
from speed_env.support.clock_text import clock_text
from speed_play.coach.wording import PHRASES
from speed_play.common import animals, climb, drawings
from speed_play.storage.ladder import PRIZES, RUNGS, Prize, climbed, prize_for
from speed_play.storage.records import Contest, Standing, standings
from speed_play.window.app import App
from speed_play.window.game_options import ladder_game
from speed_play.window.screens.base import Page
from speed_play.window.ui.controls import Control
from speed_play.window.ui.widgets import Column, Ui, split


class LadderScreen(Page):
    title = "Ladder"
    width = 980

    def __init__(self, app: App) -> None:
        super().__init__(app)
        games = app.records.games()
        self._climbed, self._standings = climbed(games), standings(games)
        self._picked = min(self._climbed, len(RUNGS) - 1)

    def _pick(self, place: int) -> None:
        self._picked = min(max(place, 0), len(RUNGS) - 1)

    def _play(self) -> None:
        if self._picked <= self._climbed:
            self.app.start(ladder_game(self.app.settings.rules, RUNGS[self._picked]))

    def _use(self, prize: Prize) -> None:
        if prize.rung <= self._climbed:
            self.app.change(**{prize.setting: prize.name})
        else:
            self._pick(prize.rung - 1)

    def key(self, key: str) -> None:
        if key in ("left", "right"):
            self._pick(self._picked + (1 if key == "right" else -1))
        else:
            super().key(key)

    def draw_head(self, ui: Ui, column: Column) -> None:
        standing = f"{self._climbed} of {len(RUNGS)} beaten"
        ui.text(standing, (column.area.right, column.area.top + ui.px(24)), HEADING, GOLD, "right")

    def draw_fixed(self, ui: Ui, area: Rect, padding: int) -> Rect:
        inner = area.inflate(-2 * padding, 0)
        if ui.is_narrow:
            side = min(inner.width, inner.height - ui.px(330))
            self._draw_climb(ui, Rect(inner.centerx - side // 2, inner.top, side, side))
            return Rect(area.left, area.top + side, area.width, area.height - side)
        side = min(inner.height, inner.width - ui.px(330))
        self._draw_climb(ui, Rect(inner.left, inner.top, side, side))
        return Rect(inner.left + side, area.top, area.right - inner.left - side, area.height)

    def _draw_climb(self, ui: Ui, area: Rect) -> None:
        ui.surface.blit(_mountain(area.width), area)
        side = round(area.width * climb.STOP_SIZE / 100)
        for place, (rung, (x, y)) in enumerate(zip(RUNGS, climb.STOPS, strict=True)):
            centre = (area.left + area.width * x / 100, area.top + area.height * y / 100)
            mood: animals.Mood = "pleased" if place < self._climbed else "calm"
            rect = ui.place(animals.face(rung.name, mood, side), centre)
            ui.register(Control(rung.name, rect, functools.partial(self._pick, place), takes_focus=False))
            if place > self._climbed:
                ui.box(rect, faded(NIGHT, 0.6), side)
            if place == self._picked:
                ui.place(icons.ring(round(side * 1.18), 360, GOLD), centre)
            if place != self._climbed:
                badge = Rect(0, 0, side * 0.34, side * 0.34).move_to(bottomright=rect.bottomright)
                is_beaten = place < self._climbed
                ui.box(badge, GOLD if is_beaten else NIGHT, side)
                size = badge.width * 0.64 / ui.scale
                ui.icon("check" if is_beaten else "lock", badge.center, size, INK if is_beaten else MUTED)

    def draw_body(self, ui: Ui, column: Column) -> None:
        rung, rules = RUNGS[self._picked], self.app.settings.rules
        column.heading(f"{self._picked + 1}. {rung.name}")
        ui.paragraph(rung.style, column.take(26 if ui.is_narrow else 50), BODY)
        best_ms = self._standings.get(Contest(rules, rung.spelling), Standing()).best_ms
        note = "" if best_ms is None else PHRASES.old_best.format(time=clock_text(best_ms))
        if self._picked >= self._climbed and (prize := prize_for(self._picked + 1)):
            note = PHRASES.prize_on_offer.format(prize=prize.label)
        ui.text(note, column.take(24, 8).midleft, LABEL, MUTED)
        row, is_open = column.take(54, 8), self._picked <= self._climbed
        label = f"Play {rung.name}" if is_open else PHRASES.beat_first.format(name=RUNGS[self._climbed].name)
        ui.button(row, label, self._play, "play" if is_open else "lock", primary=is_open, name="Play")
        for setting, caption in (("card_back", "Your cards"), ("felt", "Your felt")):
            column.caption(caption)
            cells = split(column.take(46, 6), 5, ui.px(8))
            for prize, cell in zip((each for each in PRIZES if each.setting == setting), cells, strict=False):
                self._draw_prize(ui, cell, prize)
        column.take(4)
        column.paragraph(PHRASES.ladder.format(rules=rules), SMALL, MUTED, 0)

    def _draw_prize(self, ui: Ui, cell: Rect, prize: Prize) -> None:
        ui.backing(ui.register(Control(prize.label, cell, functools.partial(self._use, prize))))
        if prize.setting == "felt":
            ui.box(cell, prize.colours[0], 11)
        else:
            ui.place(cards.back(ui.px(28), prize.colours[0]), cell.center)
        if prize.rung > self._climbed:
            ui.box(cell, faded(NIGHT, 0.55), 11)
            ui.icon("lock", cell.center, 18, TEXT)
        elif prize == self.app.prize(prize.setting):
            ui.box(cell, GOLD, 11, 2)


@drawn_once
def _mountain(pixels: int) -> Surface:
    picture = drawings.picture(climb.MOUNTAIN, pixels)
    picture.blit(shapes.rounded(picture.size, pixels // 36, WHITE), special_flags=pygame.BLEND_RGBA_MULT)
    return picture
