"""Lone files in folders of versions 1 to 4. Those ran in place, and the copy may lack what they need."""

import ast
import contextlib
import dataclasses
import os
from pathlib import Path

from speed_agents.policies.entry_files import digest_of, hashes_of, modules_of, syntax_of
from speed_agents.policies.spelling import Spelling
from speed_agents.tournament.entering.entrants import Entrant, enter_file
from speed_agents.tournament.jobs import Conditions
from speed_agents.tournament.lone_copies import MAKE_A_FOLDER, play_alike
from speed_agents.tournament.stored.copies import absent, from_copy
from speed_agents.tournament.stored.roster import Entry
from speed_env.errors import InputError

_CODE_AND_WEIGHTS = {".py", ".npy", ".npz", ".onnx", ".pkl", ".pt", ".pth", ".safetensors", ".zip"}


def note_files(entry: Entry, original: Entrant) -> None:
    """Versions 1 and 2 list none, but a bot's fingerprint shows whether they are still as they were."""
    if entry.original and not entry.files and (files := original.files):
        paths = _named_files(original.bot_file.path) if original.bot_file else []
        hashed = hashes_of(files.folder, (path for path in paths if path.suffix.lower() in _CODE_AND_WEIGHTS))
        if entry.fingerprint == (digest_of(hashed) if original.bot_file else original.fingerprint):
            entry.main, entry.files = files.main, hashes_of(files.folder, paths) or dict(files.hashes)


def original_of(entry: Entry) -> Entrant | None:
    """If it is still as it was."""
    with contextlib.suppress(InputError, OSError):
        note_files(entry, original := enter_file(Spelling.parse(entry.original)).at(entry.reflexes))
        return None if entry.changes_in(original) else original
    return None


def without_original(entry: Entry, copies: Path, scratch: Path) -> Entrant:
    if entry.folder and entry.kept_files == {name: hashed for name, hashed in entry.files.items() if hashed}:
        return from_copy(entry, copies, scratch)
    return absent(entry, "its file has changed or is gone, and no whole copy was kept")


def going_on(
    entry: Entry, original: Entrant, scratch: Path, conditions: Conditions, is_sent: bool
) -> Entrant:
    """In place, as it began. But an edit of a file that it rewrites cannot be told from its own work."""
    if not (original.bot_file and original.files):
        return original.copied(scratch)
    files = dataclasses.replace(original.files, hashes=entry.kept_files)
    copy = dataclasses.replace(original, files=files).copied(scratch)
    if not is_sent and not any(map(entry.files.get, entry.writes)):
        return dataclasses.replace(original, files=copy.files)
    if play_alike(original, copy, conditions):
        return copy
    why = f"it needs a file that it writes, or one from elsewhere: {MAKE_A_FOLDER.format(entry.main)}"
    return dataclasses.replace(original, policy=absent(entry, why).policy, files=None)


def _named_files(bot: Path) -> list[Path]:
    """As versions 1 and 2 found them: the bot's modules, its namesakes, and what any string in it names."""
    sources = modules_of(bot, ("speed_",))
    nodes = (node for source in sources for node in syntax_of(source) if isinstance(node, ast.Constant))
    names = [Path(node.value) for node in nodes if isinstance(node.value, str) and len(node.value) < 200]
    names = [name for name in names if name.parts and not name.anchor and ".." not in name.parts]
    named = {source.parent / name for source in sources for name in names}
    named |= {path for path in bot.parent.iterdir() if path.stem == bot.stem}
    named |= {folder / name for folder in filter(os.path.isdir, named) for name in names}
    return sorted(path for path in sources | named if os.path.isfile(path) and os.access(path, os.R_OK))
