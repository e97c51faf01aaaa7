"""`speed sweep --delays ... --seeds ...`: win rate against reaction and lag, with a policy for each cell."""

import argparse
import math
import re
import sys
from typing import Any

from speed_agents.commands.arguments import add_executor_arguments
from speed_agents.commands.options import number_or_text
from speed_agents.workers.executors import Workers, open_workers
from speed_env.errors import InputError
from speed_env.reflexes import Reflexes
from speed_env.support.extras import require_extra
from speed_env.support.numerals import milliseconds_in
from speed_env.support.progress import progress_bar
from speed_env.support.shell import speed_command
from speed_train.commands import options
from speed_train.learning.checks import LEAGUE
from speed_train.learning.config import Config
from speed_train.learning.plan import Plan
from speed_train.runs.folders import fit_for_folder_name
from speed_train.sweep.cells import Cell, CellJob, train_cell
from speed_train.sweep.folder import Grid, Summary, SweepFolder

DEFAULT_STEPS = 4_000_000
DEFAULT_DELAYS, DEFAULT_SEEDS = [150, 200, 250, 300, 400], [1, 2, 3]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, metavar, meaning, default in (
        (
            "delays",
            "MS",
            "the learner's reaction times",
            " ".join(map(str, DEFAULT_DELAYS)) + "; with --lags, its own",
        ),
        ("lags", "MS", "how late it sees the table", "its own lag"),
        ("seeds", "N", "its seeds", " ".join(map(str, DEFAULT_SEEDS))),
    ):
        parser.add_argument(
            f"--{name}", nargs="+", action="extend", metavar=metavar, help=f"{meaning} (default: {default})"
        )
    options.add_folder_arguments(parser, SweepFolder.home)
    add_executor_arguments(parser)
    options.add_settings(
        parser,
        without=("seed", *options.NOT_FOR_ONE_OPPONENT),
        opponent="the one opponent, at its own reflexes (default: hard)",
        reflexes="the reflexes that are scaled to each delay (default: the opponent's)",
        steps=f"decisions to train each cell for (default: {DEFAULT_STEPS:_})",
    )


def run(args: argparse.Namespace) -> int:
    settings = options.lent(options.given_settings(args))
    settings.pop("seed", None)  # A run's config may be lent to a sweep, whose cells have their own seeds.
    folder, config = SweepFolder.chosen(
        settings, Config(steps=DEFAULT_STEPS, seed=0), args.resume, args.overwrite
    )
    if len(config.opponent) > 1 or LEAGUE in config.opponent:
        raise InputError("a sweep trains and measures against one opponent, and that is not the league")
    plan = Plan.of(config)
    grid = _grid(args, plan.config.learners_reflexes[0], folder if args.resume is not None else None)
    _check(plan, grid, is_remote=args.scheduler is not None)
    with open_workers(args.workers, args.scheduler) as workers:
        folder = folder or SweepFolder.new(fit_for_folder_name(config.opponent[0]))
        with folder.claimed(plan.config, args.resume is not None, args.overwrite):
            try:
                rows = _train_cells(folder, plan, grid, workers)
            except KeyboardInterrupt:
                again = speed_command("sweep", "--resume", folder.path)
                print(f"Stopped; the finished cells are kept. Go on with: {again}", file=sys.stderr)
                return options.INTERRUPTED
            _report(
                folder,
                plan,
                folder.conclude(rows, grid, _opponent(plan, fit_for_folder_name(config.opponent[0]))),
            )
    return 0


def _numbers(words: list[str] | None) -> list[Any]:
    """Also as people write them: 150ms, 1,000 or 1,2,3."""
    parts = (part for word in words or [] for part in re.split(r",(?!0\d\d)", word) if part)
    return [_number(part) for part in parts]


def _grid(args: argparse.Namespace, own: Reflexes, resumed: SweepFolder | None) -> Grid:
    delays, lags, seeds = map(_numbers, (args.delays, args.lags, args.seeds))
    if resumed:
        before = resumed.read_grid(own.lag_ms)
        return Grid.of(before.delays + delays, before.lags + lags, before.seeds + seeds)
    usual_delays = [round(own.reaction_ms)] if lags else DEFAULT_DELAYS
    return Grid.of(delays or usual_delays, lags or [own.lag_ms], seeds or DEFAULT_SEEDS)


def _check(plan: Plan, grid: Grid, is_remote: bool) -> None:
    Cell(grid.delays[-1], grid.lags[-1], 0).plan(plan)  # The slowest must be within the hold limit.
    require_extra("train")
    if plan.config.device not in ("cpu", "auto") and not is_remote:
        from speed_train.learning.devices import find_device

        find_device(plan.config.device)


def _train_cells(folder: SweepFolder, plan: Plan, grid: Grid, workers: Workers) -> dict[Cell, dict[str, Any]]:
    rows, cells = folder.finished_rows(grid), grid.cells
    folder.write_grid(grid)
    if len(rows) < len(cells):
        folder.plot.unlink(missing_ok=True)  # It is the sign that a sweep is finished.
    print(
        f"Sweeping in {folder.path}: {len(cells) - len(rows)} of {len(cells)} cells to train", file=sys.stderr
    )
    jobs = (CellJob.of(cell, plan, workers.is_remote) for cell in cells if cell not in rows)
    with progress_bar(len(cells), len(rows)) as show:
        for job, trained in workers.run(train_cell, jobs):
            rows[job.cell] = folder.save_cell(job.cell, trained)
            folder.write_results(rows)
            show(len(rows), f"{job.cell} wins {trained.result.win_rate:.1%}", True)
    return rows


def _opponent(plan: Plan, name: str) -> str:
    return f"{name} ({'at the same reflexes' if plan.config.equal_reflexes else plan.opponents[0].reflexes})"


def _report(folder: SweepFolder, plan: Plan, summaries: list[Summary]) -> None:
    opponent = _opponent(plan, plan.opponents[0].name)
    print(f"Rounds won against {opponent}, of {plan.config.games:,} for each seed:")
    spellings = [
        str(Cell(each.delay_ms, each.lag_ms, 0).plan(plan).config.learners_reflexes[0]) for each in summaries
    ]
    for reflexes, each in zip(spellings, summaries, strict=True):
        spread = f"95% interval across {each.seeds} seeds {each.low:.1%} to {each.high:.1%}"
        print(
            f"  {reflexes:{max(map(len, spellings))}}  {each.win_rate:6.1%}  "
            + ("one seed, so no interval" if math.isnan(each.low) else spread)
        )
    print(f"Wrote {folder.results}, {folder.summary} and {folder.plot}")


def _number(text: str) -> int | float | str:
    time_ms = milliseconds_in(text, "ms") if text.lower().endswith("s") else None
    return number_or_text(text if time_ms is None else f"{time_ms:g}")
