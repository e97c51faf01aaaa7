"""The SQLite file of records and settings: opening and upgrading it, and what happens when it is damaged."""

import contextlib
import itertools
import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from speed_env.errors import InputError
from speed_env.support.formats import check_version
from speed_play.storage.schema import FORMAT, TABLES_OF_VERSION_1

FILE_NAME = "records.sqlite3"
DELETED = "deleted"
"""An empty file in a profile's folder, so that no window that still has it open brings it back."""
BUSY_TIMEOUT_S = 2.0
_CORRUPTION = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

Result = TypeVar("Result")


class UnavailableError(Exception):
    """The file cannot be used just now. The message says why."""


class _DamagedError(Exception):
    """SQLite itself says so. Nothing else may move a player's records."""


class Database:
    """Each use is one short transaction on a connection of its own, so two windows can share the file."""

    def __init__(self, folder: Path, notify: Callable[[str], None] | None) -> None:
        """With nobody to `notify`, a damaged file stays where it is."""
        self.path = folder / FILE_NAME
        self._notify = notify
        self._is_checked = False

    def read(self, query: Callable[[sqlite3.Connection], Result]) -> Result:
        return self._use(query, "BEGIN")

    def write(self, change: Callable[[sqlite3.Connection], Result]) -> Result:
        return self._use(change, "BEGIN IMMEDIATE")

    def _use(self, work: Callable[[sqlite3.Connection], Result], begin: str) -> Result:
        if is_deleted(self.path.parent):
            raise UnavailableError("This profile was deleted in another window.")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            found = self._identity()
            try:
                return self._transact(work, begin)
            except _DamagedError:
                if self._notify and self._identity() == found:  # Or another window has set it aside.
                    aside = self._set_aside()
                    self._notify(f"The records were damaged, so new ones begin. The old file is {aside}")
                return self._transact(work, begin)
        except (OSError, sqlite3.Error, InputError, _DamagedError) as error:
            cause = getattr(error, "strerror", None) or error
            raise UnavailableError(f"{self.path} is left as it is: {cause}") from error

    def _transact(self, work: Callable[[sqlite3.Connection], Result], begin: str) -> Result:
        with contextlib.ExitStack() as connections:
            connection = connections.enter_context(_connect(self.path))
            try:
                if _version(connection) == 0:
                    _create(connection)
                if begin == "BEGIN" and _version(connection) < FORMAT.version:
                    # Reading upgrades a copy, so that an old file also opens on a read-only disk.
                    connection.backup(copy := connections.enter_context(_connect(":memory:")))
                    connection = copy
                connection.execute(begin)
                self._check(connection)
                result = work(connection)
                connection.execute("COMMIT")
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _CORRUPTION:
                    raise _DamagedError(error) from error
                raise
            return result

    def _check(self, connection: sqlite3.Connection) -> None:
        """The file is judged before it is upgraded, so that a slip in an upgrade is not taken for damage."""
        version = check_version("its version", _version(connection), 1, FORMAT.version)
        if not self._is_checked and connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise _DamagedError("it failed SQLite's check")
        self._is_checked = True
        if version < FORMAT.version:
            _upgrade(connection, version)

    def _identity(self) -> int | None:
        return self.path.stat().st_ino if self.path.exists() else None

    def _set_aside(self) -> Path:
        names = (self.path.with_name(f"{FILE_NAME}.damaged-{number}") for number in itertools.count(1))
        aside = next(name for name in names if not name.exists())
        self.path.rename(aside)
        with contextlib.suppress(FileNotFoundError):
            Path(f"{self.path}-journal").rename(f"{aside}-journal")
        return aside


def is_deleted(folder: Path) -> bool:
    return os.path.exists(folder / DELETED)


def _connect(path: Path | str) -> "contextlib.closing[sqlite3.Connection]":
    connection = sqlite3.connect(path, BUSY_TIMEOUT_S, isolation_level=None)
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    return contextlib.closing(connection)


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _create(connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN IMMEDIATE")
    if _version(connection) == 0:  # Another window may have come first.
        if connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            raise InputError("it has tables but no version, so it may be another program's: move it away")
        for name, columns in TABLES_OF_VERSION_1.items():
            connection.execute(f"CREATE TABLE {name} ({columns})")
        _upgrade(connection, 1)
    connection.execute("COMMIT")


def _upgrade(connection: sqlite3.Connection, version: int) -> None:
    FORMAT.upgrade(connection, version)
    connection.execute(f"PRAGMA user_version = {FORMAT.version}")
