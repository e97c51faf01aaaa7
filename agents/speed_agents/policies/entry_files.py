"""Which files a bot is made of, found without running it: a whole folder, or one file and its neighbours."""

import ast
import hashlib
import itertools
import os
import shutil
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from speed_env.errors import InputError

MAX_BYTES, MAX_FILES, MAX_PATH_BYTES = 256 * 2**20, 2_000, 400
MAX_SOURCE_BYTES = 8 * 2**20
TOURNAMENT_FILE, TOURNAMENT_ENTRIES = "tournament.json", "entries"
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_OURS = ("speed_env", "speed_agents", "speed_train", "speed_play")  # A bot may lie in a checkout of them.
_LITTER = {
    *(".git", ".hg", ".svn", ".jj", ".env", ".idea", ".vs", ".vscode"),
    *("__pycache__", ".cache", ".gradle", ".hypothesis", ".ipynb_checkpoints", ".tox"),
    *(".mypy_cache", ".pytest_cache", ".ruff_cache", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"),
}


def is_litter(name: str) -> bool:
    """Version control, caches, secrets, and what editors and file managers leave behind."""
    return name in _LITTER or name.startswith(("._", ".env."))


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__"))


def is_tournament(folder: Path) -> bool:
    """Its copies of entries are neither players nor a bot's files."""
    return os.path.isfile(folder / TOURNAMENT_FILE) and os.path.isdir(folder / TOURNAMENT_ENTRIES)


def paths_under(folder: Path, *, hidden_too: bool = True) -> Iterator[Path]:
    """Files, links and empty folders in a fixed order, without litter, virtual environments and results."""

    def is_wanted(path: Path) -> bool:
        is_apart = is_tournament(path) or any(os.path.exists(path / mark) for mark in ENVIRONMENT_MARKS)
        return not (is_apart or is_litter(path.name) or (is_hidden(path.name) and not hidden_too))

    unread = [folder]
    while unread:
        paths = sorted(filter(is_wanted, (parent := unread.pop()).iterdir()), key=lambda path: path.name)
        folders = [path for path in paths if path.is_dir() and not path.is_symlink()]
        yield from (path for path in paths if path.is_file() or (path.is_dir() and path.is_symlink()))
        if not paths and parent != folder:
            yield parent
        unread += reversed(folders)


def all_paths(folder: Path) -> list[Path]:
    """One past the limit at most."""
    return list(itertools.islice(paths_under(folder), MAX_FILES + 1))


def lone_files(bot: Path) -> list[Path]:
    """The file, the modules beside it that it imports, and the files that share its stem but for a log."""
    namesakes = (path for path in bot.parent.iterdir() if path.stem == bot.stem and path.suffix != ".log")
    return sorted({*modules_of(bot), *filter(os.path.isfile, namesakes)})


def modules_of(bot: Path, skipped_imports: tuple[str, ...] = _OURS) -> set[Path]:
    """The bot's file and those beside it that it imports, however indirectly."""
    sources, unread = {bot}, [bot]
    while unread and len(sources) <= MAX_FILES:
        names = {name for node in syntax_of(unread.pop()) for name in _imports(node)}
        for name in (name for name in names if not name.startswith(skipped_imports)):
            unread += (imported := set(_module_files(bot.parent, name)) - sources)
            sources |= imported
    return sources


def syntax_of(source: Path) -> Iterable[ast.AST]:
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
    package = paths_under(root / name) if os.path.isdir(root / name) else ()
    return [path for path in package if path.suffix == ".py"]


def check_size(sizes: Mapping[str, int]) -> None:
    """Of an entry's files, by their paths from its folder."""
    if len(sizes) > MAX_FILES or sum(sizes.values()) > MAX_BYTES:
        raise InputError(f"it is too large: the limit is {MAX_FILES:,} files and {MAX_BYTES // 2**20} MiB")
    if any(len(os.fsencode(name)) > MAX_PATH_BYTES for name in sizes):
        raise InputError(f"a path in it is too long: the limit is {MAX_PATH_BYTES} bytes")


def copy_paths(folder: Path, paths: Iterable[Path], to: Path, *, keeps_links: bool) -> None:
    """A link that is kept must stay inside the folder."""
    sizes = {str(path.relative_to(folder)): path.stat().st_size for path in paths}
    check_size(sizes)
    for name in sizes:
        path, copy = folder / name, to / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if keeps_links and path.is_symlink():
            if not path.resolve().is_relative_to(folder.resolve()):
                raise InputError(f"{name} is a link that leads outside it")
            copy.symlink_to(os.path.relpath(path.resolve(), path.parent.resolve()), path.is_dir())
        elif path.is_dir():
            copy.mkdir()
        else:
            copy_file(path, copy)


def copy_file(source: str | Path, copy: str | Path) -> None:
    """With its time, by which make tells what to build again, but not with its mode."""
    shutil.copyfile(source, copy)
    os.utime(copy, (os.path.getmtime(source),) * 2)


def hashes_of(folder: Path, paths: Iterable[Path]) -> dict[str, str]:
    """Of the files among those."""
    return {path.relative_to(folder).as_posix(): hashed for path in paths if (hashed := file_hash(path))}


def file_hash(path: Path) -> str:
    """Empty if there is no such file."""
    if not os.path.isfile(path):
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(hashes: Mapping[str, str]) -> str:
    named = (os.fsencode(name) + b"\0" + bytes.fromhex(hashed) for name, hashed in hashes.items())
    return hashlib.sha256(b"".join(named)).hexdigest()
