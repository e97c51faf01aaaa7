"""The bars around a table: the score on top, with the buttons beside it or, in a narrow window, below."""

from collections.abc import Sequence

from pygame import Rect

from speed_env.painter import scorebar
from speed_env.painter.layout import Layout
from speed_play.window.ui.controls import Action
from speed_play.window.ui.widgets import Tool, Ui

_TOOL_WIDTH = 68


def draw_bars(ui: Ui, left: Sequence[Tool], right: Sequence[Tool]) -> tuple[Rect, Rect]:
    """Draw the bars and their buttons, and return the room for the score and for the table."""
    height, margin = ui.px(scorebar.HEIGHT), ui.px(4)
    bar = Rect(0, 0, ui.rect.width, height)
    scorebar.draw_bar(ui, bar)
    if ui.is_narrow:
        foot = bar.move_to(bottom=ui.rect.bottom)
        scorebar.draw_bar(ui, foot)
        ui.tools(foot.inflate(-2 * margin, -2 * margin), [*left, *right])
        return bar, Rect(0, height, bar.width, foot.top - height)
    most = max(len(left), len(right), 1)
    width = min(ui.px(_TOOL_WIDTH), (bar.width - ui.px(scorebar.WIDTH)) // 2 // most)
    inner = bar.inflate(-2 * margin, -2 * margin)
    ui.tools(inner.move_to(width=width * len(left)), left)
    ui.tools(inner.move_to(width=width * len(right)).move_to(right=inner.right), right)
    return bar.inflate(-2 * width * most, 0), Rect(0, height, bar.width, ui.rect.height - height)


def draw_table_button(ui: Ui, layout: Layout, label: str, action: Action) -> None:
    """On the strip between the far hand and the piles, where it hides no card."""
    height = min(ui.px(42), layout.card_width * (0.55 if layout.is_upright else 0.34))
    ui.button(
        Rect(0, 0, ui.px(200), height).move_to(center=layout.messages[1]), label, action, "play", primary=True
    )
