"""The pictures in How to play. The table's own painter draws them."""

from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from speed_env.painter import cards
from speed_env.painter.cache import drawn_once
from speed_env.painter.canvas import Canvas
from speed_env.painter.layout import Place, lay_out
from speed_env.painter.scene import Mark, Scene
from speed_env.painter.shapes import felt, rounded
from speed_env.painter.table_painter import draw_table
from speed_env.painter.theme import CAPTION, INK, PAPER, WHITE, Size
from speed_env.rules import PRESETS
from speed_env.table import RANK_NAMES, SUIT_SIGNS, Move, Phase, Seat, Table


class Example(NamedTuple):
    """A position to explain. The tests check its `moves` against the engine."""

    hand: str
    tops: str
    moves: tuple[Move, ...]
    marks: tuple[Mark, ...] = ()


EXAMPLES = {
    "layout": Example("6♥ J♠ 2♦ 9♣ K♥", "7♣ 4♦", (Move(0, 0),)),
    "fit": Example("8♦ 2♣ J♥ 4♠ K♣", "7♣ Q♦", (Move(0, 0), Move(2, 1), Move(4, 1))),
    "stuck": Example("2♥ 5♠ J♦ 5♣ K♥", "7♣ 9♦", ()),
    "hint": Example("3♠ 9♥ Q♣ 5♦ 7♥", "A♦ 10♠", (Move(1, 1),), (Mark(0, 1, 1, "Play here"),)),
    "run": Example("6♠ 7♦ 8♣ Q♥ 3♦", "5♥ 10♣", (Move(0, 0),), (Mark(0, 0, None, "First"),)),
    "corner": Example("A♠ 2♥ 9♦ 5♣ 9♠", "7♦ K♦", (Move(0, 1),), (Mark(0, 0, 1, "Play here"),)),
    "pair": Example("9♥ 9♣ 4♦ 2♠ Q♦", "8♠ 10♦", (Move(0, 0), Move(0, 1), Move(1, 0), Move(1, 1))),
}
LABELS = {
    Place("hand", 1, 2): "Their hand",
    Place("stock", 1): "Stock",
    Place("side_pile", 0): "Side pile",
    Place("pile", 0): "Centre pile",
    Place("pile", 1): "Centre pile",
    Place("side_pile", 1): "Side pile",
    Place("hand", 0, 2): "Your hand",
    Place("stock", 0): "Stock",
}
"""On the picture `layout`."""


def card_numbers(text: str) -> list[int]:
    return [RANK_NAMES.index(card[:-1]) + 13 * SUIT_SIGNS.index(card[-1]) for card in text.split()]


def example_table(example: Example) -> Table:
    left, right = card_numbers(example.tops)
    mine = Seat(tuple(card_numbers(example.hand)), 15, 5, 0, example.moves, None)
    theirs = Seat((0, 1, 2, 3, 4), 15, 5, 0, (), None)  # Face down.
    flip_ms = None if example.moves else 500
    phase: Phase = "playing" if example.moves else "pause"
    return Table(PRESETS["classic"], (mine, theirs), (left, right), (1, 1), phase, 0, 0, 0, 0, flip_ms, None)


def picture_size(name: str, width: int) -> Size:
    return (width, round(width * (0.71 if name == "layout" else 0.635)))


@drawn_once
def picture(name: str, width: int, scale: float, four_colour: bool) -> Surface:
    """The whole table for `layout`; for the others, only the piles and your hand."""
    example, size = EXAMPLES[name], picture_size(name, width)
    unit = width / (8.4 if name == "layout" else 5.85)
    whole = Surface((unit * 8.4, unit * 6), pygame.SRCALPHA)
    crop = Rect((0, 0), size).move_to(center=whole.get_rect().center)
    if name != "layout":
        crop.top = whole.height // 2 - round(unit * 0.92)
    whole.blit(felt(size), crop)
    layout = lay_out(whole.get_rect().inflate(-unit * 0.1, -unit * 0.25))
    scene = Scene(names=("", ""), face_up=(True, False), four_colour=four_colour, marks=example.marks)
    draw_table(Canvas(whole, min(scale, unit / 72)), layout, example_table(example), scene)
    if name == "layout":
        for place, text in LABELS.items():
            rect = layout.rect(place)
            Canvas(whole, min(scale, unit / 50)).pill(
                text, (rect.centerx, rect.bottom + unit * 0.14), PAPER, INK, CAPTION
            )
    surface = Surface(size, pygame.SRCALPHA)
    surface.blit(whole, (0, 0), crop)
    surface.blit(
        rounded(size, 2 * cards.corner_radius(round(unit)), WHITE), special_flags=pygame.BLEND_RGBA_MULT
    )
    return surface
