"""`speed sweep --delays ... --seeds ...`: win rate against reaction and lag, with a policy for each cell."""

import argparse
import math
import re
import sys
from typing import TYPE_CHECKING

from speed_agents.commands.arguments import add_executor_arguments
from speed_agents.commands.options import number_or_text
from speed_agents.workers.executors import Workers, open_workers
from speed_env.errors import InputError
from speed_env.reflexes import DOUBTFUL_OPTION_MS, DOUBTFUL_REACTION_MS, parse_time
from speed_env.support.extras import require_extra
from speed_env.support.files import write_json
from speed_env.support.progress import progress_bar
from speed_env.support.tables import print_table
from speed_train.commands import options
from speed_train.learning.checks import LEAGUE
from speed_train.learning.config import Config
from speed_train.learning.plan import Plan
from speed_train.runs.folders import read_json
from speed_train.sweep.cells import Cell, jobs_for, train_cell

if TYPE_CHECKING:
    from speed_train.sweep.folder import Grid, Row, Summary, SweepFolder

DEFAULT_STEPS = 4_000_000
DEFAULT_DELAYS, DEFAULT_SEEDS = [150, 200, 250, 300, 400], [1, 2, 3]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    usual_delays, usual_seeds = (" ".join(map(str, each)) for each in (DEFAULT_DELAYS, DEFAULT_SEEDS))
    for name, metavar, meaning in (
        ("delays", "MS", f"the learner's reaction times (default: {usual_delays}; with --lags, its own)"),
        ("lags", "MS", "how late the learner alone sees the table (default: its own lag)"),
        ("seeds", "N", f"its seeds (default: {usual_seeds})"),
    ):
        parser.add_argument(
            f"--{name}", nargs="+", action="extend", default=[], metavar=metavar, help=meaning
        )
    options.add_folder_arguments(parser, "sweeps")
    add_executor_arguments(parser)
    options.add_settings(
        parser,
        without=("seed", *options.NOT_FOR_ONE_OPPONENT),
        opponent="the one opponent, at its own reflexes (default: hard)",
        reflexes="the reflexes that are scaled to each delay (default: init's, or the opponent's)",
        threads="for each cell (default: 1, since the workers fill the cores)",
        steps=f"decisions to train each cell for (default: {DEFAULT_STEPS:_})",
    )


def run(args: argparse.Namespace) -> int:
    from speed_train.sweep.folder import SweepFolder  # Here, since `--help` should not wait for pydantic.

    settings, is_resumed = options.lent(args, without=["seed"]), args.resume is not None
    folder, config = SweepFolder.chosen(
        settings, Config(steps=DEFAULT_STEPS, seed=0), is_resumed, args.overwrite
    )
    if len(config.opponent) > 1 or LEAGUE in config.opponent:
        raise InputError("a sweep trains and measures against one opponent, and that is not the league")
    plan = Plan.of(config)
    grid = _grid(args, plan, folder if is_resumed else None)
    require_extra("train")
    if config.device not in ("cpu", "auto") and args.scheduler is None:
        from speed_train.learning.devices import find_device

        find_device(config.device)
    with open_workers(args.workers, args.scheduler) as workers:
        folder = folder or SweepFolder.new(config)
        with folder.claimed(plan.config, is_resumed, args.overwrite):
            try:
                rows = _train_cells(folder, plan, grid, workers)
            except KeyboardInterrupt:
                return options.stopped("sweep", folder.path)
            _report(plan, folder.conclude(rows, grid, plan.against()))
    print(f"Wrote {folder.results}, {folder.summary} and {folder.plot}")
    return 0


def _grid(args: argparse.Namespace, plan: Plan, resumed: "SweepFolder | None") -> "Grid":
    from speed_train.sweep.folder import Grid

    own = plan.config.learners_reflexes[0]
    delays = _times("the delay", args.delays, DOUBTFUL_REACTION_MS)
    lags = _times("the lag", args.lags, DOUBTFUL_OPTION_MS)
    seeds = [*map(number_or_text, _parts(args.seeds))]
    if resumed:
        before = read_json(resumed.grid, Grid)
        delays, seeds = [*before.delays, *delays], [*before.seeds, *seeds]
        lags = [*(before.lags or [own.lag_ms]), *lags]
    usual_delays = [round(own.reaction_ms)] if lags else DEFAULT_DELAYS
    grid = Grid.of(delays or usual_delays, lags or [own.lag_ms], seeds or DEFAULT_SEEDS)
    Plan(grid.cells[-1].config(plan.config), plan.opponents)  # The slowest must be within the hold limit.
    return grid


def _parts(words: list[str]) -> list[str]:
    """Also as people write them: 1,000 or 1,2,3."""
    return [part for word in words for part in re.split(r",(?!0\d\d)", word) if part]


def _times(name: str, words: list[str], doubtful_below: float) -> list[int | float | str]:
    return [number_or_text(f"{parse_time(name, part.lower(), doubtful_below):g}") for part in _parts(words)]


def _train_cells(folder: "SweepFolder", plan: Plan, grid: "Grid", workers: Workers) -> dict[Cell, "Row"]:
    rows, cells = folder.finished_rows(grid), grid.cells
    write_json(folder.grid, dict(grid))
    if left := [cell for cell in cells if cell not in rows]:
        folder.plot.unlink(missing_ok=True)  # It is the sign that a sweep is finished.
    print(f"Sweeping in {folder.path}: {len(left)} of {len(cells)} cells to train", file=sys.stderr)
    print(f"{plan}; each cell sets its reaction time and lag", file=sys.stderr)
    with progress_bar(len(cells), len(rows)) as show:
        for job, trained in workers.run(train_cell, jobs_for(left, plan, workers.is_remote)):
            rows[job.cell] = folder.save_cell(job.cell, trained)
            folder.write_results(rows)
            show(len(rows), f"{job.cell} wins {trained.result.win_rate:.1%}", True)
    return rows


def _report(plan: Plan, summaries: list["Summary"]) -> None:
    print(f"Rounds won against {plan.against()}, of {plan.config.games:,} for each seed:")
    rows = [
        (
            str(Cell(each.delay_ms, each.lag_ms, 0).config(plan.config).learners_reflexes[0]),
            f"{each.win_rate:.1%}",
            str(each.seeds),
            "one seed, so no interval" if math.isnan(each.low) else f"{each.low:.1%} to {each.high:.1%}",
        )
        for each in summaries
    ]
    print_table(("reflexes", "won", "seeds", "95% interval across seeds"), rows, left=(0, 3), indent=2)
