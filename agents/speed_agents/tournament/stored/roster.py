"""Every entry that a tournament has had, in each of its versions. Games belong to a version."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from speed_agents.hosting import bundle
from speed_agents.policies.bot_needs import BotNeeds
from speed_agents.tournament.entering.entrants import Entrant, file_name_for
from speed_env.errors import InputError

MAX_NUMBERS, MAX_VERSIONS = 1_024, 10_000
_CODE_AND_WEIGHTS = {".py", ".npy", ".npz", ".onnx", ".pkl", ".pt", ".pth", ".safetensors", ".zip"}


@dataclass
class Entry:
    number: int
    name: str
    short_name: str
    source: str
    reflexes: str
    fingerprint: str
    is_challenger: bool = False
    set_aside: str = ""
    """Why it no longer plays."""
    copy: str = ""
    """The name of the folder with its files. A shipped player has none, nor has one from an older release."""
    main: str = ""
    is_whole: bool = False
    files: dict[str, str] = field(default_factory=dict)
    """The hash of each; empty for one that the bot looked for in vain."""
    writes: list[str] = field(default_factory=list)
    """What the bot writes is no change to it."""

    def changes_in(self, entrant: Entrant) -> list[str]:
        changes = ["its reflexes"] * (self.reflexes != str(entrant.reflexes))
        files, bot = entrant.files, entrant.bot_file
        if files is None or bot is None:
            return changes + ["its weights"] * (self.fingerprint != entrant.fingerprint)
        if not self.copy:
            return changes + ["its code or weights"] * (self.fingerprint != _old_fingerprint(bot.path))
        now = files.hashes | ({} if files.is_whole else self._hashes_in(files.folder, files.hashes))
        return changes + (self._changed_files(now) or ["its bot"] * (self.main != files.main))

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
            if (entry.source, entry.reflexes) == (entrant.source, str(entrant.reflexes))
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
            entries.append(Entry(number, entrant.name, "", "", str(entrant.reflexes), entrant.fingerprint))
            news[entrant.name] = "changed" if own else "new"
        elif version not in playing:
            news[entrant.name] = "back as it was"
        for place in set(playing) - {version}:
            entries[place].set_aside = f"{_listed(changes[place])} changed"
            news[entrant.name] += f": {_listed(changes[place])}"
        _update(entries[version], version, entrant)
        admitted[number] = dataclasses.replace(
            entrant, number=number, version=version, fingerprint=entries[version].fingerprint
        )
    for entry in entries:
        if entry.number not in admitted and not entry.set_aside:
            entry.set_aside, news[entry.name] = "it was dropped", "dropped"
    if len(entries) > MAX_VERSIONS or max(admitted, default=0) >= MAX_NUMBERS:
        raise InputError(
            f"a folder takes {MAX_NUMBERS:,} entrants and {MAX_VERSIONS:,} versions in all: start a new one"
        )
    return [admitted[number] for number in sorted(admitted)], news


def _update(entry: Entry, version: int, entrant: Entrant) -> None:
    entry.short_name, entry.source = entrant.short_name, entrant.source
    entry.is_challenger, entry.set_aside = entrant.is_challenger, ""
    if (files := entrant.files) and not entry.copy:
        entry.copy = f"{version}-{file_name_for(entrant.short_name)}"
        entry.main, entry.is_whole, entry.files = files.main, files.is_whole, dict(files.hashes)


def _listed(changes: list[str]) -> str:
    return ", ".join(changes[:3]) + f" and {len(changes) - 3:,} more" * (len(changes) > 3)
