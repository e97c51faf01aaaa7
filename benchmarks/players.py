"""Simulated players at the real game: who has games counted, what Strict does, and the ladder's steps.

python benchmarks/players.py practice|strict|ladder [--games N]
"""

import argparse
import itertools
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy", PYGAME_HIDE_SUPPORT_PROMPT="1")

from scipy.stats import binomtest

from speed_agents import evaluate, load
from speed_env import Rules
from speed_play.storage.ladder import RUNGS
from speed_play.storage.opponents import Opponent
from speed_play.window.game_options import free_game
from tests.play.coach.people import long_tailed
from tests.play.window.driver import Driver
from tests.play.window.pressers import METHODS, ORDERS, Honest, Masher, play_out

ROOM_FOR_THE_SLOW = Rules.preset("quick", hold_limit_ms=10_000)
FIRST_RUNG_MS, RUNG_STEP = 2_385, 0.8025
OPPONENTS = [("quick", "easy"), ("quick", "normal"), ("quick", "hard"), ("classic", "hard")]


def share(count, total):
    low, high = binomtest(count, total).proportion_ci()
    return f"{count:,} of {total:,}: {count / total:.1%} ({100 * low:.1f}–{100 * high:.1f})"


def games_of(driver, players, count, first_seed):
    """Each game has the next of the players, and the next of the opponents."""
    tables = [(seats, *opponent) for seats in players for opponent in OPPONENTS]
    driver.app.save_game = lambda *_: None
    for seed, (seats, rules, level) in zip(range(first_seed, first_seed + count), itertools.cycle(tables)):
        driver.app.change(rules="quick" if len(seats) == 2 else rules)
        driver.app.choose(Opponent(level))
        driver.app.start(free_game(driver.app, len(seats) == 2, seed))
        driver.settle()
        yield play_out(driver, seats, seed)


def practice(driver, games):
    for gap_ms in (40, 120, 400, 1_000, 2_500):
        mashers = [[Masher(gap_ms, order, method)] for order in ORDERS for method in METHODS]
        counted = [game for game in games_of(driver, mashers, games, gap_ms * 10**6) if not game.practice]
        details = [(game.record().result, *game.judge.presses[0]) for game in counted]
        print(f"| blind, a press every {gap_ms:,} ms | {share(len(counted), games)} |", *details)
    for reaction_ms in (400, 800, 1_500):
        people = [[Honest(reaction_ms, 0.1, method)] for method in METHODS]
        kept = sum(not game.practice for game in games_of(driver, people, games, reaction_ms * 10**7))
        print(f"| honest at {reaction_ms:,} ms | {share(kept, games)} |")


def strict(driver, games):
    for reaction_ms in (500, 1_000, 1_500):
        pairs, cells = [[Masher(60, order), Honest(reaction_ms)] for order in ORDERS], []
        for is_strict in (False, True):
            driver.app.change(strict=is_strict)
            wins = sum(game.table.winner == 0 for game in games_of(driver, pairs, games, reaction_ms))
            cells.append(share(wins, games))
        print(f"| {reaction_ms:,} ms |", " | ".join(cells), "|")


def win_rate(reaction_ms, opponent, games, seed):
    person = load("normal").at(long_tailed(round(reaction_ms)))
    return evaluate(person, opponent, games=games, rules=ROOM_FOR_THE_SLOW, seed=seed).win_rate


def ladder(_, games):
    for number, (rung, above) in enumerate(itertools.zip_longest(RUNGS, RUNGS[1:])):
        ms = FIRST_RUNG_MS * RUNG_STEP**number
        rates = [f"{win_rate(ms, each.player(), 20 * games, 9):.0%}" for each in (rung, above) if each]
        print(
            f"| {rung.name} | `{rung.strategy}` | `{rung.reflexes}` | {ms:,.0f} ms |", " | ".join(rates), "|"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (practice, strict, ladder)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--games", type=int, default=480, help="for each line; default: %(default)s")
    args = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as os.environ["SPEED_DATA_DIR"]:
        driver = Driver(size=(360, 360))
        parts[args.part](driver, args.games)
        driver.close()
