"""A whole table as one picture, with its bar: for `rgb_array`, GIFs and the env's window."""

from collections.abc import Sequence

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Rect, Surface

from speed_env.errors import InputError, shown, whole_number
from speed_env.painter import scorebar
from speed_env.painter.canvas import Canvas
from speed_env.painter.layout import lay_out
from speed_env.painter.scene import Scene
from speed_env.painter.table_painter import draw_table
from speed_env.painter.theme import GOLD, HEADING, INK, Size
from speed_env.support.seats import AGENTS
from speed_env.table import Table

DEFAULT_SIZE = (800, 600)
SMALLEST_SIDE = 64


def table_image(
    table: Table, size: Size = DEFAULT_SIZE, names: Sequence[str] = AGENTS, now_ms: float | None = None
) -> NDArray[np.uint8]:
    """The table with both hands open, as RGB values shaped (height, width, 3). It needs no display.

    `now_ms` shows a later moment before the next event: the clock runs on and thrown cards fly.
    """
    width, height = (whole_number("each side of a picture", side, SMALLEST_SIDE, 8_192) for side in size)
    surface = Surface((width, height), depth=32)
    draw_still(surface, table, names, now_ms)
    return np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8).reshape(height, width, 3).copy()


def draw_still(surface: Surface, table: Table, names: Sequence[str], now_ms: float | None = None) -> None:
    if isinstance(names, str) or len(names) != 2:
        raise InputError(f"names must be two names, one for each seat, not {shown(names)}")
    scene = Scene(names=(str(names[0]), str(names[1])), now_ms=now_ms)
    canvas = Canvas(surface)
    bar = Rect(0, 0, surface.width, canvas.px(scorebar.HEIGHT))
    layout = lay_out(Rect(0, bar.bottom, surface.width, surface.height - bar.height))
    canvas.felt()
    scorebar.draw_bar(canvas, bar)
    scorebar.draw_score(canvas, bar, table, scene)
    draw_table(canvas, layout, table, scene)
    if result := result_text(table, scene.names):
        canvas.pill(result, layout.messages[table.winner or 0], GOLD, INK, HEADING)


def result_text(table: Table, names: Sequence[str]) -> str:
    """How the round or the game ended, or nothing while it goes on."""
    if table.phase not in ("round_over", "over"):
        return ""
    if table.winner is None:
        return "A draw: the table is dead"
    if table.phase == "over" and table.seats[table.winner].rounds_won < table.rules.rounds_to_win:
        return f"Forfeit by {names[1 - table.winner]}"
    is_match = table.phase == "over" and table.rules.rounds_to_win > 1
    return f"{'Match' if is_match else 'Round'} to {names[table.winner]}"
