"""The review of one game: the race, the reactions, the costly moments and the advice."""

import functools
import itertools

from pygame import Rect

from speed_env.painter.scene import Mark
from speed_env.painter.theme import (
    BLUE,
    BODY,
    CAPTION,
    CORAL,
    GOLD,
    HEADING,
    LABEL,
    MUTED,
    SMALL,
    TEXT,
    WHITE,
    Point,
    faded,
)
from speed_env.support.clock_text import clock_text
from speed_play.coach import wording
from speed_play.coach.review import KINDS_OF_PLAY, Review, Side, review_of
from speed_play.common.warm_up import warm_up
from speed_play.storage.saved_games import SavedGame
from speed_play.window.app import App
from speed_play.window.footage import Footage
from speed_play.window.game_options import played_on
from speed_play.window.screens.base import Page
from speed_play.window.screens.sharing import offer_to_save
from speed_play.window.screens.viewer import ViewerScreen
from speed_play.window.ui.chart import Axis, Chart, legend, round_step
from speed_play.window.ui.controls import Control
from speed_play.window.ui.input import Pointer
from speed_play.window.ui.widgets import Column, Option, Ui, split

_REACTIONS_HEIGHT = 24 + 28 * len(KINDS_OF_PLAY)


class ReviewScreen(Page):
    title = "Review"
    width = 1_040

    def __init__(self, app: App, game: SavedGame) -> None:
        super().__init__(app)
        self.review: Review | None = None
        """None while it is being worked out."""
        self._game, self._seat = game, 0
        self._under_mouse = ""
        self.controls.focus = "Back"
        earlier = list(itertools.takewhile(lambda each: each != game, app.records.saved_games()))

        def work_out() -> Review:
            warm_up()
            review = review_of(game, earlier)
            self._footage = Footage.of(review.replay)
            return review

        app.work(work_out, self._show, self._give_up)

    @property
    def side(self) -> Side:
        assert self.review is not None
        return self.review.sides[self._seat]

    def _show(self, review: Review) -> None:
        self.review = review

    def _give_up(self, why: str) -> None:
        self.app.notices.show(f"This game cannot be reviewed: {why}")
        self.leave()

    def _turn_to(self, seat: int) -> None:
        self._seat = seat

    def key(self, key: str) -> None:
        if key == "w":
            self._watch()
        else:
            super().key(key)

    def _watch(self) -> None:
        if self.review:
            self.app.open(ViewerScreen(self.app, self._footage))

    def _open_slip(self, place: int) -> None:
        assert self.review is not None
        seat, slip, choice = self._seat, self.side.analysis.slips[place], self.side.champions_moves[place]
        marks = [Mark(seat, slip.move.slot, None, wording.SLIP_LABELS[slip.kind], CORAL)]
        if choice:
            marks.append(Mark(seat, choice.slot, choice.pile, wording.CHAMPION_NAME, BLUE))
        caption = wording.slip_caption(slip, choice, self._footage.table_at(slip.at_ms).seats[seat].hand)
        options = functools.partial(played_on, self.app, self._game, self.review.replay, slip.at_ms)
        play_on = functools.partial(self.app.work, options, self.app.start)
        self.app.open(ViewerScreen(self.app, self._footage, slip.at_ms, marks, caption, play_on))

    def draw_head(self, ui: Ui, column: Column) -> None:
        title_row = Rect(column.area.topleft, (column.area.width, ui.px(44)))
        buttons = title_row.move_to(width=ui.px(190 if ui.is_narrow else 220)).move_to(right=title_row.right)
        watch, save = split(buttons, 2, ui.px(6))
        if self.review is None:
            return
        ui.button(watch, "Watch", self._watch, "play")
        ui.button(save, "Save", functools.partial(offer_to_save, self.app, self.review.replay), "file")
        names = self._footage.names
        left = title_row.left + ui.px(184)
        room = title_row.move_to(left=left, width=watch.left - left - ui.px(12))
        if len(self.review.sides) == 2:
            rect = (
                column.take(40, 8)
                if ui.is_narrow
                else room.move_to(width=ui.px(190)).move_to(right=room.right)
            )
            ui.choice(rect, "Player", [Option(*each) for each in enumerate(names)], self._seat, self._turn_to)
            room.width -= ui.px(198)
        summary = f"{wording.ending(self._game)} · {clock_text(self.review.replay.end_ms)}"
        summary += " · Practice" if self._game.practice else ""
        row = column.take(22, 4) if ui.is_narrow else room.move(0, ui.px(4))
        ui.text(summary, row.midleft, BODY, MUTED, width=row.width)

    def draw_fixed(self, ui: Ui, area: Rect, padding: int) -> Rect:
        inner = area.inflate(-2 * padding, 0)
        if self.review is None:
            ui.text("Going over the game…", inner.center, HEADING, MUTED, "centre")
            return area
        area.height = self._draw_advice(ui, inner).top - ui.px(10) - area.top
        if ui.is_narrow:
            return area
        column = Column(ui, Rect(inner.topleft, (round(inner.width * 0.55), area.height)))
        self._draw_race(ui, column, self.review, area.height / ui.scale - _REACTIONS_HEIGHT - 38)
        self._draw_reactions(ui, column)
        side = Column(ui, Rect(column.area.right + padding, area.top, 0, 0))
        side.area.width = inner.right - side.area.left
        self._draw_totals(ui, side)
        return Rect(column.area.right, side.y, area.right - column.area.right, area.bottom - side.y)

    def draw_body(self, ui: Ui, column: Column) -> None:
        if self.review is None:
            return
        if ui.is_narrow:
            self._draw_race(ui, column, self.review, 160)
            self._draw_reactions(ui, column)
            column.take(8)
            self._draw_totals(ui, column)
        for place in range(len(self.side.analysis.slips)):
            self._draw_slip(ui, column.take(54, 6), place)
        if not self.side.analysis.slips:
            column.paragraph("None: no chance got away, and no play was slow.", SMALL, MUTED)

    def _draw_race(self, ui: Ui, column: Column, review: Review, height: float) -> None:
        seat, names, end_s = self._seat, self._footage.names, max(review.replay.end_ms / 1_000, 1)
        row = column.take(22, 2)
        ui.text("Cards left", row.midleft, CAPTION, MUTED)
        legend(ui, row, [(names[seat], GOLD, True), (names[1 - seat], BLUE, True), ("Costly", CORAL, False)])
        step = round_step(end_s, 5) if end_s <= 100 else 30 * round_step(end_s / 30, 5)
        time = Axis(0, end_s, range(0, int(end_s) + 1, step), lambda s: f"{s // 60:.0f}:{s % 60:02.0f}")
        dealt = self._footage.table_at(0).seats[0].cards_left
        chart = Chart(
            ui, column.take(height, 10), time, Axis(0, dealt, range(0, dealt + 1, 5), "{:.0f}".format)
        )
        chart.lines(_steps(self._footage, 1 - seat), BLUE)
        chart.lines(_steps(self._footage, seat), GOLD, is_filled=True)
        for place, slip in enumerate(self.side.analysis.slips):
            point = (slip.at_ms / 1_000, self._footage.table_at(slip.at_ms).seats[seat].cards_left)
            reach = Rect(0, 0, ui.px(26), ui.px(26)).move_to(center=chart.at(point))
            opens = functools.partial(self._open_slip, place)
            control = ui.register(Control(f"Chart: {place + 1}", reach, opens, takes_focus=False))
            is_lit = self.controls.is_hovered(control) or self._is_pointed_at(place)
            chart.dot(point, WHITE if is_lit else CORAL, 14 if is_lit else 9)

    def _is_pointed_at(self, place: int) -> bool:
        name, controls = f"Moment {place + 1}", self.controls
        return (controls.shows_focus and controls.focus == name) or self._under_mouse == name

    def point(self, pointer: Pointer) -> None:
        super().point(pointer)
        control = self.controls.at(self.controls.mouse)
        self._under_mouse = control.name if control else ""

    def _draw_reactions(self, ui: Ui, column: Column) -> None:
        analysis = self.side.analysis
        medians = {name: analysis.median_ms(counts) for name, counts in KINDS_OF_PLAY.items()}
        longest = max(ms or 1 for ms in medians.values())
        head = column.take(22, 2)
        ui.text("Median reaction", head.midleft, CAPTION, MUTED)
        ui.text("Plays", head.midright, CAPTION, MUTED, "right")
        for place, (name, ms) in enumerate(medians.items()):
            row, style = column.take(28), BODY if place else LABEL
            ui.text(name, row.midleft, style)
            track = Rect(row.left + ui.px(100), 0, row.width - ui.px(232), ui.px(8)).move_to(
                centery=row.centery
            )
            ui.box(track, faded(TEXT, 0.08), 4)
            if ms:
                bar = track.move_to(width=max(track.height, track.width * ms // longest))
                ui.box(bar.move_to(left=track.left), MUTED if place else GOLD, 4)
            at = (row.right - ui.px(46), row.centery)
            ui.text(wording.duration(ms), at, style, TEXT if ms else MUTED, "right")
            count = sum(map(KINDS_OF_PLAY[name], analysis.plays))
            ui.text(str(count), row.midright, SMALL, MUTED, "right")

    def _draw_totals(self, ui: Ui, column: Column) -> None:
        slips = self.side.analysis.slips
        totals = [wording.slip_total(kind, slips) for kind in ("missed", "lost")]
        cells = split(column.take(62, 8), 2, ui.px(8))
        if sum(presses := self.side.presses):
            wrong = f"{presses.wrong:,} of {sum(presses):,} presses did not fit"
            totals.append((f"Accuracy {wording.accuracy(presses)}", wrong))
            cells.append(column.take(62, 8))
        for (count, detail), cell in zip(totals, cells, strict=True):
            ui.figure(cell, count, detail, LABEL)
        if self._game.practice:
            column.paragraph(wording.practice(self._game.practice), SMALL, MUTED, 4)
        column.caption("Costly moments: open one to see it, or to play on" if slips else "Costly moments")

    def _draw_slip(self, ui: Ui, rect: Rect, place: int) -> None:
        control = ui.register(Control(f"Moment {place + 1}", rect, functools.partial(self._open_slip, place)))
        if not rect.colliderect(self.controls.scroll.viewport):
            return
        slip = self.side.analysis.slips[place]
        ui.backing(control, resting=0.06)
        ui.text(clock_text(slip.at_ms), (rect.left + ui.px(12), rect.centery), CAPTION, CORAL)
        words = Rect(rect.left + ui.px(48), rect.top, rect.width - ui.px(88), rect.height)
        ui.row_text(words, wording.slip_title(slip), wording.slip_note(slip), words.width - ui.px(4))
        ui.icon("forward", (rect.right - ui.px(18), rect.centery), 18, MUTED)

    def _draw_advice(self, ui: Ui, area: Rect) -> Rect:
        advice, indent = self.side.advice, ui.px(52)
        width = area.width - indent - ui.px(14)
        height = ui.paragraph_height(advice.sentence, width, LABEL) + ui.px(42)
        box = area.move_to(height=height).move_to(bottom=area.bottom)
        ui.box(box, faded(GOLD, 0.14) if advice.weakness else faded(TEXT, 0.07), 14)
        ui.icon("hint", (box.left + indent / 2, box.centery), 26, GOLD if advice.weakness else MUTED)
        column = Column(ui, Rect(box.left + indent, box.top + ui.px(11), width, 0))
        ui.text(wording.grounds(advice), column.take(18, 2).midleft, CAPTION, MUTED, width=width)
        column.paragraph(advice.sentence, LABEL, GOLD if advice.weakness else TEXT)
        return box


def _steps(footage: Footage, seat: int) -> list[list[Point]]:
    """A staircase for each round."""
    lines: dict[int, list[Point]] = {}
    for moment in footage.moments:
        line, seconds = lines.setdefault(moment.table.round, []), moment.at_ms / 1_000
        if line:
            line.append((seconds, line[-1][1]))
        line.append((seconds, moment.table.seats[seat].cards_left))
    return list(lines.values())
