"""What a worker keeps from job to job: idle hosts, and the files of bots that were sent to it."""

import contextlib
import dataclasses
import functools
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from speed_agents.hosting.bundle import Bundle
from speed_agents.hosting.pool import HostPool
from speed_agents.policies.bot_file import BotFile

IDLE_S = 60
"""A cluster's worker outlives the tournament, and should not keep its hosts for ever."""

POOL = HostPool(capacity=2)
_lock = threading.Lock()
_unpacked: dict[str, Path] = {}
_expiry: threading.Timer | None = None


class FilesWantedError(Exception):
    """This worker has not yet been sent a bot's files."""


def locate(bot: BotFile, bundle: Bundle | str | None) -> BotFile:
    """The bot on this worker's disk."""
    if bundle is None:
        return bot
    digest = bundle if isinstance(bundle, str) else bundle.digest
    with _lock:
        if digest not in _unpacked:
            if isinstance(bundle, str):
                raise FilesWantedError
            folder = Path(_scratch().name, digest[:16]).resolve()
            bundle.unpack(folder)
            _unpacked[digest] = folder
    path = _unpacked[digest] / bot.path.relative_to(bot.whole_folder or bot.path.parent)
    return dataclasses.replace(bot, path=path, whole_folder=bot.whole_folder and _unpacked[digest])


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="speed-bots-", ignore_cleanup_errors=True)


@contextlib.contextmanager
def in_use(hosts_kept: int) -> Iterator[None]:
    POOL.capacity = hosts_kept
    _set_expiry(None)
    try:
        yield
    finally:
        if len(POOL):
            _set_expiry(threading.Timer(IDLE_S, POOL.clear))


def dismiss() -> None:
    _set_expiry(None)
    POOL.clear()


def _set_expiry(timer: threading.Timer | None) -> None:
    global _expiry
    with _lock:
        if _expiry is not None:
            _expiry.cancel()
        _expiry = timer
        if timer is not None:
            timer.daemon = True
            timer.start()
