"""What a run knows of a player's files without running any of them."""

import itertools
import os
from pathlib import Path

from speed_agents.policies.bot_toml import read_bot_toml
from speed_agents.policies.entry_files import MAX_FILES, lone_files, paths_under
from speed_agents.policies.spelling import Spelling


def has_no_reflexes(spelling: str) -> bool:
    """A bot or program without an `@`. A `bot.toml` may name a policy file instead, which has its own."""
    parsed = Spelling.parse(spelling)
    return parsed.reflexes is None and _named_by(parsed).is_code


def files_of(spelling: str) -> list[Path]:
    """Those that decide how it plays, as for a tournament's entry: a whole folder, or a lone file's."""
    if not (parsed := Spelling.parse(spelling)).suffix:
        return []
    file = parsed.existing_file()
    if parsed.suffix == ".toml":
        own = (
            path for path in paths_under(file.parent) if path.is_file() and not _is_apart(path, file.parent)
        )
        return [Path(_named_by(parsed).source), *itertools.islice(own, MAX_FILES)]
    return lone_files(file) if parsed.is_code else [file]


def _named_by(parsed: Spelling) -> Spelling:
    is_toml = parsed.suffix == ".toml" and os.path.isfile(parsed.source)
    named = read_bot_toml(Path(parsed.source)) if is_toml else None
    return named if isinstance(named, Spelling) else parsed


def _is_apart(path: Path, folder: Path) -> bool:
    """Runs against a program may well lie in its folder."""
    marks = ("versions.json", "config.toml")
    inner = [folder / each for each in path.relative_to(folder).parents[:-1]]
    return any(all((each / mark).exists() for mark in marks) for each in inner)
