"""The files of a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from speed_env.errors import InputError
from speed_env.support.formats import Format
from speed_train.learning.config import Config
from speed_train.runs.folders import TrainingFolder


class RunFolder(TrainingFolder):
    format = Format("speed-run", "run", 3, version_key="format_version")
    home = Path("runs")
    made = (
        *("result.json", "checkpoint.npz", "best.npz", "model.zip"),
        *("checkpoints", "tensorboard", "curve.csv", "curve.png"),
    )

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.result, self.checkpoint, self.best, self.model = self._files[:4]
        self.policies, self.tensorboard, self.curve, self.picture = self._files[4:8]

    def needs_init(self) -> bool:
        return not self.checkpoint.exists()

    def resumed_config(self, settings: Mapping[str, Any]) -> Config:
        config = super().resumed_config(settings)
        if self.best.exists() and not self.checkpoint.exists():
            raise InputError(f"{self.checkpoint} is missing, so this run cannot go on")
        return config
