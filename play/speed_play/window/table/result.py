"""The panel that ends a round, a match or a draw."""

from collections.abc import Sequence
from typing import NamedTuple

from pygame import Rect

from speed_env.painter.scorebar import clock_text
from speed_env.painter.theme import CAPTION, GOLD, HEADING, LABEL, MUTED, SMALL, TEXT, TITLE, faded
from speed_play.storage.records import GameRecord, Standing
from speed_play.window.table.game import WindowGame
from speed_play.window.ui.widgets import Column, Tool, Ui, split


class Result(NamedTuple):
    headline: str
    is_good_news: bool
    figures: Sequence[tuple[str, str]]
    remark: str = ""
    is_new_best: bool = False


def result_of(game: WindowGame, record: GameRecord | None, before: Standing) -> Result:
    """`before` is the standing against this opponent without the game in `record`."""
    table, winner, names = game.table, game.table.winner, game.names
    is_match = table.rules.rounds_to_win > 1
    is_over = table.phase == "over"
    figures = [("Time", clock_text(table.now_ms if is_over else game.round_ms))]
    if is_match:
        figures.append(("Rounds", f"{table.seats[0].rounds_won} – {table.seats[1].rounds_won}"))
    if game.match.failure:
        return Result(
            f"{names[1]} stopped", False, figures, f"This game does not count. {game.match.failure}"[:320]
        )
    if winner is None:
        return Result("A draw", False, figures, "The table is dead: no card in the middle fits either hand.")
    figures.append(("Margin", _cards(table.seats[1 - winner].cards_left)))
    what = "" if not is_match else " the match" if is_over else " the round"
    is_yours = game.opponent is not None and winner == 0
    headline = f"You win{what}!" if is_yours else f"{names[winner]} wins{what}"
    result = Result(headline, is_yours or game.opponent is None, figures)
    if record is None or not is_yours:
        return result
    if game.why_no_best_time:
        return result._replace(remark=f"No best time from a game with {game.why_no_best_time}.")
    if before.best_ms is None or record.time_ms < before.best_ms:
        return result._replace(remark="A new best time", is_new_best=True)
    return result._replace(remark=f"Your best is {clock_text(before.best_ms)}.")


def _cards(count: int) -> str:
    return "1 card" if count == 1 else f"{count} cards"


def draw_result(
    ui: Ui, area: Rect, result: Result, buttons: Sequence[Tool], shown: float, for_far_seat_too: bool
) -> None:
    """The first button is the one that Enter presses. `shown` runs from 0 to 1 as the panel comes in."""
    ui.dim(area, 0.4 * shown)
    padding, width = ui.px(22), min(ui.px(440), area.width - ui.px(20))
    remark_style = LABEL if result.is_new_best else SMALL
    remark_height = ui.paragraph_height(result.remark, width - 2 * padding, remark_style)
    points = 196 + 56 * (len(buttons) > 1) + 76 * for_far_seat_too + 12 * bool(result.remark)
    panel = Rect(0, 0, width, ui.px(points) + remark_height + 2 * padding)
    panel.center = (area.centerx, area.centery + round(ui.px(28) * (1 - shown)))
    ui.panel(panel, 1)
    column = Column(ui, panel.inflate(-2 * padding, -2 * padding))
    ink, room = GOLD if result.is_good_news else TEXT, column.area.width
    style = TITLE if ui.text_width(result.headline, TITLE) <= room else HEADING
    if for_far_seat_too:
        ui.text(result.figures[0][1], column.take(24).center, LABEL, MUTED, "centre", room, upside_down=True)
        ui.text(result.headline, column.take(36, 6).center, style, ink, "centre", room, upside_down=True)
        ui.box(column.take(1, 9), faded(TEXT, 0.2))
    ui.text(result.headline, column.take(46, 12).center, style, ink, "centre", room)
    cells = split(column.take(66, 16), len(result.figures), ui.px(8))
    for (caption, figure), cell in zip(result.figures, cells, strict=True):
        ui.box(cell, faded(TEXT, 0.07), 11)
        ui.text(figure, (cell.centerx, cell.centery - ui.px(9)), HEADING, TEXT, "centre")
        ui.text(caption, (cell.centerx, cell.centery + ui.px(16)), CAPTION, MUTED, "centre")
    if result.remark:
        column.paragraph(result.remark, remark_style, GOLD if result.is_new_best else MUTED, 12, "centre")
    first, *others = buttons
    ui.button(column.take(56, 10), first.name, first.action, first.icon, primary=True)
    for tool, cell in zip(others, split(column.take(46), max(len(others), 1), ui.px(8)), strict=False):
        ui.button(cell, tool.caption or tool.name, tool.action, tool.icon, name=tool.name)
