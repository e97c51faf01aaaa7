"""`games.csv`, which is only ever an export. One that somebody has changed is set aside whole."""

import codecs
import csv
import hashlib
import io
import itertools
from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter

from speed_env.errors import InputError
from speed_env.support.files import read_text, write_atomically
from speed_env.support.formats import check_version
from speed_env.support.spreadsheets import csv_text
from speed_play.web.played_game import FORMAT, Row

TABLE = "games.csv"
MAX_TABLE_BYTES = 256 * 2**20
_HASHES = ".games.csv.sha256"
_HEADING = codecs.BOM_UTF8 + (",".join(Row._fields) + "\r\n").encode()  # The mark tells Excel the encoding.


class GamesTable:
    def __init__(self, folder: Path) -> None:
        self.path, self._hashes = folder / TABLE, folder / _HASHES
        self._lines: dict[str, bytes] = {}

    def __len__(self) -> int:
        return len(self._lines)

    def __contains__(self, game: str) -> bool:
        return game in self._lines

    def put(self, game: str, rows: Iterable[Row]) -> None:
        self._lines[game] = csv_text(rows).encode()

    def write(self) -> Path | None:
        """Gives the new name of a table that had been changed."""
        content, aside = _HEADING + b"".join(self._lines.values()), None
        new, old = hashlib.sha256(content).hexdigest(), self._hash_on_disk()
        ours = self._own_hashes()
        if old not in ("", new, *ours):
            aside, old = self.set_aside(), ""
        if ours[:1] != [new]:  # Both, since a kill may come before the table is replaced.
            write_atomically(self._hashes, f"{new}\n{old}\n".encode())
        if old != new:
            write_atomically(self.path, content)
        return aside

    @property
    def was_ever_written(self) -> bool:
        return self._hashes.exists()

    def set_aside(self) -> Path:
        names = (self.path.with_stem(f"games.changed-{number}") for number in itertools.count(1))
        return self.path.rename(next(name for name in names if not name.exists()))

    def _own_hashes(self) -> list[str]:
        return self._hashes.read_text("ascii", "replace").split() if self.was_ever_written else []

    def _hash_on_disk(self) -> str:
        if not self.path.exists():
            return ""
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def rows_in(path: Path) -> list[Row]:
    """It must have the form that Speed wrote."""
    try:
        table = [
            cells for cells in csv.reader(io.StringIO(read_text(path, "table", MAX_TABLE_BYTES))) if cells
        ]
    except csv.Error as error:
        raise InputError(str(error)) from None
    heading, *lines = table or [list(Row._fields)]
    if lines and (version := lines[0][0]).isdecimal() and len(version) < 10:
        check_version(f"{path}: version", int(version), 0, FORMAT.version)
    if heading != list(Row._fields):
        raise InputError("it does not have the columns that Speed wrote, between commas")
    is_text = [kind is str for kind in Row.__annotations__.values()]
    adapter, rows = TypeAdapter(Row), []
    for number, cells in enumerate(lines, 2):
        try:
            values = [cell if text or cell else None for cell, text in zip(cells, is_text, strict=True)]
            rows.append(adapter.validate_python(values))
        except ValueError:
            raise InputError(f"row {number} has a cell that Speed did not write") from None
    return rows
