"""What a `.py` bot imports and names, found without running it."""

import ast
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

MAX_SOURCES = 2_000
MAX_SOURCE_BYTES = 8 * 2**20
TOURNAMENT_FILE, TOURNAMENT_ENTRIES = "tournament.json", "entries"
_OURS = ("speed_env", "speed_agents", "speed_train", "speed_play")  # A bot may lie in a checkout of them.
_A_PATTERN = re.compile(r"(\w[\w-]*/)*[\w-]*\*[\w-]*\.\w+")


class BotNeeds:
    def __init__(self, bot: Path, skipped_imports: tuple[str, ...] = _OURS) -> None:
        self.bot, self.sources = bot, {bot}
        """With the modules beside it that it imports."""
        self.texts: set[str] = set()
        """The strings in those."""
        self._uses_own_path = False
        unread = [bot]
        while unread and len(self.sources) <= MAX_SOURCES:
            for node in _nodes(unread.pop()):
                if isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) < 200:
                    self.texts.add(node.value)
                self._uses_own_path |= isinstance(node, ast.Name) and node.id == "__file__"
                names = [name for name in _imports(node) if not name.startswith(skipped_imports)]
                imported = {path for name in names for path in _module_files(bot.parent, name)} - self.sources
                self.sources |= imported
                unread += imported

    def files(self, *, whole_folders: bool = False) -> list[Path]:
        """The sources, and the files in the bot's folder that they name.

        `whole_folders` adds what they name by a folder or a pattern, for a copy that must play alone.
        """
        bot, folders = self.bot, {source.parent for source in self.sources}
        named = {path for folder in folders for path in self.named_in(folder)}
        if self._uses_own_path or not whole_folders:  # As in Path(__file__).with_suffix(".json").
            named |= {path for path in bot.parent.iterdir() if path.stem == bot.stem}
        if whole_folders:
            named |= {
                path for text in self.texts if _A_PATTERN.fullmatch(text) for path in bot.parent.glob(text)
            }
        files = {path for path in named if os.path.isfile(path)}
        for folder in filter(os.path.isdir, named):
            inside = {path for path in self.named_in(folder) if os.path.isfile(path)}
            files |= inside or (
                set(files_under(folder)) if whole_folders and not is_tournament(folder) else set()
            )
        return sorted(path for path in self.sources | files if path == bot or os.access(path, os.R_OK))

    def named_in(self, folder: Path) -> Iterator[Path]:
        for text in self.texts:
            relative = Path(text)
            is_inside = relative.parts and not relative.anchor and ".." not in relative.parts
            if is_inside and os.path.exists(folder / relative):
                yield folder / relative


def is_tournament(folder: Path) -> bool:
    """Its copies of entries are neither players nor a bot's files."""
    return os.path.isfile(folder / TOURNAMENT_FILE) and os.path.isdir(folder / TOURNAMENT_ENTRIES)


def files_under(folder: Path, *, hidden_too: bool = False) -> Iterator[Path]:
    """In a fixed order, without hidden folders, caches, virtual environments and tournaments' results."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith((".", "__"))
            and not os.path.exists(os.path.join(parent, name, "pyvenv.cfg"))
            and not is_tournament(Path(parent, name))
        )
        paths = (Path(parent, name) for name in sorted(names) if hidden_too or not name.startswith("."))
        yield from filter(os.path.isfile, paths)


def _nodes(source: Path) -> Iterable[ast.AST]:
    try:
        if source.stat().st_size > MAX_SOURCE_BYTES:
            return ()
        with warnings.catch_warnings(action="ignore"):
            return ast.walk(ast.parse(source.read_bytes()))
    # Its host will say what is wrong.
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return ()


def _imports(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.module and not node.level:
        return [node.module.partition(".")[0]]
    return []


def _module_files(root: Path, name: str) -> list[Path]:
    if os.path.isfile(root / f"{name}.py"):
        return [root / f"{name}.py"]
    return [path for path in files_under(root / name) if path.suffix == ".py"]
