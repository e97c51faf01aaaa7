"""Every entry that a tournament has had, in each of its versions. Games belong to a version."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from speed_agents.hosting import bundle
from speed_agents.policies.bot_needs import BotNeeds
from speed_agents.tournament.entering.entrants import Entrant, file_name_for, listed
from speed_env.errors import InputError
from speed_env.stored import StoredReflexes
from speed_env.support.schemas import Schema, max_characters, parsed

MAX_NUMBERS, MAX_VERSIONS = 1_024, 10_000
_CODE_AND_WEIGHTS = {".py", ".npy", ".npz", ".onnx", ".pkl", ".pt", ".pth", ".safetensors", ".zip"}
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
    set_aside: Text
    """Why it no longer plays."""
    folder: Text = Field(alias="copy")
    """The name of its copy's folder. A shipped player has none, nor has one from an older release."""
    main: Text
    is_whole: bool
    files: dict[str, str]
    """The hash of each; empty for one that the bot looked for in vain."""
    writes: list[str]
    """What the bot writes is no change to it."""

    @classmethod
    def new(cls, player: Mapping[str, object], number: int) -> Self:
        """With the player's names, source, reflexes, fingerprint and side, and no copy yet."""
        no_copy = {"copy": "", "main": "", "is_whole": False, "files": {}, "writes": []}
        return parsed(cls, {**player, **no_copy, "number": number, "set_aside": ""})

    @model_validator(mode="after")
    def _stays_in_the_folder(self) -> Self:
        if not re.fullmatch(r"[\w-]*", self.folder) or not is_inside(self.main):
            raise InputError('its "copy" or "main" leads outside the tournament\'s folder')
        return self

    def changes_in(self, entrant: Entrant) -> list[str]:
        reflexes = [] if self.reflexes == entrant.reflexes else ["its reflexes"]
        return reflexes + self._changes_of_player(entrant)

    def _changes_of_player(self, entrant: Entrant) -> list[str]:
        files, bot = entrant.files, entrant.bot_file
        if files is None or bot is None:
            return [] if self.fingerprint == entrant.fingerprint else ["its weights"]
        if not self.folder:
            return [] if self.fingerprint == _old_fingerprint(bot.path) else ["its code or weights"]
        now = files.hashes | ({} if files.is_whole else self._hashes_in(files.folder, files.hashes))
        return self._changed_files(now) or ([] if self.main == files.main else ["its bot"])

    def changed_files_in(self, folder: Path) -> list[str]:
        return self._changed_files(self._hashes_in(folder, {}))

    def _hashes_in(self, folder: Path, known: Mapping[str, str]) -> dict[str, str]:
        return {name: bundle.file_hash(folder / name) for name in self.files if name not in known}

    def _changed_files(self, now: Mapping[str, str]) -> list[str]:
        names = sorted((now.keys() | self.files.keys()) - set(self.writes))
        return [name for name in names if now.get(name, "") != self.files.get(name, "")]

    def note_opened(self, folder: Path, opened: Mapping[str, bool]) -> list[str]:
        """Add what a lone bot was seen to open, and give the files that are news."""
        writes = [name for name, wrote in opened.items() if wrote and not name.endswith(".py")]
        news = [name for name in writes if name not in self.writes]
        self.writes += news
        reads = [name for name in opened if name not in self.files and name not in self.writes]
        self.files |= {name: bundle.file_hash(folder / name) for name in reads}
        return news + reads


def is_inside(name: str) -> bool:
    path = PureWindowsPath(name.partition(".py:")[0])
    return not path.anchor and ".." not in path.parts


def _old_fingerprint(bot: Path) -> str:
    """As versions 1 and 2 of the format have it."""
    paths = [path for path in BotNeeds(bot, ("speed_",)).files() if path.suffix.lower() in _CODE_AND_WEIGHTS]
    return bundle.digest_of(bundle.hashes_of(bot.parent, paths))


def admit(entries: list[Entry], entrants: Sequence[Entrant]) -> tuple[list[Entrant], dict[str, str]]:
    """Make these the ones that play. Gives them in the order of their numbers, and the news of each name."""
    names, news = {entrant.name for entrant in entrants}, dict[str, str]()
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
        if version == len(entries):
            if number >= MAX_NUMBERS or version >= MAX_VERSIONS:
                limits = f"{MAX_NUMBERS:,} entrants and {MAX_VERSIONS:,} versions"
                raise InputError(f"a folder takes {limits} in all: start a new one")
            entries.append(Entry.new(vars(entrant), number))
            news[entrant.name] = "changed" if own else "new"
        elif version not in playing:
            news[entrant.name] = "back as it was"
        for place in set(playing) - {version}:
            entries[place].set_aside = f"{listed(changes[place], 3)} changed"
            news[entrant.name] += f": {listed(changes[place], 3)}"
        _update(entries[version], version, entrant)
        admitted[number] = dataclasses.replace(
            entrant, number=number, version=version, fingerprint=entries[version].fingerprint
        )
    for entry in entries:
        if entry.number not in admitted and not entry.set_aside:
            entry.set_aside, news[entry.name] = "it was dropped", "dropped"
    return [admitted[number] for number in sorted(admitted)], news


def _update(entry: Entry, version: int, entrant: Entrant) -> None:
    entry.short_name, entry.source = entrant.short_name, entrant.source
    entry.is_challenger, entry.set_aside = entrant.is_challenger, ""
    if (files := entrant.files) and not entry.folder:
        entry.folder = f"{version}-{file_name_for(entrant.short_name)}"
        entry.main, entry.is_whole, entry.files = files.main, files.is_whole, dict(files.hashes)
