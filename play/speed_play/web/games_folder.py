"""The folder of `--out`: a file for each game, from its deal on. What cannot be written waits in memory."""

import contextlib
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from speed_env.errors import InputError
from speed_env.support.background import BackgroundThread
from speed_env.support.files import locked, write_atomically
from speed_env.support.formats import NewerError
from speed_env.support.spreadsheets import csv_text
from speed_env.user_text import printable
from speed_play.web.games_table import TABLE, GamesTable, rows_in
from speed_play.web.played_game import PlayedGame, Row, bytes_of, load_rows

GAMES, REPLAYS = "games", "replays"
MAX_GAMES = 100_000
_EXPORTS_SHARE = 0.05
"""Of the time, so that a long table is written less often."""


class GamesFolder:
    """Writes on a thread, so that a slow disk holds up no game. With no folder it only reports."""

    def __init__(self, folder: Path | None, say: Callable[[str], None], most_unsaved: int) -> None:
        self.folder = folder
        self.kept: set[str] = set()
        """The games of this run that are in the folder."""
        self.opening_news: list[str] = []
        self._say: Callable[[str], None] = self.opening_news.append
        self._most_unsaved = most_unsaved
        self._unsaved: dict[str, PlayedGame] = {}
        self._table = GamesTable(folder or Path())
        self._is_exported, self._next_export_at, self._trouble = False, 0.0, ""
        self._held = contextlib.ExitStack()
        if folder is not None:
            with contextlib.ExitStack() as held:
                held.enter_context(locked(folder, "keeping games"))
                self._open(folder)
                self._held = held.pop_all()
        self._say, self._thread = say, BackgroundThread()

    @property
    def is_overwhelmed(self) -> bool:
        return len(self._unsaved) >= self._most_unsaved or len(self._table) >= MAX_GAMES

    def keep(self, game: PlayedGame, is_over: bool) -> None:
        """In place of what was kept of that game before."""
        if is_over:
            self._say(game.summary)
        if self.folder is not None:
            self._thread.submit(lambda: self._take(game))

    def catch_up(self) -> None:
        """Call it every second or so."""
        if self.folder is not None and not self._is_exported and time.monotonic() >= self._next_export_at:
            self._thread.submit(self._save_and_export)

    def close(self) -> bool:
        """Says whether all is in the folder. The rest goes to a temporary one, or else to the terminal."""
        with self._held, contextlib.closing(self._thread):
            if self.folder is not None:
                self._thread.submit(self._save_and_export).result()
        if not (unsaved := list(self._unsaved.values())):
            return not self._trouble
        try:
            table = GamesTable(rescue := Path(tempfile.mkdtemp(prefix="speed-games-")))
            for game in unsaved:
                _save(game, rescue, table)
            table.write()
            self._say(
                f"The {len(unsaved):,} games that could not be saved are in {rescue}. "
                f"Copy its {GAMES} and {REPLAYS} into your folder, and the next start adds them to the table."
            )
        except OSError:
            for game in unsaved:
                self._say(f"Not saved:\n{csv_text(game.rows)}{game.replay.to_json()}")
        return False

    def _open(self, folder: Path) -> None:
        (folder / GAMES).mkdir(exist_ok=True)
        if self._table.is_foreign:
            self._migrate(folder)
        for path in sorted((folder / GAMES).glob("[!.]*.json")):
            rows = load_rows(path)
            self._table.put(rows[0].game, rows)
        self._save_and_export()

    def _migrate(self, folder: Path) -> None:
        """Under version 1 the table was all there was. Its games get their files before it is set aside."""
        games: dict[str, list[Row]] = {}
        is_old_folder = not self._table.was_ever_written
        try:
            for row in rows_in(folder / TABLE):
                if row.version == 1 and (is_old_folder or (folder / REPLAYS / f"{row.game}.json").exists()):
                    games.setdefault(row.game, []).append(row)
        except NewerError:
            raise
        except InputError as error:
            if is_old_folder:
                self._say(
                    f"The new {TABLE} lacks the games of the old one: {error}. To add them, stop the server "
                    f"and save the old table as {TABLE}, in UTF-8 with commas."
                )
        for name, rows in games.items():
            if not (path := folder / GAMES / f"{name}.json").exists():
                write_atomically(path, bytes_of(rows))

    def _take(self, game: PlayedGame) -> None:
        self._unsaved[game.name], self._is_exported = game, False
        if not self._trouble:
            with contextlib.suppress(OSError, InputError):  # The next export tries again, and reports it.
                self._save()

    def _save(self) -> None:
        assert self.folder is not None
        for game in list(self._unsaved.values()):
            _save(game, self.folder, self._table)
            self.kept.add(game.name)
            del self._unsaved[game.name]

    def _save_and_export(self) -> None:
        trouble, began = "", time.monotonic()
        try:
            self._save()
            if aside := self._table.write():
                self._say(
                    printable(f"{self._table.path} had been changed, and is set aside as {aside.name}.")
                )
        except (OSError, InputError) as error:
            cause = getattr(error, "strerror", None) or error
            trouble = printable(
                f"Cannot save to {self.folder}: {cause}. Nothing is lost, and it is tried again."
            )
        if trouble != self._trouble:
            self._say(trouble or "Saving works again.")
        self._trouble, self._is_exported = trouble, not trouble
        self._next_export_at = began + (time.monotonic() - began) / _EXPORTS_SHARE


def _save(game: PlayedGame, folder: Path, table: GamesTable) -> None:
    for name in (GAMES, REPLAYS):
        (folder / name).mkdir(parents=True, exist_ok=True)
    game.replay.save(folder / REPLAYS / f"{game.name}.json")
    write_atomically(folder / GAMES / f"{game.name}.json", bytes_of(game.rows))
    table.put(game.name, game.rows)
