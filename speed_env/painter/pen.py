"""Antialiased vector shapes. pygame smooths only lines and circles, so we draw large and scale down."""

import functools
import itertools
import math
import re

import pygame
from pygame import Surface, Vector2

from speed_env.painter.theme import Colour, Point, Size

CURVE_STEPS = 12


class Pen:
    """Draws on a picture of `size` pixels, in coordinates that run from 0 to `units` across."""

    def __init__(self, size: Size, units: float, background: Colour) -> None:
        self._size = size
        oversample = 4 if size[0] < 130 else 3 if size[0] < 260 else 2
        self._zoom = size[0] * oversample / units
        self._surface = Surface((size[0] * oversample, size[1] * oversample), pygame.SRCALPHA)
        self._surface.fill(background)

    def fill(self, path: str, colour: Colour, outline: Colour | None = None, width: float = 0.8) -> None:
        for points in _trace(path):
            pygame.draw.polygon(self._surface, colour, [Vector2(point) * self._zoom for point in points])
            if outline:
                self.line([*points, points[0]], outline, width)

    def stroke(self, path: str, colour: Colour, width: float) -> None:
        for points in _trace(path):
            self.line(points, colour, width)

    def line(self, points: list[Point], colour: Colour, width: float) -> None:
        """A line with round ends and joins."""
        radius = width * self._zoom / 2
        scaled = [Vector2(point) * self._zoom for point in points]
        for start, end in itertools.pairwise(scaled):
            if start != end:
                side = (end - start).normalize().rotate(90) * max(radius - 0.5, 0.1)
                pygame.draw.polygon(
                    self._surface, colour, [start + side, end + side, end - side, start - side]
                )
        for point in scaled:
            pygame.draw.circle(self._surface, colour, point, radius)

    def dot(self, x: float, y: float, radius: float, colour: Colour, outline: Colour | None = None) -> None:
        if outline:
            self.dot(x, y, radius + 0.7, outline)
        pygame.draw.circle(self._surface, colour, Vector2(x, y) * self._zoom, radius * self._zoom)

    def repeat_upside_down(self) -> None:
        """Replace the lower half by the upper half, turned round."""
        width, height = self._surface.size
        upper = self._surface.subsurface(0, 0, width, (height + 1) // 2)
        self._surface.blit(pygame.transform.flip(upper, True, True), (0, height // 2))

    def picture(self) -> Surface:
        return pygame.transform.smoothscale(self._surface, self._size)


def arc(x: float, y: float, radius: float, start: float = 0, end: float = 360) -> str:
    """A path along a circle, in degrees clockwise from the top."""
    angles = (math.radians(start + (end - start) * step / 48) for step in range(49))
    return "M" + "L".join(f"{x + radius * math.sin(a):.2f} {y - radius * math.cos(a):.2f}" for a in angles)


@functools.lru_cache(maxsize=512)
def _trace(path: str) -> list[list[Point]]:
    """The points of each part of an SVG-style path: absolute M, L and C, with implied repeats."""
    parts: list[list[Point]] = []
    for command, text in re.findall(r"([MLC])([^MLC]*)", path):
        numbers = [float(number) for number in text.split()]
        points = list(zip(numbers[::2], numbers[1::2], strict=True))
        if command == "M":
            parts.append(points)
        elif command == "L":
            parts[-1] += points
        else:
            for first in range(0, len(points), 3):
                parts[-1] += _curve(parts[-1][-1], *points[first : first + 3])
    return parts


def _curve(*controls: Point) -> list[Point]:
    a, b, c, d = (Vector2(control) for control in controls)
    shares = (step / CURVE_STEPS for step in range(1, CURVE_STEPS + 1))
    points = (
        a * (1 - t) ** 3 + b * 3 * t * (1 - t) ** 2 + c * 3 * t * t * (1 - t) + d * t**3 for t in shares
    )
    return [(point.x, point.y) for point in points]
