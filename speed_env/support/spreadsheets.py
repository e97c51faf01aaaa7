"""CSV that opens safely in a spreadsheet."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from speed_env.support.files import write_report
from speed_env.user_text import printable


def csv_bytes(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerow(columns)
    text = file.getvalue() + csv_text(rows)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Without the mark, Excel misreads UTF-8.


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    return file.getvalue()


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text  # Text, not a formula.


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Measurements, to six decimals."""
    write_report(path, csv_bytes(columns, (map(_rounded, row) for row in rows)))


def _rounded(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else round(value, 6)
    return value
