"""The faces of the ladder's animals. All have their eyes and mouth in one place, and so share their moods."""

from typing import Literal

from pygame import Surface

from speed_env.painter.cache import drawn_once
from speed_env.painter.pen import arc
from speed_env.painter.theme import BLUE, GOLD, INK, PAPER, Colour
from speed_env.table import Table
from speed_play.common.drawings import Drawing, Shape, oval, pair, picture

Mood = Literal["calm", "pleased", "worried"]
CLEAR_LEAD = 3
"""In cards."""

_CREAM, _PINK, _COCOA, _SLATE = (250, 236, 208), (240, 160, 160), (84, 56, 40), (58, 66, 86)
_HEAD, _NOSE = (
    oval(50, 55, 33, 30),
    Shape("M44 61 C44 58 56 58 56 61 56 64 52 67 50 67 48 67 44 64 44 61", INK),
)
_EYES, _PUPILS = Shape(pair(oval(37, 49, 6.5)), PAPER), Shape(pair(oval(37.5, 49.5, 4)), INK)
_GLINT = Shape(oval(39, 48, 1.3) + oval(64, 48, 1.3), PAPER)

MOODS: dict[Mood, Drawing] = {
    "calm": (_EYES, _PUPILS, _GLINT, Shape("M44 73 C47 75.5 53 75.5 56 73", INK, 1.8)),
    "pleased": (
        _EYES,
        Shape(pair("M33 51 C34 45 40 45 41 51"), INK, 2.4),
        Shape("M41 70.5 59 70.5 C58 83 42 83 41 70.5", INK),
        Shape(oval(50, 77, 4, 2.2), _PINK),
    ),
    "worried": (
        Shape(pair(oval(37, 49, 7.5)), PAPER),
        Shape(pair(oval(37.5, 50, 2.6)), INK),
        Shape(pair("M29 41 42 36.5") + "M44 76.5 C47 72.5 53 72.5 56 76.5", INK, 2),
        Shape("M80 24 C84 31 86 34 86 37 86 44 74 44 74 37 74 34 76 31 80 24", BLUE),
    ),
}


def _on(sky: Colour, *shapes: Shape) -> Drawing:
    return (Shape(arc(50, 50, 49), sky), *shapes)


_FOX, _HARE, _HOUND, _SAND = (236, 120, 44), (186, 150, 112), (140, 150, 168), (216, 160, 88)
_OTTER, _SPOTTED = (140, 96, 60), (244, 190, 80)
_HEADS: dict[str, Drawing] = {
    "Sloth": _on(
        (190, 226, 176),
        Shape(oval(50, 54, 37, 34) + "M44 24 46 13 51 20 56 13 57 24", (158, 124, 90)),
        Shape(oval(50, 58, 30, 25), _CREAM),
        Shape(pair("M44 45 C37 36 25 45 20 60 27 66 49 58 44 45"), _COCOA),
    ),
    "Tortoise": _on(
        (250, 232, 170),
        Shape("M8 70 C4 2 96 2 92 70", (104, 92, 48)),
        Shape("M37 22 41 33 59 33 63 22" + pair("M41 33 27 44 16 38 M27 44 22 60 10 60"), (176, 156, 84), 2),
        Shape(oval(50, 60, 26, 28), (134, 190, 100)),
        Shape(pair(oval(46.5, 63, 1.3)), INK),
    ),
    "Hedgehog": _on(
        (252, 214, 190),
        Shape(
            pair("M50 6 42 17 32 9 29 22 16 19 19 33 6 35 14 46 3 54 14 61 8 72 22 74 30 80 50 80"), _COCOA
        ),
        Shape(pair(oval(25, 40, 6)), _PINK),
        Shape("M50 38 C40 24 21 38 22 56 23 74 40 87 50 87 60 87 77 74 78 56 79 38 60 24 50 38", _CREAM),
    ),
    "Badger": _on(
        (150, 196, 170),
        Shape(pair(oval(24, 29, 9)), INK),
        Shape(pair(oval(24, 29, 5)), PAPER),
        Shape("M50 23 C76 23 88 44 85 60 80 76 62 88 50 88 38 88 20 76 15 60 12 44 24 23 50 23", PAPER),
        Shape(pair("M42 24 C45 40 46 54 42 64 32 62 22 46 26 31"), _SLATE),
    ),
    "Otter": _on(
        (160, 214, 236),
        Shape(pair(oval(20, 38, 7)) + oval(50, 55, 35, 29), _OTTER),
        Shape(pair(oval(20, 37, 3)), _COCOA),
        Shape(oval(50, 71, 23, 14), _CREAM),
        Shape(pair("M36 66 12 62 M36 70 12 72 M37 74 17 81"), _COCOA, 1),
    ),
    "Fox": _on(
        (206, 230, 190),
        Shape(pair("M16 46 15 8 44 28") + "M50 25 C72 25 86 40 91 62 L50 88 9 62 C14 40 28 25 50 25", _FOX),
        Shape(pair("M21 34 20 17 34 27"), _COCOA),
        Shape(pair("M9 62 C24 54 40 56 50 64 L50 89 C36 86 20 74 9 62"), PAPER),
    ),
    "Hare": _on(
        (214, 204, 244),
        Shape(pair("M32 40 C18 20 22 1 31 1 41 1 47 22 45 38") + oval(50, 60, 28, 28), _HARE),
        Shape(pair("M36 32 C28 20 28 8 31 8 36 8 40 22 36 32"), _PINK),
        Shape(oval(50, 73, 17, 13), _CREAM),
        Shape(pair("M36 68 15 65 M36 72 16 76"), _COCOA, 1),
    ),
    "Greyhound": _on(
        (250, 220, 226),
        Shape("M32 80 68 80 66 93 C56 97 44 97 34 93", (204, 48, 60)),
        Shape(pair("M34 24 C22 14 8 24 10 44 18 42 24 38 30 38"), _SLATE),
        Shape("M50 18 C72 18 78 38 74 54 68 66 66 88 50 88 34 88 32 66 26 54 22 38 28 18 50 18", _HOUND),
        Shape("M48 20 52 20 C52 50 63 62 62 76 60 91 40 91 38 76 37 62 48 50 48 20", PAPER),
    ),
    "Gazelle": _on(
        (196, 232, 226),
        Shape(pair("M42 32 C40 20 30 16 36 3"), _COCOA, 4.5),
        Shape(pair("M30 44 C16 46 6 36 5 26 18 24 30 30 33 38"), _SAND),
        Shape("M50 26 C70 26 76 42 73 55 68 68 64 88 50 88 36 88 32 68 27 55 24 42 30 26 50 26", _SAND),
        Shape(pair("M27 39 C19 40 13 35 11 30 19 30 25 33 27 39") + oval(50, 74, 13, 13), _CREAM),
        Shape(pair("M36 56 39 67"), _COCOA, 2.6),
    ),
    "Cheetah": _on(
        (244, 170, 130),
        Shape(pair(oval(24, 29, 10)) + _HEAD, _SPOTTED),
        Shape(oval(50, 72, 16, 12), _CREAM),
        Shape(pair("M42 54 C41 62 35 66 37 74"), INK, 2.2),
        Shape(
            pair(oval(23, 28, 5) + oval(43, 31, 2) + oval(23, 52, 2) + oval(27, 62, 2) + oval(29, 71, 1.7))
            + oval(50, 38, 2),
            _COCOA,
        ),
    ),
    "Swift": _on(
        (176, 212, 250),
        Shape(pair("M34 52 C16 50 6 66 2 88 12 76 22 72 34 72 M50 78 46 78 38 99 50 90"), _SLATE),
        Shape(oval(50, 54, 26, 30) + "M46 27 C46 19 52 15 59 15 55 19 55 23 55 27", (112, 98, 104)),
        Shape(oval(50, 73, 15, 11), _CREAM),
    ),
    "Falcon": _on(
        (255, 226, 150),
        Shape(
            "M50 14 C78 14 86 40 84 62 L86 82 C66 104 34 104 14 82 L16 62 C14 40 22 14 50 14", (84, 100, 132)
        ),
        Shape("M50 54 C68 54 78 64 76 86 62 100 38 100 24 86 22 64 32 54 50 54", PAPER),
        Shape(pair("M27 46 44 50 C40 60 38 70 32 76 27 68 25 58 27 46"), _SLATE),
        Shape(pair(oval(37, 49, 8.5)), GOLD),
        Shape(pair("M40 87 43 90 46 87"), _SLATE, 1.4),
    ),
}
_NOSES: dict[str, Drawing] = {
    "Tortoise": (),
    "Swift": (Shape("M42 59 50 55 58 59 50 71", _SAND),),
    "Falcon": (
        Shape("M41 58 C44 50 56 50 59 58 58 64 54 68 50 73 46 68 42 64 41 58", GOLD),
        Shape("M44 63 C47 60 53 60 56 63 L50 73", _SLATE),
    ),
}


def fur(name: str) -> Drawing:
    """The face without a mood."""
    return _HEADS[name] + _NOSES.get(name, (_NOSE,))


@drawn_once
def face(name: str, mood: Mood, pixels: int) -> Surface:
    return picture(fur(name) + MOODS[mood], pixels)


def mood_at(table: Table) -> Mood:
    """Of the far seat."""
    lead = table.seats[0].cards_left - table.seats[1].cards_left
    if table.winner is not None:
        return "pleased" if table.winner else "worried"
    return "pleased" if lead >= CLEAR_LEAD else "worried" if lead <= -CLEAR_LEAD else "calm"
