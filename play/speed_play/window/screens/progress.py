"""The records screen's charts of reaction time and win rate."""

import math
from collections.abc import Sequence

from speed_env.painter.theme import BLUE, CAPTION, GOLD, HEADING, MUTED, faded
from speed_env.support.clock_text import seconds_text
from speed_play.coach import progress
from speed_play.storage.records import GameRecord
from speed_play.window.ui.chart import Axis, Chart, legend, round_step
from speed_play.window.ui.widgets import Column, Ui

_MOST_DOTS = 200
_CHART_HEIGHTS = (130, 230)


class Progress:
    def __init__(self, games: Sequence[GameRecord]) -> None:
        self._count, self._window = len(games), progress.window(games)
        self._reactions = progress.reactions(games) if len(games) <= _MOST_DOTS else []
        self._reaction_trend = progress.reaction_trend(games)
        self._win_rates = progress.win_rate_trend(games)
        self._speed_ms = progress.speed_of(games)

    def draw(self, ui: Ui, column: Column) -> None:
        if not self._count:
            text = "Finish a game against the computer, and your speed and win rate are charted here."
            column.say_no_games(text)
            return
        speed = f"You take {seconds_text(self._speed_ms)} a card." if self._speed_ms else ""
        column.paragraph(f"{speed} Lately you win {self._win_rates[-1][1]:.0%} of your games.", HEADING, GOLD)
        spare = (ui.controls.scroll.viewport.height - column.y + column.area.top) / ui.scale - 80
        height = min(max(spare / 2, _CHART_HEIGHTS[0]), _CHART_HEIGHTS[1])
        self._draw_reactions(ui, column, height)
        self._draw_win_rate(ui, column, height)

    def _games_axis(self) -> Axis:
        step = round_step(self._count, 5)
        ticks = sorted({1, *range(step, self._count + 1, step)})
        return Axis(1, max(self._count, 2), ticks, lambda game: f"{game:,.0f}")

    def _draw_reactions(self, ui: Ui, column: Column, height: float) -> None:
        row = column.take(22, 2)
        ui.text("Your time for a card", row.midleft, CAPTION, MUTED)
        dots = [("Each", faded(GOLD, 0.45), False)] if self._reactions else []
        legend(ui, row, [*dots, (f"Last {self._window:,}", GOLD, True)])
        times = [ms for _, ms in self._reactions + self._reaction_trend] or [0, 1_000]
        step = round_step(max(max(times) - min(times), 100), 4)
        low = math.floor(min(times) / step) * step
        high = max(math.ceil(max(times) / step) * step, low + step)
        axis = Axis(low, high, range(low, high + 1, step), seconds_text)
        chart = Chart(ui, column.take(height, 8), self._games_axis(), axis)
        for point in self._reactions:
            chart.dot(point, faded(GOLD, 0.45), 6, is_ringed=False)
        chart.lines([self._reaction_trend], GOLD)
        for point in self._reaction_trend[-1:]:
            chart.dot(point, GOLD, 9)

    def _draw_win_rate(self, ui: Ui, column: Column, height: float) -> None:
        row = column.take(22, 2)
        ui.text("Win rate, by game", row.midleft, CAPTION, MUTED)
        legend(ui, row, [(f"Last {self._window:,}", BLUE, True)])
        axis = Axis(0, 1, (0, 0.5, 1), "{:.0%}".format)
        chart = Chart(ui, column.take(height, 8), self._games_axis(), axis)
        chart.lines([self._win_rates], BLUE, is_filled=True)
        chart.dot(self._win_rates[-1], BLUE, 9)
