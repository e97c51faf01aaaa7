"""The data folder, reading users' files, locking, and writing so that a kill leaves a whole file."""

import codecs
import contextlib
import json
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from speed_env.errors import InputError

PROFILES, CHOSEN_PROFILE = "profiles", "profile.txt"


def data_folder() -> Path:
    """Where the game keeps its profiles. The first profile's files lie in it directly."""
    chosen = os.environ.get("SPEED_DATA_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("speed", appauthor=False)


def profile_folder() -> Path:
    """Where the records and fitted reflexes of the profile that was last chosen are kept."""
    with contextlib.suppress(InputError):
        number = read_text(data_folder() / CHOSEN_PROFILE, "profile's number", 64).strip()
        if number.isdecimal() and os.path.isdir(folder := data_folder() / PROFILES / number):
            return folder
    return data_folder()


def read_bytes(path: Path, kind: str, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot read the {kind} {path}: {getattr(error, 'strerror', None) or error}"
        ) from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is too large for a {kind}: the limit is {max_bytes:,} bytes")
    return data


def read_text(path: Path, kind: str, max_bytes: int) -> str:
    """A text file as any editor or shell saves it: UTF-8, or UTF-16 with a byte-order mark."""
    data = read_bytes(path, kind, max_bytes)
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not a {kind}: byte {error.start:,} is not UTF-8 text") from None


def write_atomically(path: Path, data: bytes) -> None:
    unfinished = path.parent / f".{path.name}.{secrets.token_hex(4)}.tmp"
    try:
        with unfinished.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # Name the user's file, not ours.
    finally:
        if unfinished.exists():
            unfinished.unlink()


def write_json(path: Path, content: object) -> None:
    write_atomically(path, (json.dumps(content, indent=2) + "\n").encode())


@contextlib.contextmanager
def locked(folder: Path, activity: str) -> Iterator[None]:
    """Make the folder and keep it to this process. The system frees the lock however the process ends."""
    import filelock  # Here, so that an env does not wait for the import.

    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another process is {activity} in {folder}") from None
    with held:
        yield
