"""The decorators for compiled code. With `NUMBA_DISABLE_JIT=1` the same functions run as plain Python."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from speed_env.engine import plain
from speed_env.engine.cache import enable_cache, fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

IS_COMPILED = not numba.config.DISABLE_JIT
# Compiled code never allocates, so reference counting (`_nrt`) would only cost time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function, forceinline: bool = False) -> Function:
    """A function that only compiled code may call. It is cached with the entry points that do."""
    if not IS_COMPILED:
        return function
    dispatcher = numba.njit(no_cpython_wrapper=True, forceinline=forceinline, **_OPTIONS)(function)
    # Left alone, Numba compiles a copy for each width of integer and each constant, which is slower.
    for_types = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: for_types([_widest(kind) for kind in given], named)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """As `compiled`, for a short function on the path of every tick."""
    return compiled(function, forceinline=True)


def entry_point(function: Function) -> Function:
    """A function that Python calls. It releases the GIL, so slices of a batch can run on threads."""
    if not IS_COMPILED:
        return cast(Function, plain.with_fields(function))
    function.__qualname__ += "_" + fingerprint(function.__module__)
    return cast(Function, enable_cache(numba.njit(nogil=True, **_OPTIONS)(function)))


def _widest(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.signed else kind
