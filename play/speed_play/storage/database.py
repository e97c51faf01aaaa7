"""The SQLite file of records and settings: its schema, its version, and what happens when it is damaged."""

import contextlib
import itertools
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from speed_env.errors import InputError
from speed_env.support.formats import Format

FILE_NAME = "records.sqlite3"
FORMAT = Format("speed-records", "records file", 1)
BUSY_TIMEOUT_S = 2.0

_TABLES = {
    "settings": "name TEXT PRIMARY KEY, value TEXT NOT NULL",
    "games": """
        id INTEGER PRIMARY KEY,
        played_at TEXT NOT NULL,
        rules TEXT NOT NULL,
        opponent TEXT NOT NULL,
        result TEXT NOT NULL CHECK (result IN ('won', 'lost', 'draw')),
        time_ms INTEGER NOT NULL CHECK (typeof(time_ms) = 'integer'),
        fastest_round_ms INTEGER CHECK (typeof(fastest_round_ms) IN ('integer', 'null')),
        is_standard INTEGER NOT NULL,
        rounds_won INTEGER NOT NULL DEFAULT 0 CHECK (typeof(rounds_won) = 'integer'),
        rounds_lost INTEGER NOT NULL DEFAULT 0 CHECK (typeof(rounds_lost) = 'integer'),
        opponent_ms INTEGER CHECK (typeof(opponent_ms) IN ('integer', 'null')),
        reaction_ms INTEGER CHECK (typeof(reaction_ms) IN ('integer', 'null'))
    """,
    "replays": """
        id INTEGER PRIMARY KEY,
        played_at TEXT NOT NULL,
        rules TEXT NOT NULL,
        opponent TEXT,
        result TEXT NOT NULL CHECK (result IN ('won', 'lost', 'draw', 'unfinished')),
        reaction_ms INTEGER CHECK (typeof(reaction_ms) IN ('integer', 'null')),
        replay TEXT NOT NULL,
        aided_ms TEXT NOT NULL,
        chances TEXT
    """,
}

Result = TypeVar("Result")


class UnavailableError(Exception):
    """The file cannot be used just now. The message says why."""


class _DamagedError(Exception):
    pass


class Database:
    """Each use is one short transaction on a connection of its own, so two windows can share the file."""

    def __init__(self, folder: Path, notify: Callable[[str], None]) -> None:
        self.path = folder / FILE_NAME
        self._notify = notify
        self._is_checked = False

    def read(self, query: Callable[[sqlite3.Connection], Result]) -> Result:
        return self._use(query, "BEGIN")

    def write(self, change: Callable[[sqlite3.Connection], Result]) -> Result:
        return self._use(change, "BEGIN IMMEDIATE")

    def _use(self, work: Callable[[sqlite3.Connection], Result], begin: str) -> Result:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            found = self._identity()
            try:
                return self._transact(work, begin)
            except _DamagedError:
                if self._identity() == found:  # Otherwise another window has already set it aside.
                    self._set_aside()
                return self._transact(work, begin)
        except (OSError, sqlite3.Error, _DamagedError) as error:
            raise UnavailableError(f"{self.path}: {getattr(error, 'strerror', None) or error}") from error

    def _transact(self, work: Callable[[sqlite3.Connection], Result], begin: str) -> Result:
        with contextlib.closing(
            sqlite3.connect(self.path, BUSY_TIMEOUT_S, isolation_level=None)
        ) as connection:
            connection.text_factory = lambda raw: raw.decode(errors="replace")
            try:
                if _version(connection) == 0:
                    _create(connection)
                connection.execute(begin)
                self._check(connection)
                result = work(connection)
                connection.execute("COMMIT")
            except sqlite3.DatabaseError as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                # A plain error from our own fixed statements means that a table or a column is gone.
                if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                    raise _DamagedError(error) from error
                raise
            return result

    def _check(self, connection: sqlite3.Connection) -> None:
        if (version := _version(connection)) != FORMAT.version:
            try:
                FORMAT.upgrade(connection, version)
            except InputError as error:
                raise UnavailableError(f"{self.path} is left alone: its {error}") from None
            connection.execute(f"PRAGMA user_version = {FORMAT.version}")
        if not self._is_checked and connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise _DamagedError("it failed SQLite's check")
        self._is_checked = True

    def _identity(self) -> int | None:
        return self.path.stat().st_ino if self.path.exists() else None

    def _set_aside(self) -> None:
        names = (self.path.with_name(f"{FILE_NAME}.damaged-{number}") for number in itertools.count(1))
        aside = next(name for name in names if not name.exists())
        self.path.rename(aside)
        with contextlib.suppress(FileNotFoundError):
            Path(f"{self.path}-journal").rename(f"{aside}-journal")
        self._notify(f"The records were damaged, so new ones begin. The old file is kept as {aside}")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _create(connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN IMMEDIATE")
    if _version(connection) == 0:  # Another window may have come first.
        if connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            raise _DamagedError("it holds another program's tables")
        for name, columns in _TABLES.items():
            connection.execute(f"CREATE TABLE {name} ({columns})")
        connection.execute(f"PRAGMA user_version = {FORMAT.version}")
    connection.execute("COMMIT")
