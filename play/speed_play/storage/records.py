"""The player's results and settings. Trouble with the disk is a notice, never the end of a game."""

import contextlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from speed_play.storage.database import Database, UnavailableError
from speed_play.storage.saved_games import SavedGame
from speed_play.storage.settings import Settings

REPLAYS_KEPT = 500
"""Of games that the coach learns from, and as many others, so that practice pushes none of those out."""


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
    """It was no practice, and had no house rules or chosen seed, so its times count."""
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


def standings(games: Iterable[GameRecord]) -> dict[tuple[str, str], Standing]:
    """The totals for each rule set and opponent, without practice."""
    totals: dict[tuple[str, str], Standing] = {}
    for game in counted_games(games):
        totals.setdefault((game.rules, game.opponent), Standing()).count(game)
    return totals


def _least(first: int | None, second: int | None) -> int | None:
    return second if first is None else first if second is None else min(first, second)


def _insertion(table: str, columns: tuple[str, ...]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


class Records:
    """What could not be written is held in memory, still counts, and is tried again with the next write."""

    def __init__(self, folder: Path, notify: Callable[[str], None] | None) -> None:
        self._database = Database(folder, notify)
        self._notify = notify or (lambda _: None)
        self.trouble = ""
        """Why the file last could not be used, until a write succeeds."""
        self._unsaved_games: list[GameRecord] = []
        self._unsaved_replays: list[SavedGame] = []
        self._unsaved_settings: dict[str, object] = {}

    def settings(self) -> Settings:
        stored: dict[str, object] = {}
        for name, text in self._rows("SELECT name, value FROM settings"):
            with contextlib.suppress(ValueError, TypeError):
                stored[name] = json.loads(text)
        return Settings.from_stored(stored | self._unsaved_settings)

    def games(self) -> list[GameRecord]:
        """Every game, oldest first."""
        rows = self._rows(f"SELECT {', '.join(GameRecord._fields)} FROM games ORDER BY id")
        return [GameRecord._make(row) for row in rows] + self._unsaved_games

    def saved_games(self) -> list[SavedGame]:
        """The games that still have their replays, oldest first."""
        rows = self._rows(f"SELECT {', '.join(SavedGame._fields)} FROM replays ORDER BY id")
        return [SavedGame._make(row) for row in rows] + self._unsaved_replays

    def add(self, game: GameRecord | None, saved: SavedGame | None = None) -> None:
        self._unsaved_games += [game] if game else []
        self._unsaved_replays += [saved] if saved else []
        self.save()

    def delete(self, key: str | None) -> bool:
        """One game with its replay, or with None every game. False if the file could not be changed."""

        def delete_rows(connection: sqlite3.Connection) -> None:
            for table in ("games", "replays"):
                connection.execute(f"DELETE FROM {table} WHERE key = coalesce(?, key)", [key])

        try:
            self._database.write(delete_rows)
        except UnavailableError as error:
            self._notify(f"Nothing was deleted. {error}")
            return False
        self._unsaved_games = [game for game in self._unsaved_games if key not in (None, game.key)]
        self._unsaved_replays = [game for game in self._unsaved_replays if key not in (None, game.key)]
        return True

    def remember(self, changes: Mapping[str, object]) -> None:
        """Note changed settings for the next `save`. Each has its own row, so two windows' changes merge."""
        self._unsaved_settings.update(changes)

    def save(self) -> None:
        if not (self._unsaved_games or self._unsaved_replays or self._unsaved_settings):
            return
        try:
            self._database.write(self._write_unsaved)
        except UnavailableError as error:
            self._report(error)
        else:
            self._unsaved_games, self._unsaved_replays, self._unsaved_settings = [], [], {}
            self.trouble = ""

    def _write_unsaved(self, connection: sqlite3.Connection) -> None:
        connection.executemany(_insertion("games", GameRecord._fields), self._unsaved_games)
        connection.executemany(_insertion("replays", SavedGame._fields), self._unsaved_replays)
        for kind in ("chances IS NULL", "chances IS NOT NULL"):
            too_old = f"SELECT id FROM replays WHERE {kind} ORDER BY id DESC LIMIT -1 OFFSET ?"
            connection.execute(f"DELETE FROM replays WHERE id IN ({too_old})", [REPLAYS_KEPT])
        settings = [(name, json.dumps(value)) for name, value in self._unsaved_settings.items()]
        connection.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings)

    def _rows(self, query: str) -> list[sqlite3.Row]:
        try:
            return self._database.read(lambda connection: connection.execute(query).fetchall())
        except UnavailableError as error:
            self._report(error)
            return []

    def _report(self, error: UnavailableError) -> None:
        if str(error) != self.trouble:
            self.trouble = str(error)
            self._notify(f"Records and settings are not being saved, but you can play on. {error}")
