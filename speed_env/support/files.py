"""The data folder, reading users' files, locking, and writing so that a kill leaves a whole file."""

import codecs
import contextlib
import itertools
import json
import os
import secrets
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePath

import platformdirs

from speed_env.errors import InputError

PROFILES, CHOSEN_PROFILE = "profiles", "profile.txt"


class PortablePaths:
    """Pickles its paths as text: Linux cannot load a `WindowsPath`, nor Windows a `PosixPath`."""

    def __getstate__(self) -> tuple[dict[str, object], dict[str, str]]:
        paths = {name: value.as_posix() for name, value in vars(self).items() if isinstance(value, PurePath)}
        return {name: value for name, value in vars(self).items() if name not in paths}, paths

    def __setstate__(self, state: tuple[dict[str, object], dict[str, str]]) -> None:
        others, paths = state
        vars(self).update(others, **{name: Path(text) for name, text in paths.items()})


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
        raise InputError(f"cannot read the {kind} {path}: {_cause(error, path)}") from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is too large for a {kind}: the limit is {max_bytes:,} bytes")
    return data


def _cause(error: Exception, path: Path) -> str:
    if isinstance(error, PermissionError) and os.path.isdir(path):  # As Windows refuses a folder.
        return "Is a directory"
    return getattr(error, "strerror", None) or str(error)


def read_text(path: Path, kind: str, max_bytes: int) -> str:
    """A text file as any editor or shell saves it: UTF-8, or UTF-16 with a byte-order mark."""
    data = read_bytes(path, kind, max_bytes)
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not a {kind}: byte {error.start:,} is not UTF-8 text") from None


def output_path(name: str | os.PathLike[str], overwrite: bool) -> Path:
    """The file that a command was asked to write. Call it before the work, so that a refusal costs none."""
    path = Path(name).expanduser()
    if os.path.isdir(path) or not os.path.isdir(path.parent):
        cause = "it is a folder" if os.path.isdir(path) else "no such folder"
        raise InputError(f"cannot write {path}: {cause}")
    _refuse_device(path)
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} exists: choose another name, or replace it with --overwrite")
    return path.resolve() if path.is_symlink() else path


def _refuse_device(path: Path) -> None:
    """Renaming a file over it would destroy it."""
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        raise InputError(f"cannot write {path}: it is a device or a pipe, and not a file")


class FileInUseError(PermissionError):
    """Windows replaces no file that another program has open."""


def write_atomically(path: Path, data: bytes) -> None:
    """If the file is in use, the data is kept beside it until a later write succeeds."""
    _refuse_device(path)
    unfinished = path.parent / f".{path.name}.{secrets.token_hex(4)}.tmp"
    try:
        with unfinished.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        written = next(each for each in itertools.chain([path], _spares(path)) if _replace(unfinished, each))
    except OSError as error:
        raise OSError(error.errno, _cause(error, path), str(path)) from None  # The user's file, not ours.
    finally:
        if unfinished.exists():
            unfinished.unlink()
    if written != path:
        raise FileInUseError(
            f"{path} is open in another program, or read-only: close it there. "
            f"What was to be saved is in {written}"
        )
    for outdated in itertools.takewhile(os.path.isfile, _spares(path)):
        with contextlib.suppress(OSError):
            outdated.unlink()


def _spares(path: Path) -> Iterator[Path]:
    return (path.with_name(f"{path.stem}.unsaved-{number}{path.suffix}") for number in itertools.count(1))


def _replace(new: Path, old: Path) -> bool:
    try:
        new.replace(old)
    except PermissionError:
        if os.path.isfile(old):
            return False
        raise
    return True


def write_report(path: Path, data: bytes) -> None:
    """For a file that people open and we never read: its being in use should stop no work."""
    try:
        write_atomically(path, data)
    except FileInUseError as error:
        warnings.warn(str(error), stacklevel=2)


def json_bytes(content: object) -> bytes:
    return (json.dumps(content, indent=2) + "\n").encode()


def write_json(path: Path, content: object) -> None:
    write_atomically(path, json_bytes(content))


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
