"""The check for the `[train]` extra."""

import importlib.metadata
import importlib.util
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from speed_env.errors import InputError

_PROJECT = "speed-card-game"
_MODULES = ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "matplotlib")


def require_extra() -> None:
    if missing := [name for name in _MODULES if importlib.util.find_spec(name) is None]:
        raise InputError(f"this needs the train extra ({missing[0]} is missing); run: {_install_command()}")


def command_line(words: Sequence[str]) -> str:
    """Words as a command that can be pasted into this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _install_command() -> str:
    """Speed is on no package index, so the command names the place that it was installed from."""
    pip = [sys.executable, "-m", "pip", "install"]
    try:
        origin = json.loads(importlib.metadata.distribution(_PROJECT).read_text("direct_url.json") or "{}")
    except importlib.metadata.PackageNotFoundError:
        origin = {}
    if "vcs_info" in origin:
        vcs = origin["vcs_info"]
        return command_line([*pip, f"{_PROJECT}[train] @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"])
    url = urlparse(origin.get("url", ""))
    if url.scheme != "file":  # pip finds the installed project by its name, and adds what the extra needs.
        return command_line(
            [*pip, f"{_PROJECT}[train] @ {url.geturl()}" if url.scheme else f"{_PROJECT}[train]"]
        )
    source = Path(url2pathname(url.path))
    if (source / "constraints.txt").is_file():
        pip += ["-c", str(source / "constraints.txt")]
    if origin.get("dir_info", {}).get("editable"):
        pip.append("-e")
    return command_line([*pip, f"{source}[train]"])
