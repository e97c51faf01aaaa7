"""Lines of text. A name in a script that our font lacks is set in one of the system's."""

import functools
import re
from typing import NamedTuple

import pygame
from fontTools import unicodedata
from pygame import Surface

from speed_env.painter.cache import drawn_once
from speed_env.painter.font_files import font_file, font_has, is_ours, system_font
from speed_env.painter.icons import suit_sign
from speed_env.painter.theme import Colour, Weight
from speed_env.table import SUIT_SIGNS
from speed_env.user_text import UNSEEN

CAP_HEIGHT = 0.66
LONGEST_LINE = 300


class _Piece(NamedTuple):
    text: str
    file: str | None = None
    """Of a font of the system."""
    script: str = "Latn"


@functools.lru_cache(maxsize=48)
def font(pixels: int, weight: Weight, file: str | None = None, script: str = "Latn") -> pygame.Font:
    if not pygame.font.get_init():
        pygame.font.init()
    if not font.cache_info().currsize:
        pygame.register_quit(font.cache_clear)  # Another env's close() may shut pygame down under us.
    face = pygame.Font(file or font_file(weight, "otf"), max(pixels, 4))
    if file:  # So that letters join and run as the script has it.
        face.set_script(script)
        is_turned = unicodedata.script_horizontal_direction(script, "LTR") == "RTL"
        face.set_direction(pygame.DIRECTION_RTL if is_turned else pygame.DIRECTION_LTR)
    return face


@functools.lru_cache(maxsize=1024)
def _pieces(text: str) -> list[_Piece]:
    """Each has one font. Ours has no suit signs, so those are split off and drawn by us."""
    pieces: list[_Piece] = []
    for gap, char in re.findall("( *)(.)", text, re.DOTALL):
        last, piece = pieces[-1] if pieces else None, _Piece(char)
        if not (char in SUIT_SIGNS or is_ours(char)):
            script = unicodedata.script(char)
            goes_on = (
                last and last.file and script in (last.script, "Zinh", "Zyyy") and font_has(last.file, char)
            )
            piece = last._replace(text=char) if last and goes_on else _Piece(char, system_font(char), script)
        if last and last[1:] == piece[1:] and not {last.text, char} & set(SUIT_SIGNS):
            pieces[-1] = last._replace(text=last.text + gap + char)
        else:
            pieces += [_Piece(gap), piece] if gap else [piece]
    return pieces


def _width(piece: _Piece, pixels: int, weight: Weight) -> int:
    if piece.text in SUIT_SIGNS:
        return round(CAP_HEIGHT * pixels) + 2
    return font(pixels, weight, piece.file, piece.script).size(piece.text)[0]


@functools.lru_cache(maxsize=1024)
def width_of(text: str, pixels: int, weight: Weight) -> int:
    return sum(_width(piece, pixels, weight) for piece in _pieces(text))


@drawn_once
def lettering(text: str, pixels: int, weight: Weight, colour: Colour, upside_down: bool = False) -> Surface:
    """One line, padded so that the middle of its capitals is the middle of the picture."""
    ours = font(pixels, weight)
    middle = round(ours.get_ascent() - CAP_HEIGHT * pixels / 2)
    half = max(middle, ours.get_height() - middle)
    line = Surface((width_of(text, pixels, weight), 2 * half), pygame.SRCALPHA)
    x, baseline = 0, half - middle + ours.get_ascent()
    for piece in _pieces(text):
        width = _width(piece, pixels, weight)
        if piece.text in SUIT_SIGNS:
            sign = suit_sign(SUIT_SIGNS.index(piece.text), max(1, round(CAP_HEIGHT * pixels) + 1), colour)
            line.blit(sign, (x + 1, half - sign.height // 2))
        elif width:
            face = font(pixels, weight, piece.file, piece.script)
            line.blit(face.render(piece.text, True, colour[:3]), (x, baseline - face.get_ascent()))
        x += width
    return pygame.transform.flip(line, True, True) if upside_down else line


def can_draw(char: str) -> bool:
    return char in SUIT_SIGNS or all(is_ours(each) or system_font(each) for each in drawable(char))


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
