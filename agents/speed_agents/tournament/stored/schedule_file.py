"""`tournament.json`: the settings and the roster."""

import json
import re
from dataclasses import asdict, dataclass, field, fields
from pathlib import PureWindowsPath
from typing import Any

from speed_agents.tournament.entering.entrants import MAX_PLAYERS, shortened
from speed_agents.tournament.jobs import Conditions
from speed_agents.tournament.schedule import check_max_failures
from speed_agents.tournament.stored.roster import MAX_NUMBERS, MAX_VERSIONS, Entry
from speed_env.errors import MAX_SEED, InputError, errors_from, shown
from speed_env.reflexes import Reflexes, without_me
from speed_env.rules import stored_rules
from speed_env.support import formats

_MAX_TEXT = 8_192


def _give_players_numbers(content: formats.Document) -> None:
    players, challengers = (
        formats.field_of(content, "players"),
        formats.whole_field(content, "challengers", 0, MAX_PLAYERS),
    )
    if not isinstance(players, list) or not 2 <= len(players) <= MAX_PLAYERS:
        raise InputError(f"players must be a list of 2 to {MAX_PLAYERS}, not {shown(players)}")
    content.update(game_timeout_s=None, reflexes=None, entries=[])
    for number, player in enumerate(players):
        keys = ("name", "source", "reflexes", "fingerprint")
        name, source, reflexes, fingerprint = (
            formats.text_field(player, key, _MAX_TEXT, f"players[{number}]") for key in keys
        )
        content["entries"].append(
            asdict(Entry(number, name, shortened(name), source, reflexes, fingerprint, number < challengers))
        )


FORMAT = formats.Format(
    "speed-tournament",
    "tournament",
    3,
    {1: lambda content: content.update(charge_thinking=0), 2: _give_players_numbers},
)


@dataclass
class Setup:
    """A tournament as it stands. Reading one loads no player."""

    conditions: Conditions
    games: int
    max_failures: int | str
    reflexes: Reflexes | None
    """Everyone's, if `--reflexes` gave them."""
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    stored_rules: formats.Document | None = None
    """As they were first written, since checksums cover them and a later release may have more."""

    @classmethod
    def parse(cls, text: str) -> "Setup":
        content = FORMAT.read(formats.parse_json(text))
        entries, notes, reflexes = (
            formats.field_of(content, key) for key in ("entries", "notes", "reflexes")
        )
        if not isinstance(entries, list) or len(entries) > MAX_VERSIONS:
            raise InputError(f"entries must be a list of {MAX_VERSIONS:,} at most, not {shown(entries)}")
        if not _are_texts(notes):
            raise InputError(f"notes must be a list of texts, not {shown(notes)}")
        limits = [
            formats.field_of(content, key) for key in ("move_timeout_s", "game_timeout_s", "charge_thinking")
        ]
        setup = cls(
            Conditions(stored_rules(content), formats.whole_field(content, "seed", 0, MAX_SEED), *limits),
            formats.whole_field(content, "games", 2, 2**62),
            check_max_failures(formats.field_of(content, "max_failures")),
            None if reflexes is None else Reflexes.parse(without_me(reflexes)),
            [_entry_of(entry, f"entries[{place}]") for place, entry in enumerate(entries)],
            notes,
            content["rules"],
        )
        playing = [entry for entry in setup.entries if not entry.set_aside]
        if any(len({getattr(entry, key) for entry in playing}) < len(playing) for key in ("name", "number")):
            raise InputError("two players have the same name or number")
        return setup

    def content(self) -> formats.Document:
        return (
            FORMAT.header
            | self._fixed()
            | {
                "games": self.games,
                "max_failures": self.max_failures,
                "reflexes": self.reflexes and str(self.reflexes),
                "notes": self.notes,
                "entries": [vars(entry) for entry in self.entries],
            }
        )

    def identity(self, *versions: int) -> bytes:
        """All that decides the games between those. Names and paths do not, so a folder can be moved."""
        sides = [
            [getattr(self.entries[each], key) for key in ("number", "reflexes", "fingerprint")]
            for each in versions
        ]
        return json.dumps([self._fixed(), sides], sort_keys=True).encode()

    def _fixed(self) -> formats.Document:
        return vars(self.conditions) | {"rules": self.stored_rules or asdict(self.conditions.rules)}

    def difference(self, wanted: Conditions) -> str | None:
        """The first thing that keeps games under those conditions from being added."""
        for stored, given, verb in (
            (self.conditions.rules, wanted.rules, "rules have {}"),
            (self.conditions, wanted, "{} is"),
        ):
            for name, value in vars(stored).items():
                if value != getattr(given, name):
                    return f"its {verb.format(name)} {value}, not {getattr(given, name)}"
        return None


def _entry_of(content: object, where: str) -> Entry:
    values: dict[str, Any] = {
        each.name: formats.field_of(content, each.name, where) for each in fields(Entry)
    }
    formats.whole_field(content, "number", 0, MAX_NUMBERS - 1, where)
    for key in ("name", "short_name", "source", "reflexes", "fingerprint", "set_aside", "copy", "main"):
        formats.text_field(content, key, _MAX_TEXT, where)
    entry = Entry(**values)
    with errors_from(f"{where}.reflexes"):
        entry.reflexes = str(Reflexes.parse(without_me(entry.reflexes)))
    if not (
        isinstance(entry.is_challenger, bool)
        and isinstance(entry.is_whole, bool)
        and isinstance(entry.files, dict)
        and _are_texts([*entry.files, *entry.files.values()])
        and _are_texts(entry.writes)
        and re.fullmatch(r"[\w-]*", entry.copy)
        and is_inside(entry.main)
    ):
        raise InputError(f"{where} is damaged")
    return entry


def _are_texts(values: object) -> bool:
    return isinstance(values, list) and all(isinstance(each, str) for each in values)


def is_inside(name: str) -> bool:
    path = PureWindowsPath(name.partition(".py:")[0])
    return not path.anchor and ".." not in path.parts
