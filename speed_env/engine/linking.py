"""Compiles a rule only as far as LLVM's text, so that each entry point is optimised once, as a whole.

Left alone, Numba optimises every function together with all that it calls, and makes machine code of it that
nobody runs. That took half of the time of a first run.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from speed_env.support.compiling import say_why_it_is_slow


class _Unfinished(JITCodeLibrary):  # type: ignore[misc]
    """Holds one function, and names the libraries of all those that it needs."""

    def finalize(self) -> None:
        self._finalized = True

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def get_pointer_to_function(self, name: str) -> int:
        self.finalize()  # As Numba's own does: it links only finalised libraries.
        return 0

    @property
    def codegen(self) -> Any:
        """Numba asks it only to note an address in the machine code."""
        return self

    def set_env(self, *_: object) -> None:
        pass


class _Whole(JITCodeLibrary):  # type: ignore[misc]
    def add_linking_library(self, library: Any) -> None:
        """Callers come before those that they call, since the linker drops what nothing calls yet."""
        if library in self._linking_libraries:
            self._linking_libraries.remove(library)
        super().add_linking_library(library)
        for needed in dict.fromkeys(library._linking_libraries if isinstance(library, _Unfinished) else ()):
            self.add_linking_library(needed)

    def _optimize_final_module(self) -> None:
        """In one pass. Told that nothing outside calls a rule, LLVM drops its unused arguments and checks."""
        own = {each.name for library in self._linking_libraries for each in library.get_defined_functions()}
        for function in self.get_defined_functions():
            if function.name in own:
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _WithLibrary(Compiler):  # type: ignore[misc]
    library_class: Any

    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        library = self.library_class(target.codegen(), "speed")
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)


class RuleCompiler(_WithLibrary):
    library_class = _Unfinished


class EntryCompiler(_WithLibrary):
    library_class = _Whole

    def __init__(self, *given: Any) -> None:
        say_why_it_is_slow()
        super().__init__(*given)
