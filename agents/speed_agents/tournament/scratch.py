"""Temporary folders for the copies of entries. Those that a killed command left go with the next one."""

import contextlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock

_PREFIX = "speed-scratch-"


@contextlib.contextmanager
def scratch_space() -> Iterator[Path]:
    temporary = Path(tempfile.gettempdir()).resolve()
    for lock in temporary.glob(f"{_PREFIX}*.lock"):
        with contextlib.suppress(OSError):  # It is in use.
            is_ours = not hasattr(os, "getuid") or lock.lstat().st_uid == os.getuid()
            if is_ours and os.path.isdir(folder := lock.with_suffix("")):
                with _held(folder):
                    pass
    with _held(folder := temporary / f"{_PREFIX}{secrets.token_hex(8)}"):
        folder.mkdir(mode=0o700)
        yield folder


@contextlib.contextmanager
def _held(folder: Path) -> Iterator[None]:
    """The lock is beside the folder and older than it, so that one whose lock is free has no user."""
    held = filelock.FileLock(lock := folder.with_suffix(".lock"), mode=0o600).acquire(blocking=False)
    try:
        with held:
            try:
                yield
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    finally:
        with contextlib.suppress(OSError):
            lock.unlink()


def new_folder(scratch: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=scratch)).resolve()
