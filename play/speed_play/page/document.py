"""The page as one HTML text, which fetches nothing."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import jinja2

from speed_env.painter.html import scripts
from speed_env.rules import PRESETS, Rules
from speed_play.coach.wording import PHRASES
from speed_play.common import animals, climb
from speed_play.common.drawings import svg_of
from speed_play.common.help_text import page_chapters
from speed_play.page import media
from speed_play.page.facts import Home, facts
from speed_play.page.menu import MAX_NAME_LENGTH, Menu
from speed_play.storage.ladder import RUNGS
from speed_play.storage.settings import ROUNDS_OFFERED

FOLDER = Path(__file__).parent
_STYLES = ("controls.css", "menu.css", "game.css", "dialogs.css", "ladder.css")


class Page(NamedTuple):
    html: str
    policy: str
    """Its content security policy. A file holds that itself, and a server adds its socket to it."""
    stamp: str
    """It changes with anything in the page, so that a tab can tell that its server has another."""


def page_of(
    menu: Menu, rule_sets: Mapping[str, Rules] = PRESETS, home: Home = "file", needs_key: bool = False
) -> Page:
    script = scripts.bundle(FOLDER / "main.js")
    style = media.style_sheet() + "".join((FOLDER / "styles" / name).read_text("utf-8") for name in _STYLES)
    inline = f"script-src {scripts.fingerprint(script)}; style-src {scripts.fingerprint(style)}"
    policy = (
        f"default-src 'none'; {inline}; img-src data:; font-src data:; base-uri 'none'; form-action 'none'"
    )
    data = facts(menu, rule_sets, home) | {"sounds": media.sounds(), "needsKey": needs_key}
    data["stamp"] = stamp = hashlib.sha256(json.dumps([data, policy]).encode()).hexdigest()[:16]
    rounds = sorted({*ROUNDS_OFFERED, *(rules.rounds_to_win for rules in rule_sets.values())})
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = environment.get_template("index.html.jinja").render(
        home=home,
        policy=policy,
        script=script,
        style=style,
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        icon_url=media.icon_url(),
        phrases=PHRASES,
        mountain=svg_of(climb.MOUNTAIN),
        faces={rung.name: svg_of(animals.fur(rung.name)) for rung in RUNGS if home != "study"},
        moods={mood: svg_of(drawing) for mood, drawing in animals.MOODS.items()},
        has_house_rules=rule_sets != PRESETS,
        rounds_offered=[(rounds, rounds) for rounds in ROUNDS_OFFERED],
        longest_name=MAX_NAME_LENGTH,
        chapters=page_chapters(rounds, has_server=home != "file", has_records=home != "study"),
    )
    return Page(html, policy, stamp)
