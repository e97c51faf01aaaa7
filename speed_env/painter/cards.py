"""Card faces and backs, drawn once for each size. Measures are hundredths of a card's width."""

import pygame
from pygame import Surface

from speed_env.painter import theme
from speed_env.painter.cache import drawn_once
from speed_env.painter.courts import court
from speed_env.painter.fonts import lettering
from speed_env.painter.icons import icon, suit_sign
from speed_env.painter.pen import Pen, arc
from speed_env.painter.shapes import rounded
from speed_env.table import RANK_NAMES, rank_of, suit_of

ASPECT = 1.4

# Pips as (column, row), each from -1 to 1.
_CORNERS = [(x, y) for x in (-1, 1) for y in (-1, 1)]
_SIX = [*_CORNERS, (-1, 0), (1, 0)]
_EIGHT = [*_CORNERS, *((x, y / 3) for x, y in _CORNERS)]
PIPS: dict[int, list[tuple[float, float]]] = {
    2: [(0, -1), (0, 1)],
    3: [(0, -1), (0, 0), (0, 1)],
    4: [*_CORNERS],
    5: [*_CORNERS, (0, 0)],
    6: [*_SIX],
    7: [*_SIX, (0, -0.5)],
    8: [*_SIX, (0, -0.5), (0, 0.5)],
    9: [*_EIGHT, (0, 0)],
    10: [*_EIGHT, (0, -2 / 3), (0, 2 / 3)],
}


def card_size(width: int) -> theme.Size:
    return (width, round(width * ASPECT))


def corner_radius(width: int) -> int:
    return max(2, round(width * 0.075))


@drawn_once
def face(card: int, width: int, four_colour: bool = False, upside_down: bool = False) -> Surface:
    if upside_down:
        return pygame.transform.flip(face(card, width, four_colour), True, True)
    rank, suit = rank_of(card), suit_of(card)
    colour = (theme.FOUR_SUIT_COLOURS if four_colour else theme.SUIT_COLOURS)[suit]
    size = card_size(width)
    sheet = court(rank, size, colour).copy() if rank > 10 else _paper(size)

    def sign(pips: float) -> Surface:
        return suit_sign(suit, max(2, round(pips * width / 100)), colour)

    if rank == 1:
        _stamp(sheet, _wreath(round(width * 0.62), colour), 50, 70)
        _stamp(sheet, sign(38), 50, 69)
    elif rank > 10:
        _stamp(sheet, sign(11), 50, 70)
    else:
        for column, row in PIPS[rank]:
            pip = sign(26 if rank < 4 else 20 if rank < 9 else 17)
            _stamp(sheet, pip, 50 + 14.5 * column, 70 + (32.5 if rank == 10 else 34) * row, turned=row > 0)
    corner_sign = (sign(17), 16, 45) if rank > 10 else (sign(12.5), 14.5, 40)  # Small, or it reads as a pip.
    for picture, x, y in ((_index(rank, width, colour), 17 if rank >= 10 else 15, 17.5), corner_sign):
        _stamp(sheet, picture, x, y)
        _stamp(sheet, picture, 100 - x, 140 - y, turned=True)
    return _cut(sheet)


@drawn_once
def back(width: int, colour: theme.Colour = theme.CRIMSON) -> Surface:
    size = card_size(width)
    pen = Pen(size, 100, colour)
    thread = theme.blend(colour, theme.PAPER, 0.34)
    for x in range(-90, 200, 10):
        pen.stroke(f"M{x - 50} 0 {x + 50} 140 M{x + 50} 0 {x - 50} 140", thread, 0.6)
    pen.stroke("M6 6 94 6 94 134 6 134 6 6", colour, 10)
    pen.stroke("M11 11 89 11 89 129 11 129 11 11", theme.GOLD, 0.9)
    pen.fill("M50 32 79 70 50 108 21 70", theme.blend(colour, theme.INK, 0.3), theme.GOLD, 0.9)
    pen.fill(arc(50, 70, 17), colour, theme.GOLD, 1.2)
    for y in (45, 95):
        pen.dot(50, y, 2, theme.GOLD)
    sheet = pen.picture()
    _stamp(sheet, icon("bolt", max(2, round(width * 0.25)), theme.GOLD), 50, 70)
    border = max(1, round(width * 0.05))
    frame = rounded((size[0] + 2 * border, size[1] + 2 * border), 3 * border, theme.PAPER, 2 * border)
    sheet.blit(frame, (-border, -border))
    return _cut(sheet)


@drawn_once
def blank(width: int, degrees: float = 0) -> Surface:
    """A card of which only the edge will show, under others."""
    sheet = _paper(card_size(width))
    sheet.fill(theme.blend(theme.PAPER, theme.INK, 0.1))
    if not degrees:
        return _cut(sheet)
    return tilted(_cut(sheet), degrees)


def tilted(picture: Surface, degrees: float) -> Surface:
    padded = Surface(
        (picture.width + 4, picture.height + 4), pygame.SRCALPHA
    )  # Or the edges come out jagged.
    padded.blit(picture, (2, 2))
    return pygame.transform.rotozoom(padded, degrees, 1)


def _paper(size: theme.Size) -> Surface:
    sheet = Surface(size, pygame.SRCALPHA)
    sheet.fill(theme.PAPER)
    return sheet


def _cut(sheet: Surface) -> Surface:
    radius = corner_radius(sheet.width)
    sheet.blit(rounded(sheet.size, radius, theme.faded(theme.INK, 0.28), 1))
    sheet.blit(rounded(sheet.size, radius, theme.WHITE), special_flags=pygame.BLEND_RGBA_MULT)
    return sheet


def _stamp(sheet: Surface, picture: Surface, x: float, y: float, turned: bool = False) -> None:
    if turned:
        picture = pygame.transform.flip(picture, True, True)
    left, top = x * sheet.width / 100 - picture.width / 2, y * sheet.height / 140 - picture.height / 2
    sheet.blit(picture, (round(left), round(top)))


@drawn_once
def _index(rank: int, width: int, colour: theme.Colour) -> Surface:
    letters = lettering(RANK_NAMES[rank - 1], round(width * 0.34), "Bold", colour)
    widest = max(1, round(width * 0.27))
    return (
        pygame.transform.smoothscale(letters, (widest, letters.height)) if letters.width > widest else letters
    )


@drawn_once
def _wreath(pixels: int, colour: theme.Colour) -> Surface:
    tint = theme.blend(theme.PAPER, colour, 0.3)
    pen = Pen((pixels, pixels), 100, theme.faded(tint, 0))
    pen.stroke(arc(50, 50, 44), tint, 1.2)
    for degrees in range(0, 360, 12):
        spot = pygame.Vector2(0, 48).rotate(degrees)
        pen.dot(50 + spot.x, 50 + spot.y, 1.1, tint)
    return pen.picture()
