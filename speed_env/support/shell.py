"""Commands that the user can paste into their shell."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path


def command_line(*words: str | Path) -> str:
    texts = [str(word) for word in words]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


def speed_command(*arguments: str | Path) -> str:
    """How to call `speed` with those arguments, whether or not it is on the path."""
    called = sys.argv[0] if sys.argv else ""
    if command := os.environ.get("SPEED_COMMAND"):
        return f"{command} {command_line(*arguments)}".strip()
    if Path(called).stem != "speed":
        return command_line(sys.executable, "-m", "speed_play", *arguments)
    is_on_path = (found := shutil.which("speed")) and Path(found).resolve() == Path(called).resolve()
    return command_line("speed" if is_on_path else called, *arguments)
