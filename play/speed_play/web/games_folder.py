"""The folder of `--out`: a file for each game, from its deal on. What cannot be written waits in memory."""

import contextlib
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from speed_env.errors import InputError, errors_from
from speed_env.support.background import BackgroundThread
from speed_env.support.files import locked, write_atomically
from speed_env.support.formats import NewerError
from speed_env.support.spreadsheets import csv_text
from speed_env.user_text import printable
from speed_play.coach.wording import counted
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
        if self.folder is not None:
            self._thread.submit(self._export_if_due)

    def close(self) -> bool:
        """Says whether all is in the folder. The rest goes to a temporary one, or else to the terminal."""
        with self._held, contextlib.closing(self._thread):
            if self.folder is not None:
                self._thread.submit(self._save_and_export).result()
        self.kept -= self._unsaved.keys()
        if not (unsaved := list(self._unsaved.values())):
            return not self._trouble
        try:
            table = GamesTable(rescue := Path(tempfile.mkdtemp(prefix="speed-games-")))
            for game in unsaved:
                _save(game, rescue, table)
            table.write()
            self._say(
                f"{rescue} has the {counted(len(unsaved), 'game')} that could not be saved. "
                f"Copy its {GAMES} and {REPLAYS} into your folder, replacing files of the same name, "
                "and start the server again."
            )
        except OSError:
            for game in unsaved:
                self._say(f"Not saved:\n{csv_text(game.rows)}{game.replay.to_json()}")
        return False

    def _open(self, folder: Path) -> None:
        (folder / GAMES).mkdir(exist_ok=True)
        listed, why_unread = self._take_in_table(folder)
        for path in sorted((folder / GAMES).glob("[!.]*.json")):
            with errors_from("mend this file, or move it out of the folder"):
                rows = load_rows(path)
            if {row.game for row in rows} == {path.stem}:
                self._table.put(path.stem, rows)
            else:
                self._say(printable(f"{path} is passed over, since it is not named after its game."))
        if dropped := sum(name not in self._table for name in listed):
            aside = self._table.set_aside()
            self._say(
                f"The new {TABLE} leaves out {counted(dropped, 'game')} with no files. "
                f"The old one is {aside.name}."
            )
        if lost := sum(path.stem not in self._table for path in (folder / REPLAYS).glob("[!.]*.json")):
            self._say(
                f"{TABLE} lacks {counted(lost, 'game')} in {REPLAYS}.{why_unread} To add what a "
                f"table has of them, stop the server and save it as {TABLE}, in UTF-8 with commas."
            )
        self._save_and_export()

    def _take_in_table(self, folder: Path) -> tuple[list[str], str]:
        """Games that have only their rows, as all had under version 1, get files. Gives the table's games."""
        games: dict[str, dict[int, Row]] = {}
        try:
            for row in rows_in(folder / TABLE) if (folder / TABLE).exists() else ():
                games.setdefault(row.game, {}).setdefault(row.seat, row)
        except NewerError:
            raise
        except InputError as error:
            return [], f" The old table could not be read: {error}."
        taken = 0
        for name, rows in games.items():
            was_deleted = self._table.was_ever_written and not (folder / REPLAYS / f"{name}.json").exists()
            if not (was_deleted or (path := folder / GAMES / f"{name}.json").exists()):
                write_atomically(path, bytes_of(list(rows.values())))
                taken += 1
        if taken:
            self._say(f"Took in {counted(taken, 'game')} from {TABLE}.")
        return list(games), ""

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

    def _export_if_due(self) -> None:
        if time.monotonic() >= self._next_export_at and not (self._is_exported and self._table.path.exists()):
            self._save_and_export()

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
