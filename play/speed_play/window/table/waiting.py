"""What is shown while a game is being made."""

from pygame import Rect

from speed_env.painter import cards
from speed_env.painter.theme import BODY, HEADING, MUTED, TEXT
from speed_play.window.ui.widgets import Column, Ui


def draw_wait(ui: Ui, area: Rect) -> None:
    ui.place(cards.back(ui.px(96)), (area.centerx, area.centery - ui.px(90)))
    column = Column(ui, Rect(area.centerx - ui.px(180), area.centery, ui.px(360), 0))
    column.paragraph("Getting the table ready…", HEADING, TEXT, 6, "centre")
    column.paragraph(
        "This opponent takes a little while to set up. The game starts by itself.",
        BODY,
        MUTED,
        align="centre",
    )
