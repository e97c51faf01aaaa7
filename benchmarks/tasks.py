"""The tables and the picture of docs/results.md.

The learners take hours. Each run's scores and curve are kept in learners.json: remove one to measure it anew.
"""

import argparse
import csv
import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from peeking import peeking_benchmark

from speed_agents import benchmark, evaluate, load
from speed_agents.benchmarking import BASELINES, GAMES, PEEKING, SEED, baselines, scores_of
from speed_agents.evaluation import mean_interval
from speed_agents.policies.search import Search, SearchAhead
from speed_agents.tasks import TASKS
from speed_env.support.files import write_json

ROOT = Path(__file__).resolve().parents[1]
MEASURED = ROOT / "benchmarks" / "learners.json"
STRETCHES = np.arange(21) * 2**19 + 1
SEEDS, LAGS_MS = (1, 2, 3), (0, 50, 100, 200)
ALSO_SCORED_ON = {"equal": ["lag", "random-lag", "any-reflexes"], "ahead": ["late"]}
SEARCHES = ("search", "search-2", PEEKING)
PLAYERS = (
    "easy",
    "hard",
    "expert",
    "expert-2",
    *SEARCHES[:2],
    "champion",
    "champion-2",
    "champion-3",
    PEEKING,
)
SPEED, RECURRENT = ["-m", "speed_play"], ROOT / "examples" / "recurrent_ppo.py"
LEARNERS = {  # The command, the file that it leaves, and the tasks.
    "speed-train": ([*SPEED, "train", "--overwrite"], "best.npz", list(TASKS)),
    "maskable-ppo": ([ROOT / "examples" / "maskable_ppo.py", "10000000"], "policy.npz", list(TASKS)),
    "gru": ([RECURRENT], "policy.onnx", ["lag", "random-lag", "memory", "late"]),
    "gru-forgetting": ([RECURRENT, "--forget"], "policy.onnx", ["lag", "memory", "late"]),
}


def python(*arguments: object) -> None:
    subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, env=os.environ | {"OMP_NUM_THREADS": "1"}
    )


def across_seeds(win_rates: list[float]) -> str:
    mean, _, high = mean_interval(win_rates)
    return f"{100 * mean:.1f} ±{100 * (high - mean):.1f}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def rounds_for(player: str, task: str) -> int:
    if player not in SEARCHES:
        return GAMES
    return 10_000 if player == "search" or TASKS[task].play_ahead else 4_000


def measure_baselines(players: list[str], tasks: list[str]) -> None:
    for player, task in itertools.product(players, tasks):
        games = rounds_for(player, task)
        result = peeking_benchmark(task, games) if player == PEEKING else benchmark(player, task, games=games)
        stored = baselines()
        scores = stored.get(player, {}) | scores_of(result)
        stored[player] = {name: scores[name] for name in TASKS if name in scores}
        write_json(BASELINES, {name: stored[name] for name in PLAYERS if name in stored})
    for player, scores in baselines().items():
        cells = (
            f"{100 * each['win_rate']:.1f} ±{50 * np.ptp(each['interval']):.1f}" for each in scores.values()
        )
        row(f"`{player}`", *cells)


def draw_baselines() -> None:
    """For the README."""
    players = {
        "easy": "any card that fits",
        "hard": "hard's own strategy",
        "expert-2": "expert-2: six rules",
        "search-2": "search-2: rollouts",
        "champion-3": "champion-3: trained",
        PEEKING: "a search that cheats",
    }
    titles = {
        "equal": "equal\na card must fit when chosen",
        "ahead": "ahead\nit need fit only on landing",
        "late": "late\nthe same, seen 100 ms late",
    }
    figure, stored = Figure(figsize=(9, 2.9), dpi=100, layout="constrained"), baselines()
    for axes, (task, title) in zip(figure.subplots(1, 3, sharey=True), titles.items(), strict=True):
        rates = np.array([stored[player][task]["win_rate"] for player in players])
        colours = ["0.75" if player == PEEKING else "C0" for player in players]
        bars = axes.barh(list(players.values()), rates - 0.5, left=0.5, color=colours)
        axes.bar_label(bars, [f"{rate:.0%}" for rate in rates], padding=3)
        axes.axvline(0.5, color="black", lw=0.6)
        axes.set(xlim=(0.24, 1), xticks=[])
        axes.set_title(title, fontsize=11)
        axes.tick_params(left=False)
        axes.spines[:].set_visible(False)
    figure.supxlabel("rounds won against the bot hard, which moves as fast; the line is a tie", fontsize=10)
    figure.savefig(ROOT / "docs" / "images" / "baselines.png")


def score(folder: Path, learner: str, trained_on: str, seed: int, task: str) -> float:
    (command, policy, _), name = LEARNERS[learner], f"{learner}/{trained_on}-{seed}"
    measured = json.loads(MEASURED.read_text()) if MEASURED.exists() else {}
    if name not in measured:
        run = folder / name
        if not (run / ("result.json" if learner == "speed-train" else policy)).exists():
            python(*command, "--task", trained_on, "--seed", seed, "--out", run)
        tasks = [trained_on, *ALSO_SCORED_ON.get(trained_on, [])]
        rates = {each: benchmark(run / policy, each)[each].win_rate for each in tasks}
        measured[name] = rates | {"curve": curve_of(run)}
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in sorted(measured.items()))
        MEASURED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return measured[name][task]


def measure_learners(folder: Path) -> None:
    for learner, (_, _, tasks) in LEARNERS.items():
        rates = {task: [score(folder, learner, task, seed, task) for seed in SEEDS] for task in tasks}
        row(learner, *(across_seeds(rates[task]) if task in rates else "" for task in TASKS))
    for learner in ("speed-train", "maskable-ppo"):
        rates = {
            task: [score(folder, learner, trained_on, seed, task) for seed in SEEDS]
            for trained_on, tasks in ALSO_SCORED_ON.items()
            for task in tasks
        }
        row(
            f"{learner}, trained at `hard` reflexes alone",
            *(across_seeds(rates[task]) if task in rates else "" for task in TASKS),
        )


def curve_of(run: Path) -> list[float]:
    """The learner's own games, in twenty stretches, since logs differ in how often they are written."""
    is_sb3 = (run / "progress.csv").exists()
    names = ("time/total_timesteps", "rollout/success_rate") if is_sb3 else ("steps", "training_win_rate")
    with (run / ("progress.csv" if is_sb3 else "curve.csv")).open() as file:
        steps, rates = np.array([[float(each[name]) for name in names] for each in csv.DictReader(file)]).T
    return [round(float(np.nanmean(rates[np.digitize(steps, STRETCHES) == n])), 4) for n in range(1, 21)]


def draw_curves() -> None:
    measured = json.loads(MEASURED.read_text())
    figure = Figure(figsize=(11, 5.6), dpi=100, layout="constrained")
    *panels, spare = figure.subplots(2, 4, sharey=True).flat
    for axes, task in zip(panels, TASKS, strict=True):
        for colour, (learner, (_, _, tasks)) in enumerate(LEARNERS.items()):
            if task in tasks:
                curves = np.array([measured[f"{learner}/{task}-{seed}"]["curve"] for seed in SEEDS])
                steps, rates = STRETCHES[1:-1], curves[:, :-1]  # The last stretch holds too few rounds.
                axes.plot(steps, rates.mean(axis=0), color=f"C{colour}", label=learner)
                axes.fill_between(
                    steps, rates.min(axis=0), rates.max(axis=0), color=f"C{colour}", alpha=0.25, lw=0
                )
        axes.axhline(0.5, color="black", lw=0.6)
        axes.set(title=task, xlim=(0, 1e7), ylim=(0.45, 0.77), xlabel="decisions")
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supylabel("training rounds won against hard")
    spare.axis("off")
    spare.legend(
        *panels[3].get_legend_handles_labels(),
        loc="center",
        frameon=False,
        title="mean and range of three seeds",
    )
    figure.savefig(ROOT / "docs" / "images" / "learning-curves.png")


def measure_one_sided_lag(folder: Path) -> None:
    sweep = folder / "lags"
    again = ["--resume"] * sweep.exists()
    python(*SPEED, "sweep", "--lags", *LAGS_MS, "--games", GAMES, "--workers", 1, "--out", sweep, *again)

    def wins(player: object, lag_ms: int) -> float:
        return evaluate(load(player, reflexes=f"hard,lag={lag_ms}"), "hard", games=GAMES, seed=SEED).win_rate

    def cells(lag_ms: int) -> list[Path]:
        return [sweep / "cells" / f"250ms{f'-lag{lag_ms}' * bool(lag_ms)}-seed{seed}.npz" for seed in SEEDS]

    row("`hard`'s strategy", *(f"{100 * wins('hard', lag):.1f}" for lag in LAGS_MS))
    row("trained without lag", *(across_seeds([wins(each, lag) for each in cells(0)]) for lag in LAGS_MS))
    row("trained at that lag", *(across_seeds([wins(each, lag) for each in cells(lag)]) for lag in LAGS_MS))


def time_search(search: type, task: str) -> None:
    taken_ms = []

    class Timed(search):
        def choose(self, view):
            started = time.perf_counter()
            move = super().choose(view)
            taken_ms.extend(
                [1_000 * (time.perf_counter() - started)] * (view.plays_ahead or len(view.moves) > 1)
            )
            return move

    for games in (2, 300):  # The first compiles.
        taken_ms.clear()
        benchmark(Timed, task, games=games)
    print(
        f"{search.__name__} on {task}, in {len(taken_ms):,} decisions: "
        f"{np.mean(taken_ms):.2f} ms on average, {np.percentile(taken_ms, 99):.2f} ms at the 99th percentile"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("baselines", "learners", "lag", "search"))
    parser.add_argument("--players", nargs="*", default=PLAYERS, help="baselines to measure anew")
    parser.add_argument("--tasks", nargs="*", default=list(TASKS), help="and on which tasks")
    parser.add_argument("--folder", type=Path, default=Path("runs", "results"))
    args = parser.parse_args()
    if args.part == "baselines":
        measure_baselines(args.players, args.tasks)
        draw_baselines()
    elif args.part == "lag":
        measure_one_sided_lag(args.folder)
    elif args.part == "search":
        time_search(Search, "equal")
        time_search(SearchAhead, "late")
    else:
        measure_learners(args.folder)
        draw_curves()
