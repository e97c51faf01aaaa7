"""The panel that ends a round, a match or a draw."""

from collections.abc import Sequence
from typing import NamedTuple

from pygame import Rect

from speed_env.painter.theme import BODY, CAPTION, GOLD, HEADING, LABEL, MUTED, SMALL, TEXT, TITLE, faded
from speed_env.support.clock_text import clock_text
from speed_play.coach import daily, wording
from speed_play.coach.wording import PHRASES
from speed_play.common import animals, guide
from speed_play.storage.ladder import RUNGS, climbed, prize_for
from speed_play.storage.records import GameRecord, Standing, standings
from speed_play.window.table.game import WindowGame
from speed_play.window.ui.widgets import Column, Tool, Ui, split


class Result(NamedTuple):
    headline: str
    is_good_news: bool
    figures: Sequence[tuple[str, str]]
    remark: str = ""
    is_triumph: bool = False
    """A new best time, or a new rung."""
    animal: tuple[str, animals.Mood, str] | None = None
    """Its name, its mood and what it says."""


def result_of(game: WindowGame, record: GameRecord | None, earlier: Sequence[GameRecord]) -> Result:
    """`earlier` holds the games before the one in `record`."""
    table, names, is_alone = game.table, game.names, game.opponent is not None
    if game.match.failure:
        remark = f"This game does not count. {game.match.failure}"[:320]
        return Result(f"{names[1]} stopped", False, wording.time_and_rounds(table), remark)
    figures = wording.result_figures(table, [game.judge.presses[seat] for seat in game.options.people], names)
    headline = wording.headline(table, names, is_alone)
    remarks, is_triumph = _remarks(game, record, earlier) if record else ([], False)
    if not is_alone and table.phase == "over":
        near, far = game.duel.wins
        remarks = [f"Games won: {names[0]} {near}, {names[1]} {far}."]
    if game.options.kind == "guided":
        remarks = [guide.LINES.done]
    if table.winner is None:
        return Result(headline, False, figures, " ".join([PHRASES.dead_table, *remarks]))
    rung = game.rung if table.phase == "over" else None
    animal = rung and (rung.name, animals.mood_at(table), rung.boast if table.winner else rung.excuse)
    return Result(headline, table.winner == 0 or not is_alone, figures, " ".join(remarks), is_triumph, animal)


def _remarks(game: WindowGame, record: GameRecord, earlier: Sequence[GameRecord]) -> tuple[list[str], bool]:
    if record.practice:
        return [wording.practice(record.practice), "It is kept, and leaves your records as they are."], False
    remarks = []
    if record.daily:
        days = daily.streak([*earlier, record], record.daily)
        remarks.append(PHRASES.daily_done_again.format(days=days) if days > 1 else PHRASES.daily_done)
    if record.result != "won":
        return remarks, False
    if game.why_no_best_time:
        return [PHRASES.no_best_time.format(why=game.why_no_best_time)], False
    if (rung := climbed([record])) > climbed(earlier):
        phrase = PHRASES.new_rung if rung < len(RUNGS) else PHRASES.top_rung
        prizes = [PHRASES.prize.format(prize=prize.label)] if (prize := prize_for(rung)) else []
        return [phrase.format(rung=rung, rungs=len(RUNGS)), *prizes], True
    best_ms = standings(earlier).get(record.contest, Standing()).best_ms
    if best_ms is None or record.time_ms < best_ms:
        return [*remarks, PHRASES.new_best], True
    return [*remarks, PHRASES.old_best.format(time=clock_text(best_ms))], False


def draw_result(
    ui: Ui, area: Rect, result: Result, buttons: Sequence[Tool], shown: float, for_far_seat_too: bool
) -> None:
    """The first button is the one that Enter presses. `shown` runs from 0 to 1 as the panel comes in."""
    padding, width = ui.px(22), min(ui.px(440), area.width - ui.px(20))
    remark_style = LABEL if result.is_triumph else SMALL
    remark_height = ui.paragraph_height(result.remark, width - 2 * padding, remark_style)
    points = 196 + 66 * (len(buttons) > 1) + 76 * for_far_seat_too + 12 * bool(result.remark)
    points += 84 * bool(result.animal)
    panel = Rect(0, 0, width, ui.px(points) + remark_height + 2 * padding)
    panel.center = (area.centerx, area.centery + round(ui.px(28) * (1 - shown)))
    ui.panel(panel, 1)
    if result.is_triumph:
        ui.box(panel, GOLD, 20, 3)
    column = Column(ui, panel.inflate(-2 * padding, -2 * padding))
    ink, room = GOLD if result.is_good_news else TEXT, column.area.width
    style = TITLE if ui.text_width(result.headline, TITLE) <= room else HEADING
    if for_far_seat_too:
        ui.text(result.figures[0][1], column.take(24).center, LABEL, MUTED, "centre", room, upside_down=True)
        ui.text(result.headline, column.take(36, 6).center, style, ink, "centre", room, upside_down=True)
        ui.box(column.take(1, 9), faded(TEXT, 0.2))
    ui.text(result.headline, column.take(46, 12).center, style, ink, "centre", room)
    if result.animal:
        (name, mood, words), row = result.animal, column.take(72, 12)
        words, gap = f"“{words}”", ui.px(12)
        left = row.centerx - (row.height + gap + ui.text_width(words, BODY)) // 2
        face = ui.place(animals.face(name, mood, row.height), (left + row.height / 2, row.centery))
        ui.text(words, (face.right + gap, row.centery), BODY)
    cells = split(column.take(66, 16), len(result.figures), ui.px(8))
    for (caption, figure), cell in zip(result.figures, cells, strict=True):
        fitting = (each for each in (HEADING, LABEL) if ui.text_width(figure, each) < cell.width - ui.px(4))
        ui.figure(cell, figure, caption, next(fitting, CAPTION))
    if result.remark:
        column.paragraph(result.remark, remark_style, GOLD if result.is_triumph else MUTED, 12, "centre")
    first, *others = buttons
    label = first.caption or first.name
    ui.button(column.take(56, 10), label, first.action, first.icon, primary=True, name=first.name)
    if others:
        ui.tools(column.take(56), others)
