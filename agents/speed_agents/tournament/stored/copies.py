"""Each entry's files as they were handed in, and its player again from those."""

import contextlib
import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path

from speed_agents.hosting import bundle
from speed_agents.policies.spelling import Spelling
from speed_agents.policy import Chooser, Policy
from speed_agents.tournament.entering.entrants import Entrant, copy_files, copy_of, enter_copy, enter_file
from speed_agents.tournament.stored.roster import Entry, is_inside
from speed_env.errors import InputError


class Absent(Policy):
    """Its files are gone. That is an error only if it has games left to play."""

    def __init__(self, why: str) -> None:
        self.why = why

    def chooser(self) -> Chooser:
        raise InputError(self.why)


def keep(entry: Entry, folder: Path, names: Iterable[str], copies: Path) -> list[str]:
    """Copy those files where the copy lacks them. Gives the ones that lie outside, or are too much."""
    copy = copies / entry.folder
    wanted = [name for name in names if entry.files.get(name) and name not in entry.writes]
    inside = [
        name
        for name in filter(is_inside, wanted)
        if bundle.file_hash(copy / name) != entry.files[name]
        or os.access(folder / name, os.X_OK) > os.access(copy / name, os.X_OK)
    ]
    if inside and not bundle.is_within_limits([*bundle.all_files(copy), *(folder / name for name in inside)]):
        return wanted
    copy_files(folder, inside, copy)
    return [name for name in wanted if not is_inside(name)]


def restored(entry: Entry, copies: Path, scratch: Path) -> tuple[Entrant, str | None]:
    """The entry as it played, and a note if what was handed in has changed since."""
    reflexes, copy, original, note = entry.reflexes, copies / entry.folder, None, None
    with contextlib.suppress(InputError, OSError):
        original = None if entry.is_whole else enter_file(Spelling.parse(entry.source)).at(reflexes)
    if original and not entry.changes_in(original):
        found = original  # It may read files that no copy has.
    elif entry.folder and not entry.changed_files_in(copy):
        found = enter_copy(copy_of(copy, scratch), entry.main, entry.source).at(reflexes)
        if original:
            note = f"{entry.name} has changed, and plays as it was: name it to enter the new version"
    else:
        kept = (
            f"{copy} lacks {entry.changed_files_in(copy)[0]} as it was"
            if entry.folder
            else "no copy was kept"
        )
        why = f"{entry.name} cannot play on: {entry.source} has changed or is gone, and {kept}"
        found = Entrant("", "", entry.source, reflexes, entry.fingerprint, Absent(why))
    named = found.named(entry.name, entry.short_name)
    return dataclasses.replace(named, is_challenger=entry.is_challenger, is_restored=True), note
