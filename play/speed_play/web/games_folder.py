"""The folder of `--out`. Games that cannot be written wait in memory, and are tried again."""

import codecs
import contextlib
import csv
import os
import tempfile
from collections import deque
from collections.abc import Callable
from pathlib import Path

from speed_env.errors import InputError
from speed_env.support.background import BackgroundThread
from speed_env.support.files import locked, read_text
from speed_env.support.formats import check_version
from speed_env.support.spreadsheets import csv_text
from speed_env.user_text import printable
from speed_play.web.played_game import VERSION, PlayedGame, Row

TABLE, REPLAYS = "games.csv", "replays"
MAX_TABLE_BYTES = 256 * 2**20


class GamesFolder:
    """Writes on a thread, so that a slow disk holds up no game. With no folder it only reports."""

    def __init__(self, folder: Path | None, say: Callable[[str], None], most_unsaved: int) -> None:
        self.folder, self.kept = folder, 0
        self._say, self._most_unsaved = say, most_unsaved
        self._unsaved: deque[PlayedGame] = deque()
        self._trouble = ""
        self._held = contextlib.ExitStack()
        if folder is not None:
            with contextlib.ExitStack() as held:
                held.enter_context(locked(folder, "keeping games"))
                _check_table(folder / TABLE)
                _append(folder / TABLE, [])  # A folder that cannot be written is found out now.
                self._held = held.pop_all()
        self._thread = BackgroundThread()

    @property
    def is_overwhelmed(self) -> bool:
        return len(self._unsaved) >= self._most_unsaved

    def keep(self, game: PlayedGame) -> None:
        self._say(game.summary)
        if self.folder is not None:
            self._unsaved.append(game)
            self._thread.submit(self._save)

    def try_again(self) -> None:
        if self._trouble:
            self._thread.submit(self._save)

    def close(self) -> None:
        """What the folder will not take goes to a temporary one, or failing that to the terminal."""
        with self._held, contextlib.closing(self._thread):
            self._thread.submit(self._save).result()
        with contextlib.suppress(OSError):
            if count := len(self._unsaved):
                self._save_in(rescue := Path(tempfile.mkdtemp(prefix="speed-games-")))
                self._say(f"The {count:,} games that could not be saved are in {rescue}.")
        for game in self._unsaved:
            self._say(f"Not saved:\n{csv_text(game.rows)}{game.replay.to_json()}")

    def _save(self) -> None:
        if self.folder is None:
            return
        trouble = ""
        try:
            self._save_in(self.folder)
        except (OSError, InputError) as error:
            cure = "Close it if another program has it open." if isinstance(error, PermissionError) else ""
            cause = error.strerror if isinstance(error, OSError) else error
            where = self.folder / TABLE if cure else self.folder
            trouble = printable(f"Cannot save to {where}: {cause}. {cure}".strip())
        if trouble != self._trouble:
            self._say(
                f"{trouble} Games are held in memory until that is mended."
                if trouble
                else "Saving works again."
            )
        self._trouble = trouble

    def _save_in(self, folder: Path) -> None:
        while self._unsaved:
            game = self._unsaved[0]
            (folder / REPLAYS).mkdir(parents=True, exist_ok=True)
            game.replay.save(folder / REPLAYS / f"{game.name}.json")
            _append(folder / TABLE, game.rows)
            self._unsaved.popleft()
            self.kept += folder == self.folder


def _check_table(path: Path) -> None:
    if path.exists():
        for line in read_text(path, "table of games", MAX_TABLE_BYTES).splitlines()[1:2]:
            if (version := line.partition(",")[0].strip('"')).isdecimal() and len(version) < 10:
                check_version(f"{path}: version", int(version), 0, VERSION)


def _append(path: Path, rows: list[Row]) -> None:
    """All of the rows or none. The file starts with the mark that tells Excel that it is UTF-8."""
    with path.open("a+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        text = csv_text(rows)
        if size:
            file.seek(0)
            heading = file.readline(1_000).decode("utf-8-sig", errors="replace").splitlines()[:1]
            if list(csv.reader(heading)) != [list(Row._fields)]:
                raise InputError(f"{path} does not have the columns that Speed writes: move it away")
            file.seek(-1, os.SEEK_END)
            data = (text if file.read(1) == b"\n" else "\r\n" + text).encode()
        else:
            data = codecs.BOM_UTF8 + (",".join(Row._fields) + "\r\n" + text).encode()
        try:
            while data:
                data = data[file.write(data) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise
