"""The files of a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from speed_env.errors import InputError
from speed_env.support.formats import Format
from speed_train.learning.config import Config
from speed_train.runs.folders import TrainingFolder

RUNS = Path("runs")
RESULT = "result.json"


class RunFolder(TrainingFolder):
    format = Format("speed-run", "run", 1, version_key="format_version")

    def __init__(self, path: Path) -> None:
        self.result = path / RESULT
        self.checkpoint = path / "checkpoint.npz"
        self.best = path / "best.npz"
        self.model = path / "model.zip"
        self.policies = path / "checkpoints"
        self.tensorboard = path / "tensorboard"
        self.curve = path / "curve.csv"
        self.picture = path / "curve.png"
        saved = [self.result, self.checkpoint, self.best, self.model, self.policies]
        super().__init__(path, [*saved, self.tensorboard, self.curve, self.picture])

    def resumed_config(self, settings: Mapping[str, Any]) -> Config:
        config = super().resumed_config(settings)
        if self.best.exists() and not self.checkpoint.exists():
            raise InputError(f"{self.checkpoint} is missing, so this run cannot go on")
        return config
