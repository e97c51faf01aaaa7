"""The review of one game: one sentence and one moment, and the figures on request."""

import functools
import itertools

from pygame import Rect

from speed_env.painter import shapes
from speed_env.painter.canvas import Canvas
from speed_env.painter.layout import lay_out
from speed_env.painter.scene import Mark, Scene
from speed_env.painter.table_painter import draw_table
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
from speed_env.support.clock_text import clock_text, seconds_text
from speed_play.coach import wording
from speed_play.coach.review import KINDS_OF_PLAY, Review, Side, review_of
from speed_play.storage.saved_games import SavedGame
from speed_play.window.app import App
from speed_play.window.footage import Footage
from speed_play.window.game_options import played_on
from speed_play.window.screens.base import Page
from speed_play.window.screens.sharing import offer_to_save
from speed_play.window.screens.viewer import ViewerScreen
from speed_play.window.ui.chart import Axis, Chart, legend, round_step
from speed_play.window.ui.controls import Control
from speed_play.window.ui.widgets import Column, Option, Ui, split


class ReviewScreen(Page):
    title = "Review"
    width = 760

    def __init__(self, app: App, game: SavedGame) -> None:
        super().__init__(app)
        self.review: Review | None = None
        """None while it is being worked out."""
        self._game, self._seat = game, 0
        self._shows_figures = False
        self.controls.focus = "Back"

        def work_out() -> Review:
            earlier = itertools.takewhile(lambda each: each.key != game.key, app.records.saved_games())
            review = review_of(game._replace(replay=app.records.replay_of(game)), list(earlier))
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

    def _switch_figures(self) -> None:
        self._shows_figures, self.controls.scroll.offset = not self._shows_figures, 0

    def _marks(self, place: int) -> list[Mark]:
        slip, better = self.side.analysis.slips[place], self.side.better_moves[place]
        own = Mark(self._seat, slip.move.slot, None, wording.SLIP_LABELS[slip.kind], CORAL)
        return [own, Mark(self._seat, *better)] if better else [own]

    def _caption(self, place: int) -> str:
        slip = self.side.analysis.slips[place]
        hand = self._footage.table_at(slip.at_ms).seats[self._seat].hand
        return wording.slip_caption(slip, self.side.better_moves[place], hand)

    def _play_on(self, place: int) -> None:
        assert self.review is not None
        at_ms = self.side.analysis.slips[place].at_ms
        self.app.work(
            functools.partial(played_on, self.app, self._game, self.review.replay, at_ms), self.app.start
        )

    def _open_slip(self, place: int) -> None:
        at_ms, play_on = self.side.analysis.slips[place].at_ms, functools.partial(self._play_on, place)
        self.app.open(
            ViewerScreen(self.app, self._footage, at_ms, self._marks(place), self._caption(place), play_on)
        )

    def draw_head(self, ui: Ui, column: Column) -> None:
        if self.review is None:
            return
        buttons = Rect(0, column.area.top, ui.px(190), ui.px(44)).move_to(right=column.area.right)
        watch, save = split(buttons, 2, ui.px(6))
        ui.button(watch, "Watch", self._watch, "play")
        ui.button(save, "Save", functools.partial(offer_to_save, self.app, self.review.replay), "file")
        if len(self.review.sides) == 2:
            people = [Option(*each) for each in enumerate(self._footage.names)]
            ui.choice(column.take(40, 4), "Player", people, self._seat, self._turn_to)

    def draw_fixed(self, ui: Ui, area: Rect, padding: int) -> Rect:
        if self.review is None:
            ui.text("Going over the game…", area.center, HEADING, MUTED, "centre")
            return area
        foot = area.inflate(-2 * padding, 0).move_to(height=ui.px(44)).move_to(bottom=area.bottom)
        label = "Back to the summary" if self._shows_figures else "All the figures"
        ui.button(
            foot, label, self._switch_figures, "back" if self._shows_figures else "chart", name="Figures"
        )
        return area.move_to(height=foot.top - ui.px(6) - area.top)

    def draw_body(self, ui: Ui, column: Column) -> None:
        if self.review and self._shows_figures:
            self._draw_figures(ui, column, self.review)
        elif self.review:
            column.paragraph(wording.verdict(self.side), HEADING, GOLD)
            self._draw_moment(ui, column, self.review)

    def _draw_moment(self, ui: Ui, column: Column, review: Review) -> None:
        if (place := self.side.costliest) is None:
            self._draw_race(ui, column, review, 220)
            return
        taken = column.y - column.area.top + ui.paragraph_height(self._caption(place), column.area.width)
        room = (self.controls.scroll.viewport.height - taken) / ui.scale - 86
        frame = column.take(min(max(room, 150), 1.1 * column.area.width / ui.scale), 8)
        picture = shapes.felt(frame.size, ui.cloth).copy()
        back = self.app.prize("card_back").colours[0]
        scene = Scene(
            ("", ""),
            highlighted=(False, False),
            four_colour=self.app.settings.four_colour,
            back=back,
            marks=self._marks(place),
        )
        table, layout = (
            self._footage.table_at(self.side.analysis.slips[place].at_ms),
            lay_out(picture.get_rect()),
        )
        draw_table(Canvas(picture, layout.card_width / 72), layout, table, scene)
        ui.surface.blit(picture, frame)
        column.paragraph(self._caption(place), align="centre")
        see, again = split(column.take(48), 2, ui.px(8))
        ui.button(see, "See it", functools.partial(self._open_slip, place), "play")
        ui.button(again, "Try it again", functools.partial(self._play_on, place), "flip")

    def _draw_figures(self, ui: Ui, column: Column, review: Review) -> None:
        side = self.side
        column.heading(f"{wording.ending(self._game)} in {clock_text(review.replay.end_ms)}")
        if self._game.practice:
            column.paragraph(wording.practice(self._game.practice), SMALL, MUTED)
        self._draw_race(ui, column, review, 170)
        self._draw_reactions(ui, column)
        if presses := sum(side.presses):
            column.paragraph(f"{side.presses.wrong:,} of {presses:,} presses did not fit.")
        column.caption(wording.grounds(side.advice))
        column.paragraph(side.advice.sentence)
        if side.analysis.slips:
            column.caption("Costly moments")
        for place in range(len(side.analysis.slips)):
            self._draw_slip(ui, column.take(44, 6), place)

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
            is_lit = self.controls.is_hovered(control)
            chart.dot(point, WHITE if is_lit else CORAL, 14 if is_lit else 9)

    def _draw_reactions(self, ui: Ui, column: Column) -> None:
        analysis = self.side.analysis
        medians = {name: analysis.median_ms(counts) for name, counts in KINDS_OF_PLAY.items()}
        longest = max(ms or 1 for ms in medians.values())
        column.caption("Your usual time for a card")
        for place, (name, ms) in enumerate(medians.items()):
            row, style = column.take(28), BODY if place else LABEL
            ui.text(name, row.midleft, style)
            track = Rect(row.left + ui.px(100), 0, row.width - ui.px(160), ui.px(8)).move_to(
                centery=row.centery
            )
            ui.box(track, faded(TEXT, 0.08), 4)
            if ms:
                bar = track.move_to(width=max(track.height, track.width * ms // longest))
                ui.box(bar.move_to(left=track.left), MUTED if place else GOLD, 4)
            ui.text(seconds_text(ms), row.midright, style, TEXT if ms else MUTED, "right")
        column.take(8)

    def _draw_slip(self, ui: Ui, rect: Rect, place: int) -> None:
        slip = self.side.analysis.slips[place]
        ui.row(rect, f"Moment {place + 1}", functools.partial(self._open_slip, place))
        ui.text(clock_text(slip.at_ms), (rect.left + ui.px(10), rect.centery), CAPTION, CORAL)
        at = (rect.left + ui.px(58), rect.centery)
        ui.text(wording.slip_text(slip), at, BODY, width=rect.right - at[0] - ui.px(4))


def _steps(footage: Footage, seat: int) -> list[list[Point]]:
    """A staircase for each round."""
    lines: dict[int, list[Point]] = {}
    for moment in footage.moments:
        line, seconds = lines.setdefault(moment.table.round, []), moment.at_ms / 1_000
        if line:
            line.append((seconds, line[-1][1]))
        line.append((seconds, moment.table.seats[seat].cards_left))
    return list(lines.values())
