"""Lines of text, set in Source Sans Pro (SIL Open Font License)."""

import functools
import re
from importlib.resources import files

import pygame
from pygame import Surface

from speed_env.painter.cache import drawn_once
from speed_env.painter.icons import suit_sign
from speed_env.painter.theme import Colour, Weight
from speed_env.table import SUIT_SIGNS
from speed_env.user_text import UNSEEN

CAP_HEIGHT = 0.66
LONGEST_LINE = 300


def font_file(weight: Weight, suffix: str) -> str:
    return str(files("font_source_sans_pro") / "files" / f"SourceSansPro-{weight}.{suffix}")


@functools.lru_cache(maxsize=48)
def font(pixels: int, weight: Weight) -> pygame.Font:
    if not pygame.font.get_init():
        pygame.font.init()
    if not font.cache_info().currsize:
        pygame.register_quit(font.cache_clear)  # Another env's close() may shut pygame down under us.
    return pygame.Font(font_file(weight, "otf"), max(pixels, 4))


def _pieces(text: str) -> list[str]:
    """The font has no suit signs, so they are split off and drawn by us."""
    return re.split(f"([{''.join(SUIT_SIGNS)}])", text)


def width_of(text: str, pixels: int, weight: Weight) -> int:
    face, sign_width = font(pixels, weight), round(CAP_HEIGHT * pixels) + 2
    return sum(sign_width if piece in SUIT_SIGNS else face.size(piece)[0] for piece in _pieces(text))


@drawn_once
def lettering(text: str, pixels: int, weight: Weight, colour: Colour, upside_down: bool = False) -> Surface:
    """One line, padded so that the middle of its capitals is the middle of the picture."""
    face = font(pixels, weight)
    middle = round(face.get_ascent() - CAP_HEIGHT * pixels / 2)
    half = max(middle, face.get_height() - middle)
    line = Surface((width_of(text, pixels, weight), 2 * half), pygame.SRCALPHA)
    x = 0
    for piece in _pieces(text):
        if piece in SUIT_SIGNS:
            sign = suit_sign(SUIT_SIGNS.index(piece), max(1, round(CAP_HEIGHT * pixels) + 1), colour)
            line.blit(sign, (x + 1, half - sign.height // 2))
        elif face.size(piece)[0]:
            line.blit(face.render(piece, True, colour[:3]), (x, half - middle))
        x += width_of(piece, pixels, weight)
    return pygame.transform.flip(line, True, True) if upside_down else line


def drawable(text: str) -> str:
    """Names and error messages come from users, and SDL refuses some characters."""
    return "".join(c if c.isprintable() else " " for c in text if c not in UNSEEN)


@functools.lru_cache(maxsize=1024)
def shortened(text: str, pixels: int, weight: Weight, width: int) -> str:
    """The text, ending in an ellipsis if it is wider than `width`."""
    text = drawable(text[:LONGEST_LINE])
    if width_of(text, pixels, weight) <= width:
        return text
    while text and width_of(text + "…", pixels, weight) > width:
        text = text[:-1]
    return text.rstrip() + "…"


@functools.lru_cache(maxsize=256)
def wrapped(text: str, pixels: int, weight: Weight, width: int) -> tuple[str, ...]:
    """The text broken into lines at spaces, or anywhere in a word that is too long, such as a path."""
    lines: list[str] = []
    for word in drawable(text).split():
        if lines and width_of(f"{lines[-1]} {word}", pixels, weight) <= width:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for piece in [word] if width_of(word, pixels, weight) <= width else word:
            if lines[-1] and width_of(lines[-1] + piece, pixels, weight) > width:
                lines.append("")
            lines[-1] += piece
    return tuple(lines)
