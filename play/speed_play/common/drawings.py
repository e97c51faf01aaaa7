"""A drawing as a list of shapes on a square of 100, for both the window and the page."""

import re
from typing import NamedTuple

from pygame import Surface

from speed_env.painter.pen import Pen
from speed_env.painter.theme import Colour


class Shape(NamedTuple):
    path: str
    colour: Colour
    line: float = 0
    """With a width, the path is stroked and not filled."""


Drawing = tuple[Shape, ...]


def oval(x: float, y: float, across: float, down: float = 0) -> str:
    """Given its radii. Two curves come within a hair of it."""
    left, right, reach = x - across, x + across, round((down or across) * 4 / 3, 1)
    top, bottom = y - reach, y + reach
    numbers = (left, top, right, top, right, y, right, bottom, left, bottom, left, y)
    return f"M{left:g} {y:g} C" + " ".join(f"{number:g}" for number in numbers)


def pair(path: str) -> str:
    """With its mirror image."""
    return path + re.sub(r"([\d.]+) ([\d.]+)", lambda point: f"{100 - float(point[1]):g} {point[2]}", path)


def picture(drawing: Drawing, pixels: int) -> Surface:
    pen = Pen((pixels, pixels), 100, (*drawing[0].colour[:3], 0))
    for path, colour, line in drawing:
        if line:
            pen.stroke(path, colour, line)
        else:
            pen.fill(path, colour)
    return pen.picture()


def svg_of(drawing: Drawing) -> str:
    """Its elements, for an `svg` whose lines have round ends."""
    paths = []
    for path, colour, line in drawing:
        paint = '"#{:02x}{:02x}{:02x}"'.format(*colour)
        style = f'fill="none" stroke={paint} stroke-width="{line:g}"' if line else f"fill={paint}"
        # One path for each part: where a part overlaps a mirrored one, a browser would leave a hole.
        paths.append(
            f"<g {style}>" + "".join(f'<path d="M{part}"/>' for part in path.split("M")[1:]) + "</g>"
        )
    return "".join(paths)
