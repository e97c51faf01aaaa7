"""The window's cards, colours, icons and layout, in the forms that a browser takes."""

import functools
import io
from collections.abc import Iterator
from importlib import resources
from urllib.parse import quote

import pygame
from PIL import Image

from speed_env.painter import cards, theme
from speed_env.painter.html.frames import BACK
from speed_env.painter.icons import ICONS
from speed_env.painter.layout import UPRIGHT, WIDE, Plan, lay_out

COLUMNS, ROWS = 9, 6
_COLOURS = ("FELT", "FELT_EDGE", "NIGHT", "PAPER", "INK", "TEXT", "MUTED", "GOLD", "BLUE", "CORAL")
_UNIT = 1_000


def source(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def webp(surface: pygame.Surface) -> bytes:
    """Without its transparency: the page rounds the corners."""
    file = io.BytesIO()
    Image.frombytes("RGB", surface.size, pygame.image.tobytes(surface, "RGB")).save(
        file, "WEBP", quality=72, method=3
    )
    return file.getvalue()


@functools.cache
def card_sheet(width: int) -> bytes:
    """Every face in the order of its number, and then the back."""
    height = cards.card_size(width)[1]
    sheet = pygame.Surface((COLUMNS * width, ROWS * height), depth=32)
    sheet.fill(theme.PAPER)
    for card in range(BACK + 1):
        picture = cards.back(width) if card == BACK else cards.face(card, width)
        sheet.blit(picture, (card % COLUMNS * width, card // COLUMNS * height))
    return webp(sheet)


def style_sheet(sheet_url: str, icons: tuple[str, ...]) -> str:
    """`table.css`, with the values that it takes from the painter."""
    colours = "".join(
        "--{}:rgb({} {} {});".format(name.lower().replace("_", "-"), *getattr(theme, name))
        for name in _COLOURS
    )
    rules = [
        f".speed{{{colours}--columns:{COLUMNS};--rows:{ROWS};--aspect:{cards.ASPECT}}}",
        f'.speed .card::before{{background-image:url("{sheet_url}")}}',
        *map(_icon, ("flip", *icons)),
        *_places(WIDE),
        f"@container (max-aspect-ratio: {WIDE.width} / {UPRIGHT.height}) {{",
        *_places(UPRIGHT),
        ".speed .plate-0{text-align:left} .speed .plate-1{text-align:right} }",
    ]
    return source("table.css") + "\n".join(rules) + "\n"


def _icon(name: str) -> str:
    stroke, fill = ICONS[name]
    svg = (
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'><path d='{fill}'/><path d='{stroke}' "
        "fill='none' stroke='black' stroke-width='2.1' stroke-linecap='round' stroke-linejoin='round'/></svg>"
    )
    return f'.speed .icon-{name}{{--icon:url("data:image/svg+xml,{quote(svg, " /=:")}")}}'


def _places(plan: Plan) -> Iterator[str]:
    """In card widths from the middle. `--row` says which way a place moves when there is height to spare."""
    area = pygame.Rect(0, 0, round(plan.width * _UNIT), round(plan.height * _UNIT))
    layout = lay_out(area)
    yield f".speed .cloth{{--across:{plan.width};--down:{plan.height}}}"
    for seat in range(2):
        message = pygame.Rect(0, 0, _UNIT, _UNIT).move_to(center=layout.messages[seat])
        places = {f"hand-{seat}-{slot}": (rect, 1.0) for slot, rect in enumerate(layout.hands[seat])} | {
            f"stock-{seat}": (layout.stocks[seat], 1),
            f"plate-{seat}": (layout.plates[seat], 1),
            f"message-{seat}": (message, 0.5),
            f"side-{seat}": (layout.side_piles[seat], 0),
            f"pile-{seat}": (layout.piles[seat], 0),
        }
        for name, (rect, row) in places.items():
            x, y = (pygame.Vector2(rect.center) - area.center) / _UNIT
            width, way = rect.width / _UNIT, row * (1 - 2 * seat)
            yield f".speed .{name}{{--x:{x:g};--y:{y:g};--w:{width:g};--row:{way:g}}}"
    gap = (layout.piles[1].left - layout.piles[0].right) / _UNIT
    yield f".speed .disc{{--w:{0.82 * gap:g}}}"
