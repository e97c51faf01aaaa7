"""The files that a bot needs, found without running it, for workers that do not share our disk."""

import ast
import hashlib
import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from speed_env.errors import InputError

MAX_BYTES = 256 * 2**20
MAX_FILES = 2_000
MAX_SOURCE_BYTES = 8 * 2**20
_CODE_AND_WEIGHTS = {".py", ".npy", ".npz", ".onnx", ".pkl", ".pt", ".pth", ".safetensors", ".zip"}


@dataclass(frozen=True)
class Bundle:
    digest: str
    files: dict[str, bytes]
    """By their paths from the bot's folder."""

    @classmethod
    def of(cls, bot: Path) -> "Bundle":
        paths = needed_files(bot, whole_folders=True)
        if len(paths) > MAX_FILES or sum(path.stat().st_size for path in paths) > MAX_BYTES:
            raise InputError(
                f"{bot} and the files that it names are too much to send to a cluster: the limit is "
                f"{MAX_FILES:,} files and {MAX_BYTES // 2**20} MiB"
            )
        files = {path.relative_to(bot.parent).as_posix(): path.read_bytes() for path in paths}
        return cls(_digest((name, hashlib.sha256(data).digest()) for name, data in files.items()), files)

    def unpack(self, folder: Path) -> None:
        for name, data in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)


def fingerprint(bot: Path) -> str:
    """Changes with the bot's code and weights, but not with a log that it writes."""
    paths = [path for path in needed_files(bot) if path.suffix.lower() in _CODE_AND_WEIGHTS]
    return _digest((path.relative_to(bot.parent).as_posix(), file_hash(path)) for path in paths)


def file_hash(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _digest(hashes: Iterable[tuple[str, bytes]]) -> str:
    return hashlib.sha256(b"".join(os.fsencode(name) + b"\0" + hashed for name, hashed in hashes)).hexdigest()


def needed_files(bot: Path, *, whole_folders: bool = False) -> list[Path]:
    """The bot, the modules beside it that it imports, and the files in its folder that these name."""
    root, sources, texts = bot.parent, {bot}, set[str]()
    unread = [bot]
    while unread and len(sources) <= MAX_FILES:
        for node in _nodes(unread.pop()):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) < 200:
                texts.add(node.value)
            imported = {path for name in _imports(node) for path in _module_files(root, name)} - sources
            sources |= imported
            unread += imported
    named = {path for folder in {source.parent for source in sources} for path in _named(folder, texts)}
    named |= {path for path in root.iterdir() if path.stem == bot.stem}  # Path(__file__).with_suffix(...)
    files = {path for path in named if os.path.isfile(path)}
    for folder in filter(os.path.isdir, named):
        inside = {path for path in _named(folder, texts) if os.path.isfile(path)}
        files |= inside or (set(files_under(folder)) if whole_folders else set())
    return sorted(path for path in sources | files if path == bot or os.access(path, os.R_OK))


def files_under(folder: Path) -> Iterator[Path]:
    """In a fixed order, without hidden files, caches and virtual environments."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith((".", "__"))
            and not os.path.exists(os.path.join(parent, name, "pyvenv.cfg"))
        )
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(os.path.isfile, paths)


def _nodes(source: Path) -> Iterable[ast.AST]:
    try:
        if source.stat().st_size > MAX_SOURCE_BYTES:
            return ()
        with warnings.catch_warnings(action="ignore"):
            return ast.walk(ast.parse(source.read_bytes()))
    except (
        OSError,
        SyntaxError,
        ValueError,
        RecursionError,
        MemoryError,
    ):  # Its host will say what is wrong.
        return ()


def _imports(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.module and not node.level:
        return [node.module.partition(".")[0]]
    return []


def _module_files(root: Path, name: str) -> list[Path]:
    if name.startswith("speed_"):  # A bot may lie in a checkout of this project.
        return []
    if os.path.isfile(root / f"{name}.py"):
        return [root / f"{name}.py"]
    return [path for path in files_under(root / name) if path.suffix == ".py"]


def _named(folder: Path, texts: set[str]) -> Iterator[Path]:
    for text in texts:
        relative = Path(text)
        is_inside = relative.parts and not relative.anchor and ".." not in relative.parts
        if is_inside and os.path.exists(folder / relative):
            yield folder / relative
