"""`speed stats`: a person's results and reaction times, as text or as CSV."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from speed_agents.policy import split_spelling
from speed_env.errors import InputError, printable, shown
from speed_env.reflexes import Reflexes
from speed_env.support.clock_text import clock_text
from speed_env.support.files import profile_folder, write_atomically
from speed_env.support.saved_reflexes import more_games, read_fit
from speed_env.support.spreadsheets import csv_bytes
from speed_play.coach import daily
from speed_play.coach.advice import GAMES_POOLED, advise
from speed_play.coach.wording import duration, grounds
from speed_play.storage import profiles
from speed_play.storage.database import FILE_NAME
from speed_play.storage.ladder import RUNGS, climbed
from speed_play.storage.records import GameRecord, Records, counted_games, standings
from speed_play.storage.saved_games import chances_of

_COLUMNS = (
    *("played_at", "rules", "opponent", "opponent_ms", "result", "rounds_won", "rounds_lost"),
    *("time_ms", "fastest_round_ms", "is_standard", "reaction_ms"),
    *("practice", "presses", "wrong_presses", "margin", "daily"),
)
_PERIODS = 8
_SHORTEST_PERIOD = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--csv",
        nargs="?",
        const="-",
        metavar="FILE",
        help="write one row for each game to FILE, or to standard output",
    )
    parser.add_argument("--profile", metavar="NAME", help="default: the one that was last chosen in the game")


def run(args: argparse.Namespace) -> int:
    folder, notices = _folder_of(args.profile), list[str]()
    records = Records(folder, notices.append)
    games = records.games() if os.path.exists(folder / FILE_NAME) else []  # Looking makes no file.
    if records.trouble:
        raise InputError(f"cannot read the records: {records.trouble}")
    for notice in notices:
        print(printable(notice), file=sys.stderr)
    if args.csv is not None:
        _write_csv(games, os.path.expanduser(args.csv))
    elif games:
        _print_stats(games, records, folder)
    else:
        print("No games yet: finish one against the computer with `speed play`.")
    return 0


def _folder_of(name: str | None) -> Path:
    if name is None:
        return profile_folder()
    if profile := profiles.named(name):
        return profile.folder
    names = ", ".join(each.name for each in profiles.all_profiles())
    raise InputError(f"there is no profile {shown(name)}: choose from {printable(names)}")


def _write_csv(games: Sequence[GameRecord], target: str) -> None:
    rows = ([number, *(getattr(game, name) for name in _COLUMNS)] for number, game in enumerate(games, 1))
    data = csv_bytes(("game", *_COLUMNS), rows)
    if target == "-":
        sys.stdout.buffer.write(data)
    elif Path(target).resolve() in [(each.folder / FILE_NAME).resolve() for each in profiles.all_profiles()]:
        raise InputError(f"{target} is the records file itself: choose another name")
    else:
        write_atomically(Path(target), data)


def _print_stats(games: Sequence[GameRecord], records: Records, folder: Path) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    settings, counted = records.settings(), counted_games(games)
    if len(profiles.all_profiles()) > 1:
        print(f"Profile: {printable(profiles.Profile.of(folder, settings).name)}\n")
    if counted:
        console.print(_results(counted), "", _progress(counted), "")
    if len(games) > len(counted):
        print(f"Practice games, which are left out: {len(games) - len(counted):,}")
    print(f"Ladder: {climbed(games)} of {len(RUNGS)} beaten")
    for game in games:
        if game.daily == daily.today():
            print(daily.share_line(game))
    timed = [game for game in records.saved_games() if game.chances is not None]
    advice = advise(chances_of(timed[-GAMES_POOLED:]))
    speeds = f"{duration(settings.even_quick_ms)} in quick, {duration(settings.even_classic_ms)} in classic"
    print(f"Even: {speeds}\n@me: {printable(_me(folder))}\n{grounds(advice)}:\n{advice.sentence}")


def _results(games: Sequence[GameRecord]) -> Table:
    table = _table(("Rules", "Opponent"), ("Played", "Won", "Best time", "Fastest round"))
    for (rules, opponent), standing in sorted(standings(games).items()):
        names = (Text(printable(str(name))) for name in (rules, _brief(str(opponent))))
        times = (
            "–" if ms is None else clock_text(ms) for ms in (standing.best_ms, standing.fastest_round_ms)
        )
        table.add_row(*names, f"{standing.played:,}", f"{standing.won:,}", *times)
    return table


def _brief(spelling: str) -> str:
    """Fitted reflexes are too long for a column. The CSV has them whole."""
    name, reflexes = split_spelling(spelling)
    lag = f",lag={reflexes.lag_ms}" if reflexes and reflexes.lag_ms else ""
    return f"{name}@{reflexes.reaction_ms:g}ms{lag}" if reflexes else name


def _progress(games: Sequence[GameRecord]) -> Table:
    table = _table(("Games",), ("Win rate", "Median reaction"))
    length = max(_SHORTEST_PERIOD, -(-len(games) // _PERIODS))
    for start in range(0, len(games), length):
        period = games[start : start + length]
        times = [game.reaction_ms for game in period if game.reaction_ms]
        wins = sum(game.result == "won" for game in period)
        numbers = f"{start + 1:,}" + f"–{start + len(period):,}" * (len(period) > 1)
        table.add_row(numbers, f"{wins / len(period):.0%}", duration(median(times) if times else None))
    return table


def _table(names: Sequence[str], figures: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in names:
        table.add_column(name, overflow="fold")
    for name in figures:
        table.add_column(name, justify="right", no_wrap=True)
    return table


def _me(folder: Path) -> str:
    try:
        fit = read_fit(Reflexes, folder)
    except InputError as error:
        return str(error)
    return f"needs {more_games(fit)}" if isinstance(fit, int) else str(fit)
