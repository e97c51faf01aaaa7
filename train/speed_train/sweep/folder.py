"""The files of a sweep: its grid, its finished cells, and the tables and the plot made of them."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from speed_agents.policies.policy_file import save_policy
from speed_env.errors import InputError, errors_from, number, whole_number
from speed_env.reflexes import Reflexes, first_of
from speed_env.rules import MAX_TIME_MS
from speed_env.support.files import write_json
from speed_env.support.formats import Format
from speed_env.support.spreadsheets import write_csv
from speed_train.learning.config import MAX_RUN_SEED
from speed_train.runs.folders import TrainingFolder, read_json
from speed_train.sweep.cells import Cell, CellResult

MAX_CELLS = 10_000
_COLUMNS = (
    *("delay_ms", "seed", "reflexes", "opponent", "opponent_reflexes", "steps"),
    *("games", "wins", "losses", "draws", "win_rate", "low", "high", "evaluation_seed", "lag_ms"),
)


class Grid(NamedTuple):
    delays: list[int]
    lags: list[float]
    seeds: list[int]

    @classmethod
    def of(cls, delays: Any, lags: Any, seeds: Any) -> "Grid":
        if not all(isinstance(each, list) and each for each in (delays, lags, seeds)):
            raise InputError("a sweep needs delays and seeds, as in --delays 150 250 400 --seeds 1 2 3")
        grid = cls(
            sorted({whole_number("a delay in ms", delay, 0, MAX_TIME_MS) for delay in delays}),
            sorted({Reflexes(0, lag_ms=lag).lag_ms for lag in lags}),
            sorted({whole_number("a seed", seed, 0, MAX_RUN_SEED) for seed in seeds}),
        )
        if (cells := len(grid.delays) * len(grid.lags) * len(grid.seeds)) > MAX_CELLS:
            raise InputError(f"this sweep has {cells:,} cells, and the limit is {MAX_CELLS:,}")
        return grid

    @property
    def cells(self) -> list[Cell]:
        """Seed by seed, so that a sweep that is stopped early has a whole curve."""
        return [Cell(delay, lag, seed) for seed in self.seeds for lag in self.lags for delay in self.delays]


class Summary(NamedTuple):
    """The mean win rate at one delay and lag, with its 95% interval across seeds: NaN for a single one."""

    delay_ms: int
    seeds: int
    win_rate: float
    low: float
    high: float
    lag_ms: float

    @classmethod
    def of(cls, delay_ms: int, lag_ms: float, win_rates: Sequence[float]) -> "Summary":
        from scipy import stats

        count, mean = len(win_rates), float(np.mean(win_rates))
        if count == 1:
            return cls(delay_ms, count, mean, math.nan, math.nan, lag_ms)
        margin = float(stats.t.ppf(0.975, count - 1) * stats.sem(win_rates))
        return cls(delay_ms, count, mean, max(0.0, mean - margin), min(1.0, mean + margin), lag_ms)


class SweepFolder(TrainingFolder):
    format = Format("speed-sweep", "sweep", 2, version_key="format_version")
    home = Path("sweeps")
    made = ("sweep.png", "results.csv", "summary.csv", "cells", "grid.json")

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.plot, self.results, self.summary, self.cells, self.grid = self._files[:5]

    def read_grid(self, own_lag_ms: float) -> Grid:
        """Version 1 has no lags but that of its reflexes."""
        stored = read_json(self.grid)
        with errors_from(f"{self.grid} is damaged"):
            return Grid.of(stored.get("delays"), stored.get("lags", [own_lag_ms]), stored.get("seeds"))

    def write_grid(self, grid: Grid) -> None:
        write_json(self.grid, grid._asdict())

    def save_cell(self, cell: Cell, trained: CellResult) -> dict[str, Any]:
        """The row is written last: it is what marks the cell as done."""
        result = trained.result
        values = (
            *(
                cell.delay_ms,
                cell.seed,
                str(result.reflexes),
                result.opponent,
                str(result.opponent_reflexes),
                trained.steps,
            ),
            *(result.games, result.wins, result.losses, result.draws, result.win_rate, *result.interval),
            *(result.seed, cell.lag_ms),
        )
        row = dict(zip(_COLUMNS, values, strict=True))
        self.cells.mkdir(exist_ok=True)
        save_policy(self.cells / f"{cell}.npz", trained.network, first_of(result.reflexes))
        write_json(self.cells / f"{cell}.json", row)
        return row

    def finished_rows(self, grid: Grid) -> dict[Cell, dict[str, Any]]:
        rows = {}
        for cell in grid.cells:
            if (path := self.cells / f"{cell}.json").exists():
                row = rows[cell] = {"lag_ms": 0} | read_json(path)
                if row.keys() != set(_COLUMNS) or tuple(row[name] for name in Cell._fields) != cell:
                    raise InputError(
                        f"{path} is not the result of that cell: delete it to train the cell again"
                    )
                for name in ("win_rate", "low", "high"):
                    row[name] = number(f"the {name.replace('_', ' ')} in {path}", row[name], 0, 1)
        return rows

    def write_results(self, rows: dict[Cell, dict[str, Any]]) -> None:
        write_csv(self.results, _COLUMNS, ([rows[cell][name] for name in _COLUMNS] for cell in sorted(rows)))

    def conclude(self, rows: dict[Cell, dict[str, Any]], grid: Grid, opponent: str) -> list[Summary]:
        from speed_train.runs.charts import draw_sweep

        summaries = [
            Summary.of(delay, lag, [rows[Cell(delay, lag, seed)]["win_rate"] for seed in grid.seeds])
            for delay in grid.delays
            for lag in grid.lags
        ]
        self.write_results(rows)
        write_csv(self.summary, Summary._fields, summaries)
        points = np.array(
            [(cell.delay_ms, cell.lag_ms, row["win_rate"]) for cell, row in sorted(rows.items())]
        )
        draw_sweep(self.plot, points, np.array(summaries), opponent)
        return summaries
