"""Python in a process of its own, on this checkout or on a copy that a test has edited."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import speed_agents
import speed_env


def python(*arguments, cwd=None, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("SDL_", "NUMBA_"))}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=inherited | environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def copy_packages(folder):
    """Python that runs in `folder` imports the copies."""
    for package in (speed_env, speed_agents):
        source = Path(package.__file__).parent
        shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns("__pycache__"))


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")
