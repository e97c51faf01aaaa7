"""Results in a terminal. Users' text goes in as `Text`, so it is never read as markup."""

import itertools
import operator
import sys
from collections import Counter
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from speed_agents.tournament.report import wording
from speed_agents.tournament.results import Report
from speed_env.errors import printable
from speed_env.support.formats import Document

MAX_CROSS_TABLE = 12
MAX_REASONS_SHOWN = 2
_CELL_WIDTH = 13


def tell(message: str) -> None:
    """A line for the user that is no part of the results."""
    print(printable(message), file=sys.stderr)


def print_report(report: Report) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # A file or a pipe gets whole lines.
    results, players = report.results, report.results["players"]
    with console.capture() as captured:
        _line(console, wording.summary(results), "bold")
        figures = (operator.itemgetter("reflexes"), wording.elo_text, wording.elo_range, wording.record_text)
        rows = [[figure(player) for figure in figures] for player in players]
        columns = ("reflexes", "Elo", "95% interval", "won–lost–drawn")
        _table(console, columns, players, rows, ["rank", *map(wording.rank_text, players)])
        if wording.has_ties(results):
            _line(console, wording.TIES_NOTE)
        _print_pairings(console, results)
        _line(console, "\n" + wording.STYLE_NOTE)
        _table(console, wording.STYLE_COLUMNS, players, [wording.style_of(player) for player in players])
        timed = {
            place: each
            for place, player in enumerate(players)
            if (each := report.details[player["name"]].thinking)
        }
        if timed:
            _line(console, "\n" + wording.THINKING_NOTE)
            rows = list(map(wording.thinking_of, timed.values()))
            _table(console, wording.THINKING_COLUMNS, [players[place] for place in timed], rows)
        _print_failures(console, results)
        for place, warning in enumerate(results["warnings"]):
            _line(console, "\n" * (place == 0) + f"Warning: {printable(warning)}", "yellow")
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def _line(console: Console, text: str, style: str = "") -> None:
    console.print(Text(text, style), soft_wrap=True)


def _new_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)


def _table(
    console: Console,
    columns: Sequence[str],
    players: list[Document],
    rows: Sequence[Sequence[str]],
    labels: Sequence[str] = (),
) -> None:
    """`labels` is a column before the names, with its heading."""
    table = _new_table()
    for heading in labels[:1]:
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("player", overflow="fold")
    for column in columns:
        table.add_column(column, justify="left" if column == "reflexes" else "right", overflow="fold")
    for place, (player, row) in enumerate(zip(players, rows, strict=True), 1):
        table.add_row(*labels[place : place + 1], Text(printable(player["short_name"])), *map(Text, row))
    console.print()
    console.print(table)


def _print_pairings(console: Console, results: Document) -> None:
    players = [player for player in results["players"] if player["games"]]
    if results["schedule"] == "gauntlet":
        table = _new_table()
        for column in ("player", "against", "wins %", "95% interval"):
            table.add_column(column, justify="right" if "%" in column else "left", overflow="fold")
        cells = wording.cross_table(results)
        for player, other in itertools.product(results["players"], repeat=2):
            if player["is_challenger"] and (cell := cells.get((player["name"], other["name"]))):
                names = (Text(printable(each["short_name"])) for each in (player, other))
                table.add_row(*names, wording.percent(cell.rate), wording.percent_range(cell.interval))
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
    name_width = min(max(len(player["short_name"]) for player in players), console.width // 3)
    per_block = max(1, (console.width - name_width - 6) // _CELL_WIDTH)
    _line(console, "\nThe row's wins against the column, in %, with the 95% interval.")
    for start in range(0, len(opponents), per_block):
        block = opponents[start : start + per_block]
        rows = [
            [_cell_text(cells.get((row["name"], other["name"]))) for _, other in block] for row in players
        ]
        _table(
            console,
            [f"against {rank}" for rank, _ in block],
            players,
            rows,
            ["", *map(str, range(1, len(players) + 1))],
        )


def _cell_text(cell: wording.HeadToHead | None) -> str:
    return "" if cell is None else f"{wording.percent(cell.rate)}\n{wording.percent_range(cell.interval)}"


def _print_failures(console: Console, results: Document) -> None:
    shown: Counter[str] = Counter()
    for first, alike in wording.distinct_failures(results):
        shown[first["player"]] += 1
        if shown[first["player"]] <= MAX_REASONS_SHOWN:
            _line(
                console,
                "\n"
                + printable(
                    f"{wording.failure_heading(alike, wording.short_names(results))}: {first['reason']}"
                ),
                "red",
            )
            for line in first["traceback"].splitlines():
                _line(console, "    " + printable(line))
