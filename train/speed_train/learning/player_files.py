"""What a run knows of a player's files without running any of them."""

import itertools
import os
from pathlib import Path

from speed_agents.hosting.bundle import MAX_FILES, is_litter
from speed_agents.policies.bot_needs import BotNeeds, files_under
from speed_agents.policies.bot_toml import read_bot_toml
from speed_agents.policies.spelling import Spelling


def has_no_reflexes(spelling: str) -> bool:
    """A bot or program without an `@`. A `bot.toml` may name a policy file instead, which has its own."""
    parsed = Spelling.parse(spelling)
    return parsed.reflexes is None and _named_by(parsed).is_code


def files_of(spelling: str) -> list[Path]:
    """Those that decide how it plays: a program's whole folder, or a bot with what it imports and names."""
    if not (parsed := Spelling.parse(spelling)).suffix:
        return []
    file, named = parsed.existing_file(), _named_by(parsed)
    if named.suffix == ".toml":
        own = (path for path in files_under(file.parent) if not _is_apart(path, file.parent))
        return [file, *itertools.islice(own, MAX_FILES)]
    return [file, *(BotNeeds(Path(named.source)).files() if named.is_code else [Path(named.source)])]


def _named_by(parsed: Spelling) -> Spelling:
    is_toml = parsed.suffix == ".toml" and os.path.isfile(parsed.source)
    named = read_bot_toml(Path(parsed.source)) if is_toml else None
    return named if isinstance(named, Spelling) else parsed


def _is_apart(path: Path, folder: Path) -> bool:
    """Runs against a program may well lie in its folder."""
    marks = ("versions.json", "config.toml")
    inner = [folder / each for each in path.relative_to(folder).parents[:-1]]
    return is_litter(path.name) or any(all((each / mark).exists() for mark in marks) for each in inner)
