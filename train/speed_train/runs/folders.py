"""What the folders of runs and of sweeps share: none is overwritten unasked, or used by two processes."""

import contextlib
import itertools
import os
import platform
import re
import shutil
import warnings
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from speed_agents.policies.spelling import Spelling
from speed_env.errors import InputError, errors_from
from speed_env.support.files import locked, read_text, write_atomically, write_json
from speed_env.support.formats import Format, parse_json
from speed_train.learning.config import Config, differences
from speed_train.learning.config_file import read_settings, to_toml
from speed_train.learning.start import new_config

MAX_JSON_BYTES = 2**20
_PACKAGES = ("speed-card-game", "stable-baselines3", "sb3-contrib", "torch", "numpy", "numba", "gymnasium")


class TrainingFolder:
    format: Format
    home: Path
    """Where new ones are made."""
    made: tuple[str, ...]
    """What the work writes, in the order in which `begin` clears it. Only finished work has the first."""

    def __init__(self, path: Path) -> None:
        self.path, self.kind = path, self.format.kind
        self.config, self.versions = path / "config.toml", path / "versions.json"
        self._files = [*(path / name for name in self.made), self.config, self.versions]

    @classmethod
    def new(cls, name: str) -> Self:
        """The first free of `name-1`, `name-2` and so on, made at once so that no other process takes it."""
        cls.home.mkdir(exist_ok=True)
        for number in itertools.count(1):
            with contextlib.suppress(FileExistsError):
                (path := cls.home / f"{name}-{number}").mkdir()
                break
        return cls(path)

    @classmethod
    def last_unfinished(cls) -> Path:
        folders = [config.parent for config in cls.home.glob("*/config.toml")]
        if not (unfinished := [folder for folder in folders if not (folder / cls.made[0]).exists()]):
            raise InputError(
                f"nothing in {cls.home.absolute()} is unfinished: name a folder with --resume FOLDER"
            )
        return max(unfinished, key=lambda folder: folder.stat().st_mtime)

    @classmethod
    def chosen(
        cls, settings: Mapping[str, Any], defaults: Config, resume: str | None, overwrite: bool
    ) -> tuple[Self | None, Config]:
        """The folder to resume or the one that the user named, if any, and the config to use in it.

        `resume` is empty for the folder that `out` names, or else the last unfinished one.
        """
        if (
            resume
            and (out := settings.get("out"))
            and Path(out).expanduser().resolve() != Path(resume).expanduser().resolve()
        ):
            warnings.warn(
                f"a resumed {cls.format.kind} stays in {resume}, and does not go to {out}", stacklevel=2
            )
        named, settings = resume or settings.get("out"), {k: v for k, v in settings.items() if k != "out"}
        folder = cls(Path(os.path.expanduser(named))) if named else None
        if resume is not None:
            folder = folder or cls(cls.last_unfinished())
            return folder, folder.resumed_config(settings)
        config = new_config(defaults, settings)
        if folder:
            folder.check_free(overwrite)
            folder.check_spares(config)
        return folder, config

    @contextlib.contextmanager
    def claimed(self, config: Config, is_resumed: bool, overwrite: bool) -> Iterator[None]:
        with locked(self.path, "training"):
            if not is_resumed:
                self.check_free(overwrite)  # Again: another process may have come and gone meanwhile.
                self.begin(config)
            yield

    def is_in_use(self) -> bool:
        """The versions are written first and cleared last, so they mark the folder as ours."""
        try:
            return read_json(self.versions).get("format") == self.format.name
        except InputError:
            return False

    def check_free(self, overwrite: bool) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file, and a {self.kind} needs a folder: choose another --out")
        if not self.is_in_use():
            if taken := [file.name for file in self._files if file.exists()]:
                raise InputError(
                    f"{self.path} is no {self.kind}, and has its own {taken[0]}: choose another --out"
                )
        elif not overwrite:
            raise InputError(
                f"{self.path} already holds a {self.kind}: go on with --resume, replace it with --overwrite, "
                "or choose another --out"
            )

    def check_spares(self, config: Config) -> None:
        """Refuse to clear away a file that the work needs."""
        needed = [("the opponent", each) for each in config.opponent] + [
            ("the policy to start from", config.init or "")
        ]
        for role, spelling in needed:
            parsed = Spelling.parse(spelling)
            path = Path(parsed.source).resolve()
            if parsed.suffix and any(path.is_relative_to(file.resolve()) for file in self._files):
                raise InputError(f"{role} {path} would be overwritten: choose another --out")

    def begin(self, config: Config) -> None:
        """Clear out the work that was here, if any. Other files stay."""
        for file in self._files:
            if file.is_dir() and not file.is_symlink():
                shutil.rmtree(file)
            else:
                file.unlink(missing_ok=True)
        write_json(self.versions, self.format.header | _versions())
        write_atomically(self.config, to_toml(config).encode())

    def resumed_config(self, settings: Mapping[str, Any]) -> Config:
        """The folder's own. The command that started it may be repeated, but not changed."""
        if not self.is_in_use():
            raise InputError(f"there is no {self.kind} to resume in {self.path}")
        versions = read_json(self.versions)
        with errors_from(self.versions):
            self.format.read(versions)
        own = Config().changed(read_settings(self.config, is_stored=True))
        if own.seed is None or own.reflexes is None:
            raise InputError(
                f"{self.config} has lost its seed or its reflexes, so this {self.kind} cannot go on"
            )
        config = own.changed(settings)
        if changes := differences(own, config):
            raise InputError(f"a resumed {self.kind} keeps its settings, and in {self.path} {changes}")
        return config


def fit_for_folder_name(spelling: str) -> str:
    return re.sub(r"[^\w-]+", "-", Path(Spelling.parse(spelling).source).stem)[:60]


def read_json(path: Path) -> dict[str, Any]:
    text = read_text(path, "JSON file", MAX_JSON_BYTES)
    with errors_from(path):
        content = parse_json(text)
    if not isinstance(content, dict):
        raise InputError(f"{path} is damaged: it holds no JSON object")
    return content


def _versions() -> dict[str, object]:
    return {
        "python": platform.python_version(),
        "platform": platform.platform(),
        **{name: version(name) for name in _PACKAGES},
    }
