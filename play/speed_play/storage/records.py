"""The player's results and settings. Trouble with the disk is a notice, never the end of a game."""

import contextlib
import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from speed_play.storage.database import Database, UnavailableError
from speed_play.storage.saved_games import SavedGame
from speed_play.storage.settings import Settings


class GameRecord(NamedTuple):
    """One finished game against the computer."""

    played_at: str
    """When it ended, in ISO 8601 and UTC."""
    rules: str
    """The rule set's name."""
    opponent: str
    """The player's spelling, such as `quick-easy` or `champion@400ms`."""
    result: Literal["won", "lost", "draw"]
    time_ms: int
    fastest_round_ms: int | None
    """The shortest round that the person won."""
    is_standard: bool
    """It was no practice, and had no chosen seed and no house rule but same rank, so its times count."""
    rounds_won: int = 0
    rounds_lost: int = 0
    opponent_ms: int | None = None
    """The opponent's reaction time, unless the level changed on the way."""
    reaction_ms: int | None = None
    """The median of the person's timed plays."""
    key: str = ""
    """Shared with its saved game."""
    practice: str = ""
    """Why it counts for nothing, if it does not: a `Practice`."""
    presses: int | None = None
    wrong_presses: int | None = None
    margin: int | None = None
    """The cards that the loser had left in the last round."""
    daily: str | None = None
    """The date whose deal it was, for a first try."""
    same_rank: bool = False
    listed_as: str | None = None
    """For an opponent at the person's own speed, whose spelling changes with every game."""

    @property
    def contest(self) -> "Contest":
        return Contest(self.rules, self.listed_as or self.opponent, bool(self.same_rank))


class Contest(NamedTuple):
    """What games must share for their times to be compared."""

    rules: str
    opponent: str
    same_rank: bool = False


def counted_games(games: Iterable[GameRecord]) -> list[GameRecord]:
    return [game for game in games if not game.practice]


@dataclass
class Standing:
    played: int = 0
    won: int = 0
    best_ms: int | None = None
    fastest_round_ms: int | None = None

    def count(self, game: GameRecord) -> None:
        self.played += 1
        self.won += game.result == "won"
        if game.is_standard:
            self.best_ms = _least(self.best_ms, game.time_ms if game.result == "won" else None)
            self.fastest_round_ms = _least(self.fastest_round_ms, game.fastest_round_ms)


def standings(games: Iterable[GameRecord]) -> dict[Contest, Standing]:
    """Without practice."""
    totals: dict[Contest, Standing] = {}
    for game in counted_games(games):
        totals.setdefault(game.contest, Standing()).count(game)
    return totals


def _least(first: int | None, second: int | None) -> int | None:
    return second if first is None else first if second is None else min(first, second)


def _insertion(table: str, columns: tuple[str, ...]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


@dataclass
class _Unsaved:
    games: list[GameRecord] = field(default_factory=list)
    replays: list[SavedGame] = field(default_factory=list)
    settings: dict[str, object] = field(default_factory=dict)
    seen: set[int] = field(default_factory=set)

    def write(self, connection: sqlite3.Connection) -> None:
        connection.executemany(_insertion("games", GameRecord._fields), self.games)
        connection.executemany(_insertion("replays", SavedGame._fields), self.replays)
        settings = [(name, json.dumps(value)) for name, value in self.settings.items()]
        connection.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings)
        connection.executemany("INSERT OR IGNORE INTO seen VALUES (?)", [[str(seed)] for seed in self.seen])


class Records:
    """What could not be written is held in memory, still counts, and is tried again with the next write.

    Nothing else is held, since another window may change the file. Any thread may use it.
    """

    def __init__(self, folder: Path, notify: Callable[[str], None] | None) -> None:
        self.folder = folder
        self.notify = notify or (lambda _: None)
        self.trouble = ""
        """Why the file last could not be used, until a write succeeds."""
        self._database = Database(folder, notify)
        self._unsaved, self._lock = _Unsaved(), threading.RLock()

    def settings(self) -> Settings:
        stored: dict[str, object] = {}
        with self._lock:
            for name, text in self._rows("SELECT name, value FROM settings"):
                with contextlib.suppress(ValueError, TypeError):
                    stored[name] = json.loads(text)
            return Settings.from_stored(stored | self._unsaved.settings)

    def games(self) -> list[GameRecord]:
        """Every game, oldest first."""
        with self._lock:
            rows = self._rows(f"SELECT {', '.join(GameRecord._fields)} FROM games ORDER BY id")
            return [GameRecord._make(row) for row in rows] + self._unsaved.games

    def saved_games(self) -> list[SavedGame]:
        """Oldest first. `replay_of` reads a game's replay, which is left out here."""
        columns = ("''" if name == "replay" else name for name in SavedGame._fields)
        with self._lock:
            rows = self._rows(f"SELECT {', '.join(columns)} FROM replays ORDER BY id")
            return [SavedGame._make(row) for row in rows] + self._unsaved.replays

    def replay_of(self, game: SavedGame) -> str:
        query = "SELECT replay FROM replays WHERE key = ? AND played_at = ?"
        return game.replay or next((row[0] for row in self._rows(query, game.key, game.played_at)), "")

    def has_seen(self, seed: int) -> bool:
        with self._lock:
            return seed in self._unsaved.seen or bool(
                self._rows("SELECT 1 FROM seen WHERE seed = ?", str(seed))
            )

    def note_seen(self, seed: int) -> None:
        """For the next `save`. Deleting a game does not make its deal new again."""
        with self._lock:
            self._unsaved.seen.add(seed)

    def add(self, game: GameRecord | None, saved: SavedGame | None = None) -> None:
        with self._lock:
            self._unsaved.games += [game] if game else []
            self._unsaved.replays += [saved] if saved else []
            self.save()

    def delete(self, key: str | None) -> bool:
        """One game with its replay, or with None every game. False if the file could not be changed."""

        def delete_rows(connection: sqlite3.Connection) -> None:
            self._unsaved.write(connection)
            for table in ("games", "replays"):
                connection.execute(f"DELETE FROM {table} WHERE key = coalesce(?, key)", [key])

        with self._lock:
            try:
                self._database.write(delete_rows)
            except UnavailableError as error:
                self.notify(f"Nothing was deleted. {error}")
                return False
            self._unsaved = _Unsaved()
        return True

    def remember(self, changes: Mapping[str, object]) -> None:
        """Note changed settings for the next `save`. Each has its own row, so two windows' changes merge."""
        with self._lock:
            self._unsaved.settings.update(changes)

    def save(self) -> None:
        with self._lock:
            if self._unsaved == _Unsaved():
                return
            try:
                self._database.write(self._unsaved.write)
            except UnavailableError as error:
                self._report(error)
            else:
                self._unsaved, self.trouble = _Unsaved(), ""

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        try:
            return self._database.read(lambda connection: connection.execute(query, values).fetchall())
        except UnavailableError as error:
            self._report(error)
            return []

    def _report(self, error: UnavailableError) -> None:
        if str(error) != self.trouble:
            self.trouble = str(error)
            self.notify(f"Records and settings are not being saved, but you can play on. {error}")
