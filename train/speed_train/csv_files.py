"""Writing a table as CSV."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from speed_env.files import write_atomically


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_field, row) for row in rows)
    write_atomically(path, text.getvalue().encode())


def _field(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else round(value, 6)
    return value
