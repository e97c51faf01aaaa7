"""The window's cards, typeface and sounds, small enough to be written into a page."""

import base64
import functools
import io

import numpy as np
from fontTools import subset
from fontTools.ttLib import TTFont
from scipy.signal import resample_poly

from speed_env.painter import cards
from speed_env.painter.font_files import font_file
from speed_env.painter.html import art
from speed_env.painter.icons import ICONS
from speed_env.painter.theme import Weight
from speed_play.common import climb, sound
from speed_play.storage.ladder import PRIZES, Prize

CARD_WIDTH, _BACK_WIDTH = 208, 160
SOUND_RATE = sound.RATE // 4
_FAMILY = "Speed Sans"
"""The font's licence keeps its own name for the whole font."""
_LETTERS = "".join(map(chr, [*range(0x20, 0x7F), *range(0xA0, 0x100)])) + "‘’“”–…←→"
_FACES: dict[Weight, tuple[str, str]] = {
    "Regular": ("font-weight:400", _LETTERS),
    "Semibold": ("font-weight:600", _LETTERS),
    "Bold": ("font-weight:700 900", _LETTERS),
    "BlackIt": ("font-weight:900;font-style:italic", "Speed"),
}
_COPYRIGHT_AND_LICENCE, _FONT_NAMES = [0, 13, 14], [1, 4, 6]


@functools.cache
def style_sheet() -> str:
    faces = (_font_face(weight, *face) for weight, face in _FACES.items())
    return "\n".join([*faces, art.style_sheet(CARD_WIDTH, ICONS), *map(_prize, PRIZES), *_stops()])


def _prize(prize: Prize) -> str:
    """It holds inside an element that has its class."""
    own = f".{prize.setting}-{prize.name}"
    if prize.setting == "felt":
        middle, edge = ("rgb({} {} {})".format(*colour) for colour in prize.colours)
        return f".speed{own},.speed {own}{{--felt:{middle};--felt-edge:{edge}}}"
    url = art.data_url("image/webp", art.webp(cards.back(_BACK_WIDTH, prize.colours[0])))
    return f'{own}{{--back:url("{url}")}}'


def _stops() -> list[str]:
    places = enumerate(climb.STOPS, 1)
    stops = [f"#climb>button:nth-of-type({number}){{left:{x}%;top:{y}%}}" for number, (x, y) in places]
    return [*stops, f"#climb>button{{width:{climb.STOP_SIZE}%;height:{climb.STOP_SIZE}%}}"]


def _font_face(weight: Weight, style: str, letters: str) -> str:
    url = art.data_url("font/woff", _font(weight, letters))
    return f'@font-face{{font-family:"{_FAMILY}";{style};src:url("{url}")}}'


def _font(weight: Weight, letters: str) -> bytes:
    font = TTFont(font_file(weight, "ttf"), recalcTimestamp=False)
    subsetter = subset.Subsetter(
        subset.Options(hinting=False, layout_features=["kern"], name_IDs=_COPYRIGHT_AND_LICENCE)
    )
    subsetter.populate(text=letters)
    subsetter.subset(font)
    for name_id in _FONT_NAMES:
        font["name"].setName(f"{_FAMILY}-{weight}".replace(" ", ""), name_id, 3, 1, 0x409)
    font.flavor = "woff"
    font.save(file := io.BytesIO())
    return file.getvalue()


def icon_url() -> str:
    return art.data_url("image/webp", art.webp(cards.back(48)))


@functools.cache
def sounds() -> dict[str, object]:
    """A byte a sample: its signed square root, which keeps quiet passages clean."""
    waves = {}
    for name in sound.SOUNDS:
        wave = resample_poly(sound.samples(name) / (32_767 * sound.PEAK), SOUND_RATE, sound.RATE).clip(-1, 1)
        roots = np.sign(wave) * np.sqrt(np.abs(wave))
        waves[name] = base64.b64encode((127 * roots).round().astype(np.int8).tobytes()).decode()
    return {"rate": SOUND_RATE, "peak": sound.PEAK, "waves": waves}
