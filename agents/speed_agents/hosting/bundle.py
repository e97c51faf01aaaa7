"""A bot's files: their hashes, and their contents for workers that do not share our disk."""

import hashlib
import itertools
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from speed_agents.policies.bot_needs import BotNeeds, files_under
from speed_env.errors import InputError

MAX_BYTES = 256 * 2**20
MAX_FILES = 2_000
LIMITS = f"the limit is {MAX_FILES:,} files and {MAX_BYTES // 2**20} MiB"
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Bundle:
    digest: str
    files: dict[str, tuple[bytes, bool]]
    """By their paths from the folder: the contents, and whether it is executable."""

    @classmethod
    def of(cls, bot: Path, whole_folder: Path | None = None) -> "Bundle":
        folder = whole_folder or bot.parent
        if whole_folder:
            paths = all_files(folder)
        else:
            needs = BotNeeds(bot)
            paths = sorted({*needs.files(), *needs.files(whole_folders=True)})
        if not is_within_limits(paths):
            raise InputError(f"{bot} and its files are too much to send to a cluster: {LIMITS}")
        files = {
            path.relative_to(folder).as_posix(): (path.read_bytes(), os.access(path, os.X_OK))
            for path in paths
        }
        return cls(
            digest_of({name: hashlib.sha256(data).hexdigest() for name, (data, _) in files.items()}), files
        )

    def unpack(self, folder: Path) -> None:
        for name, (data, is_executable) in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
            (folder / name).chmod(0o755 if is_executable else 0o644)


def all_files(folder: Path) -> list[Path]:
    """One past the limit at most, and without what a file manager leaves behind."""
    paths = (path for path in files_under(folder, hidden_too=True) if not is_litter(path.name))
    return list(itertools.islice(paths, MAX_FILES + 1))


def is_litter(name: str) -> bool:
    return name in _LITTER or name.startswith("._")


def is_within_limits(paths: list[Path]) -> bool:
    return len(paths) <= MAX_FILES and sum(path.stat().st_size for path in paths) <= MAX_BYTES


def hashes_of(folder: Path, paths: Iterable[Path]) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): file_hash(path) for path in paths}


def file_hash(path: Path) -> str:
    """Empty if there is no such file."""
    if not os.path.isfile(path):
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(hashes: Mapping[str, str]) -> str:
    named = (os.fsencode(name) + b"\0" + bytes.fromhex(hashed) for name, hashed in hashes.items())
    return hashlib.sha256(b"".join(named)).hexdigest()
