"""JavaScript modules as the one script of a page."""

import base64
import graphlib
import hashlib
import re
from pathlib import Path

FOLDER = Path(__file__).parent
_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)
_FOR_READERS = re.compile(r"/\*\*.*?\*/|^ *//[^\n]*\n|^ +", re.MULTILINE | re.DOTALL)
"""Types, comments and indentation, which are a third of the size."""


def bundle(entry: Path) -> str:
    """Each module stands after those that it imports. They share one scope, so no two may use one name.

    `table.js` is the painter's, whichever folder it is imported from.
    """
    sources: dict[Path, str] = {}
    order: graphlib.TopologicalSorter[Path] = graphlib.TopologicalSorter()

    def read(path: Path) -> None:
        sources[path] = path.read_text("utf-8")
        imported = [
            (FOLDER / "table.js" if name.endswith("/table.js") else path.parent / name).resolve()
            for name in _IMPORT.findall(sources[path])
        ]
        order.add(path, *imported)
        for each in imported:
            if each not in sources:
                read(each)

    read(entry.resolve())
    return "".join(_FOR_READERS.sub("", _IMPORT.sub("", sources[path])) for path in order.static_order())


def fingerprint(text: str) -> str:
    """By which a content security policy admits an inline script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
