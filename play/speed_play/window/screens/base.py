"""The three kinds of screen: a bare one, a page with a title that scrolls, and a dialog over another."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from pygame import Rect

from speed_env.painter.theme import BODY, HEADING, MUTED, TITLE
from speed_play.window.app import App
from speed_play.window.ui.controls import Action
from speed_play.window.ui.screen import Screen
from speed_play.window.ui.widgets import Column, Ui, split


class AppScreen(Screen):
    def __init__(self, app: App) -> None:
        super().__init__()
        self.app = app

    def key(self, key: str) -> None:
        if key == "escape":
            self.leave()
        else:
            super().key(key)

    def leave(self) -> None:
        self.app.close(self)


class Page(AppScreen):
    title = ""
    width = 680

    def draw(self, ui: Ui) -> None:
        ui.felt()
        margin = ui.px(8 if ui.is_narrow else 24)
        width = min(ui.px(self.width), ui.rect.width - 2 * margin)
        panel = Rect(0, 0, width, ui.rect.height - 2 * margin).move_to(center=ui.rect.center)
        ui.panel(panel)
        padding = ui.px(16 if ui.is_narrow else 28)
        head = Column(ui, panel.inflate(-2 * padding, -2 * ui.px(18)))
        row = head.take(44, 12)
        ui.button(Rect(row.topleft, (row.height, row.height)), "", self.leave, "back", name="Back")
        ui.text(self.title, (row.left + ui.px(60), row.centery), TITLE, width=row.width - ui.px(60))
        self.draw_head(ui, head)
        body = self.draw_fixed(ui, Rect(panel.left, head.y, width, head.area.bottom - head.y), padding)
        with ui.scrolling(body, padding) as column:
            self.draw_body(ui, column)

    def draw_head(self, ui: Ui, column: Column) -> None:
        """What stays in place under the title."""

    def draw_fixed(self, ui: Ui, area: Rect, padding: int) -> Rect:
        """Whatever else stays in place. Returns the part of `area` that is left to scroll."""
        return area

    def draw_body(self, ui: Ui, column: Column) -> None:
        raise NotImplementedError


class Answer(NamedTuple):
    label: str
    action: Action | None = None


class Dialog(AppScreen):
    """A question or a piece of news. The first answer is the one that Enter gives; Escape only closes it."""

    is_overlay = True
    field_height = 0

    def __init__(self, app: App, title: str, text: str, answers: Sequence[Answer]) -> None:
        super().__init__(app)
        self.title, self.text, self.answers = title, text, answers

    def draw(self, ui: Ui) -> None:
        ui.dim(ui.rect, 0.5)
        padding, width = ui.px(24), min(ui.px(480), ui.rect.width - ui.px(24))
        height = (
            ui.paragraph_height(self.text, width - 2 * padding) + ui.px(110 + self.field_height) + 2 * padding
        )
        panel = Rect(0, 0, width, height).move_to(center=ui.rect.center)
        ui.panel(panel, 1)
        column = Column(ui, panel.inflate(-2 * padding, -2 * padding))
        ui.text(self.title, column.take(30, 10).midleft, HEADING, width=column.area.width)
        column.paragraph(self.text, BODY, MUTED, 20)
        self.draw_field(ui, column)
        rects = split(column.take(50), len(self.answers), ui.px(10))
        for answer, rect in zip(self.answers, rects, strict=True):
            ui.button(rect, answer.label, partial(self._give, answer), primary=answer is self.answers[0])

    def _give(self, answer: Answer) -> None:
        self.leave()
        if answer.action:
            answer.action()

    def draw_field(self, ui: Ui, column: Column) -> None:
        """What lies between the text and the answers."""


def confirm(app: App, question: str, consequence: str, yes: Answer, no: str = "Cancel") -> None:
    """Before something is lost. A stray Enter says no."""
    app.open(Dialog(app, question, consequence, [Answer(no), yes]))
