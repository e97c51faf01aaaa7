"""A player in a tournament, with the files that it is made of."""

import dataclasses
import hashlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from speed_agents.evaluation import rule_off_note
from speed_agents.hosting.forfeits import Traces
from speed_agents.hosting.policy import HostedPolicy
from speed_agents.policies.bot_file import BotFile
from speed_agents.policies.confinement import Confinement
from speed_agents.policies.entry_files import all_paths, copy_paths, digest_of, hashes_of, lone_files
from speed_agents.policies.loading import load_source
from speed_agents.policies.network import Network
from speed_agents.policies.onnx_file import OnnxPolicy
from speed_agents.policies.spelling import Spelling, shipped
from speed_agents.policy import Policy
from speed_agents.tournament.scratch import new_folder
from speed_env.errors import errors_from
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
    """The entry is a whole folder. Otherwise it is a lone file, with its `lone_files`."""
    is_copy: bool = True
    """The folder is ours, in scratch space."""


@dataclass(frozen=True)
class Entrant:
    name: str
    short_name: str
    source: str
    """A shipped player's name, or the `source_of` what was handed in."""
    reflexes: Reflexes
    fingerprint: str
    """Of its files or weights; empty for a scripted bot."""
    policy: Policy
    files: Files | None = None
    is_challenger: bool = False
    is_confined: bool = False
    """It came in a class, so its code is a stranger's."""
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
    def is_lone(self) -> bool:
        """A file that would play where it lies."""
        return bool(self.files and not self.files.is_copy)

    def plays_ahead(self, traces: Traces) -> bool:
        return traces.plays_ahead if self.bot_file else self.policy.plays_ahead

    def copied(self, scratch: Path) -> "Entrant":
        """A lone file that plays from a copy."""
        assert self.files
        folder, names, policy = self.files.folder, self.files.hashes, self.policy
        with errors_from(self.name):
            copy = partial_copy(folder, [folder / name for name in names], scratch, keeps_links=False)
        if bot := self.bot_file:
            policy = HostedPolicy(dataclasses.replace(bot, path=copy / bot.path.name, whole_folder=copy))
        files = Files(copy, self.files.main, hashes_of(copy, (copy / name for name in names)), False)
        return dataclasses.replace(self, policy=policy, files=files)

    def confined(self, confinement: Confinement | None) -> "Entrant":
        if not (bot := self.bot_file):
            return self
        assert bot.whole_folder
        return dataclasses.replace(
            self, policy=HostedPolicy(dataclasses.replace(bot, confinement=confinement))
        )

    def at(self, reflexes: Reflexes | None) -> "Entrant":
        return dataclasses.replace(self, reflexes=reflexes or self.reflexes)

    def named(self, name: str, short_name: str) -> "Entrant":
        return dataclasses.replace(self, name=name, short_name=short_name)


def rule_warnings(rules: Rules, entrants: Iterable[Entrant], traces: Iterable[Traces]) -> list[str]:
    able = [each.short_name for each, own in zip(entrants, traces, strict=True) if each.plays_ahead(own)]
    return (
        [f"{note}: --house-rules play_ahead=true turns it on"] if (note := rule_off_note(rules, able)) else []
    )


def source_of(path: str | Path) -> str:
    """Tells whether two entries came from one place, and not where that is."""
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def enter_file(spelling: Spelling) -> Entrant:
    """A shipped player, a policy file or a `.py` bot, which plays where it lies."""
    player, source, files = load_source(spelling, HostedPolicy), spelling.source, None
    if source not in shipped():
        path = spelling.existing_file().resolve()
        paths = lone_files(path) if spelling.is_code else [path]
        main = dataclasses.replace(spelling, source=path.name).with_class
        source = source_of(path.parent / main)
        files = Files(path.parent, main, hashes_of(path.parent, paths), is_whole=False, is_copy=False)
    name, reflexes = spelling.with_class, spelling.reflexes or player.reflexes
    return Entrant(
        name, shortened(name), source, reflexes, _fingerprint(player.policy, files), player.policy, files
    )


def enter_copy(copy: Path, main: str, source: str, *, is_confined: bool = False) -> Entrant:
    """A whole folder that lies in scratch space. It has no name yet."""
    player = load_source(
        Spelling.parse(str(copy / main)),
        lambda bot: HostedPolicy(dataclasses.replace(bot, whole_folder=copy)),
        is_strangers=is_confined,
    )
    files = Files(copy, main, hashes_of(copy, all_paths(copy)), True)
    fingerprint = _fingerprint(player.policy, files)
    return Entrant(
        "", "", source, player.reflexes, fingerprint, player.policy, files, is_confined=is_confined
    )


def copy_of(folder: Path, scratch: Path) -> Path:
    """So that the bot changes nothing that was handed in, and an edit on the way changes no game."""
    return partial_copy(folder, all_paths(folder), scratch, keeps_links=True)


def partial_copy(folder: Path, paths: Iterable[Path], scratch: Path, *, keeps_links: bool) -> Path:
    copy_paths(folder, paths, copy := new_folder(scratch), keeps_links=keeps_links)
    return copy


def differing(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """The names of the files whose hashes differ."""
    return [name for name in sorted({*before, *now}) if before.get(name, "") != now.get(name, "")]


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


def _fingerprint(policy: Policy, files: Files | None) -> str:
    if isinstance(policy, Network | OnnxPolicy):
        return policy.fingerprint
    return digest_of(files.hashes) if files else ""
