"""The check for the `[train]` extra."""

import importlib.metadata
import importlib.util
import json
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from speed_env.errors import InputError
from speed_env.support.shell import command_line

_PROJECT = "speed-card-game"
_MODULES = ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "matplotlib", "tomlkit")


def require_extra() -> None:
    if missing := [name for name in _MODULES if importlib.util.find_spec(name) is None]:
        raise InputError(f"this needs the train extra ({missing[0]} is missing); run: {_install_command()}")


def _install_command() -> str:
    """Speed is on no package index, so the command names the place that it was installed from."""
    try:
        origin = json.loads(importlib.metadata.distribution(_PROJECT).read_text("direct_url.json") or "{}")
    except importlib.metadata.PackageNotFoundError:
        origin = {}
    return command_line(sys.executable, "-m", "pip", "install", *_requirement(origin))


def _requirement(origin: dict[str, Any]) -> list[str | Path]:
    url = origin.get("url", "")
    if vcs := origin.get("vcs_info"):
        return [f"{_PROJECT}[train] @ {vcs['vcs']}+{url}@{vcs['commit_id']}"]
    if not url:  # pip finds the installed project by its name, and adds what the extra needs.
        return [f"{_PROJECT}[train]"]
    if not url.startswith("file:"):
        return [f"{_PROJECT}[train] @ {url}"]
    source = Path(url2pathname(urlparse(url).path))
    words: list[str | Path] = (
        ["-c", source / "constraints.txt"] if (source / "constraints.txt").is_file() else []
    )
    return [*words, *(["-e"] if origin.get("dir_info", {}).get("editable") else []), f"{source}[train]"]
