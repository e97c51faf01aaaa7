"""Icons on a grid of 24, and the four suit signs on a grid of 100."""

from pygame import Surface

from speed_env.painter.cache import drawn_once
from speed_env.painter.pen import Pen, arc
from speed_env.painter.theme import Colour, faded

_SPEAKER = "M3 9.5 7 9.5 12 5 12 19 7 14.5 3 14.5"

# Each icon is a path to stroke and a path to fill.
ICONS = {
    "back": ("M14.5 5 7.5 12 14.5 19", ""),
    "bolt": ("", "M14.5 1.5 4.5 13.8 10.8 13.8 9.5 22.5 19.5 10.2 13.2 10.2"),
    "calendar": ("M4 6 20 6 20 20 4 20 4 6 M4 10.5 20 10.5 M8.5 3 8.5 6 M15.5 3 15.5 6", arc(15, 15.3, 1.9)),
    "chart": ("M4 4 4 20 21 20 M8 15 12 10 15 13 20 6", ""),
    "check": ("M5 12.5 10 17.5 19 7", ""),
    "close": ("M6 6 18 18 M18 6 6 18", ""),
    "file": ("M6 3 14 3 19 8 19 21 6 21 6 3 M12.5 10 12.5 17 M9.5 14 12.5 17 15.5 14", ""),
    "flip": (arc(12, 12.5, 7.5, 70, 360), "M11 0.8 17 5 11 9.2"),
    "forward": ("M9.5 5 16.5 12 9.5 19", ""),
    "help": (arc(12, 12, 9.5) + "M9 9.5 C9 6 15 6 15 9.5 15 11.5 12 11.5 12 13.6", arc(12, 17, 1.3)),
    "hint": (
        "M9 16.5 C9 13.5 5.5 13 5.5 9 5.5 0.7 18.5 0.7 18.5 9 18.5 13 15 13.5 15 16.5 L9 16.5"
        "M10 20.5 14 20.5",
        "",
    ),
    "ladder": ("M7 3 7 21 M17 3 17 21 M7 7 17 7 M7 12 17 12 M7 17 17 17", ""),
    "level": (arc(12, 14, 9.5, -115, 115) + "M12 14 16 9", arc(12, 14, 2.2)),
    "lock": (arc(12, 8, 4.2, -90, 90) + "M7.8 8 7.8 11 M16.2 8 16.2 11", "M5 10.5 19 10.5 19 21 5 21"),
    "menu": ("M4 6 20 6 M4 12 20 12 M4 18 20 18", ""),
    "minus": ("M6 12 18 12", ""),
    "mute": ("M16 9.5 21 14.5 M21 9.5 16 14.5", _SPEAKER),
    "pause": ("", "M6 4.5 10.2 4.5 10.2 19.5 6 19.5 M13.8 4.5 18 4.5 18 19.5 13.8 19.5"),
    "people": (
        arc(8.5, 8, 3.3) + arc(8.5, 20.5, 6, -85, 85) + arc(15, 8, 3.3, 10, 170) + arc(16, 20.5, 6, 12, 85),
        "",
    ),
    "person": (arc(12, 8, 3.8) + arc(12, 21.5, 7, -85, 85), ""),
    "play": ("", "M7 4 20 12 7 20"),
    "plus": ("M6 12 18 12 M12 6 12 18", ""),
    "settings": ("M3.5 7 20.5 7 M3.5 17 20.5 17", arc(9, 7, 3.4) + arc(15.5, 17, 3.4)),
    "sound": (arc(12, 12, 4.8, 55, 125) + arc(12, 12, 9, 48, 132), _SPEAKER),
    "step_back": ("M6 5.5 6 18.5", "M19 4.5 8.5 12 19 19.5"),
    "step_forward": ("M18 5.5 18 18.5", "M5 4.5 15.5 12 5 19.5"),
    "trash": ("M4.5 7 19.5 7 M9.5 7 9.5 4 14.5 4 14.5 7 M6.5 7 7.5 20.5 16.5 20.5 17.5 7", ""),
    "trophy": (
        "M7 4 17 4 17 9 C17 16 7 16 7 9 L7 4 M12 14.5 12 20 M8 20 16 20"
        "M7 6 3 6 C3 10 5 11.5 7.5 11.5 M17 6 21 6 C21 10 19 11.5 16.5 11.5",
        "",
    ),
}

_STEM = "M47 58 C47 80 42 91 33 98 L67 98 C58 91 53 80 53 58"
_SUITS = (
    arc(50, 25, 22) + arc(25, 59, 22) + arc(75, 59, 22) + arc(50, 52, 13) + _STEM,
    "M50 0 C61 19 75 36 90 50 75 64 61 81 50 100 39 81 25 64 10 50 25 36 39 19 50 0",
    "M50 97 C38 74 4 57 4 29 4 0 43 -4 50 26 57 -4 96 0 96 29 96 57 62 74 50 97",
    "M50 0 C38 22 6 37 6 60 6 84 40 89 50 64 60 89 94 84 94 60 94 37 62 22 50 0" + _STEM,
)


@drawn_once
def icon(name: str, pixels: int, colour: Colour) -> Surface:
    pen = Pen((pixels, pixels), 24, faded(colour, 0))
    stroke, fill = ICONS[name]
    pen.stroke(stroke, colour, 2.1)
    pen.fill(fill, colour)
    return pen.picture()


@drawn_once
def suit_sign(suit: int, pixels: int, colour: Colour) -> Surface:
    pen = Pen((pixels, pixels), 100, faded(colour, 0))
    pen.fill(_SUITS[suit], colour)
    return pen.picture()


@drawn_once
def ring(pixels: int, degrees: int, colour: Colour) -> Surface:
    """Part of a circle, clockwise from the top."""
    pen = Pen((pixels, pixels), 100, faded(colour, 0))
    pen.stroke(arc(50, 50, 45, 0, degrees), colour, 7)
    return pen.picture()
