"""CSV that opens safely in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence

from speed_env.support.text import printable


def csv_bytes(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerow(columns)
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    text = file.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Without the mark, Excel misreads UTF-8.


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text  # Text, not a formula.
