"""Which font has a character: ours, Source Sans Pro (SIL Open Font License), or one of the system's."""

import functools
import warnings
from collections.abc import Iterator
from importlib.resources import files

import pygame
import pygame.freetype

from speed_env.painter.theme import Weight

_PLAIN_FAMILIES = (
    "notosans",
    "segoeui",
    "yugothic",
    "yahei",
    "malgun",
    "nirmala",
    "hiragino",
    "geeza",
    "sans",
)


def font_file(weight: Weight, suffix: str) -> str:
    return str(files("font_source_sans_pro") / "files" / f"SourceSansPro-{weight}.{suffix}")


def is_ours(char: str) -> bool:
    return char.isascii() or font_has(font_file("Regular", "otf"), char)


@functools.lru_cache(maxsize=4_096)
def font_has(file: str, text: str) -> bool:
    pygame.freetype.init()
    try:
        font = pygame.freetype.Font(file, 12)
        return font.scalable and all(font.get_metrics(text))
    except (OSError, pygame.error):
        return False


@functools.lru_cache(maxsize=256)
def system_font(text: str) -> str | None:
    """The file of one that has all of the text."""
    return next((file for file in _system_fonts() if font_has(file, text)), None)


def _system_fonts() -> Iterator[str]:
    """Those that look like ours come first."""
    with warnings.catch_warnings(action="ignore"):  # Of a system that has no list of fonts.
        names = sorted(pygame.font.get_fonts(), key=lambda name: ("mono" in name, len(name), name))
    plain = [name for family in _PLAIN_FAMILIES for name in names if family in name]
    return filter(None, map(pygame.font.match_font, dict.fromkeys([*plain, *names])))
