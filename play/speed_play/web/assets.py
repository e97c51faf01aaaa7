"""Every file that the server gives out, made once and held in memory. A path is only ever a key."""

import functools
import hashlib
import io
import wave
from collections.abc import Mapping
from importlib import resources
from typing import NamedTuple

import jinja2
from scipy.signal import resample_poly

from speed_env.painter import cards
from speed_env.painter.html import art
from speed_env.rules import PRESETS, Rules
from speed_play.common import help_pictures, sound
from speed_play.common.gestures import GESTURES
from speed_play.common.help_text import page_chapters
from speed_play.storage.opponents import Opponent, speed_text
from speed_play.web.protocol import MAX_NAME_LENGTH

CARD_WIDTH = 208
_PICTURE_WIDTH = 720
_SOUND_RATE = sound.RATE // 4
_SOUNDS = [name for name in sound.SOUNDS if name not in ("back", "best", "nudge")]
_ICONS = ("close", "help", "lock", "mute", "pause", "people", "person", "play", "plus", "sound")
_KINDS = {
    "": "text/html; charset=utf-8",
    "css": "text/css; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "wav": "audio/wav",
    "webp": "image/webp",
}


class Asset(NamedTuple):
    body: bytes
    kind: str
    tag: str


def assets(
    opponents: Mapping[str, Opponent], rule_sets: Mapping[str, Rules], keeps_games: bool
) -> dict[str, Asset]:
    return {
        f"/{name}": Asset(body, _KINDS[name.partition(".")[2]], f'"{hashlib.sha256(body).hexdigest()[:16]}"')
        for name, body in (_fixed_files() | {"": _index(opponents, rule_sets, keeps_games).encode()}).items()
    }


def _source(name: str) -> str:
    return resources.files(__package__).joinpath("page", name).read_text("utf-8")


def _index(opponents: Mapping[str, Opponent], rule_sets: Mapping[str, Rules], keeps_games: bool) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    listed = [
        (label, {rules: speed_text(each.reflexes(rules)) for rules in PRESETS})
        for label, each in opponents.items()
    ]
    return environment.from_string(_source("index.html.jinja")).render(
        opponents=listed,
        keeps_games=keeps_games,
        rounds_to_win={name: rules.rounds_to_win for name, rules in rule_sets.items()},
        has_house_rules=rule_sets != PRESETS,
        chapters=page_chapters(rule_sets),
        picture_size=lambda name: help_pictures.picture_size(name, _PICTURE_WIDTH),
        longest_name=MAX_NAME_LENGTH,
        sounds=" ".join(_SOUNDS),
        gestures=GESTURES._asdict(),
    )


@functools.cache
def _fixed_files() -> dict[str, bytes]:
    scripts = [file.name for file in resources.files(__package__).joinpath("page").iterdir()]
    texts = {name: _source(name) for name in scripts if name.endswith(".js")} | {
        "table.js": art.source("table.js"),
        "style.css": art.style_sheet("cards.webp", _ICONS) + _source("page.css"),
    }
    pictures = {passage.picture for chapter in page_chapters(PRESETS).values() for _, passage in chapter} - {
        ""
    }
    return (
        {name: text.encode() for name, text in texts.items()}
        | {f"{name}.wav": _wav(name) for name in _SOUNDS}
        | {
            f"{name}.webp": art.webp(help_pictures.picture(name, _PICTURE_WIDTH, 1.6, False))
            for name in pictures
        }
        | {"cards.webp": art.card_sheet(CARD_WIDTH), "icon.webp": art.webp(cards.back(48))}
    )


def _wav(name: str) -> bytes:
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, _SOUND_RATE, 0, "NONE", ""))
        writer.writeframes(
            resample_poly(sound.samples(name), _SOUND_RATE, sound.RATE).astype("<i2").tobytes()
        )
    return file.getvalue()
