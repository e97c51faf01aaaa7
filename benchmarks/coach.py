"""The coach's checks at full size, all with simulated players, and the records screen's speed.

    python benchmarks/coach.py                  # all four parts, in about ten minutes of one core
    python benchmarks/coach.py fit records      # some of: advice, fit, even, records

A run is one simulated player's games from an empty record. The seeds are fixed.
"""

import argparse
import os
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))  # The simulated players live with the tests.
os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy", PYGAME_HIDE_SUPPORT_PROMPT="1")

from timing import machine

from speed_env.reflexes import Reflexes
from speed_play.coach.advice import GAMES_POOLED, advise
from speed_play.coach.fit import GAMES_FITTED, fit_me
from speed_play.storage.database import FILE_NAME
from speed_play.storage.records import Records
from speed_play.window.game_options import free_game
from tests.play.coach import trials
from tests.play.coach.people import Person, long_tailed, play
from tests.play.window.driver import Driver

EVEN_GAMES = 15
STORED_GAMES = 10_000


def advice(runs: int) -> None:
    print(f"Advice: 800 ms against Normal, {runs} runs a row, reviewed after each of {GAMES_POOLED} games")
    print(f"{'weakness':12}{'player':8}{'named at 10':>13}{'at 25':>8}{'first named':>13}{'ever wrong':>12}")
    for weakness in ("right pile", "king-ace", "flips", None):
        for scans in (False, True):
            person, count = Person(long_tailed(800), weakness, scans=scans), runs * (1 if weakness else 3)
            histories = []
            for run in range(count):
                games = trials.chances(person, "normal", GAMES_POOLED, run)
                histories.append([advise(games[:end]).weakness for end in range(1, len(games) + 1)])
            wrong = sum(any(named not in (weakness, None) for named in history) for history in histories)
            cells = ["", "", ""]
            if weakness:
                firsts = [[*history, weakness].index(weakness) + 1 for history in histories]
                cells = [
                    f"{sum(history[end] == weakness for history in histories)}/{count}" for end in (9, -1)
                ]
                cells.append(f"game {statistics.median(firsts):g}")
            kind, wrongly = "scans" if scans else "picks", f"{wrong}/{count}"
            print(f"{weakness or 'none':12}{kind:8}{cells[0]:>13}{cells[1]:>8}{cells[2]:>13}{wrongly:>12}")


def fit(runs: int) -> None:
    print(f"The fit: {runs} runs a row; each number's mean error, and its worst")
    cases = [
        (long_tailed(400), "hard", "classic"),
        (long_tailed(800), "normal", "quick"),
        (long_tailed(800), "hard", "quick"),
        (long_tailed(1_500), "easy", "quick"),
        (Reflexes(800), "normal", "quick"),
    ]
    for truth, opponent, rules in cases:
        histories = [trials.chances(Person(truth), opponent, GAMES_FITTED, run, rules) for run in range(runs)]
        taken = [
            c.ms for games in histories for game in games for c in game if c.was_taken and c.cue != "chain"
        ]
        naive = statistics.fmean(taken) / truth.reaction_ms - 1
        print(f"{truth} against {rules} {opponent}; the plain mean of its reactions is out by {naive:+.1%}")
        firsts = [_first_fit(games) for games in histories]
        first_label = f"first fit, game {statistics.median(first.games for first in firsts):g}"
        for label, fits in ((first_label, firsts), (f"game {GAMES_FITTED}", map(fit_me, histories))):
            errors = [_errors(each.reflexes, truth) for each in fits]
            cells = [
                f"{name} {statistics.fmean(column):+.1%} ({max(map(abs, column)):.1%})"
                for name, column in zip(
                    ("reaction", "chain", "jitter"), zip(*errors, strict=True), strict=True
                )
            ]
            times, everything = (sum(max(map(abs, row[:end])) <= 0.05 for row in errors) for end in (2, 3))
            print(f"  {label:22}{'  '.join(cells)}  within 5%: times {times}/{runs}, all {everything}/{runs}")


def _first_fit(games):
    return next(found for end in range(1, len(games) + 1) if (found := fit_me(games[:end])).reflexes)


def _errors(found: Reflexes, truth: Reflexes) -> tuple[float, float, float]:
    return (
        found.reaction_ms / truth.reaction_ms - 1,
        found.chain_ms / (truth.chain_ms or truth.reaction_ms) - 1,
        found.jitter / truth.jitter - 1,
    )


def even(runs: int) -> None:
    print(f"Adaptive: the win rate at the speed reached, {runs} runs a row")
    print(f"{'player':48}{'rules':9}{'after 3':>16}{f'after {EVEN_GAMES}':>16}{'in 45-55%':>11}")
    # The level's constants were chosen on runs below 100, which therefore cannot judge it.
    both_reflexes = [make(ms) for make in (Reflexes, long_tailed) for ms in (400, 800, 1_500)]
    for reflexes, rules in [
        *((reflexes, "quick") for reflexes in both_reflexes),
        (long_tailed(800), "classic"),
    ]:
        speeds = [trials.even_speeds(Person(reflexes), EVEN_GAMES, 100 + run, rules) for run in range(runs)]
        rates = [
            [trials.true_win_rate(Person(reflexes), each[end], rules) for each in speeds] for end in (2, -1)
        ]
        _print_even(str(reflexes), rules, rates)
    for weakness in ("right pile", "king-ace"):
        person = Person(long_tailed(800), weakness)
        speeds = [trials.even_speeds(person, EVEN_GAMES, 100 + run)[-1] for run in range(runs)]
        wins = [trials.played_win_rate(person, ms, 100, 100 + run) for run, ms in enumerate(speeds)]
        print(f"800 ms, weak at {weakness}: wins {statistics.fmean(wins):.1%} of {100 * runs:,} more games")


def _print_even(name: str, rules: str, rates: list[list[float]]) -> None:
    spans = [f"{statistics.fmean(each):.0%} ({min(each):.0%}-{max(each):.0%})" for each in rates]
    inside = f"{sum(0.45 <= rate <= 0.55 for rate in rates[-1])}/{len(rates[-1])}"
    print(f"{name:48}{rules:9}{spans[0]:>16}{spans[1]:>16}{inside:>11}")


def records(runs: int) -> None:
    print(f"The records screen at 1920x1080 with {STORED_GAMES:,} games and their replays, in ms")
    folder = Path(os.environ["SPEED_DATA_DIR"])
    _fill(folder)
    clicks = {"Records": [], "Show: Progress": [], "Show: Games": [], "Game 1": []}
    with closing(Driver((1_920, 1_080))) as driver:
        for _ in range(runs):
            for name, times in clicks.items():
                at = driver.controls[name].rect.center
                driver.pointer("down", at)
                began = time.perf_counter(), time.process_time()
                driver.pointer("up", at)
                times.append((time.perf_counter() - began[0], time.process_time() - began[1]))
            driver.press("escape", "escape")
        clicks["A game's end"] = [_end_a_game(driver, seed) for seed in range(runs)]
    for name, times in clicks.items():
        wall, cpu = ([1_000 * seconds for seconds in each] for each in zip(*times, strict=True))
        print(
            f"{name:16}first {wall[0]:4.0f} (CPU {cpu[0]:3.0f})   "
            f"median {statistics.median(wall):4.0f} (CPU {statistics.median(cpu):3.0f})"
        )
    print(f"The file takes {(folder / FILE_NAME).stat().st_size / 1e6:.1f} MB")


def _end_a_game(driver: Driver, seed: int) -> tuple[float, float]:
    """The one frame that times the plays and stores the game. The learning follows in the background."""
    driver.app.start(free_game(driver.app, seed=seed))
    driver.settle()
    play(Person(long_tailed(700)), driver.game, seed)
    began = time.perf_counter(), time.thread_time()
    driver.frame()
    spent = time.perf_counter() - began[0], time.thread_time() - began[1]
    driver.settle()
    return spent


def _fill(folder: Path) -> None:
    played = trials.saved_games(Person(long_tailed(700)), "normal", 100, rules="classic")
    Records(folder, print).add(*played[0])
    games = [*zip(*random.Random(0).choices(played, k=STORED_GAMES - 1), strict=True)]
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection, connection:
        for table, rows in zip(("games", "replays"), games, strict=True):
            columns, marks = ", ".join(rows[0]._fields), ", ".join("?" * len(rows[0]))
            keyed = [row._replace(key=str(number)) for number, row in enumerate(rows)]
            connection.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", keyed)


def main() -> None:
    parts = {part.__name__: part for part in (advice, fit, even, records)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--runs", type=int, default=20, help="default: %(default)s")
    args = parser.parse_args()
    if args.runs < 1 or not set(args.parts) <= set(parts):
        parser.error(f"give at least one run, and parts from {', '.join(parts)}")
    sys.stdout.reconfigure(line_buffering=True)
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SPEED_DATA_DIR"] = folder
        for name in args.parts or parts:
            print()
            parts[name](args.runs)


if __name__ == "__main__":
    main()
