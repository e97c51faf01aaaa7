"""Every entry that a tournament has had, in each of its versions. Games belong to a version."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from speed_agents.policies.entry_files import hashes_of
from speed_agents.tournament.entering.entrants import Entrant, differing, file_name_for, listed
from speed_agents.tournament.notes import Change
from speed_env.errors import InputError
from speed_env.stored import StoredReflexes
from speed_env.support.schemas import Schema, max_characters, parsed

MAX_NUMBERS, MAX_VERSIONS = 1_024, 10_000
NO_COPY: dict[str, object] = {"copy": "", "main": "", "is_whole": False, "files": {}, "set_aside": ""}
Text = Annotated[str, max_characters(8_192)]


class Entry(Schema):
    model_config = ConfigDict(frozen=False, serialize_by_alias=True)

    number: int = Field(ge=0, le=MAX_NUMBERS - 1)
    name: Text
    short_name: Text
    source: Text
    reflexes: StoredReflexes
    fingerprint: Text
    is_challenger: bool
    is_confined: bool
    set_aside: Text
    """Why it no longer plays."""
    folder: Text = Field(alias="copy")
    """The name of its copy's folder. A shipped player has none."""
    main: Text
    is_whole: bool
    files: dict[str, str]
    """The hash of each."""
    original: Text = ""
    """The path of a lone file that an earlier release ran in place. `files` then has all that it opened."""
    writes: list[str] = Field(default_factory=list)
    """What that was seen to write."""

    @model_validator(mode="after")
    def _stays_in_the_folder(self) -> Self:
        if not re.fullmatch(r"[\w-]*", self.folder) or not is_inside(self.main):
            raise InputError('its "copy" or "main" leads outside the tournament\'s folder')
        return self

    @property
    def kept_files(self) -> dict[str, str]:
        """Those of its copy."""
        return {name: hashed for name, hashed in self._read_files.items() if hashed and is_inside(name)}

    @property
    def _read_files(self) -> dict[str, str]:
        return {name: hashed for name, hashed in self.files.items() if name not in self.writes}

    def standing_for(self, found: Entrant) -> Entrant:
        """This version, played by the policy and files of `found`."""
        own = ("name", "short_name", "source", "reflexes", "is_challenger", "is_confined")
        return dataclasses.replace(found, is_restored=True, **{name: getattr(self, name) for name in own})

    def changes_in(self, entrant: Entrant) -> list[str]:
        reflexes = [] if self.reflexes == entrant.reflexes else ["its reflexes"]
        return reflexes + self._changes_of_player(entrant)

    def _changes_of_player(self, entrant: Entrant) -> list[str]:
        if (files := entrant.files) is None or entrant.bot_file is None:
            return [] if self.fingerprint == entrant.fingerprint else ["its weights"]
        now = files.hashes
        if self.original and not files.is_whole:
            now = hashes_of(files.folder, (files.folder / name for name in self._read_files))
        return differing(self._read_files, now) or ([] if self.main == files.main else ["its bot"])


def is_inside(name: str) -> bool:
    path = PureWindowsPath(name.partition(".py:")[0])
    return not path.anchor and ".." not in path.parts


def admit(entries: list[Entry], entrants: Sequence[Entrant]) -> tuple[list[Entrant], list[Change]]:
    """Make these the ones that play. Gives them in the order of their numbers, and what has changed."""
    names, news = {entrant.name for entrant in entrants}, list[Change]()
    admitted: dict[int, Entrant] = {}
    for entrant in entrants:
        own = [entry for entry in entries if entry.name == entrant.name] or [
            entry  # The same file, named from another folder.
            for entry in entries
            if (entry.source, entry.reflexes) == (entrant.source, entrant.reflexes)
            and entry.name not in names
            and entry.number not in admitted
        ]
        number = own[-1].number if own else 1 + max((entry.number for entry in entries), default=-1)
        versions = [place for place, entry in enumerate(entries) if entry.number == number]
        playing = [place for place in versions if not entries[place].set_aside]
        changes = {
            place: [] if entrant.is_restored else entries[place].changes_in(entrant) for place in versions
        }
        version = next((place for place in playing + versions[::-1] if not changes[place]), len(entries))
        for place in versions:
            entries[place].name = entrant.name
        detail = ""
        for place in set(playing) - {version}:
            detail = listed(changes[place], 3)
            entries[place].set_aside = f"{detail} changed"
        if version == len(entries):
            entries.append(_new_entry(entrant, number, version))
            news.append(Change(entrant.name, "changed" if own else "new", detail))
        elif version not in playing:
            news.append(Change(entrant.name, "back as it was", detail))
        _update(entries[version], version, entrant)
        admitted[number] = dataclasses.replace(
            entrant, number=number, version=version, fingerprint=entries[version].fingerprint
        )
    for entry in entries:
        if entry.number not in admitted and not entry.set_aside:
            entry.set_aside = "it was dropped"
            news.append(Change(entry.name, "dropped"))
    return [admitted[number] for number in sorted(admitted)], news


def _new_entry(entrant: Entrant, number: int, version: int) -> Entry:
    if number >= MAX_NUMBERS or version >= MAX_VERSIONS:
        limits = f"{MAX_NUMBERS:,} entrants and {MAX_VERSIONS:,} versions"
        raise InputError(f"a folder takes {limits} in all: start a new one")
    entry = parsed(Entry, vars(entrant) | NO_COPY | {"number": number})
    if files := entrant.files:
        entry.main, entry.is_whole, entry.files = files.main, files.is_whole, dict(files.hashes)
    return entry


def _update(entry: Entry, version: int, entrant: Entrant) -> None:
    entry.short_name, entry.source, entry.set_aside = entrant.short_name, entrant.source, ""
    entry.is_challenger, entry.is_confined = entrant.is_challenger, entrant.is_confined
    if entry.files and not entry.folder:
        entry.folder = f"{version}-{file_name_for(entrant.short_name)}"
