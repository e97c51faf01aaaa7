"""Numba's disk cache, made so that it neither goes stale nor stays damaged."""

import contextlib
import functools
import hashlib
import pickle
import re
import sys
import zlib
from pathlib import Path
from typing import Any

from numba.core.caching import IndexDataCacheFile

_OUR_IMPORTS = re.compile(rb"^(?:from|import) (speed_[\w.]+)(?: import ([\w, ]+))?", re.MULTILINE)


@functools.cache
def fingerprint(module: str) -> str:
    """A hash of the module and of all that it imports from us, however indirectly.

    Numba checks only a function's own file, so a cached caller would go on running an old rule from another.
    """
    sources, unread = {}, [module]
    while unread:
        if (name := unread.pop()) not in sources and name in sys.modules:
            sources[name] = Path(str(sys.modules[name].__file__)).read_bytes()
            for imported, members in _OUR_IMPORTS.findall(sources[name]):
                unread += [
                    each.decode() for each in (imported, *(imported + b"." + n for n in members.split(b", ")))
                ]
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()[:12]


def enable_cache(dispatcher: Any) -> Any:
    with contextlib.suppress(RuntimeError):  # No folder can be written to: compile in every process.
        dispatcher.enable_caching()
        dispatcher._cache._cache_file.__class__ = _HealingFiles
    return dispatcher


class _HealingFiles(IndexDataCacheFile):  # type: ignore[misc]
    """What cannot be read counts as missing, so it is compiled and written again."""

    def load(self, key: object) -> object:
        with contextlib.suppress(Exception):
            saved_under, checksum, data = super().load(key)
            # Two processes that save at once can pick one file for different keys.
            # And damaged machine code would unpickle, and then crash.
            if saved_under == key and zlib.crc32(data) == checksum:
                return pickle.loads(data)
        return None

    def save(self, key: object, compiled: object) -> None:
        data = self._dump(compiled)
        with contextlib.suppress(OSError):  # A full disk costs only the cache.
            super().save(key, (key, zlib.crc32(data), data))

    def _load_index(self) -> object:
        with contextlib.suppress(Exception):
            return super()._load_index()
        return {}
