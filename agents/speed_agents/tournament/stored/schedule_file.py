"""`tournament.json`: the settings and the roster."""

import functools
import json
from dataclasses import asdict
from typing import Annotated, Self

from pydantic import BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from speed_agents.evaluation import MAX_GAMES, pairs_in
from speed_agents.policies.confinement import Limits
from speed_agents.policies.spelling import shipped
from speed_agents.policy import CODE_REFLEXES
from speed_agents.tournament.entering.entrants import MAX_PLAYERS, shortened, source_of
from speed_agents.tournament.jobs import DEFAULT_GAMES, DEFAULT_MAX_FAILURES, Conditions
from speed_agents.tournament.notes import Change, Note
from speed_agents.tournament.schedule import check_max_failures
from speed_agents.tournament.stored.roster import MAX_VERSIONS, NO_COPY, Entry, Text
from speed_env.errors import InputError
from speed_env.reflexes import Reflexes
from speed_env.stored import Seed, StoredReflexes, StoredRules
from speed_env.support.formats import Document, Format
from speed_env.support.schemas import Schema, parsed


class _OldPlayer(Schema):
    name: Text
    source: Text
    reflexes: StoredReflexes
    fingerprint: Text


class _OldField(Schema):
    players: list[_OldPlayer] = Field(min_length=2, max_length=MAX_PLAYERS)
    challengers: int = Field(ge=0, le=MAX_PLAYERS)


def _give_players_numbers(content: Document) -> None:
    old = parsed(_OldField, content)
    content.update(game_timeout_s=None, reflexes=None, entries=[])
    for number, player in enumerate(old.players):
        more = {"short_name": shortened(player.name), "is_challenger": number < old.challengers}
        content["entries"].append(dict(player) | more | NO_COPY | {"number": number})


class _OldEntry(Schema):
    name: Text
    source: Text
    set_aside: Text
    is_whole: bool


class _OldRoster(Schema):
    entries: list[_OldEntry] = Field(max_length=MAX_VERSIONS)
    notes: list[str]


def _confine_whole_folders(content: Document) -> None:
    """Which of them came in a class was not noted. Nor were the kind of a note and the time of a change."""
    old = parsed(_OldRoster, content)
    content.update(limits=vars(Limits()), changes=[], notes=list(map(_typed, old.notes)))
    for entry, stored in zip(old.entries, content["entries"], strict=True):
        stored["is_confined"] = entry.is_whole
        if entry.source not in shipped():
            stored.update(source=source_of(entry.source), original="" if entry.is_whole else entry.source)
        if entry.set_aside:
            detail = entry.set_aside.removesuffix(" changed")
            is_dropped = detail == entry.set_aside
            content["changes"].append(
                Change(entry.name, "dropped") if is_dropped else Change(entry.name, "changed", detail)
            )


def _typed(note: str) -> Note:
    about, colon, text = note.removeprefix("left out: ").partition(": ")
    return (
        Note(text, about, "left out" if note.startswith("left out: ") else "remark") if colon else Note(note)
    )


FORMAT = Format(
    "speed-tournament",
    "tournament",
    5,
    {
        1: lambda content: content.update(charge_thinking=0),
        2: _give_players_numbers,
        3: lambda content: content.update(code_reflexes="500ms"),
        4: _confine_whole_folders,
    },
)


def _record(kind: type) -> BeforeValidator:
    """A strict schema takes a plain dataclass only as an instance."""
    return BeforeValidator(lambda content: parsed(kind, content))


def _as_checksummed(reflexes: Reflexes) -> str:
    """With a unit on the reaction time alone."""
    reaction, comma, options = str(reflexes).partition(",")
    return reaction + comma + options.replace("ms", "")


class Setup(Schema):
    """A tournament as it stands. Reading one loads no player."""

    model_config = ConfigDict(frozen=False, serialize_by_alias=True)

    rules: StoredRules = Field(exclude=True)
    rules_as_stored: Document = Field(alias="rules")
    """Checksums cover them in this form, and a later release may have more."""
    seed: Seed
    move_timeout_s: float
    game_timeout_s: float | None
    charge_thinking: float
    games: int = Field(ge=2, le=MAX_GAMES)
    max_failures: Annotated[int | str, PlainValidator(check_max_failures)]
    reflexes: StoredReflexes | None
    """Everyone's, if `--reflexes` gave them."""
    code_reflexes: StoredReflexes
    """For a bot or program that is given none, a late one too."""
    limits: Annotated[Limits, _record(Limits)]
    notes: list[Annotated[Note, _record(Note)]]
    changes: list[Annotated[Change, _record(Change)]]
    entries: list[Entry] = Field(max_length=MAX_VERSIONS)

    @classmethod
    def new(cls, conditions: Conditions) -> Self:
        settings = {
            "games": DEFAULT_GAMES,
            "max_failures": DEFAULT_MAX_FAILURES,
            "code_reflexes": CODE_REFLEXES,
            "reflexes": None,
            "limits": Limits(),
        }
        empty: Document = {"notes": [], "changes": [], "entries": []}
        return parsed(cls, asdict(conditions) | settings | empty)

    @functools.cached_property
    def conditions(self) -> Conditions:
        return Conditions(
            self.rules, self.seed, self.move_timeout_s, self.game_timeout_s, self.charge_thinking
        )

    @property
    def playing(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.set_aside]

    @model_validator(mode="after")
    def _check(self) -> Self:
        _ = self.conditions  # They check their own limits.
        for key in ("name", "number"):
            if len({getattr(entry, key) for entry in self.playing}) < len(self.playing):
                raise InputError(f"two players have the same {key}")
        return self

    def identity(self, *versions: int) -> bytes:
        """All that decides the games between those. Names and paths do not, so a folder can be moved."""
        entries = (self.entries[version] for version in versions)
        sides = [[entry.number, _as_checksummed(entry.reflexes), entry.fingerprint] for entry in entries]
        fixed = vars(self.conditions) | {"rules": self.rules_as_stored}
        return json.dumps([fixed, sides], sort_keys=True).encode()

    def difference(self, wanted: Conditions, later: "Setup") -> str | None:
        """The first thing that keeps games under those conditions and later settings from being added."""
        for stored, given, verb in (
            (self.rules, wanted.rules, "rules have {}"),
            (self.conditions, wanted, "{} is"),
        ):
            for name, value in vars(stored).items():
                if value != (other := getattr(given, name)):
                    words = name.removesuffix("_s").replace("_", " ") if stored is self.conditions else name
                    return f"its {verb.format(words)} {'unset' if value is None else value}, not {other}"
        if 2 * pairs_in(later.games) < self.games:
            return f"it has {self.games:,} games in each pairing, which can only be raised"
        for name, limit in vars(self.limits).items():
            if getattr(later.limits, name) < limit:
                return f"it allows {self.limits.described(name)}, which can only be raised"
        return None
