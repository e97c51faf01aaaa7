"""The decorators for compiled code, with a disk cache that cannot go stale.

Numba checks only a function's own file, so a cached caller would go on running an old rule from another
file. Each function is therefore cached under a hash of the files beside it and of the whole engine.
"""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code never allocates, so reference counting (`_nrt`) would only cost time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """A function that is compiled into, and cached with, the entry points that call it."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """As `compiled`, for a short function on the path of every tick."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def entry_point(function: Function) -> Function:
    """A function that Python calls. It releases the GIL, so slices of a batch can run on threads."""
    function.__qualname__ += "_" + _fingerprint(Path(inspect.getfile(function)).parent)
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # No folder can be written to: compile in every process.
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))


@functools.cache
def _fingerprint(own_folder: Path) -> str:
    engine = Path(__file__).parent
    # reflexes.py holds a constant that is compiled in.
    sources = {*engine.glob("*.py"), engine.parent / "reflexes.py", *own_folder.glob("*.py")}
    return hashlib.sha256(b"".join(source.read_bytes() for source in sorted(sources))).hexdigest()[:12]
