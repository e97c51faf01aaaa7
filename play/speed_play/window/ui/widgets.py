"""The widgets. Each call draws one and registers what it does."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from pygame import Rect

from speed_env.painter.canvas import Align, Canvas
from speed_env.painter.repainting import Repainter
from speed_env.painter.theme import (
    BLACK,
    BODY,
    CAPTION,
    GOLD,
    HEADING,
    INK,
    LABEL,
    MUTED,
    NIGHT,
    SMALL,
    TEXT,
    WHITE,
    Colour,
    Style,
    blend,
    faded,
)
from speed_play.window.ui.controls import Action, Control, Controls

RADIUS = 11

Value = TypeVar("Value")


class Option(NamedTuple, Generic[Value]):
    value: Value
    label: str
    note: str = ""


class Tool(NamedTuple):
    """An icon over a caption. Its name stays the same when the caption changes."""

    name: str
    icon: str
    action: Action
    caption: str = ""
    is_on: bool = False


def split(rect: Rect, count: int, gap: int = 0) -> list[Rect]:
    """Equal parts, side by side."""
    edges = [rect.left + round(part * (rect.width + gap) / count) for part in range(count + 1)]
    return [
        Rect(edges[part], rect.top, edges[part + 1] - edges[part] - gap, rect.height) for part in range(count)
    ]


class Column:
    """Hands out rows from the top of an area down. Heights are in points."""

    def __init__(self, canvas: Canvas, area: Rect) -> None:
        self.canvas, self.area, self.y = canvas, area, area.top

    def take(self, height: float, gap: float = 0) -> Rect:
        rect = Rect(self.area.left, self.y, self.area.width, self.canvas.px(height))
        self.y = rect.bottom + round(gap * self.canvas.scale)
        return rect

    def heading(self, text: str) -> None:
        self.canvas.text(text, self.take(40).midleft, HEADING, GOLD, width=self.area.width)

    def caption(self, text: str) -> None:
        self.canvas.text(text, self.take(22, 2).midleft, CAPTION, MUTED, width=self.area.width)

    def paragraph(
        self, text: str, style: Style = BODY, colour: Colour = TEXT, gap: float = 10, align: Align = "left"
    ) -> None:
        height = self.canvas.paragraph_height(text, self.area.width, style)
        self.canvas.paragraph(text, self.take(height / self.canvas.scale, gap), style, colour, align)

    def say_no_games(self, text: str) -> None:
        self.take(60)
        self.paragraph("No games yet", HEADING, TEXT, 6, "centre")
        self.paragraph(text, BODY, MUTED, align="centre")


class Ui(Canvas):
    def __init__(self, surface: Repainter, controls: Controls) -> None:
        super().__init__(surface)
        self.controls = controls
        controls.drawn = {}
        self._is_scrolling = False

    def register(self, control: Control) -> Control:
        control.scrolls = self._is_scrolling
        self.controls.drawn[control.name] = control
        return control

    def focus_ring(self, control: Control) -> None:
        if self.controls.shows_focus and self.controls.focus == control.name:
            self.box(control.rect.inflate(2 * self.px(3), 2 * self.px(3)), WHITE, RADIUS + 3, 2)

    def panel(self, rect: Rect, opacity: float = 0.96) -> None:
        self.shadow(rect, 22, 18)
        self.box(rect, faded(NIGHT, opacity), 20)
        self.box(rect, faded(WHITE, 0.1), 20, 1)

    def backing(
        self, control: Control, is_gold: bool = False, resting: float = 0.1, radius: float = RADIUS
    ) -> None:
        """A widget's ground: lighter under the mouse, darker while pressed."""
        pressed, hovered = self.controls.is_pressed(control), self.controls.is_hovered(control)
        if is_gold:
            colour = blend(GOLD, BLACK, 0.16) if pressed else blend(GOLD, WHITE, 0.28 * hovered)
        else:
            colour = faded(BLACK, 0.35) if pressed else faded(WHITE, resting + 0.09 * hovered)
        if is_gold or pressed or hovered or resting:
            self.box(control.rect, colour, radius)
        self.focus_ring(control)

    def button(
        self, rect: Rect, label: str, action: Action, icon: str = "", primary: bool = False, name: str = ""
    ) -> None:
        control = self.register(Control(name or label, rect, action))
        if primary and self.controls.focus is None:
            self.controls.focus = control.name
        self.backing(control, primary)
        ink, style = INK if primary else TEXT, HEADING if primary and rect.height > self.px(52) else LABEL
        icon_room = self.px(30 if label else 22) if icon else 0
        room = rect.width - icon_room - self.px(12)
        left = rect.centerx - (min(self.text_width(label, style), room) + icon_room) / 2
        y = rect.centery + self.controls.is_pressed(control)
        if icon:
            self.icon(icon, (left + self.px(11), y), 22, ink)
        if label:
            self.text(label, (left + icon_room, y), style, ink, width=room)

    def tools(self, rect: Rect, tools: Sequence[Tool]) -> None:
        for tool, cell in zip(tools, split(rect, len(tools), self.px(2)), strict=True):
            self.backing(self.register(Control(tool.name, cell, tool.action)), tool.is_on, resting=0)
            self.icon(tool.icon, (cell.centerx, cell.centery - self.px(8)), 22, INK if tool.is_on else TEXT)
            at = (cell.centerx, cell.centery + self.px(14))
            self.text(
                tool.caption or tool.name, at, CAPTION, INK if tool.is_on else MUTED, "centre", cell.width
            )

    def choice(
        self,
        rect: Rect,
        name: str,
        options: Sequence[Option[Value]],
        chosen: Value,
        choose: Callable[[Value], object],
    ) -> None:
        """A row of options, of which one is lit. The keyboard treats the row as one widget."""
        values = [option.value for option in options]
        place = values.index(chosen) if chosen in values else -1
        group = Control(
            name,
            rect,
            activate=lambda: choose(values[(place + 1) % len(values)]),
            adjust=lambda step: choose(values[min(max(place + step, 0), len(values) - 1)]),
        )
        self.focus_ring(self.register(group))
        self.box(rect, faded(BLACK, 0.34), RADIUS)
        fits = all(
            self.text_width(each.label, LABEL) <= rect.width / len(options) - self.px(12) for each in options
        )
        for option, cell in zip(options, split(rect, len(options)), strict=True):
            pick = functools.partial(choose, option.value)
            self.register(Control(f"{name}: {option.label}", cell, pick, takes_focus=False))
            face = Control(f"{name}: {option.label}", cell.inflate(-2 * self.px(3), -2 * self.px(3)))
            face.scrolls = self._is_scrolling
            is_lit = option.value == chosen
            if is_lit:
                self.box(face.rect, TEXT, RADIUS - 3)
            else:
                self.backing(face, resting=0, radius=RADIUS - 3)
            y, room = cell.centery - self.px(8) * bool(option.note), face.rect.width
            self.text(
                option.label,
                (cell.centerx, y),
                LABEL if fits else CAPTION,
                INK if is_lit else TEXT,
                "centre",
                room,
            )
            note_ink = blend(INK, TEXT, 0.25) if is_lit else MUTED
            self.text(option.note, (cell.centerx, y + self.px(18)), CAPTION, note_ink, "centre", room)

    def row_text(self, rect: Rect, label: str, note: str, room: int) -> None:
        y = rect.centery - self.px(10) * bool(note)
        self.text(label, (rect.left + self.px(12), y), LABEL, width=room)
        self.text(note, (rect.left + self.px(12), y + self.px(20)), SMALL, MUTED, width=room)

    def row(self, rect: Rect, name: str, action: Action, is_chosen: bool = False) -> None:
        """The ground of one entry in a list."""
        self.backing(self.register(Control(name, rect, action)), resting=0.06)
        if is_chosen:
            self.box(rect, GOLD, RADIUS, 2)
            self.icon("check", (rect.right - self.px(23), rect.centery), 20, GOLD)

    def figure(self, rect: Rect, figure: str, caption: str, style: Style = HEADING) -> None:
        """A tile with a figure over what it is."""
        self.box(rect, faded(TEXT, 0.07), 14)
        (x, y), room = rect.center, rect.width - self.px(4)
        self.text(figure, (x, y - self.px(9)), style, TEXT, "centre", room)
        self.text(caption, (x, y + rect.height // 4), CAPTION, MUTED, "centre", room)

    def switch(self, rect: Rect, label: str, note: str, is_on: bool, turn: Callable[[bool], object]) -> None:
        control = Control(label, rect, lambda: turn(not is_on), lambda step: turn(step > 0))
        self.backing(self.register(control), resting=0)
        self.row_text(rect, label, note, rect.width - self.px(80))
        track = Rect(0, 0, self.px(48), self.px(28)).move_to(
            midright=(rect.right - self.px(12), rect.centery)
        )
        self.box(track, GOLD if is_on else faded(WHITE, 0.2), 14)
        knob = Rect(0, 0, self.px(22), self.px(22))
        knob.center = (
            track.right - track.height // 2 if is_on else track.left + track.height // 2,
            track.centery,
        )
        self.box(knob, INK if is_on else TEXT, 11)
        if is_on:
            self.icon("check", knob.center, 14, GOLD)

    def slider(
        self,
        rect: Rect,
        name: str,
        share: float,
        slide: Callable[[float], object],
        step: Callable[[int], object],
    ) -> None:
        """`share` and what `slide` is given run from 0 to 1."""
        track = rect.inflate(-2 * self.px(12), self.px(6) - rect.height)
        control = Control(
            name, rect, adjust=step, slide=lambda x: slide(min(max((x - track.left) / track.width, 0), 1))
        )
        self.focus_ring(self.register(control))
        filled = round(track.width * min(max(share, 0), 1))
        self.box(track, faded(WHITE, 0.2), 3)
        self.box(Rect(track.topleft, (filled, track.height)), GOLD, 3)
        side = self.px(24 if self.controls.is_hovered(control) or self.controls.is_pressed(control) else 20)
        knob = Rect(0, 0, side, side).move_to(center=(track.left + filled, track.centery))
        self.box(knob, GOLD if self.controls.is_pressed(control) else TEXT, 12)

    @contextlib.contextmanager
    def scrolling(self, viewport: Rect, margin: int) -> Iterator[Column]:
        """A column that may grow longer than its viewport."""
        scroll = self.controls.scroll
        scroll.viewport = viewport
        scroll.move(0)
        column = Column(self, viewport.inflate(-2 * margin, 0).move(0, self.px(6) - scroll.offset))
        self.surface.set_clip(viewport)
        self._is_scrolling = True
        try:
            yield column
        finally:
            self._is_scrolling = False
            self.surface.set_clip(None)
        scroll.content_height = column.y - column.area.top + self.px(12)
        if scroll.offset:
            self._fade_out(viewport, viewport.top, 1)
        if scroll.offset < scroll.limit:
            self._fade_out(viewport, viewport.bottom - 1, -1)
        if scroll.limit:
            length = max(self.px(30), viewport.height**2 // scroll.content_height)
            top = viewport.top + (viewport.height - length) * min(scroll.offset, scroll.limit) // scroll.limit
            self.box(Rect(viewport.right - self.px(9), top, self.px(4), length), faded(WHITE, 0.35), 2)

    def _fade_out(self, viewport: Rect, edge: int, inward: int) -> None:
        """Text melts into the panel at an edge beyond which there is more."""
        depth = self.px(18)
        for row in range(depth):
            strip = Rect(viewport.left + self.px(2), edge + inward * row, viewport.width - 2 * self.px(2), 1)
            self.box(strip, faded(NIGHT, 1 - row / depth))
