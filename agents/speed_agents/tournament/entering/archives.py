"""Unpacks a zip or a tar that anyone may have made: within an entry's limits, and only into its folder."""

import bz2
import contextlib
import functools
import gzip
import itertools
import lzma
import os
import posixpath
import shutil
import stat
import sys
import tarfile
import tempfile
import time
import unicodedata
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path, PureWindowsPath
from typing import IO, Any, NamedTuple

from speed_agents.policies import entry_files
from speed_agents.policies.archives import ZIP_ERRORS
from speed_env.errors import InputError, shown

MAX_ARCHIVE_BYTES = 2 * entry_files.MAX_BYTES
MAX_MEMBERS = 100_000
"""With those that are never unpacked, such as a virtual environment."""
_TARS: dict[str, Callable[..., Any]] = {
    ".tar": open,
    ".tar.gz": gzip.open,
    ".tgz": gzip.open,
    ".tar.bz2": bz2.open,
    ".tar.xz": lzma.open,
}
SUFFIXES = (".zip", *_TARS)
_NAMES_ARE_UTF8, _ENCRYPTED = 0x800, 0x1


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], Any] | None
    """None for a folder or a link."""
    link: str = ""
    time: float = 0


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and path.is_file()


def unpack(path: Path, folder: Path) -> None:
    too_large = f"{path.name} is too large: the limit for an archive is {MAX_ARCHIVE_BYTES // 2**20} MiB"
    if path.stat().st_size > MAX_ARCHIVE_BYTES:
        raise InputError(too_large)
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                _write((_zip_member(archive, each) for each in archive.infolist()), folder)
            return
        decompressed = next(each for suffix, each in _TARS.items() if path.name.lower().endswith(suffix))
        with decompressed(path, "rb") as packed, tempfile.TemporaryFile(dir=folder) as tar:
            while data := packed.read(2**20):  # First, since a tar's headers can be of any size.
                if tar.write(data) and tar.tell() > MAX_ARCHIVE_BYTES:
                    raise InputError(too_large)
            tar.seek(0)
            unpack_tar(tar, folder)
    except InputError:
        raise
    except (*ZIP_ERRORS, tarfile.TarError, lzma.LZMAError, MemoryError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path.name} cannot be unpacked: {cause}") from None


def unpack_tar(file: IO[bytes], folder: Path) -> None:
    with tarfile.open(fileobj=file, mode="r:") as archive:
        _write((_tar_member(archive, each) for each in archive if not each.isdev()), folder)


def _tar_member(archive: tarfile.TarFile, member: tarfile.TarInfo) -> _Member:
    link = member.linkname if member.issym() else ""
    if member.islnk():
        link = posixpath.relpath(f"/{member.linkname}", posixpath.dirname(f"/{member.name}"))
    opener = functools.partial(archive.extractfile, member) if member.isfile() else None
    return _Member(member.name, max(0, member.size), opener, link, member.mtime)


def _zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> _Member:
    name = member.filename
    if not member.flag_bits & _NAMES_ARE_UTF8:
        with contextlib.suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            name = name.encode("cp437").decode()
    if name.endswith(("/", "\\")):
        return _Member(name, 0, None)
    if member.flag_bits & _ENCRYPTED:
        raise InputError("it is locked with a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("it is compressed with something other than deflate: zip it with the usual settings")
    if stat.S_ISLNK(member.external_attr >> 16):
        with archive.open(member) as link:
            return _Member(name, 0, None, link.read(entry_files.MAX_PATH_BYTES).decode())
    return _Member(
        name,
        member.file_size,
        functools.partial(archive.open, member),
        "",
        time.mktime((*member.date_time, 0, 0, -1)),
    )


def _write(all_members: Iterable[_Member], folder: Path) -> None:
    members = _wanted(list(itertools.islice(all_members, MAX_MEMBERS + 1)))
    for path, member in members.items():
        (folder / (path.parent if member.open or member.link else path)).mkdir(parents=True, exist_ok=True)
        if member.open:
            with member.open() as packed, (folder / path).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)  # It reads no more than the member declares.
            os.utime(folder / path, (member.time, member.time))
    links = {path: member.link for path, member in members.items() if member.link}
    for path, target in links.items():  # Last, so that nothing is written through one.
        (folder / path).symlink_to(target)
    for path in (path for path in links if not (folder / path).resolve().is_relative_to(folder)):
        raise InputError(f"{shown(path.as_posix())} is a link that leads outside it")


def _wanted(all_members: list[_Member]) -> dict[Path, _Member]:
    if len(all_members) > MAX_MEMBERS:
        raise InputError(f"it is too large: the limit for an archive is {MAX_MEMBERS:,} files")
    members = {parts: member for member in all_members if (parts := _parts_of(member.name))}
    marks = entry_files.ENVIRONMENT_MARKS
    environments = {name[: name.index(mark)] for name in members for mark in marks if mark in name} - {()}
    wanted = {
        name: member
        for name, member in members.items()
        if not any(map(entry_files.is_litter, name))
        and not any(name[: len(environment)] == environment for environment in environments)
    }
    parents = {name[:-1] for name in wanted}
    counted = {name: each for name, each in wanted.items() if each.open or each.link or name not in parents}
    entry_files.check_size({"/".join(name): member.size for name, member in counted.items()})
    return {Path(*name): member for name, member in counted.items()}


def _parts_of(name: str) -> tuple[str, ...]:
    if len(name) > 10 * entry_files.MAX_PATH_BYTES:
        raise InputError(f"a path in it is too long: the limit is {entry_files.MAX_PATH_BYTES} bytes")
    # Either slash parts folders. macOS takes accents apart in a name, and not in the code that opens it.
    path = PureWindowsPath(unicodedata.normalize("NFC", name))
    if (path.anchor and path.name) or any(part == ".." or PureWindowsPath(part).drive for part in path.parts):
        raise InputError(f"it holds {shown(name)}, which would lie outside it")
    if sys.platform == "win32" and any(":" in part or part.endswith((".", " ")) for part in path.parts):
        raise InputError(f"it holds {shown(name)}, which Windows would take for another file")
    return path.parts if path.name else ()
