"""The tables and the picture of docs/results.md.

The learners take hours. Each run's scores and curve are kept in learners.json: remove one to measure it anew.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from speed_agents import benchmark, evaluate, load
from speed_agents.benchmarking import BASELINES, GAMES, SEED, baselines, scores_of
from speed_agents.policies.search import Search
from speed_agents.tasks import TASKS
from speed_env.support.files import write_json
from speed_train.sweep.folder import Summary

ROOT = Path(__file__).resolve().parents[1]
MEASURED = ROOT / "benchmarks" / "learners.json"
STRETCHES = np.arange(21) * 2**19 + 1
SEEDS, LAGS_MS = (1, 2, 3), (0, 50, 100, 200)
OTHER_REFLEXES = ["lag", "random-lag", "any-reflexes"]
ROUNDS_OF_BASELINE = {
    "hard": GAMES,
    "expert": GAMES,
    "search": 10_000,
    "champion": GAMES,
    "champion-2": GAMES,
}
SPEED, RECURRENT = ["-m", "speed_play"], ROOT / "examples" / "recurrent_ppo.py"
LEARNERS = {  # The command, the file that it leaves, and the tasks.
    "speed-train": ([*SPEED, "train", "--overwrite"], "best.npz", list(TASKS)),
    "maskable-ppo": ([ROOT / "examples" / "maskable_ppo.py", "10000000"], "policy.npz", list(TASKS)),
    "gru": ([RECURRENT], "policy.onnx", ["lag", "random-lag", "memory"]),
    "gru-forgetting": ([RECURRENT, "--forget"], "policy.onnx", ["lag", "memory"]),
}


def python(*arguments: object) -> None:
    subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, env=os.environ | {"OMP_NUM_THREADS": "1"}
    )


def across_seeds(win_rates: list[float]) -> str:
    summary = Summary.of(0, 0, win_rates)
    return f"{100 * summary.win_rate:.1f} ±{100 * (summary.high - summary.win_rate):.1f}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def measure_baselines(players: list[str]) -> None:
    for player in players:
        scores = scores_of(benchmark(player, games=ROUNDS_OF_BASELINE[player]))
        write_json(BASELINES, baselines() | {player: scores})
    for player, scores in baselines().items():
        cells = (
            f"{100 * each['win_rate']:.1f} ±{50 * np.ptp(each['interval']):.1f}" for each in scores.values()
        )
        row(f"`{player}`", *cells)


def score(folder: Path, learner: str, trained_on: str, seed: int, task: str) -> float:
    (command, policy, _), name = LEARNERS[learner], f"{learner}/{trained_on}-{seed}"
    measured = json.loads(MEASURED.read_text()) if MEASURED.exists() else {}
    if name not in measured:
        run = folder / name
        if not (run / ("result.json" if learner == "speed-train" else policy)).exists():
            python(*command, "--task", trained_on, "--seed", seed, "--out", run)
        tasks = [trained_on, *OTHER_REFLEXES * (trained_on == "equal")]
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
            task: [score(folder, learner, "equal", seed, task) for seed in SEEDS] for task in OTHER_REFLEXES
        }
        row(
            f"{learner}, trained on equal",
            *(across_seeds(rates[task]) if task in rates else "" for task in TASKS),
        )


def curve_of(run: Path) -> list[float]:
    """The learner's own games, in twenty stretches, since logs differ in how often they are written."""
    is_sb3 = (run / "progress.csv").exists()
    names = ("time/total_timesteps", "rollout/success_rate") if is_sb3 else ("steps", "training_win_rate")
    with (run / ("progress.csv" if is_sb3 else "curve.csv")).open() as file:
        steps, rates = np.array([[float(each[name]) for name in names] for each in csv.DictReader(file)]).T
    return [round(float(rates[np.digitize(steps, STRETCHES) == n].mean()), 4) for n in range(1, 21)]


def draw_curves() -> None:
    measured = json.loads(MEASURED.read_text())
    figure = Figure(figsize=(10, 5.6), dpi=100, layout="constrained")
    *panels, spare = figure.subplots(2, 3, sharey=True).flat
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
        axes.set(title=task, xlim=(0, 1e7), ylim=(0.45, 0.64), xlabel="decisions")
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


def time_search() -> None:
    taken_ms = []

    class Timed(Search):
        def choose(self, view):
            started = time.perf_counter()
            move = super().choose(view)
            taken_ms.extend([1_000 * (time.perf_counter() - started)] * (len(view.moves) > 1))
            return move

    for games in (2, 1_000):  # The first compiles.
        taken_ms.clear()
        evaluate(load(Timed, reflexes="hard"), "hard", games=games, seed=SEED)
    print(
        f"search, in {len(taken_ms):,} decisions between plays: {np.mean(taken_ms):.2f} ms on average, "
        f"{np.percentile(taken_ms, 99):.2f} ms at the 99th percentile"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("baselines", "learners", "lag", "search"))
    parser.add_argument(
        "--players", nargs="*", default=list(ROUNDS_OF_BASELINE), help="baselines to measure anew"
    )
    parser.add_argument("--folder", type=Path, default=Path("runs", "results"))
    args = parser.parse_args()
    if args.part == "baselines":
        measure_baselines(args.players)
    elif args.part == "lag":
        measure_one_sided_lag(args.folder)
    elif args.part == "search":
        time_search()
    else:
        measure_learners(args.folder)
        draw_curves()
