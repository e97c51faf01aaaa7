"""`entries/`: each entry's files as they were handed in, and its player again from those."""

import dataclasses
import shutil
from collections.abc import Collection
from pathlib import Path

from speed_agents.policies.entry_files import all_paths, copy_file, hashes_of
from speed_agents.policies.spelling import Spelling
from speed_agents.policy import Chooser, Policy
from speed_agents.tournament.entering.entrants import Entrant, differing, enter_copy, enter_file, partial_copy
from speed_agents.tournament.stored.roster import Entry
from speed_env.errors import InputError

_UNFINISHED = ".unfinished"


class Absent(Policy):
    """Its files are gone. That is an error only if it has games left to play."""

    def __init__(self, why: str) -> None:
        self.why = why

    def chooser(self) -> Chooser:
        raise InputError(self.why)


def absent(entry: Entry, why: str) -> Entrant:
    return Entrant(
        "", "", entry.source, entry.reflexes, entry.fingerprint, Absent(f"it cannot play on, since {why}")
    )


def keep(entry: Entry, entrant: Entrant, copies: Path) -> None:
    """Unless it is there already. A copy appears whole or not at all."""
    files, copy, unfinished = entrant.files, copies / entry.folder, copies / _UNFINISHED
    if files and entry.folder and files.hashes == entry.kept_files and _faults(entry, copy):
        shutil.rmtree(unfinished, ignore_errors=True)
        shutil.copytree(files.folder, unfinished, symlinks=True, copy_function=copy_file)
        unfinished.chmod(copies.stat().st_mode)
        if copy.exists():
            shutil.rmtree(copy)
        unfinished.rename(copy)


def from_copy(entry: Entry, copies: Path, scratch: Path) -> Entrant:
    """It has no name yet."""
    if not entry.folder:
        return enter_file(Spelling.parse(entry.source))
    if faults := _faults(entry, copy := copies / entry.folder):
        return absent(entry, f"its copy, {copies.name}/{entry.folder}, lacks {faults[0]} as it was")
    wanted = [path for path in all_paths(copy) if _is_part(path, copy, entry.kept_files)]
    copy = partial_copy(copy, wanted, scratch, keeps_links=True)
    entrant = enter_copy(copy, entry.main, entry.source, is_confined=entry.is_confined)
    assert entrant.files
    return dataclasses.replace(entrant, files=dataclasses.replace(entrant.files, is_whole=entry.is_whole))


def _is_part(path: Path, copy: Path, names: Collection[str]) -> bool:
    """A file that was put there later is not."""
    return path.is_dir() or path.relative_to(copy).as_posix() in names


def _faults(entry: Entry, copy: Path) -> list[str]:
    return differing(entry.kept_files, hashes_of(copy, (copy / name for name in entry.kept_files)))
