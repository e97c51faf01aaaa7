"""The records screen's charts of reaction time and win rate."""

import math
from collections.abc import Sequence

from speed_env.errors import InputError
from speed_env.painter.theme import BLUE, CAPTION, GOLD, MUTED, SMALL, faded
from speed_env.support.saved_reflexes import more_games
from speed_play.coach import progress
from speed_play.coach.wording import duration
from speed_play.storage.records import GameRecord
from speed_play.window.app import App
from speed_play.window.ui.chart import Axis, Chart, legend, round_step
from speed_play.window.ui.widgets import Column, Ui, split

_MOST_DOTS = 200
_CHART_HEIGHTS = (130, 230)


class Progress:
    def __init__(self, app: App, games: Sequence[GameRecord]) -> None:
        self._count, self._window = len(games), progress.window(games)
        self._reactions = progress.reactions(games) if len(games) <= _MOST_DOTS else []
        self._reaction_trend = progress.reaction_trend(games)
        self._win_rates = progress.win_rate_trend(games)
        self._me = _own_speed_text(app)

    def draw(self, ui: Ui, column: Column, even_ms: int) -> None:
        if not self._count:
            text = "Finish a game against the computer, and your reaction time and win rate are charted here."
            column.say_no_games(text)
            return
        figures = {
            "Recent reaction": duration(self._reaction_trend[-1][1] if self._reaction_trend else None),
            "Recent win rate": f"{self._win_rates[-1][1]:.0%}",
            "Even’s speed": duration(even_ms),
        }
        for caption, cell in zip(figures, split(column.take(64, 8), 3, ui.px(8)), strict=True):
            ui.figure(cell, figures[caption], caption)
        taken = column.y - column.area.top + ui.paragraph_height(self._me, column.area.width, SMALL)
        spare = (ui.controls.scroll.viewport.height - taken) / ui.scale - 80
        height = min(max(spare / 2, _CHART_HEIGHTS[0]), _CHART_HEIGHTS[1])
        self._draw_reactions(ui, column, height)
        self._draw_win_rate(ui, column, height)
        column.paragraph(self._me, SMALL, MUTED, 0)

    def _games_axis(self) -> Axis:
        step = round_step(self._count, 5)
        ticks = sorted({1, *range(step, self._count + 1, step)})
        return Axis(1, max(self._count, 2), ticks, lambda game: f"{game:,.0f}")

    def _draw_reactions(self, ui: Ui, column: Column, height: float) -> None:
        row = column.take(22, 2)
        ui.text("Reaction in ms, by game", row.midleft, CAPTION, MUTED)
        dots = [("Each", faded(GOLD, 0.45), False)] if self._reactions else []
        legend(ui, row, [*dots, (f"Last {self._window:,}", GOLD, True)])
        times = [ms for _, ms in self._reactions + self._reaction_trend] or [0, 1_000]
        step = round_step(max(max(times) - min(times), 100), 4)
        low = math.floor(min(times) / step) * step
        high = max(math.ceil(max(times) / step) * step, low + step)
        axis = Axis(low, high, range(low, high + 1, step), "{:,.0f}".format)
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


def _own_speed_text(app: App) -> str:
    try:
        fit = app.own_reflexes()
    except InputError as error:
        return str(error)
    if isinstance(fit, int):
        return f"Your own speed is measured after {more_games(fit)}."
    chain = duration(fit.chain_ms or fit.reaction_ms)
    return f"Your own speed, slow plays included: {duration(fit.reaction_ms)} to react, {chain} in a run."
