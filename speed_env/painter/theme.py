"""The colours and the type scale that the table and every menu share."""

from typing import Literal, NamedTuple

Colour = tuple[int, int, int] | tuple[int, int, int, int]
Point = tuple[float, float]
Size = tuple[int, int]

FELT = (26, 118, 84)
FELT_EDGE = (7, 56, 43)
Cloth = tuple[Colour, Colour]
GREEN_CLOTH: Cloth = (FELT, FELT_EDGE)
NIGHT = (7, 33, 27)
PAPER = (253, 251, 245)
INK = (26, 30, 40)
TEXT = (246, 244, 234)
MUTED = (170, 206, 190)
GOLD = (255, 203, 77)
BLUE = (92, 176, 255)
CORAL = (255, 138, 120)
CRIMSON = (176, 32, 48)
WHITE = (255, 255, 255)
BLACK = (0, 0, 0)

_RED = (204, 28, 46)
SUIT_COLOURS = (INK, _RED, _RED, INK)
FOUR_SUIT_COLOURS = ((12, 122, 60), (22, 92, 204), _RED, INK)
TITLE_FAN = (22, 10, 37, 51, 26)
"""The cards over the title, a run that turns the corner: ten, jack, queen, king, ace."""

Weight = Literal["Regular", "Semibold", "Bold", "Black", "BlackIt"]


class Style(NamedTuple):
    """A size, in points that `Canvas.scale` turns into pixels, and a weight."""

    size: float
    weight: Weight


CAPTION = Style(13, "Semibold")
SMALL = Style(15, "Regular")
BODY = Style(17, "Regular")
LABEL = Style(17, "Semibold")
HEADING = Style(22, "Bold")
TITLE = Style(32, "Black")
DISPLAY = Style(96, "BlackIt")


def faded(colour: Colour, opacity: float) -> Colour:
    return (colour[0], colour[1], colour[2], round(255 * opacity))


def blend(start: Colour, end: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start[:3], end[:3], strict=True))
    return (red, green, blue)
