"""Results in a terminal."""

import itertools
import shutil
import sys
from collections import Counter
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from speed_agents.tournament.report import wording
from speed_agents.tournament.results import Report
from speed_env.support.formats import Document
from speed_env.support.tables import print_table
from speed_env.user_text import printable, set_apart

MAX_CROSS_TABLE = 12
MAX_REASONS_SHOWN = 2
_CELL_WIDTH = 13


def tell(message: str) -> None:
    """A line for the user that is no part of the results."""
    print(printable(message), file=sys.stderr)


def print_report(report: Report) -> None:
    results, players = report.results, report.results["players"]
    _line(wording.summary(results), "bold")
    standings = [
        [wording.rank_text(each), each["short_name"], each["reflexes"], *wording.rating_of(each)]
        for each in players
    ]
    _table("", ["rank", "player", "reflexes", *wording.RATING_COLUMNS], standings, left=(1, 2))
    if wording.has_ties(results):
        _line(wording.TIES_NOTE)
    _print_pairings(results)
    for note, columns, rows in (
        (wording.STYLE_NOTE, wording.style_columns(results), wording.style_rows(report)),
        (wording.THINKING_NOTE, wording.THINKING_COLUMNS, wording.thinking_rows(report)),
    ):
        if rows:
            _table(note, ["player", *columns], [[each["short_name"], *figures] for each, figures in rows])
    _print_failures(results)
    names = wording.short_names(results)
    lines = [f"Warning: {wording.sentence(each, names)}" for each in report.notes if each.kind != "set aside"]
    for at, changes in wording.changes_by_run(report.changes)[:1]:
        lines.append(f"Changes {wording.run_time(at)}, after which only the present versions' games count:")
        lines += [f"  {set_apart(names.get(change.name, change.name))}: {change}" for change in changes]
    if lines:
        print()
    for line in lines:
        _line(line, "yellow")


def _line(text: str, style: str = "") -> None:
    Console(force_jupyter=False).print(Text(printable(text), style), soft_wrap=True)


def _table(note: str, headings: Sequence[str], rows: list[list[str]], left: Sequence[int] = (0,)) -> None:
    print(f"\n{note}\n" if note else "")
    print_table(headings, rows, left=left)


def _print_pairings(results: Document) -> None:
    players, cells = results["players"], wording.cross_table(results)
    if results["schedule"] == "gauntlet":
        rows = [
            [player["short_name"], other["short_name"], *_figures(cell)]
            for player, other in itertools.product(players, repeat=2)
            if player["is_challenger"] and (cell := cells.get((player["name"], other["name"])))
        ]
        _table("", ["player", "against", "wins %", "95% interval"], rows, left=(0, 1))
        return
    opponents = [(place, player) for place, player in enumerate(players, 1) if player["games"]]
    if len(opponents) > MAX_CROSS_TABLE:
        print(f"\nThe cross table of over {MAX_CROSS_TABLE} players is in --json and in --out's report.")
        return
    room = shutil.get_terminal_size().columns - max(len(player["short_name"]) for player in players) - 6
    per_block = max(1, room // _CELL_WIDTH) if sys.stdout.isatty() else MAX_CROSS_TABLE
    print("\nThe row's wins against the column, in %, with the 95% interval.")
    for start in range(0, len(opponents), per_block):
        block, rows = opponents[start : start + per_block], []
        for place, player in enumerate(players, 1):
            figures = (_figures(cells.get((player["name"], other["name"]))) for _, other in block)
            rates, intervals = zip(*figures, strict=True)
            rows += [[str(place), player["short_name"], *rates], ["", "", *intervals]]
        _table("", ["", "player", *(f"against {place}" for place, _ in block)], rows, left=(1,))


def _figures(cell: wording.HeadToHead | None) -> tuple[str, str]:
    return (wording.percent(cell.rate), wording.percent_range(cell.interval)) if cell else ("", "")


def _print_failures(results: Document) -> None:
    shown: Counter[str] = Counter()
    for first, alike in wording.distinct_failures(results):
        shown[first["player"]] += 1
        if shown[first["player"]] <= MAX_REASONS_SHOWN:
            print()
            _line(f"{wording.failure_heading(alike, results)}: {first['reason']}", "red")
            for line in first["traceback"].splitlines():
                print("    " + printable(line))
