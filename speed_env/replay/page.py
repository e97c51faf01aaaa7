"""Replays in a web page that fetches nothing: a file of its own, a notebook's cell, or a report."""

import base64
import functools
import gzip
import html
import json
from collections.abc import Sequence
from typing import NamedTuple

from speed_env.errors import InputError
from speed_env.painter.html import art, scripts
from speed_env.painter.html.frames import Frame, frame_of
from speed_env.painter.still import result_text
from speed_env.replay.timeline import Timeline
from speed_env.replay.transcript import event_text
from speed_env.table import Event, Table
from speed_env.user_text import printable, set_apart, told_apart

MAX_THROWS = 5_000
_CARD_WIDTH = 144
_LONGEST_NAME_IN_A_CAPTION = 16
_UNFINISHED = "The game was not finished"


class PageAssets(NamedTuple):
    """What a page needs once, however many games it shows."""

    style: str
    script: str
    policy: str
    """A content security policy that lets only these run."""


@functools.cache
def page_assets() -> PageAssets:
    style = art.style_sheet(_CARD_WIDTH, ("play", "pause", "step_back", "step_forward")) + art.source(
        "replay.css"
    )
    script = scripts.bundle(scripts.FOLDER / "replay.js")
    own_script = scripts.fingerprint(script)
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src {own_script}"
    return PageAssets(style, script, policy)


def element_of(timeline: Timeline, names: Sequence[str]) -> str:
    """One game, for a page that has the `page_assets`."""
    replay, names = timeline.replay, told_apart([printable(name) for name in names])
    if len(replay.throws) > MAX_THROWS:
        raise InputError(
            f"a page plays up to {MAX_THROWS:,} throws, and this game has {len(replay.throws):,}"
        )
    frames, brief = [], list(map(_brief, names))
    for moment in timeline.moments:
        if events := [event for event in moment.events if event.is_told]:
            table = moment.table
            caption = "; ".join(event_text(event, table, brief) for event in events)
            extras: Frame = {"caption": caption, "result": result_text(table, brief), "winner": table.winner}
            if throws := [_throw_ahead(event, table) for event in events if event.kind == "throw"]:
                extras["throws"] = throws
            frames.append(frame_of(table, events) | extras)
    if replay.ending == "unfinished":
        ending = {"caption": _UNFINISHED.lower(), "result": _UNFINISHED, "winner": None}
        frames.append(frame_of(timeline.table_at(replay.end_ms), []) | ending)
    notes = [str(each.reflexes or "a person").replace(",", ", ") for each in replay.players]
    game = {"names": names, "notes": notes, "end": replay.end_ms, "frames": frames}
    data = base64.b64encode(gzip.compress(json.dumps(game, separators=(",", ":")).encode(), mtime=0)).decode()
    return f'<div class="speed replay" data-game="{data}"></div>'


def _brief(name: str) -> str:
    """So that a caption has room for the move."""
    is_long = len(name) > _LONGEST_NAME_IN_A_CAPTION
    return set_apart(name[: _LONGEST_NAME_IN_A_CAPTION - 1] + "…" if is_long else name)


def _throw_ahead(event: Event, table: Table) -> dict[str, object]:
    flight = table.seats[event.seat or 0].flight
    return {"seat": event.seat, "move": event.move, "ms": flight.lands_ms - event.at_ms if flight else 0}


def page_of(timeline: Timeline) -> str:
    element, (style, script, policy) = element_of(timeline, timeline.replay.names), page_assets()
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>Speed: {html.escape(printable(" against ".join(timeline.replay.names)))}</title>
<style>{style}</style>
</head>
<body>
{element}
<script type="module">{script}</script>
</body>
</html>
"""


def notebook_cell(timeline: Timeline) -> str:
    """In a frame, so that neither the notebook's styles nor its other cells come into it."""
    return (
        f'<iframe title="A game of Speed" sandbox="allow-scripts" srcdoc="{html.escape(page_of(timeline))}" '
        'style="width: 100%; max-width: 48rem; height: 34rem; border: 0"></iframe>'
    )
