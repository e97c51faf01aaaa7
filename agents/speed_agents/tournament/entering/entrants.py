"""A player in a tournament, with the files that it is made of."""

import dataclasses
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from speed_agents.evaluation import rule_off_note
from speed_agents.hosting import bundle
from speed_agents.hosting.policy import HostedPolicy
from speed_agents.policies.bot_file import BotFile
from speed_agents.policies.bot_needs import BotNeeds
from speed_agents.policies.loading import load_source
from speed_agents.policies.network import Network
from speed_agents.policies.onnx_file import OnnxPolicy
from speed_agents.policies.spelling import Spelling, shipped
from speed_agents.policy import Policy
from speed_env.errors import InputError
from speed_env.reflexes import Reflexes
from speed_env.rules import Rules
from speed_env.support.files import PortablePaths

MAX_PLAYERS = 256
_USUAL_FILE_NAMES = ("bot.py", "main.py", "bot.toml", "best.npz", "policy.npz", "policy.onnx")


@dataclass(frozen=True)
class Files(PortablePaths):
    folder: Path
    main: str
    """The player's spelling from that folder."""
    hashes: dict[str, str]
    is_whole: bool
    """The entry is a whole folder, and this is our copy. Otherwise it is a lone file, with what it names."""


@dataclass(frozen=True)
class Entrant:
    name: str
    short_name: str
    source: str
    """A shipped player's name, or the full path of what was handed in."""
    reflexes: Reflexes
    fingerprint: str
    """Of its files or weights; empty for a scripted bot."""
    policy: Policy
    files: Files | None = None
    is_challenger: bool = False
    is_restored: bool = False
    """From a tournament's folder, and known to be the version that plays there."""
    number: int = 0
    """It keeps this for good, and so its deals."""
    version: int = 0
    """The place of these very files and reflexes in the roster."""

    @property
    def bot_file(self) -> BotFile | None:
        return self.policy.file if isinstance(self.policy, HostedPolicy) else None

    @property
    def is_known_to_play_ahead(self) -> bool:
        """Without running its code, so never of a Python bot. `speed check` tells that one's author."""
        return bot.is_known_to_play_ahead if (bot := self.bot_file) else self.policy.plays_ahead

    def at(self, reflexes: Reflexes | None) -> "Entrant":
        return dataclasses.replace(self, reflexes=reflexes or self.reflexes)

    def named(self, name: str, short_name: str) -> "Entrant":
        return dataclasses.replace(self, name=name, short_name=short_name)


def rule_warnings(rules: Rules, entrants: Iterable[Entrant]) -> list[str]:
    note = rule_off_note(rules, [each.name for each in entrants if each.is_known_to_play_ahead])
    return [f"{note}: --house-rules play_ahead=true turns it on"] if note else []


def enter_file(spelling: Spelling) -> Entrant:
    """A shipped player, a policy file or a `.py` bot, which plays where it lies."""
    player, source, files = load_source(spelling, HostedPolicy), spelling.source, None
    if source not in shipped():
        path = spelling.existing_file().resolve()
        paths = _needed_files(path) if spelling.is_code else [path]
        main = dataclasses.replace(spelling, source=path.name).with_class
        source, files = (
            str(path.parent / main),
            Files(path.parent, main, bundle.hashes_of(path.parent, paths), False),
        )
    name, reflexes = spelling.with_class, spelling.reflexes or player.reflexes
    return Entrant(
        name, shortened(name), source, reflexes, _fingerprint(player.policy, files), player.policy, files
    )


def enter_copy(copy: Path, main: str, source: str) -> Entrant:
    """A whole folder that lies in scratch space. It has no name yet."""
    player = load_source(
        Spelling.parse(str(copy / main)),
        lambda bot: HostedPolicy(dataclasses.replace(bot, whole_folder=copy)),
    )
    files = Files(copy, main, bundle.hashes_of(copy, bundle.all_files(copy)), True)
    return Entrant("", "", source, player.reflexes, _fingerprint(player.policy, files), player.policy, files)


def new_folder(scratch: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=scratch)).resolve()


def copy_of(folder: Path, scratch: Path) -> Path:
    """So that the bot changes nothing that was handed in, and an edit on the way changes no game."""
    paths, real = bundle.all_files(folder), folder.resolve()
    if not bundle.is_within_limits(paths):
        raise InputError(f"it is too large: {bundle.LIMITS}")
    for link in filter(Path.is_symlink, paths):
        if not link.resolve().is_relative_to(real):
            raise InputError(f"{link.relative_to(folder)} is a link to a file outside it")
    copy = new_folder(scratch)
    copy_files(folder, [path.relative_to(folder) for path in paths], copy)
    return copy


def copy_files(folder: Path, names: Iterable[str | Path], to: Path) -> None:
    for name in names:
        (to / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / name, to / name)
        (to / name).chmod(0o755 if os.access(folder / name, os.X_OK) else 0o644)


def shortened(name: str) -> str:
    """A file's name, or its folder's if that says more."""
    path = PurePath(name)
    return (
        (path.name.lower() in _USUAL_FILE_NAMES and path.parent.name != ".." and path.parent.name)
        or path.name
        or name
    )


def file_name_for(name: str) -> str:
    """One that any system takes, and any shell without quotes."""
    return re.sub(r"[^A-Za-z0-9_]+", "-", name)[:40].strip("-") or "entry"


def listed(names: Sequence[str], most: int = 5) -> str:
    first = ", ".join(names[:most])
    return f"{first} and {len(names) - most:,} more" if len(names) > most else first


def _needed_files(bot: Path) -> list[Path]:
    needs = BotNeeds(bot)
    return paths if bundle.is_within_limits(paths := needs.files(whole_folders=True)) else needs.files()


def _fingerprint(policy: Policy, files: Files | None) -> str:
    if isinstance(policy, Network | OnnxPolicy):
        return policy.fingerprint
    return bundle.digest_of(files.hashes) if files else ""
