"""What the folders of runs and of sweeps share: none is overwritten unasked, or used by two processes."""

import contextlib
import itertools
import os
import platform
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar

from speed_agents.policies.entry_files import file_hash
from speed_agents.policies.spelling import Spelling
from speed_agents.policy import split_at_reflexes
from speed_env.errors import InputError, errors_from
from speed_env.support.files import locked, read_text, write_atomically, write_json
from speed_env.support.formats import Document, Format, parse_json
from speed_env.user_text import printable
from speed_train.learning.config import Config, differences
from speed_train.learning.config_file import read_settings, to_toml
from speed_train.learning.player_files import files_of, has_no_reflexes
from speed_train.learning.start import new_config

Record = TypeVar("Record")
MAX_JSON_BYTES = 64 * 2**20
_PACKAGES = ("speed-card-game", "stable-baselines3", "sb3-contrib", "torch", "numpy", "numba", "gymnasium")


@dataclass(frozen=True)
class _Hashes:
    """The SHA-256 of each file, by its path."""

    opponents: dict[str, str]
    init: dict[str, str]


class TrainingFolder:
    format: Format
    home: Path
    """Where new ones are made."""
    made: tuple[str, ...]
    """What the work writes, in the order in which it is cleared. Only finished work has the first."""

    def __init__(self, path: Path) -> None:
        self.path, self.kind = path, self.format.kind
        self._files = [path / name for name in (*self.made, "hashes.json", "config.toml", "versions.json")]
        self.hashes, self.config, self.versions = self._files[-3:]

    @classmethod
    def new(cls, config: Config, prefix: str = "") -> Self:
        """The first free of `hard-1`, `hard-2` and so on, made at once so that no other process takes it."""
        stem = Path(Spelling.parse(config.opponent[0]).source).stem
        name = prefix + (config.task or re.sub(r"[^\w-]+", "-", stem)[:60])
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
        cls, settings: Mapping[str, Any], defaults: Config, is_resumed: bool, overwrite: bool
    ) -> tuple[Self | None, Config]:
        """The folder that `out` names or the one to resume, if any, and the config to use in it."""
        folder = cls(Path(os.path.expanduser(out))) if (out := settings.get("out")) else None
        if is_resumed:
            folder = folder or cls(cls.last_unfinished())
            return folder, folder.resumed_config(settings)
        config = new_config(defaults, settings)
        if folder:
            folder.check_free(overwrite)
            for parsed in map(Spelling.parse, (*config.opponent, config.init or "")):
                if parsed.suffix and folder.is_own(Path(parsed.source)):
                    raise InputError(f"{parsed.source} would be overwritten: choose another --out")
        return folder, config

    @contextlib.contextmanager
    def claimed(self, config: Config, is_resumed: bool, overwrite: bool) -> Iterator[None]:
        with locked(self.path, "training"):
            if not is_resumed:
                self.check_free(overwrite)  # Again: another process may have come and gone meanwhile.
                self._begin(config)
            if not self.hashes.exists():  # Also in a folder from before version 3.
                init = [config.init] if config.init and self.needs_init() else []
                hashes = _Hashes(self._hashes_of(config.opponent), self._hashes_of(init))
                write_json(self.hashes, vars(hashes))
            yield

    def needs_init(self) -> bool:
        """Whether the rest of the work reads the policy to start from."""
        return True

    def _hashes_of(self, players: Iterable[str]) -> dict[str, str]:
        return {
            str(path): file_hash(path) for each in players for path in files_of(each) if not self.is_own(path)
        }

    def is_own(self, path: Path) -> bool:
        return any(path.resolve().is_relative_to(file.resolve()) for file in self._files)

    def is_in_use(self) -> bool:
        """The versions are written first and cleared last, so they mark the folder as ours."""
        try:
            return read_json(self.versions, Document).get("format") == self.format.name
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

    def _begin(self, config: Config) -> None:
        """Clear out the work that was here, if any. Other files stay."""
        for file in self._files:
            if file.is_dir() and not file.is_symlink():
                shutil.rmtree(file)
            else:
                file.unlink(missing_ok=True)
        system = {"python": platform.python_version(), "platform": platform.platform()}
        write_json(self.versions, self.format.header | system | {name: version(name) for name in _PACKAGES})
        write_atomically(self.config, to_toml(config).encode())

    def resumed_config(self, settings: Mapping[str, Any]) -> Config:
        """The folder's own. The command that started it may be repeated, but not changed."""
        if not self.is_in_use():
            raise InputError(f"there is no {self.kind} to resume in {self.path}")
        versions = read_json(self.versions, Document)
        with errors_from(self.versions):
            self.format.read(versions)
        own = Config().changed(read_settings(self.config, is_stored=True))
        if own.seed is None or own.reflexes is None:
            raise InputError(f"{self.config} has lost its seed or its reflexes, so it cannot go on")
        opponents = [  # Code that is named without reflexes keeps those that it had.
            stored if split_at_reflexes(stored)[0] == given and has_no_reflexes(given) else given
            for given, stored in zip(settings.get("opponent", own.opponent), itertools.cycle(own.opponent))
        ]
        config = own.changed({**settings, "opponent": opponents})
        if changes := differences(own, config):
            raise InputError(f"a resumed {self.kind} keeps its settings, and in {self.path} {changes}")
        if self.hashes.exists():
            self._check_unchanged(read_json(self.hashes, _Hashes))
        return config

    def _check_unchanged(self, hashes: _Hashes) -> None:
        for name, before in (hashes.opponents | (hashes.init if self.needs_init() else {})).items():
            if (now := file_hash(Path(name))) != before:
                raise InputError(
                    f"{printable(name)} {'has changed' if now else 'has gone'} since this {self.kind} began: "
                    f"put it back as it was, or start a new {self.kind}. "
                    f"If that file has no effect on play, delete {self.hashes} and resume"
                )


def read_json(path: Path, kind: type[Record]) -> Record:
    from speed_env.support.schemas import parsed  # Here, since `--help` should not wait for pydantic.

    text = read_text(path, "JSON file", MAX_JSON_BYTES)
    with errors_from(path):
        return parsed(kind, parse_json(text))
