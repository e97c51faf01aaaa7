"""What a worker keeps from job to job: its core, idle hosts, and the files of bots that were sent to it."""

import atexit
import contextlib
import dataclasses
import functools
import hashlib
import io
import tarfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from speed_agents.hosting.cores import Core
from speed_agents.hosting.pool import HostPool
from speed_agents.policies.bot_file import BotFile
from speed_agents.tournament.entering.archives import unpack_tar
from speed_agents.tournament.scratch import new_folder, scratch_space

IDLE_S = 60
"""A cluster's worker outlives the tournament, and should not keep its hosts for ever."""

_lock = threading.Lock()
_benches: list[tuple[Core, HostPool]] = []
"""Those that no thread is using. A pool's hosts stay on its core."""
_unpacked: dict[str, Path] = {}
_expiry: threading.Timer | None = None


@dataclass(frozen=True)
class Bundle:
    """A bot's copy, for workers that do not share our disk."""

    digest: str
    tar: bytes

    @classmethod
    def of(cls, folder: Path) -> "Bundle":
        with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
            archive.add(folder, ".")
        return cls(hashlib.sha256(file.getbuffer()).hexdigest(), file.getvalue())

    def unpack(self, folder: Path) -> None:
        unpack_tar(io.BytesIO(self.tar), folder.resolve())


class FilesWantedError(Exception):
    """This worker has not yet been sent a bot's files."""


def locate(bot: BotFile, bundle: Bundle | str | None) -> BotFile:
    """The bot on this worker's disk."""
    if bundle is None or bot.whole_folder is None:
        return bot
    digest = bundle if isinstance(bundle, str) else bundle.digest
    with _lock:
        if digest not in _unpacked:
            if isinstance(bundle, str):
                raise FilesWantedError
            bundle.unpack(folder := new_folder(_scratch()))
            _unpacked[digest] = folder
    path = _unpacked[digest] / bot.path.relative_to(bot.whole_folder)
    return dataclasses.replace(bot, path=path, whole_folder=_unpacked[digest])


@functools.cache
def _scratch() -> Path:
    atexit.register((stack := contextlib.ExitStack()).close)
    return stack.enter_context(scratch_space())


@contextlib.contextmanager
def pool_on_own_core(hosts_kept: int) -> Iterator[HostPool]:
    with _lock:
        core, pool = _benches.pop() if _benches else (Core(), HostPool(hosts_kept))
    pool.capacity = hosts_kept
    try:
        with core.used():
            yield pool
    finally:
        with _lock:
            _benches.append((core, pool))
            _set_expiry(threading.Timer(IDLE_S, dismiss))


def dismiss() -> None:
    with _lock:
        _set_expiry(None)
        while _benches:
            core, pool = _benches.pop()
            pool.clear()
            core.close()


def _set_expiry(timer: threading.Timer | None) -> None:
    global _expiry
    if _expiry is not None:
        _expiry.cancel()
    _expiry = timer
    if timer is not None:
        timer.daemon = True
        timer.start()
