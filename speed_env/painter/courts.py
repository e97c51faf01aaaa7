"""The jack, queen and king. Each is drawn as its upper half on a card of 100 by 140, then turned round."""

from pygame import Surface

from speed_env.painter.cache import drawn_once
from speed_env.painter.pen import Pen, arc
from speed_env.painter.theme import INK, PAPER, Colour, Size, blend

_GILT = (240, 186, 62)
_SKIN = (253, 226, 196)
_STEEL = (206, 216, 228)
_NAVY = (42, 72, 134)
_WINE = (190, 44, 56)
_AUBURN = (150, 84, 44)


@drawn_once
def court(rank: int, size: Size, suit_colour: Colour) -> Surface:
    is_black = suit_colour == INK
    robe = _NAVY if is_black else suit_colour
    trim = _NAVY if suit_colour[0] > 150 else _WINE
    pen = Pen(size, 100, PAPER)
    frame = "M8 72 8 60 C8 57.5 9.5 56 12 56 L28 56 C30.5 56 32 54.5 32 52 L32 12 C32 9.5 33.5 8 36 8 L88 8"
    pen.fill(frame + "C90.5 8 92 9.5 92 12 L92 72", blend(PAPER, _GILT, 0.2), blend(_GILT, INK, 0.2), 0.7)
    {11: _jack, 12: _queen, 13: _king}[rank](pen, robe, trim)
    pen.fill("M13 67.5 87 67.5 87 73 13 73", _GILT, INK)
    for x in (19, 26, 33, 67, 74, 81):
        pen.dot(x, 70, 1.1, trim)
    pen.dot(50, 70, 9.5, _GILT, INK)
    pen.dot(50, 70, 7.8, PAPER)
    pen.repeat_upside_down()
    return pen.picture()


def _shoulders(pen: Pen, robe: Colour, trim: Colour) -> None:
    pen.fill("M14 70 C20 60 36 58 48 50 L68 50 C78 53 85 59 86 70", robe, INK)
    pen.fill("M48 51 68 51 66 70 42 70", trim, INK)
    pen.stroke("M44.5 54.5 38 68 M71.5 53.5 70.5 68", _GILT, 2)
    for x, y in ((32, 63.5), (26, 65.5), (77, 60), (80, 64.5), (75.5, 64.5)):
        pen.dot(x, y, 0.9, _GILT)


def _face(pen: Pen) -> None:
    pen.fill("M54 44 62 44 63 52 58 56 53 52", _SKIN, INK)
    pen.fill("M48.5 27 67.5 27 C69 41 65 48.5 58 48.5 51 48.5 47 41 48.5 27", _SKIN, INK)
    pen.stroke("M51 32.4 C52 31.3 54 31.3 55.2 32 M60.8 32 C62 31.3 64 31.3 65 32.4", INK, 0.7)
    pen.stroke("M57.6 35 56.6 39.6 58.6 39.9", blend(_SKIN, INK, 0.6), 0.7)
    pen.dot(53.2, 35, 1.15, INK)
    pen.dot(62.8, 35, 1.15, INK)


def _king(pen: Pen, robe: Colour, trim: Colour) -> None:
    pen.fill("M82.5 13 85 18 85 47 80 47 80 18", _STEEL, INK)
    pen.stroke("M82.5 19 82.5 46", INK, 0.5)
    pen.fill("M81 49 84 49 84 62 81 62", trim, INK)
    pen.fill("M76 46.5 89 46.5 89 49.5 76 49.5", _GILT, INK)
    _shoulders(pen, robe, trim)
    pen.fill("M47 26 C43 34 45 39 42 45 43 51 51 51 58 48 65 51 73 51 74 45 71 39 73 34 69 26", PAPER, INK)
    _face(pen)
    pen.fill(
        "M48.4 37 C51 43 54 41 58 41.5 62 41 65 43 67.6 37 69 48 64 55 58 58.5 52 55 47 48 48.4 37",
        PAPER,
        INK,
    )
    pen.stroke("M52 45 C55 45 57 44 58 42 59 44 61 45 64 45 M55 49 56 53.5 M61 49 60 53.5", INK, 0.6)
    pen.dot(58, 46, 1.2, _WINE)
    pen.fill("M48 24 C47 13 69 13 68 24", trim, INK)
    pen.fill("M46.5 25 43.5 14.5 52 20.5 58 12.5 64 20.5 72.5 14.5 69.5 25", _GILT, INK)
    pen.fill("M46.2 24.5 69.8 24.5 69.4 28.6 46.6 28.6", _GILT, INK)
    for x, y in ((43.5, 14), (58, 12.2), (72.5, 14)):
        pen.dot(x, y, 1.3, _GILT, INK)
    for x in (51, 58, 65):
        pen.dot(x, 26.6, 1.15, robe)


def _queen(pen: Pen, robe: Colour, trim: Colour) -> None:
    pen.stroke("M81 62 C84 52 80 46 82.5 36", (52, 120, 72), 1.3)
    pen.fill("M82 50 C83 45 86 43 89 43 89 47 86 50 82 50", (84, 156, 96), INK, 0.6)
    for x, y in ((82.5, 29.4), (86.2, 32.1), (84.8, 36.4), (80.2, 36.4), (78.8, 32.1)):
        pen.dot(x, y, 2.3, _WINE, INK)
    pen.dot(82.5, 33.3, 1.7, _GILT, INK)
    _shoulders(pen, robe, trim)
    pen.fill(
        "M48 23 C40 33 46 42 39 52 41 59 50 57 53 51 L63 51 C66 57 74 58 76 52 70 42 76 33 68 23", _GILT, INK
    )
    pen.stroke("M46.5 37 C47 44 46 48 43.5 53 M69.5 37 C69 44 70 48 72 53", _AUBURN, 0.6)
    _face(pen)
    pen.fill("M47 24 58 24 C57 28 53 30 47.6 32.5 M69 24 58 24 C59 28 63 30 68.4 32.5", _GILT, INK, 0.7)
    pen.fill(
        "M54.8 43.2 C56.5 41.8 57.5 42.4 58 42.6 58.5 42.4 59.5 41.8 61.2 43.2 59.5 45.4 56.5 45.4 54.8 43.2",
        _WINE,
    )
    for x in (51.8, 64.2):
        pen.dot(x, 39.8, 1.7, blend(_SKIN, _WINE, 0.22))
    for x, y in ((52.6, 52.5), (54.8, 55.2), (58, 56.6), (61.2, 55.2), (63.4, 52.5)):
        pen.dot(x, y, 0.9, PAPER, INK)
    pen.fill(
        "M48 25 45.5 16.5 C49 20.5 55 21 58 13.5 61 21 67 20.5 70.5 16.5 L68 25 C62 23 54 23 48 25", robe, INK
    )
    pen.stroke("M48.6 24.2 C54 22.4 62 22.4 67.4 24.2", _GILT, 1.3)
    for x, y in ((45.5, 15.6), (58, 12.6), (70.5, 15.6)):
        pen.dot(x, y, 1.4, PAPER, INK)


def _jack(pen: Pen, robe: Colour, trim: Colour) -> None:
    pen.fill("M81.5 20 83.5 20 83.5 64 81.5 64", _AUBURN, INK, 0.6)
    pen.fill("M82.5 11.5 85 19 82.5 23 80 19", _STEEL, INK)
    pen.fill(
        "M83.5 26 C86 26 87 25 88.5 23 90.5 27 90.5 32 88.5 36 87 34 86 32.5 83.5 32.5",
        _STEEL,
        INK,
    )
    _shoulders(pen, robe, trim)
    pen.fill(
        "M47 26 C44 33 46 38 43.5 43 45 48 51 47 53 44 L63 44 C65 47 71 48 72.5 43 70 38 72 33 69 26",
        _AUBURN,
        INK,
    )
    _face(pen)
    pen.stroke("M55 43.2 C57 44.6 59.5 44.6 61.4 42.8", _WINE, 0.9)
    pen.fill("M52.5 49 58 54 52 58 46.5 52 M63.5 49 58 54 64 58 69.5 52", PAPER, INK)
    pen.fill("M45 27 C39 21 48 15 60 15 73 15 77 22 70 27", robe, INK)
    pen.fill("M51 24 C43 25 36 20 35 11.5 44 11.5 51 16 51 24", PAPER, INK, 0.7)
    pen.stroke("M51 24 C47 19 43 16 38.5 14", INK, 0.5)
    pen.fill("M46.4 24.6 69.6 24.6 69.2 28.6 46.8 28.6", trim, INK)
    pen.fill(arc(51.5, 26, 2.2), _GILT, INK, 0.6)
