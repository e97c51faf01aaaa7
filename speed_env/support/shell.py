"""Commands that the user can paste into their shell, and the wildcards that a shell may leave to us."""

import glob
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path


def command_line(*words: str | Path) -> str:
    texts = [str(word) for word in words]
    return powershell_line(texts) if os.name == "nt" else shlex.join(texts)


def powershell_line(words: Sequence[str]) -> str:
    """Where it can be, in a form that cmd takes too."""
    line = " ".join(map(_for_powershell, words))
    return f"& {line}" if line.startswith(("'", '"')) else line  # Or a quoted program would be mere text.


def _for_powershell(word: str) -> str:
    if re.fullmatch(r"[\w./\\][\w./\\:=@%+-]*|--?\w[\w-]*", word):
        return word
    if not re.search(r'[$`"“”„]', word):
        return f'"{word}"'
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def python_command(*arguments: str | Path) -> str:
    return command_line(_by_name(sys.executable), *arguments)


def speed_command(*arguments: str | Path) -> str:
    """How to call `speed` with those arguments, whether or not it is on the path."""
    called = sys.argv[0] if sys.argv else ""
    if command := os.environ.get("SPEED_COMMAND"):
        return command + command_line("speed", *arguments).removeprefix("speed")
    if Path(called).stem != "speed":
        return python_command("-m", "speed_play", *arguments)
    return command_line(_by_name(called), *arguments)


def _by_name(program: str) -> str:
    """Its bare name, if that finds it. Folders are compared, since every venv links to the same Python."""
    name = Path(program).name.removesuffix(".exe")
    found = shutil.which(name)
    return name if found and Path(found).parent.resolve() == Path(program).parent.resolve() else program


def matching_paths(word: str) -> list[str]:
    """What `*` and `?` stand for, which Windows' shells do not work out. With no match, the word itself."""
    path = os.path.expanduser(word)
    if not re.search(r"[*?]", word) or os.path.lexists(path):
        return [word]
    return sorted(glob.glob(path.replace("[", "[[]"))) or [word]
