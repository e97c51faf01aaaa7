"""The people who share a computer. Each has a folder with their own records, settings and `me` file."""

import itertools
import os
from pathlib import Path
from typing import NamedTuple

from speed_env.errors import InputError
from speed_env.support.files import CHOSEN_PROFILE, PROFILES, data_folder, profile_folder, write_atomically
from speed_env.support.saved_reflexes import me_path
from speed_play.storage.database import DELETED, FILE_NAME, is_deleted
from speed_play.storage.records import Records
from speed_play.storage.settings import Settings

MAX_PROFILES, MAX_NAME_LENGTH = 30, 20


class Profile(NamedTuple):
    folder: Path
    name: str

    @classmethod
    def of(cls, folder: Path, settings: Settings) -> "Profile":
        return cls(folder, settings.profile_name or f"Profile {number_of(folder)}")


def number_of(folder: Path) -> int:
    return 1 if folder == data_folder() else int(folder.name)


def _folders() -> list[Path]:
    later = [folder for folder in (data_folder() / PROFILES).glob("*") if folder.name.isdecimal()]
    return [data_folder(), *sorted(later, key=number_of)]


def all_profiles() -> list[Profile]:
    """Oldest first. Looking makes no file."""
    found = []
    for folder in itertools.filterfalse(is_deleted, _folders()):
        if os.path.exists(folder / FILE_NAME):
            found.append(Profile.of(folder, Records(folder, None).settings()))
        elif folder == profile_folder():
            found.append(Profile.of(folder, Settings()))
    return found


def unused_profile() -> Profile:
    if len(all_profiles()) >= MAX_PROFILES:
        raise InputError(f"There is room for {MAX_PROFILES} profiles: delete one first.")
    return Profile.of(data_folder() / PROFILES / str(number_of(_folders()[-1]) + 1), Settings())


def last_chosen() -> Path:
    """Or another, if that one was deleted."""
    if is_deleted(folder := profile_folder()):
        return (all_profiles() or [unused_profile()])[0].folder
    return folder


def named(name: str) -> Profile | None:
    return next((each for each in all_profiles() if each.name.casefold() == name.strip().casefold()), None)


def choose(folder: Path) -> None:
    """For the next launch, and for `@me` everywhere."""
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(data_folder() / CHOSEN_PROFILE, f"{number_of(folder)}\n".encode())


def delete(folder: Path) -> None:
    """The folder stays, so that no later profile gets its number."""
    (folder / DELETED).touch()
    for path in (folder / FILE_NAME, me_path(folder)):
        path.unlink(missing_ok=True)
