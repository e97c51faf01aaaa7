"""Tables for a terminal, a pipe or a file."""

import io
import sys
from collections.abc import Container, Iterable, Sequence

from speed_env.user_text import printable, set_apart

_WIDER_THAN_ANY_TABLE = 10**7
_RULE = "─"


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], *, left: Container[int] = (0,), indent: int = 0
) -> None:
    """The columns whose places are in `left` hold names, and the others figures. `headings` may be empty.

    Every cell is shown whole and as plain text, however narrow the terminal.
    """
    from rich import box  # Here, so that a command that prints no table does not wait for the import.
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(
        box=box.SIMPLE_HEAD, show_header=bool(headings), show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    for heading in headings:
        table.add_column(Text(_writable(heading)))
    for row in rows:
        table.add_row(*(Text(_writable(cell)) for cell in row))
    for place, column in enumerate(table.columns):
        column.justify = "left" if place in left else "right"
    drawn = io.StringIO()
    console = Console(
        file=drawn,
        width=_WIDER_THAN_ANY_TABLE,
        force_terminal=False,
        force_jupyter=False,
        legacy_windows=False,
    )
    console.print(table)
    rule = _RULE if _writable(_RULE) == _RULE else "-"
    for line in filter(None, drawn.getvalue().splitlines()):
        print(" " * indent + line.rstrip().replace(_RULE, rule))


def _writable(text: str) -> str:
    """With whatever would steer a terminal, or is not in standard output's encoding, spelled out."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    line = set_apart(text) if encoding.lower().startswith("utf") else printable(text)
    return line.encode(encoding, "backslashreplace").decode(encoding)
