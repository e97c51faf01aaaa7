"""Writing a table of measurements as CSV."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from speed_env.support.files import write_atomically
from speed_env.support.spreadsheets import csv_bytes


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    write_atomically(path, csv_bytes(columns, (map(_field, row) for row in rows)))


def _field(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else round(value, 6)
    return value
