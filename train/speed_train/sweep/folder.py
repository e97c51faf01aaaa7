"""The files of a sweep: its grid, its finished cells, and the tables and the plot made of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import numpy as np
from pydantic import AfterValidator, Field

from speed_agents.evaluation import mean_interval
from speed_agents.policies.policy_file import save_policy
from speed_env.errors import InputError
from speed_env.reflexes import Reflexes, first_of
from speed_env.rules import MAX_TIME_MS
from speed_env.support.files import write_json
from speed_env.support.formats import Format
from speed_env.support.schemas import Schema, parsed
from speed_env.support.spreadsheets import write_csv
from speed_train.learning.config import RunSeed, Share, within
from speed_train.runs.folders import TrainingFolder, read_json
from speed_train.sweep.cells import Cell, CellResult

MAX_CELLS = 10_000
_Value = TypeVar("_Value")
_Axis = Annotated[list[_Value], Field(min_length=1), AfterValidator(lambda values: sorted(set(values)))]
_Lag = Annotated[float, within(0, MAX_TIME_MS), AfterValidator(lambda lag: Reflexes(0, lag_ms=lag).lag_ms)]


class Grid(Schema):
    delays: _Axis[Annotated[int, within(0, MAX_TIME_MS)]]
    lags: _Axis[_Lag] = Field([])  # Version 1 has no lags but that of its reflexes.
    seeds: _Axis[RunSeed]

    @classmethod
    def of(cls, delays: object, lags: object, seeds: object) -> "Grid":
        grid = parsed(cls, {"delays": delays, "lags": lags, "seeds": seeds})
        if (cells := len(grid.delays) * len(grid.lags) * len(grid.seeds)) > MAX_CELLS:
            raise InputError(f"this sweep has {cells:,} cells, and the limit is {MAX_CELLS:,}")
        return grid

    @property
    def cells(self) -> list[Cell]:
        """Seed by seed, so that a sweep that is stopped early has a whole curve."""
        return [Cell(delay, lag, seed) for seed in self.seeds for lag in self.lags for delay in self.delays]


class Row(Schema):
    """A finished cell."""

    delay_ms: int
    seed: int
    reflexes: str
    opponent: str
    opponent_reflexes: str
    steps: int
    games: int
    wins: int
    losses: int
    draws: int
    win_rate: Share
    low: Share
    high: Share
    evaluation_seed: int
    lag_ms: _Lag = 0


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
        return cls(delay_ms, len(win_rates), *mean_interval(win_rates), lag_ms)


class SweepFolder(TrainingFolder):
    format = Format("speed-sweep", "sweep", 3, version_key="format_version")
    home = Path("sweeps")
    made = ("sweep.png", "results.csv", "summary.csv", "cells", "grid.json")

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.plot, self.results, self.summary, self.cells, self.grid = self._files[:5]

    def save_cell(self, cell: Cell, trained: CellResult) -> Row:
        """The row is written last: it is what marks the cell as done."""
        result = trained.result
        row = Row(
            **cell._asdict(),
            **{name: getattr(result, name) for name in ("games", "wins", "losses", "draws", "win_rate")},
            reflexes=str(result.reflexes),
            opponent=result.opponent,
            opponent_reflexes=str(result.opponent_reflexes),
            steps=trained.steps,
            low=result.interval[0],
            high=result.interval[1],
            evaluation_seed=result.seed,
        )
        self.cells.mkdir(exist_ok=True)
        save_policy(self.cells / f"{cell}.npz", trained.network, first_of(result.reflexes))
        write_json(self.cells / f"{cell}.json", dict(row))
        return row

    def finished_rows(self, grid: Grid) -> dict[Cell, Row]:
        rows = {}
        for cell in grid.cells:
            if (path := self.cells / f"{cell}.json").exists():
                try:
                    row = rows[cell] = read_json(path, Row)
                    if (row.delay_ms, row.lag_ms, row.seed) != cell:
                        raise InputError(f"{path} is not the result of that cell")
                except InputError as error:
                    raise InputError(f"{error}: delete it to train the cell again") from None
        return rows

    def write_results(self, rows: dict[Cell, Row]) -> None:
        write_csv(self.results, [*Row.model_fields], ([*dict(rows[cell]).values()] for cell in sorted(rows)))

    def conclude(self, rows: dict[Cell, Row], grid: Grid, opponent: str) -> list[Summary]:
        from speed_train.runs.charts import draw_sweep

        summaries = [
            Summary.of(delay, lag, [rows[Cell(delay, lag, seed)].win_rate for seed in grid.seeds])
            for delay in grid.delays
            for lag in grid.lags
        ]
        self.write_results(rows)
        write_csv(self.summary, Summary._fields, summaries)
        points = np.array([(cell.delay_ms, cell.lag_ms, rows[cell].win_rate) for cell in sorted(rows)])
        draw_sweep(self.plot, points, np.array(summaries), opponent)
        return summaries
