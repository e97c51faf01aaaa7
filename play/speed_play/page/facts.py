"""All that the page's JavaScript takes from the window's Python, so that none of it is typed twice."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Literal

from speed_agents.players import load
from speed_env.painter.html.frames import frame_of
from speed_env.painter.theme import TITLE_FAN
from speed_env.reflexes import LOGNORMAL_CAP, Reflexes
from speed_env.replay.file import FORMAT as REPLAY_FORMAT
from speed_env.rules import MAX_ROUNDS_TO_WIN, PRESETS, Rules, stored_form
from speed_env.table import RANK_NAMES
from speed_play.coach import analysis, daily, presses
from speed_play.coach.wording import PHRASES, WHY_PRACTICE
from speed_play.common import animals, cues, gestures, guide, help_pictures, hints, sound
from speed_play.page.menu import Entry, Menu
from speed_play.page.players import Cast, why_not_in_a_page
from speed_play.storage import settings
from speed_play.storage.deals import DAILY_SEED_TEXT
from speed_play.storage.ladder import PRIZES, RUNGS
from speed_play.storage.opponents import habit, level_bot, short_name

Home = Literal["file", "server", "study"]
"""A page by itself, one of `speed serve`, or one whose games must all be played on the server."""


def facts(menu: Menu, rule_sets: Mapping[str, Rules], home: Home) -> dict[str, Any]:
    cast = Cast()
    entries = [
        _entry(label, entry, rule_sets, None if home == "study" else cast) for label, entry in menu.items()
    ]
    ladder = [
        {
            "id": cast.add(load(rung.strategy).at(rung.reflexes), rung.name, rung.spelling),
            "style": rung.style,
            "cry": rung.cry,
            "lastWords": [rung.excuse, rung.boast],
        }
        for rung in (() if home == "study" else RUNGS)
    ]
    daily_bot = level_bot(daily.LEVEL, daily.RULE_SET)
    return {
        "home": home,
        "presets": {name: stored_form(rules) for name, rules in PRESETS.items()},
        "ruleSets": {name: stored_form(rules) for name, rules in rule_sets.items()},
        "mostRounds": MAX_ROUNDS_TO_WIN,
        "menu": [entry for entry in entries if entry["players"] or home != "file"],
        "ladder": ladder,
        "prizes": [
            {"setting": each.setting, "name": each.name, "rung": each.rung, "label": each.label}
            for each in PRIZES
        ],
        "clearLead": animals.CLEAR_LEAD,
        "daily": {
            "ruleSet": daily.RULE_SET,
            "opponent": cast.add(load(daily_bot), short_name(daily_bot)),
            "seedText": DAILY_SEED_TEXT,
        },
        "guide": {
            "rules": stored_form(guide.RULES),
            "deck": guide.DECK,
            "opponent": cast.add(guide.player(), guide.NAME, "guide"),
            "lines": guide.LINES._asdict(),
            "readingMs": guide.READING_MS,
            "playsPointedOut": guide.PLAYS_POINTED_OUT,
            "goingWell": guide.GOING_WELL,
        },
        "players": cast.players,
        "policies": cast.policies,
        "lognormalCap": LOGNORMAL_CAP,
        "speeds": {
            "fastest": settings.FASTEST_MS,
            "slowest": settings.SLOWEST_MS,
            "step": settings.REACTION_STEP_MS,
        },
        "presses": {
            "tooLateMs": analysis.TOO_LATE_MS,
            "followThroughMs": presses.FOLLOW_THROUGH_MS,
            "lockMs": presses.LOCK_MS,
            "recent": presses.RECENT_PRESSES,
            "leastAccuracy": presses.LEAST_ACCURACY,
            "freePauses": presses.FREE_PAUSES,
        },
        "cues": {"runGapMs": cues.RUN_GAP_MS, "lastCards": cues.LAST_CARDS, "longestRun": sound.LONGEST_RUN},
        "plainReflexes": asdict(Reflexes(0)),
        "stallMs": gestures.STALL_MS,
        "nudgeMs": hints.NUDGE_MS,
        "gestures": gestures.GESTURES._asdict(),
        "keys": {"slots": gestures.SLOT_KEYS, "piles": gestures.PILE_KEYS},
        "pictures": {name: _picture(name) for name in help_pictures.EXAMPLES},
        "ranks": RANK_NAMES,
        "fan": TITLE_FAN,
        "phrases": PHRASES._asdict(),
        "whyPractice": WHY_PRACTICE,
        "replayHeader": REPLAY_FORMAT.header | {"version": 1},  # The page has nothing that needs a later one.
    }


def _picture(name: str) -> dict[str, Any]:
    example = help_pictures.EXAMPLES[name]
    return {
        "frame": frame_of(help_pictures.example_table(example), [], (True, False)),
        "marks": [
            {"seat": each.seat, "move": (each.slot, each.pile), "label": each.label} for each in example.marks
        ],
        "labels": [(*place, text) for place, text in help_pictures.LABELS.items() if name == "layout"]
        + [("hand", each.seat, each.slot, each.label) for each in example.marks if each.pile is None],
    }


def _entry(label: str, entry: Entry, rule_sets: Mapping[str, Rules], cast: Cast | None) -> dict[str, Any]:
    """`players` is None for an opponent that is played on the server."""
    players = {name: entry.opponent.player(name) for name in rule_sets}
    ids = None
    if cast and not any(
        why_not_in_a_page(players[name]) or rules.play_ahead for name, rules in rule_sets.items()
    ):
        ids = {name: cast.add(player, entry.name) for name, player in players.items()}
    source, lag_ms = entry.opponent.source, players["quick"].reflexes.lag_ms
    notes = dict.fromkeys(players, f"Sees the table {lag_ms / 1_000:g} s late" if lag_ms else "")
    if entry.group != "named":
        notes = {name: habit(source, name) for name in players}
    return {
        "label": label,
        "name": entry.name,
        "lagMs": lag_ms,
        "group": entry.group,
        "notes": notes,
        "speeds": {name: player.reflexes.reaction_ms for name, player in players.items()},
        "players": ids,
    }
