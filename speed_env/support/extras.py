"""The checks that an optional extra, and the right pygame, are installed."""

import contextlib
import importlib.metadata
import importlib.util
import io
import json
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from speed_env.errors import InputError
from speed_env.support.shell import python_command

_PROJECT = "speed-card-game"
_MODULES = {
    "train": ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "matplotlib", "tomlkit"),
    "onnx": ("onnx", "onnxruntime"),
    "web": ("aiohttp", "ifaddr", "segno"),
    "cluster": ("distributed",),
}


def require_extra(extra: str, *more_modules: str) -> None:
    if missing := [
        name for name in (*_MODULES[extra], *more_modules) if importlib.util.find_spec(name) is None
    ]:
        raise InputError(
            f"this needs the {extra} extra ({missing[0]} is missing); run: {_install_command(extra)}"
        )


def require_pygame() -> None:
    """Call it before the first import of pygame. It also mutes the greeting, which would spoil a pipe."""
    with contextlib.suppress(ImportError), contextlib.redirect_stdout(io.StringIO()):
        if getattr(importlib.import_module("pygame"), "IS_CE", False):
            return
    raise InputError(
        "drawing needs pygame-ce, which is missing or damaged: the package pygame shares its folder, so "
        "installing or removing that one breaks it; run: "
        + python_command("-m", "pip", "install", "--force-reinstall", "pygame-ce")
    )


def _install_command(extra: str) -> str:
    """Speed is on no package index, so the command names the place that it was installed from."""
    try:
        origin = json.loads(importlib.metadata.distribution(_PROJECT).read_text("direct_url.json") or "{}")
    except importlib.metadata.PackageNotFoundError:
        origin = {}
    return python_command("-m", "pip", "install", *_requirement(origin, extra))


def _requirement(origin: dict[str, Any], extra: str) -> list[str | Path]:
    url = origin.get("url", "")
    if vcs := origin.get("vcs_info"):
        return [f"{_PROJECT}[{extra}] @ {vcs['vcs']}+{url}@{vcs['commit_id']}"]
    if not url:  # pip finds the installed project by its name, and adds what the extra needs.
        return [f"{_PROJECT}[{extra}]"]
    if not url.startswith("file:"):
        return [f"{_PROJECT}[{extra}] @ {url}"]
    source = Path(url2pathname(urlparse(url).path))
    words: list[str | Path] = (
        ["-c", source / "constraints.txt"] if (source / "constraints.txt").is_file() else []
    )
    return [*words, *(["-e"] if origin.get("dir_info", {}).get("editable") else []), f"{source}[{extra}]"]
