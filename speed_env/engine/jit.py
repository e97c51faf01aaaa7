"""The decorators for compiled code.

The same functions run as plain Python with `NUMBA_DISABLE_JIT=1`, and on a thread that may not compile.
"""

import contextlib
import gc
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import numba

from speed_env.engine import plain
from speed_env.engine.cache import enable_cache, fingerprint
from speed_env.engine.linking import EntryCompiler, RuleCompiler
from speed_env.support.compiling import may_compile

Function = TypeVar("Function", bound=Callable[..., Any])

IS_COMPILED = not numba.config.DISABLE_JIT
# Compiled code never allocates, so reference counting (`_nrt`) would only cost time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function, forceinline: bool = False) -> Function:
    """A function that only compiled code may call. It is cached with the entry points that do."""
    if not IS_COMPILED:
        return function
    dispatcher = numba.njit(
        no_cpython_wrapper=True, forceinline=forceinline, pipeline_class=RuleCompiler, **_OPTIONS
    )(function)
    # Left alone, Numba compiles a copy for each width of integer and each constant, which is slower.
    for_types = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: for_types([_widest(kind) for kind in given], named)
    return also_in_python(dispatcher, function)


def inlined(function: Function) -> Function:
    """As `compiled`, for a short function on the path of every tick."""
    return compiled(function, forceinline=True)


def entry_point(function: Function) -> Function:
    """A function that Python calls. It releases the GIL, so slices of a batch can run on threads."""
    in_python = plain.with_fields(function)
    if not IS_COMPILED:
        return cast(Function, in_python)
    function.__qualname__ += "_" + fingerprint(function.__module__)
    dispatcher = enable_cache(numba.njit(nogil=True, pipeline_class=EntryCompiler, **_OPTIONS)(function))
    # Numba asks this for something to call only while it has no machine code, so it slows no later call.
    compile_for = _without_collections()(dispatcher._compile_for_args)
    dispatcher._compile_for_args = lambda *given: compile_for(*given) if may_compile.get() else in_python
    return cast(Function, dispatcher)


def also_in_python(native: Any, in_python: Function) -> Function:
    """Compiled code calls `native` itself, and Python's calls of it go to `in_python`."""
    kind = type(native)
    native.__class__ = type(kind.__name__, (kind,), {"__call__": staticmethod(in_python)})
    return cast(Function, native)


@contextlib.contextmanager
def _without_collections() -> Iterator[None]:
    """The compiler makes millions of objects, and searching them for garbage took a fifth of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _widest(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.signed else kind
