"""Results in a terminal. Users' text goes in as `Text`, so it is never read as markup."""

import sys
from collections import Counter
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from speed_agents.tournament.report import wording
from speed_env.errors import printable
from speed_env.support.formats import Document

MAX_CROSS_TABLE = 12
MAX_REASONS_SHOWN = 2
_CELL_WIDTH = 13


def tell(message: str) -> None:
    """A line for the user that is no part of the results."""
    print(printable(message), file=sys.stderr)


def print_results(results: Document) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # A file or a pipe gets whole lines.
    players = results["players"]
    with console.capture() as captured:  # Rich would answer a closed pipe by exiting.
        _line(console, wording.summary(results), "bold")
        _table(
            console,
            ("reflexes", "Elo", "95% interval", "won–lost–drawn"),
            players,
            [
                (
                    player["reflexes"],
                    wording.elo_text(player),
                    wording.elo_range(player),
                    wording.record_text(player),
                )
                for player in players
            ],
        )
        _print_pairings(console, results)
        _line(console, "\n" + wording.STYLE_NOTE)
        _table(console, wording.STYLE_COLUMNS, players, [wording.style_of(player) for player in players])
        _print_failures(console, results)
        for place, warning in enumerate(results["warnings"]):
            _line(console, "\n" * (place == 0) + f"Warning: {printable(warning)}", "yellow")
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def _line(console: Console, text: str, style: str = "") -> None:
    console.print(Text(text, style), soft_wrap=True)


def _new_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)


def _table(
    console: Console, columns: Sequence[str], players: list[Document], rows: Sequence[Sequence[str]]
) -> None:
    table = _new_table()
    table.add_column("", justify="right", no_wrap=True)
    table.add_column("player", overflow="fold")
    for column in columns:
        table.add_column(column, justify="left" if column == "reflexes" else "right", overflow="fold")
    for rank, (player, row) in enumerate(zip(players, rows, strict=True), 1):
        table.add_row(str(rank), Text(printable(player["name"])), *map(Text, row))
    console.print()
    console.print(table)


def _print_pairings(console: Console, results: Document) -> None:
    players = [player for player in results["players"] if player["games"]]
    if results["schedule"] == "gauntlet":
        table = _new_table()
        for column in ("player", "against", "wins %", "95% interval"):
            table.add_column(column, justify="right" if "%" in column else "left", overflow="fold")
        for row in wording.played(results):
            names = (Text(printable(row[key])) for key in "ab")
            table.add_row(*names, wording.percent(row["win_rate"]), wording.percent_range(row["interval"]))
        console.print()
        console.print(table)
    elif len(players) > MAX_CROSS_TABLE:
        _line(
            console,
            f"\nThe cross table of over {MAX_CROSS_TABLE} players is in --json and in --out's report.",
        )
    else:
        _print_cross_table(console, results)


def _print_cross_table(console: Console, results: Document) -> None:
    players, cells = results["players"], wording.cross_table(results)
    opponents = [(rank, player) for rank, player in enumerate(players, 1) if player["games"]]
    name_width = min(max(len(player["name"]) for player in players), console.width // 3)
    per_block = max(1, (console.width - name_width - 6) // _CELL_WIDTH)
    _line(console, "\nThe row's wins against the column, in %, with the 95% interval.")
    for start in range(0, len(opponents), per_block):
        block = opponents[start : start + per_block]
        rows = [
            [_cell_text(cells.get((row["name"], other["name"]))) for _, other in block] for row in players
        ]
        _table(console, [f"against {rank}" for rank, _ in block], players, rows)


def _cell_text(cell: wording.HeadToHead | None) -> str:
    return "" if cell is None else f"{wording.percent(cell.rate)}\n{wording.percent_range(cell.interval)}"


def _print_failures(console: Console, results: Document) -> None:
    shown: Counter[str] = Counter()
    for first, alike in wording.distinct_failures(results):
        shown[first["player"]] += 1
        if shown[first["player"]] <= MAX_REASONS_SHOWN:
            _line(
                console,
                "\n" + printable(f"{wording.failure_heading(first, alike)}: {first['reason']}"),
                "red",
            )
            for line in first["traceback"].splitlines():
                _line(console, "    " + printable(line))
