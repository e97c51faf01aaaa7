"""A schedule as `tournament.json`, and back."""

import dataclasses
import json
from dataclasses import asdict
from typing import Any

from speed_agents.policies.spelling import Spelling
from speed_agents.tournament.entrants import MAX_PLAYERS, Entrant, enter_one
from speed_agents.tournament.jobs import Conditions, check_conditions
from speed_agents.tournament.schedule import Schedule
from speed_env.encodings import ENV_VERSION
from speed_env.engine.setup import MAX_SEED
from speed_env.errors import InputError, shown
from speed_env.reflexes import Reflexes
from speed_env.support.formats import field_of, parse_json, rules_of, text_field, whole_field

FORMAT = "speed-tournament"
VERSION = 1

Settings = dict[str, Any]


def settings_of(schedule: Schedule) -> Settings:
    return {
        "format": FORMAT,
        "version": VERSION,
        "env_version": schedule.conditions.env_version,
        "rules": asdict(schedule.conditions.rules),
        "seed": schedule.conditions.seed,
        "games": schedule.games,
        "challengers": schedule.challengers,
        "move_timeout_s": float(schedule.conditions.move_timeout_s),
        "max_failures": schedule.conditions.max_failures,
        "players": [
            {
                "name": entrant.name,
                "source": entrant.source,
                "reflexes": str(entrant.reflexes),
                "fingerprint": entrant.fingerprint,
            }
            for entrant in schedule.entrants
        ],
        "notes": list(schedule.notes),
    }


def read_settings(text: str) -> Settings:
    """Checked, and in the form that `settings_of` gives. It loads no player."""
    content = parse_json(text)
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f'not a tournament: it does not say "format": "{FORMAT}"')
    if (version := whole_field(content, "version", 1, 2**31)) > VERSION:
        raise InputError(f"version {version} is newer than this release reads ({VERSION}): upgrade Speed")
    if (env_version := whole_field(content, "env_version", 0, 2**31)) != ENV_VERSION:
        raise InputError(
            f"it was played under version {env_version} of the rules, and these are {ENV_VERSION}"
        )
    players = field_of(content, "players")
    if not isinstance(players, list) or not 2 <= len(players) <= MAX_PLAYERS:
        raise InputError(f"players must be a list of 2 to {MAX_PLAYERS}, not {shown(players)}")
    notes = field_of(content, "notes")
    if not isinstance(notes, list) or not all(isinstance(note, str) for note in notes):
        raise InputError(f"notes must be a list of texts, not {shown(notes)}")
    conditions = Conditions(
        rules_of(content),
        whole_field(content, "seed", 0, MAX_SEED),
        field_of(content, "move_timeout_s"),
        whole_field(content, "max_failures", 1, 2**31),
    )
    check_conditions(conditions)
    return {
        "format": FORMAT,
        "version": VERSION,
        "env_version": env_version,
        "rules": asdict(conditions.rules),
        "seed": conditions.seed,
        "games": whole_field(content, "games", 2, 2**62),
        "challengers": whole_field(content, "challengers", 0, MAX_PLAYERS),
        "move_timeout_s": float(conditions.move_timeout_s),
        "max_failures": conditions.max_failures,
        "players": [
            {
                key: text_field(player, key, 8_192, f"players[{place}]")
                for key in ("name", "source", "reflexes", "fingerprint")
            }
            for place, player in enumerate(players)
        ],
        "notes": notes,
    }


def schedule_of(settings: Settings) -> Schedule:
    """With the players as they are on the disk now."""
    conditions = Conditions(
        rules_of(settings), settings["seed"], settings["move_timeout_s"], settings["max_failures"]
    )
    entrants = tuple(_entrant_of(player) for player in settings["players"])
    if len({entrant.name for entrant in entrants}) < len(entrants):
        raise InputError("two players have the same name")
    return Schedule(
        entrants, settings["games"], conditions, settings["challengers"], tuple(settings["notes"])
    )


def _entrant_of(player: dict[str, str]) -> Entrant:
    entrant = enter_one(Spelling.parse(player["source"]))
    return dataclasses.replace(entrant, name=player["name"], reflexes=Reflexes.parse(player["reflexes"]))


def identity(settings: Settings) -> bytes:
    """All that decides the games. Where the players' files lie does not, so a folder can be moved."""
    players = [[player[key] for key in ("name", "reflexes", "fingerprint")] for player in settings["players"]]
    return json.dumps(settings | {"players": players, "notes": None}, sort_keys=True).encode()


def difference(stored: Settings, wanted: Settings) -> str | None:
    """The first thing that keeps `wanted` from going on where `stored` stopped."""
    for key in sorted(stored.keys() - {"players", "rules", "notes"}):
        if stored[key] != wanted[key]:
            return f"its {key} is {stored[key]}, not {wanted[key]}"
    for key, value in stored["rules"].items():
        if value != wanted["rules"][key]:
            return f"its rules have {key} {value}, not {wanted['rules'][key]}"
    if len(stored["players"]) != len(wanted["players"]):
        return f"it has {len(stored['players'])} players, not {len(wanted['players'])}"
    for then, now in zip(stored["players"], wanted["players"], strict=True):
        if then["name"] != now["name"]:
            return f"it has {shown(then['name'])} in place of {shown(now['name'])}"
        if then["reflexes"] != now["reflexes"]:
            return (
                f"{shown(then['name'])} had reflexes {shown(then['reflexes'])}, not {shown(now['reflexes'])}"
            )
        if then["fingerprint"] != now["fingerprint"]:
            return f"the code or weights of {shown(then['name'])} have changed since"
    return None
