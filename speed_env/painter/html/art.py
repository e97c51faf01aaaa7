"""The window's cards, colours, icons and layout, in the forms that a browser takes."""

import base64
import io
from collections.abc import Iterable, Iterator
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


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def webp(surface: pygame.Surface) -> bytes:
    """Without its transparency: the page rounds the corners."""
    file = io.BytesIO()
    Image.frombytes("RGB", surface.size, pygame.image.tobytes(surface, "RGB")).save(
        file, "WEBP", quality=64, method=4
    )
    return file.getvalue()


def _card_sheet(width: int) -> bytes:
    """Every face in the order of its number, and then the back."""
    height = cards.card_size(width)[1]
    sheet = pygame.Surface((COLUMNS * width, ROWS * height), depth=32)
    sheet.fill(theme.PAPER)
    for card in range(BACK + 1):
        picture = cards.back(width) if card == BACK else cards.face(card, width)
        sheet.blit(picture, (card % COLUMNS * width, card // COLUMNS * height))
    return webp(sheet)


def style_sheet(card_width: int, icons: Iterable[str]) -> str:
    """`table.css`, with the values that it takes from the painter."""
    colours = "".join(
        "--{}:rgb({} {} {});".format(name.lower().replace("_", "-"), *getattr(theme, name))
        for name in _COLOURS
    )
    rules = [
        f".speed{{{colours}--columns:{COLUMNS};--rows:{ROWS};--aspect:{cards.ASPECT}}}",
        f".speed .cloth{{--upright-below:{WIDE.width / UPRIGHT.height}}}",
        f'.speed .card::before{{background-image:url("{data_url("image/webp", _card_sheet(card_width))}")}}',
        *map(_icon, dict.fromkeys(["flip", *icons])),
        *_places(WIDE, ".speed .cloth"),
        *_places(UPRIGHT, ".speed .cloth.upright"),
    ]
    return source("table.css") + "\n".join(rules) + "\n"


def _icon(name: str) -> str:
    stroke, fill = ICONS[name]
    svg = (
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'><path d='{fill}'/><path d='{stroke}' "
        "fill='none' stroke='black' stroke-width='2.1' stroke-linecap='round' stroke-linejoin='round'/></svg>"
    )
    return f'.speed .icon-{name}{{--icon:url("data:image/svg+xml,{quote(svg, " /=:")}")}}'


def _places(plan: Plan, cloth: str) -> Iterator[str]:
    """In card widths from the middle. `--row` says which way a place moves when there is height to spare."""
    area = pygame.Rect(0, 0, round(plan.width * _UNIT), round(plan.height * _UNIT))
    layout = lay_out(area)
    yield f"{cloth}{{--across:{plan.width};--down:{plan.height}}}"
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
            yield f"{cloth} .{name}{{--x:{x:g};--y:{y:g};--w:{width:g};--row:{way:g}}}"
    gap = (layout.piles[1].left - layout.piles[0].right) / _UNIT
    yield f"{cloth} .disc{{--w:{0.82 * gap:g}}}"
