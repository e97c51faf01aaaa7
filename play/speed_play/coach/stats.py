"""What `speed stats` prints and exports."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from speed_agents.policy import split_at_reflexes, split_spelling
from speed_env.errors import InputError, shown
from speed_env.reflexes import ME, Reflexes
from speed_env.support.clock_text import seconds_text
from speed_env.support.files import output_path, profile_folder, write_atomically
from speed_env.support.saved_reflexes import more_games, read_fit
from speed_env.support.spreadsheets import csv_bytes
from speed_env.support.tables import print_table
from speed_env.user_text import printable
from speed_play.coach import daily
from speed_play.coach.advice import GAMES_POOLED, advise
from speed_play.coach.wording import grounds, standing_figures, time_text
from speed_play.storage import profiles
from speed_play.storage.database import FILE_NAME
from speed_play.storage.ladder import RUNGS, climbed
from speed_play.storage.opponents import EVEN
from speed_play.storage.records import GameRecord, Records, counted_games, standings
from speed_play.storage.saved_games import SavedGame, chances_of
from speed_play.storage.settings import Settings

_COLUMNS = (
    *("played_at", "rules", "opponent", "opponent_ms", "result", "rounds_won", "rounds_lost"),
    *("time_ms", "fastest_round_ms", "is_standard", "reaction_ms"),
    *("practice", "presses", "wrong_presses", "margin", "daily", "same_rank"),
)
_PERIODS = 8
_SHORTEST_PERIOD = 5


def write_csv(profile: str | None, target: str, overwrite: bool) -> None:
    """The target `-` is standard output."""
    records_files = [(each.folder / FILE_NAME).resolve() for each in profiles.all_profiles()]
    if Path(target).expanduser().resolve() in records_files:
        raise InputError(f"{target} is the records file itself: choose another name")
    path = None if target == "-" else output_path(target, overwrite)
    games, _, _ = _read(_folder_of(profile))
    rows = ([number, *(getattr(game, name) for name in _COLUMNS)] for number, game in enumerate(games, 1))
    data = csv_bytes(("game", *_COLUMNS), rows)
    if path:
        write_atomically(path, data)
    else:
        sys.stdout.buffer.write(data)


def print_stats(profile: str | None) -> None:
    games, saved, settings = _read(folder := _folder_of(profile))
    if not games:
        print("No games yet: finish one against the computer with `speed play`.")
        return
    if len(profiles.all_profiles()) > 1:
        print(f"Profile: {printable(profiles.Profile.of(folder, settings).name)}\n")
    if counted := counted_games(games):
        headings = ("Rules", "Opponent", "Played", "Won", "Best time", "Fastest round")
        print_table(headings, _results(counted), left=(0, 1))
        print()
        print_table(("Games", "Win rate", "Time for a card"), _progress(counted))
        print()
    if len(games) > len(counted):
        print(f"Practice games, which are left out: {len(games) - len(counted):,}")
    print(f"Ladder: {climbed(games)} of {len(RUNGS)} beaten")
    for game in games:
        if game.daily == daily.today():
            print(daily.share_line(game))
    advice = advise(chances_of(saved, last=GAMES_POOLED))
    speeds = ", ".join(f"{seconds_text(ms)} in {rule_set}" for rule_set, ms in settings.even_ms.items())
    print(f"Adaptive: {speeds}\n@me: {printable(_me(folder))}\n{grounds(advice)}:\n{advice.sentence}")


def _folder_of(name: str | None) -> Path:
    if name is None:
        return profile_folder()
    if profile := profiles.named(name):
        return profile.folder
    names = ", ".join(each.name for each in profiles.all_profiles())
    raise InputError(f"there is no profile {shown(name)}: choose from {printable(names)}")


def _read(folder: Path) -> tuple[list[GameRecord], list[SavedGame], Settings]:
    if not os.path.exists(folder / FILE_NAME):  # Looking makes no file.
        return [], [], Settings()
    notices: list[str] = []
    records = Records(folder, notices.append)
    found = records.games(), records.saved_games(), records.settings()
    if records.trouble:
        raise InputError(f"cannot read the records: {records.trouble}")
    for notice in notices:
        print(printable(notice), file=sys.stderr)
    return found


def _results(games: Sequence[GameRecord]) -> Iterator[list[str]]:
    for (rules, opponent, same_rank), standing in sorted(standings(games).items()):
        contest = [f"{rules}, same rank" if same_rank else str(rules), _brief(str(opponent))]
        yield [*contest, *standing_figures(standing), time_text(standing.fastest_round_ms)]


def _brief(spelling: str) -> str:
    """Fitted reflexes are too long for a column. The CSV has them whole."""
    if spelling == EVEN:
        return "Adaptive"
    if (split_at_reflexes(spelling)[1] or "").startswith(ME):
        return spelling
    name, reflexes = split_spelling(spelling)
    lag = f",lag={reflexes.lag_ms}" if reflexes and reflexes.lag_ms else ""
    return f"{name}@{reflexes.reaction_ms:g}ms{lag}" if reflexes else name


def _progress(games: Sequence[GameRecord]) -> Iterator[list[str]]:
    length = max(_SHORTEST_PERIOD, -(-len(games) // _PERIODS))
    for start in range(0, len(games), length):
        period = games[start : start + length]
        times = [game.reaction_ms for game in period if game.reaction_ms]
        wins = sum(game.result == "won" for game in period)
        numbers = f"{start + 1:,}–{start + len(period):,}" if len(period) > 1 else f"{start + 1:,}"
        yield [numbers, f"{wins / len(period):.0%}", seconds_text(median(times) if times else None)]


def _me(folder: Path) -> str:
    try:
        fit = read_fit(Reflexes, folder)
    except InputError as error:
        return str(error)
    return f"needs {more_games(fit)}" if isinstance(fit, int) else str(fit)
