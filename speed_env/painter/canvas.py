"""A surface with the drawing calls that the table and the menus need."""

from typing import Literal

import pygame
from pygame import Rect, Surface

from speed_env.painter import fonts, icons, shapes
from speed_env.painter.repainting import Repainter
from speed_env.painter.theme import BLACK, BODY, GREEN_CLOTH, LABEL, TEXT, Colour, Point, Size, Style, faded

Align = Literal["left", "centre", "right"]

LINE_SPACING = 1.38


def scale_for(size: Size) -> float:
    """Pixels to a point. A window is at least 860 by 680 points, or 420 by 820 when upright."""
    width, height = size
    return max(min(width / 860, height / 680), min(width / 420, height / 820))


class Canvas:
    """Positions are in pixels. Radii, line widths and type sizes are in points, so they follow the window."""

    def __init__(self, surface: Surface | Repainter, scale: float | None = None) -> None:
        self.surface = surface
        self.rect = surface.get_rect()
        self.scale = scale or scale_for(surface.size)
        self.cloth = GREEN_CLOTH
        self.words: list[tuple[str, Rect]] = []
        """Each line of text drawn, and where: what the screen says."""

    @property
    def is_narrow(self) -> bool:
        return self.rect.width < 840 * self.scale

    def px(self, points: float) -> int:
        return max(1, round(points * self.scale))

    def felt(self) -> None:
        self.surface.blit(shapes.felt(self.rect.size, self.cloth))

    def box(self, rect: Rect, colour: Colour, radius: float = 0, line: float = 0) -> None:
        if rect.width > 0 and rect.height > 0:
            picture = shapes.rounded(rect.size, round(radius * self.scale), colour, line and self.px(line))
            self.surface.blit(picture, rect)

    def dim(self, rect: Rect, share: float) -> None:
        light = round(255 * (1 - share))
        self.surface.fill((light, light, light), rect, pygame.BLEND_RGB_MULT)

    def shadow(self, rect: Rect, radius: float, blur: float, opacity: float = 0.35) -> None:
        spread = self.px(blur)
        picture = shapes.glow(rect.size, self.px(radius), spread, faded(BLACK, opacity))
        self.surface.blit(picture, (rect.x - spread, rect.y - spread + spread // 3))

    def place(self, picture: Surface, centre: Point) -> Rect:
        rect = picture.get_rect(center=(round(centre[0]), round(centre[1])))
        self.surface.blit(picture, rect)
        return rect

    def icon(self, name: str, centre: Point, size: float = 22, colour: Colour = TEXT) -> None:
        self.place(icons.icon(name, self.px(size), colour), centre)

    def text_width(self, text: str, style: Style) -> int:
        return fonts.width_of(fonts.drawable(text), self.px(style.size), style.weight)

    def text(
        self,
        text: str,
        at: Point,
        style: Style = LABEL,
        colour: Colour = TEXT,
        align: Align = "left",
        width: int | None = None,
        upside_down: bool = False,
    ) -> Rect:
        """One line, centred on the height of `at`, and cut short if it is wider than `width`."""
        pixels = self.px(style.size)
        text = fonts.shortened(text, pixels, style.weight, self.rect.width if width is None else width)
        picture = fonts.lettering(text, pixels, style.weight, colour, upside_down)
        shift = {"left": 0.5, "centre": 0, "right": -0.5}[align] * picture.width
        rect = self.place(picture, (at[0] + shift, at[1]))
        rect = rect.inflate(0, round(pixels * 0.8) - rect.height)
        if text and rect.colliderect(self.surface.get_clip()):
            self.words.append((text, rect.clip(self.surface.get_clip())))
        return rect

    def paragraph_height(self, text: str, width: int, style: Style = BODY) -> int:
        lines = fonts.wrapped(text, self.px(style.size), style.weight, width)
        return len(lines) * self.px(style.size * LINE_SPACING)

    def paragraph(
        self, text: str, area: Rect, style: Style = BODY, colour: Colour = TEXT, align: Align = "left"
    ) -> None:
        """Wrapped text, from the top of `area` down."""
        step = self.px(style.size * LINE_SPACING)
        x = {"left": area.left, "centre": area.centerx, "right": area.right}[align]
        for row, line in enumerate(fonts.wrapped(text, self.px(style.size), style.weight, area.width)):
            self.text(line, (x, area.top + step * (row + 0.5)), style, colour, align)

    def pill(
        self,
        text: str,
        centre: Point,
        fill: Colour,
        ink: Colour,
        style: Style = LABEL,
        upside_down: bool = False,
    ) -> Rect:
        """A line of text on a rounded label, kept inside the canvas."""
        height = self.px(style.size * 1.7)
        room = self.rect.width - height - self.px(8)
        padding = height * (0.3 if text.isdigit() else 0.8)
        rect = Rect(0, 0, max(height, min(self.text_width(text, style), room) + padding), height)
        rect.center = (round(centre[0]), round(centre[1]))
        rect.clamp_ip(self.rect)
        self.box(rect, fill, style.size)
        self.text(text, rect.center, style, ink, "centre", room, upside_down)
        return rect
