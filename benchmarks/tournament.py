"""The speed and memory of `speed tournament`, run as a user runs it. Linux or macOS.

python benchmarks/tournament.py [scripted] [trained] [memory] [class] [node] [--scale 0.1]
"""

import argparse
import functools
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from timing import machine

STUDENT = """\
from speed_agents import Bot
from utils import FAVOURITE_PILE


class MyBot(Bot):
    def choose(self, view):
        def follow_ups(move):
            return sum(view.fits(rank, view.hand[move.slot]) for rank in view.hand)

        if self.rng.random() < {whim}:
            return self.rng.choice(view.moves)
        return max(view.moves, key=lambda move: (follow_ups(move), move.pile == FAVOURITE_PILE))
"""


@dataclass
class Run:
    rounds: int
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """Of the largest process."""
    results: dict


@functools.cache  # The long scripted run serves for memory too.
def tournament(*arguments, workers):
    with tempfile.TemporaryDirectory() as folder:
        return tournament_in(folder, *arguments, workers=workers)


def tournament_in(folder, *arguments, workers):
    command = [sys.executable, "-m", "speed_play", "tournament", *map(str, arguments)]
    command += ["--seed", "1", "--workers", str(workers), "--out", folder]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    with process.stderr:
        messages = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - started, status
    if status:
        sys.exit(messages)
    results = json.loads(Path(folder, "results.json").read_text())
    rounds = sum(pairing["games"] for pairing in results["pairings"])
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(rounds, seconds, usage.ru_utime + usage.ru_stime, peak_mb, results)


def even(games):
    return max(2, int(games) // 2 * 2)


def throughput(first, second, games, target):
    tournament(first, second, "--games", 2, workers=1)  # Compiles, if that is still to do.
    rates = []
    for workers in (1, 2):
        run = tournament(first, second, "--games", even(games), workers=workers)
        rates.append(run.rounds / run.seconds)
        goal = f"target {target:,}" if workers == 1 else f"{rates[1] / rates[0]:.2f} times one; target 1.7"
        print(
            f"{first} against {second}, {workers} worker(s): {rates[-1]:,.0f} rounds/s ({goal}); "
            f"{run.rounds:,} rounds in {run.seconds:.1f} s with start-up, {run.cpu_seconds:.1f} s of CPU"
        )


def scripted(args):
    throughput("hard", "normal@hard", 10_000_000 * args.scale, 150_000)


def trained(args):
    throughput(args.trained, args.trained, 800_000 * args.scale, 15_000)


def memory(args):
    for games in (100_000, 10_000_000 * args.scale):
        run = tournament("hard", "normal@hard", "--games", even(games), workers=1)
        print(f"memory, {run.rounds:,} rounds on 1 worker: {run.peak_mb:.0f} MB at the peak")


def classroom(args):
    def hand_in(student):
        own = Path(folder, "class", f"student{student:02}")
        own.mkdir(parents=True)
        (own / "bot.py").write_text(STUDENT.format(whim=student / 30))
        (own / "utils.py").write_text(f"FAVOURITE_PILE = {student % 2}\n")

    with tempfile.TemporaryDirectory() as folder:
        command = (Path(folder, "out"), "--class", Path(folder, "class"), "--games", even(1_000 * args.scale))
        command += ("--reflexes", "normal")
        for student in range(1, 31):
            hand_in(student)
        run = tournament_in(*command, workers=args.class_workers)
        hand_in(0)
        late = tournament_in(*command, workers=args.class_workers)
    assert not late.results["failures"], late.results["failures"][0]
    print(
        f"class of 30, {args.class_workers} worker(s): {len(run.results['pairings'])} pairings, "
        f"{run.rounds:,} rounds in {run.seconds:.0f} s; a 31st adds {late.rounds - run.rounds:,} rounds in "
        f"{late.seconds:.1f} s, {late.seconds / run.seconds:.1%} of that (target under 10%)"
    )


def node(args):
    examples, games = Path(__file__).parents[1] / "examples", even(10_000 * args.scale)
    for bot, workers in itertools.product(("javascript_bot", "c_bot", "my_bot.py"), (1, 2)):
        run = tournament(examples / bot, "hard", "--reflexes", "hard", "--games", games, workers=workers)
        print(
            f"{bot} against hard, {workers} worker(s): {run.rounds / run.seconds:,.0f} rounds/s (target 300)"
        )


PARTS = {"scripted": scripted, "trained": trained, "memory": memory, "class": classroom, "node": node}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all")
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the full number of games")
    parser.add_argument("--trained", default="champion", help="the trained player; default: %(default)s")
    parser.add_argument("--class-workers", type=int, default=2, metavar="N", help="default: %(default)s")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    sys.stdout.reconfigure(line_buffering=True)
    print(machine())
    for part in args.parts or PARTS:
        PARTS[part](args)


if __name__ == "__main__":
    main()
