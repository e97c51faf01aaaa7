"""How to play."""

from pygame import Rect

from speed_env.painter.theme import BODY, LABEL, TEXT, WHITE, faded
from speed_play.common.help_pictures import picture, picture_size
from speed_play.common.help_text import Passage, window_chapters
from speed_play.window.app import App
from speed_play.window.game_options import GameOptions
from speed_play.window.screens.base import Page
from speed_play.window.ui.widgets import Column, Option, Ui


class HelpScreen(Page):
    title = "How to play"
    width = 880

    def __init__(self, app: App, options: GameOptions | None) -> None:
        """It describes the game on `options`, or with none the game that the menu would start."""
        super().__init__(app)
        rule_set = options.rule_set if options else app.settings.rules
        rules = options.rules if options else app.settings.house_rules()
        self._chapters = window_chapters(rules, app.settings.is_one_tap(rule_set))
        self._chapter = next(iter(self._chapters))
        self.controls.focus = "Chapter"

    def _turn_to(self, chapter: str) -> None:
        self._chapter, self.controls.scroll.offset = chapter, 0

    def draw_head(self, ui: Ui, column: Column) -> None:
        tabs = [Option(name, name) for name in self._chapters]
        ui.choice(column.take(44, 8), "Chapter", tabs, self._chapter, self._turn_to)

    def draw_body(self, ui: Ui, column: Column) -> None:
        for passage in self._chapters[self._chapter]:
            area = column.area.move_to(top=column.y)
            is_beside = bool(passage.picture) and not ui.is_narrow
            share = 0.56 if passage.picture == "layout" else 0.42
            width = round(area.width * share) if is_beside else min(area.width, ui.px(460))
            words = Column(ui, area.move_to(width=area.width - (width + ui.px(24)) * is_beside))
            self._draw_words(ui, words, passage)
            column.y = words.y
            if passage.picture:
                frame = Rect((area.left, words.y), picture_size(passage.picture, width))
                if is_beside:
                    frame.topright = (area.right, area.top + ui.px(8))
                if frame.colliderect(ui.rect):
                    ui.surface.blit(
                        picture(passage.picture, width, ui.scale, self.app.settings.four_colour), frame
                    )
                column.y = max(words.y, frame.bottom + ui.px(10))

    def _draw_words(self, ui: Ui, column: Column, passage: Passage) -> None:
        column.heading(passage.heading)
        column.paragraph(passage.text)
        for key, meaning in passage.keys:
            row = column.take(28, 5)
            cap = row.move_to(width=ui.px(62))
            ui.box(cap, faded(WHITE, 0.13), 7)
            ui.text(key, cap.center, LABEL, TEXT, "centre")
            ui.text(
                meaning, (cap.right + ui.px(12), row.centery), BODY, width=row.width - cap.width - ui.px(12)
            )
        column.take(4)
