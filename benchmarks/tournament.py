"""The speed and memory of `speed tournament`, run as a user runs it. Linux or macOS.

python benchmarks/tournament.py [scripted] [trained] [memory] [class] [harm] [node] [--scale 0.1]
"""

import argparse
import functools
import itertools
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import harmful_entries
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


def hand_in(folder, student):
    own = Path(folder, "class", f"student{student:02}")
    own.mkdir(parents=True)
    (own / "bot.py").write_text(STUDENT.format(whim=student / 30))
    (own / "utils.py").write_text(f"FAVOURITE_PILE = {student % 2}\n")


def class_of_30(folder, args):
    """Gives the function that runs it into a results folder."""
    for student in range(1, 31):
        hand_in(folder, student)
    options = ("--class", Path(folder, "class"), "--games", even(1_000 * args.scale), "--reflexes", "normal")
    return lambda out, *more: tournament_in(Path(folder, out), *options, *more, workers=args.class_workers)


def classroom(args):
    with tempfile.TemporaryDirectory() as folder:
        play = class_of_30(folder, args)
        trusted, run = play("trusted", "--trusted"), play("out")
        size = Path(folder, "out/report.html").stat().st_size
        hand_in(folder, 0)
        late = play("out")
    assert not late.results["failures"], late.results["failures"][0]
    assert run.results == trusted.results
    print(
        f"class of 30, {args.class_workers} worker(s): {len(run.results['pairings'])} pairings, "
        f"{run.rounds:,} rounds in {run.seconds:.0f} s, {run.seconds / trusted.seconds:.2f} times the "
        f"{trusted.seconds:.0f} s of --trusted; its report has {size / 1e6:.1f} MB; a 31st adds "
        f"{late.rounds - run.rounds:,} rounds in {late.seconds:.1f} s, {late.seconds / run.seconds:.1%} "
        "of that (target under 10%)"
    )


def harm(args):
    """Both tournaments are played from the start, so that the harmful entries are there throughout."""
    os.environ[harmful_entries.VARIABLE] = "secret"
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as server:
        play = class_of_30(folder, args)
        Path(folder, "grades.csv").write_text("student01,A")
        honest = play("honest")
        for name in harmful_entries.TRESPASSERS | harmful_entries.GLUTTONS:
            harmful_entries.hand_in(name, folder, server.getsockname()[1])
        mixed = play("out")
        reached = Path(folder, "out/games.jsonl").read_text().count("REACHED")
    same = sum(row in mixed.results["pairings"] for row in honest.results["pairings"])
    print(f"with harmful entries: {same} of {len(honest.results['pairings'])} honest pairings are the same,")
    print(f"{reached} things were reached, and it took {mixed.seconds:.0f} s against {honest.seconds:.0f} s")
    for player, reason in sorted({(each["player"], each["reason"]) for each in mixed.results["failures"]}):
        print(f"  {player}: {reason}")


def node(args):
    examples, games = Path(__file__).parents[1] / "examples", even(10_000 * args.scale)
    for bot, workers in itertools.product(("javascript_bot", "c_bot", "my_bot.py"), (1, 2)):
        run = tournament(examples / bot, "hard", "--reflexes", "hard", "--games", games, workers=workers)
        print(
            f"{bot} against hard, {workers} worker(s): {run.rounds / run.seconds:,.0f} rounds/s (target 300)"
        )


PARTS = {
    "scripted": scripted,
    "trained": trained,
    "memory": memory,
    "class": classroom,
    "harm": harm,
    "node": node,
}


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
