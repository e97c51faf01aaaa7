"""Lines of text, set in Source Sans Pro (SIL Open Font License)."""

import functools
from importlib.resources import files

import pygame
from pygame import Surface

from speed_env.painter.cache import drawn_once
from speed_env.painter.theme import Colour, Weight

CAP_HEIGHT = 0.66
LONGEST_LINE = 300


@functools.lru_cache(maxsize=48)
def font(pixels: int, weight: Weight) -> pygame.Font:
    if not pygame.font.get_init():
        pygame.font.init()
    if not font.cache_info().currsize:
        pygame.register_quit(font.cache_clear)  # Another env's close() may shut pygame down under us.
    path = files("font_source_sans_pro") / "files" / f"SourceSansPro-{weight}.otf"
    return pygame.Font(str(path), max(pixels, 4))


@drawn_once
def lettering(text: str, pixels: int, weight: Weight, colour: Colour, upside_down: bool = False) -> Surface:
    """One line, padded so that the middle of its capitals is the middle of the picture."""
    face = font(pixels, weight)
    letters = face.render(text, True, colour[:3])
    middle = round(face.get_ascent() - CAP_HEIGHT * pixels / 2)
    half = max(middle, letters.height - middle)
    line = Surface((letters.width, 2 * half), pygame.SRCALPHA)
    line.blit(letters, (0, half - middle))
    return pygame.transform.flip(line, True, True) if upside_down else line


def printable(text: str) -> str:
    """Names and error messages come from users, and SDL refuses some characters."""
    return "".join(c if c.isprintable() else " " for c in text)


@functools.lru_cache(maxsize=1024)
def shortened(text: str, pixels: int, weight: Weight, width: int) -> str:
    """The text, ending in an ellipsis if it is wider than `width`."""
    text, face = printable(text[:LONGEST_LINE]), font(pixels, weight)
    if face.size(text)[0] <= width:
        return text
    while text and face.size(text + "…")[0] > width:
        text = text[:-1]
    return text.rstrip() + "…"


@functools.lru_cache(maxsize=256)
def wrapped(text: str, pixels: int, weight: Weight, width: int) -> tuple[str, ...]:
    """The text broken into lines at spaces, or anywhere in a word that is too long, such as a path."""
    face = font(pixels, weight)
    lines: list[str] = []
    for word in printable(text).split():
        if lines and face.size(f"{lines[-1]} {word}")[0] <= width:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for piece in [word] if face.size(word)[0] <= width else word:
            if lines[-1] and face.size(lines[-1] + piece)[0] > width:
                lines.append("")
            lines[-1] += piece
    return tuple(lines)
