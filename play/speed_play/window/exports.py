"""A game saved as a file to pass on: its replay, or a GIF."""

import datetime
import itertools
import os
import subprocess
import sys
from pathlib import Path

import platformdirs

from speed_env.errors import InputError
from speed_env.replay import Replay
from speed_play.window.footage import names_of

_GIF_SIZE = (640, 480)
_LONGEST_GIF_MS = 120_000


def _unused_path(suffix: str) -> Path:
    folder, stem = platformdirs.user_downloads_path(), f"speed-{datetime.datetime.now():%Y-%m-%d-%H%M%S}"
    folder.mkdir(parents=True, exist_ok=True)
    names = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in itertools.count(1))
    return next(folder / name for name in names if not (folder / name).exists())


def save_replay(replay: Replay) -> Path:
    replay.save(path := _unused_path(".json"))
    return path


def save_gif(replay: Replay) -> Path:
    """In a process of its own, since the painter's caches are not for two threads. It outlives the window."""
    path = _unused_path(".gif")
    command = [sys.executable, "-P", "-m", __name__, os.fspath(path)]
    done = subprocess.run(command, input=replay.to_json().encode(), capture_output=True, check=False)
    if done.returncode:
        raise InputError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return path


def _draw_gif(path: Path) -> None:
    from speed_env.replay.gif import write_gif

    replay = Replay.from_json(sys.stdin.buffer.read().decode())
    speed = max(1, replay.end_ms / _LONGEST_GIF_MS)
    write_gif(replay.timeline(), path, _GIF_SIZE, speed, names=names_of(replay))


if __name__ == "__main__":
    try:
        _draw_gif(Path(sys.argv[1]))
    except InputError as error:
        sys.exit(str(error))
