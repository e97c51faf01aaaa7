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

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code never allocates, so reference counting (`_nrt`) would only cost time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """A function that only compiled code may call. It is cached with the entry points that do."""
    return _inner(function, forceinline=False)


def inlined(function: Function) -> Function:
    """As `compiled`, for a short function on the path of every tick."""
    return _inner(function, forceinline=True)


def entry_point(function: Function) -> Function:
    """A function that Python calls. It releases the GIL, so slices of a batch can run on threads."""
    function.__qualname__ += "_" + _fingerprint(Path(inspect.getfile(function)).parent)
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # No folder can be written to: compile in every process.
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))


def as_python(function: Function) -> Function:
    """The plain function behind a compiled one that calls no other."""
    return cast(Function, cast(Any, function).py_func)


def _inner(function: Function, forceinline: bool) -> Function:
    dispatcher = numba.njit(no_cpython_wrapper=True, forceinline=forceinline, **_OPTIONS)(function)
    # Left alone, Numba compiles a copy for each width of integer and each constant that is passed.
    for_types = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: for_types([_widest(kind) for kind in given], named)
    return cast(Function, dispatcher)


def _widest(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.signed else kind


@functools.cache
def _fingerprint(own_folder: Path) -> str:
    engine = Path(__file__).parent
    # reflexes.py holds a constant that is compiled in.
    sources = {*engine.glob("*.py"), engine.parent / "reflexes.py", *own_folder.glob("*.py")}
    return hashlib.sha256(b"".join(source.read_bytes() for source in sorted(sources))).hexdigest()[:12]
