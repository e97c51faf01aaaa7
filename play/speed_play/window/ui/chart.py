"""Line charts."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pygame import Rect, Surface

from speed_env.painter.cache import drawn_once
from speed_env.painter.canvas import Canvas
from speed_env.painter.pen import Pen
from speed_env.painter.theme import CAPTION, MUTED, NIGHT, TEXT, Colour, Point, Size, faded


class Axis(NamedTuple):
    low: float
    high: float
    ticks: Sequence[float]
    label: Callable[[float], str]

    def share(self, value: float) -> float:
        return min(max((value - self.low) / ((self.high - self.low) or 1), 0), 1)


def round_step(span: float, most: int) -> int:
    """The least of 1, 2, 5, 10, 20… that covers the span in at most so many steps."""
    power = 10 ** max(0, math.floor(math.log10(max(span / most, 1))))
    return next(int(step * power) for step in (1, 2, 5, 10) if step * power * most >= span)


class Chart:
    """Making one draws its ground, grid and axes. Lines and dots are then given in the axes' units."""

    def __init__(self, canvas: Canvas, rect: Rect, x: Axis, y: Axis) -> None:
        self._canvas, self._x, self._y = canvas, x, y
        px = canvas.px
        left = max(canvas.text_width(y.label(tick), CAPTION) for tick in y.ticks) + px(22)
        self.plot = Rect(
            rect.left + left, rect.top + px(18), rect.width - left - px(20), rect.height - px(48)
        )
        canvas.box(rect, faded(TEXT, 0.05), 14)
        for tick in y.ticks:
            _, level = self.at((x.low, tick))
            canvas.box(Rect(self.plot.left, level, self.plot.width, 1), faded(TEXT, 0.12))
            canvas.text(y.label(tick), (self.plot.left - px(10), level), CAPTION, MUTED, "right")
        for tick in x.ticks:
            half = canvas.text_width(x.label(tick), CAPTION) / 2
            across = min(self.at((tick, y.low))[0], rect.right - px(8) - half)
            canvas.text(x.label(tick), (across, self.plot.bottom + px(17)), CAPTION, MUTED, "centre")

    def at(self, point: Point) -> tuple[int, int]:
        plot = self.plot
        return (
            round(plot.left + plot.width * self._x.share(point[0])),
            round(plot.bottom - plot.height * self._y.share(point[1])),
        )

    def lines(self, lines: Sequence[Sequence[Point]], colour: Colour, is_filled: bool = False) -> None:
        width = self._canvas.px(2.5)
        area = self.plot.inflate(2 * width, 2 * width)
        traces = tuple(
            tuple((x - area.left, y - area.top) for x, y in map(self.at, line)) for line in lines if line
        )
        self._canvas.surface.blit(_picture(area.size, traces, colour, width, is_filled), area)

    def dot(self, point: Point, colour: Colour, size: float, is_ringed: bool = True) -> None:
        side = self._canvas.px(size)
        rect = Rect(0, 0, side, side).move_to(center=self.at(point))
        if is_ringed:
            self._canvas.box(rect.inflate(2 * self._canvas.px(2), 2 * self._canvas.px(2)), NIGHT, size)
        self._canvas.box(rect, colour, size)


def legend(canvas: Canvas, row: Rect, entries: Sequence[tuple[str, Colour, bool]]) -> None:
    """At the right of the row: each name after a stroke, or else a dot, of its colour."""
    right = row.right
    for name, colour, is_line in reversed(entries):
        text = canvas.text(name, (right, row.centery), CAPTION, MUTED, "right", row.width // 4)
        sign = Rect(0, 0, canvas.px(14 if is_line else 8), canvas.px(3 if is_line else 8))
        sign.midright = (text.left - canvas.px(5), row.centery)
        canvas.box(sign, colour, 4)
        right = sign.left - canvas.px(12)


@drawn_once
def _picture(
    size: Size, traces: tuple[tuple[Point, ...], ...], colour: Colour, width: int, is_filled: bool
) -> Surface:
    pen, floor = Pen(size, size[0], faded(colour, 0)), size[1] - width
    for trace in traces:
        if is_filled:
            outline = [(trace[0][0], floor), *trace, (trace[-1][0], floor)]
            pen.fill("M" + " ".join(f"{x} {y}" for x, y in outline), faded(colour, 0.1))
        pen.line(list(trace), colour, width)
    return pen.picture()
