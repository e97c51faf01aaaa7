"""The tables and the picture of docs/results.md. It takes hours, and keeps finished runs in --folder."""

import argparse
import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from speed_agents import benchmark, evaluate, load
from speed_agents.benchmarking import BASELINES, GAMES, SEED, baselines, scores_of
from speed_agents.tasks import TASKS
from speed_env.support.files import write_json
from speed_train.sweep.folder import Summary

ROOT = Path(__file__).resolve().parents[1]
SEEDS, LAGS_MS = (1, 2, 3), (0, 50, 100, 200)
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
    "gru-forgetting": ([RECURRENT, "--forget"], "policy.onnx", ["memory"]),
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
    command, policy, _ = LEARNERS[learner]
    run = folder / learner / f"{trained_on}-{seed}"
    if not (kept := run / f"score-{task}.json").exists():
        if not (run / ("result.json" if learner == "speed-train" else policy)).exists():
            python(*command, "--task", trained_on, "--seed", seed, "--out", run)
        write_json(kept, benchmark(run / policy, task)[task].win_rate)
    return json.loads(kept.read_text())


def measure_learners(folder: Path) -> None:
    for learner, (_, _, tasks) in LEARNERS.items():
        rates = {task: [score(folder, learner, task, seed, task) for seed in SEEDS] for task in tasks}
        row(learner, *(across_seeds(rates[task]) if task in rates else "" for task in TASKS))
    for learner in ("speed-train", "maskable-ppo"):
        rates = {
            task: [score(folder, learner, "equal", seed, task) for seed in SEEDS]
            for task in ("lag", "random-lag", "any-reflexes")
        }
        row(
            f"{learner}, trained on equal",
            *(across_seeds(rates[task]) if task in rates else "" for task in TASKS),
        )


def curve_of(run: Path) -> np.ndarray:
    is_sb3 = (run / "progress.csv").exists()
    names = ("time/total_timesteps", "rollout/success_rate") if is_sb3 else ("steps", "training_win_rate")
    with (run / ("progress.csv" if is_sb3 else "curve.csv")).open() as file:
        return np.array([[float(each[name]) for name in names] for each in csv.DictReader(file)])


def draw_curves(folder: Path) -> None:
    """The learners' own games, in twenty stretches, since their logs differ in how often they are written."""
    figure = Figure(figsize=(10, 5.6), dpi=100, layout="constrained")
    *panels, spare = figure.subplots(2, 3, sharey=True).flat
    edges = np.arange(21) * 2**19 + 1
    for axes, task in zip(panels, TASKS, strict=True):
        for colour, (learner, (_, _, tasks)) in enumerate(LEARNERS.items()):
            if task in tasks:
                curves = [curve_of(folder / learner / f"{task}-{seed}") for seed in SEEDS]
                rates = np.array(
                    [
                        [each[np.digitize(each[:, 0], edges) == n, 1].mean() for n in range(1, 21)]
                        for each in curves
                    ]
                )
                steps = np.minimum(edges[1:], 1e7)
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("baselines", "learners", "lag"))
    parser.add_argument(
        "--players", nargs="*", default=list(ROUNDS_OF_BASELINE), help="baselines to measure anew"
    )
    parser.add_argument("--folder", type=Path, default=Path("runs", "results"))
    args = parser.parse_args()
    if args.part == "baselines":
        measure_baselines(args.players)
    elif args.part == "lag":
        measure_one_sided_lag(args.folder)
    else:
        measure_learners(args.folder)
        draw_curves(args.folder)
