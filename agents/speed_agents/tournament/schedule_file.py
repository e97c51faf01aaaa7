"""A schedule as `tournament.json`, and back."""

import dataclasses
import json
from dataclasses import asdict

from speed_agents.policies.spelling import Spelling
from speed_agents.tournament.entrants import MAX_PLAYERS, Entrant, enter_one
from speed_agents.tournament.jobs import Conditions
from speed_agents.tournament.schedule import Schedule
from speed_env.errors import MAX_SEED, InputError, errors_from, shown
from speed_env.reflexes import Reflexes, without_me
from speed_env.rules import stored_rules
from speed_env.support import formats

FORMAT = formats.Format(
    "speed-tournament", "tournament", 2, {1: lambda content: content.update(charge_thinking=0)}
)
_PLAYER_KEYS = ("name", "source", "reflexes", "fingerprint")


def settings_of(schedule: Schedule) -> formats.Document:
    return {
        **FORMAT.header,
        "rules": asdict(schedule.conditions.rules),
        "seed": schedule.conditions.seed,
        "games": schedule.games,
        "challengers": schedule.challengers,
        "move_timeout_s": schedule.conditions.move_timeout_s,
        "max_failures": schedule.conditions.max_failures,
        "charge_thinking": schedule.conditions.charge_thinking,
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


class StoredSchedule:
    """A `tournament.json`, checked. Reading it loads no player."""

    def __init__(self, text: str) -> None:
        self._content = formats.parse_json(text)
        content = FORMAT.read(formats.parse_json(text))
        players, notes = formats.field_of(content, "players"), formats.field_of(content, "notes")
        if not isinstance(players, list) or not 2 <= len(players) <= MAX_PLAYERS:
            raise InputError(f"players must be a list of 2 to {MAX_PLAYERS}, not {shown(players)}")
        if not isinstance(notes, list) or not all(isinstance(note, str) for note in notes):
            raise InputError(f"notes must be a list of texts, not {shown(notes)}")
        for place, player in enumerate(players):
            for key in _PLAYER_KEYS:
                formats.text_field(player, key, 8_192, f"players[{place}]")
            with errors_from(f"players[{place}].reflexes"):
                player["reflexes"] = str(Reflexes.parse(without_me(player["reflexes"])))
        rules, seed = stored_rules(content), formats.whole_field(content, "seed", 0, MAX_SEED)
        limits = [
            formats.field_of(content, key) for key in ("move_timeout_s", "max_failures", "charge_thinking")
        ]
        self.conditions = Conditions(rules, seed, *limits)
        formats.whole_field(content, "games", 2, 2**62)
        formats.whole_field(content, "challengers", 0, MAX_PLAYERS)
        self._settings: formats.Document = content | {"version": FORMAT.version, "rules": asdict(rules)}

    def schedule(self) -> Schedule:
        """With the players as they are on the disk now."""
        settings = self._settings
        entrants = tuple(_entrant_of(player) for player in settings["players"])
        if len({entrant.name for entrant in entrants}) < len(entrants):
            raise InputError("two players have the same name")
        notes = tuple(settings["notes"])
        return Schedule(entrants, settings["games"], self.conditions, settings["challengers"], notes)

    def difference(self, schedule: Schedule) -> str | None:
        return _difference(self._settings, settings_of(schedule))

    def continued_by(self, schedule: Schedule) -> formats.Document:
        """As it was stored, since the journal's checksums cover that, but with today's paths and notes."""
        pairs = zip(self._content["players"], schedule.entrants, strict=True)
        players = [player | {"source": entrant.source} for player, entrant in pairs]
        known = {key: self._content[key] for key in settings_of(schedule) if key in self._content}
        floats = {key: float(known[key]) for key in ("move_timeout_s", "charge_thinking") if key in known}
        return known | floats | {"players": players, "notes": list(schedule.notes)}


def _entrant_of(player: dict[str, str]) -> Entrant:
    entrant = enter_one(Spelling.parse(player["source"]))
    return dataclasses.replace(entrant, name=player["name"], reflexes=Reflexes.parse(player["reflexes"]))


def identity(settings: formats.Document) -> bytes:
    """All that decides the games. Where the players' files lie does not, so a folder can be moved."""
    players = [[player[key] for key in ("name", "reflexes", "fingerprint")] for player in settings["players"]]
    return json.dumps(settings | {"players": players, "notes": None}, sort_keys=True).encode()


def _difference(stored: formats.Document, wanted: formats.Document) -> str | None:
    """The first thing that keeps `wanted` from going on where `stored` stopped."""
    for key in sorted((stored.keys() & wanted.keys()) - {"players", "rules", "notes"}):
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
            return f"{shown(then['name'])} had reflexes {then['reflexes']!r}, not {now['reflexes']!r}"
        if then["fingerprint"] != now["fingerprint"]:
            return f"the code or weights of {shown(then['name'])} have changed since"
    return None
