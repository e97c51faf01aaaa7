"""Tells a person at a terminal why a command's first run is slow."""

import sys
from contextlib import AbstractContextManager
from typing import Any

from numba.core import event


class _Notice(event.Listener):  # type: ignore[misc]
    is_due = True

    def on_start(self, compilation: Any) -> None:
        if self.is_due and sys.stderr is not None and sys.stderr.isatty():
            print("Compiling the rules: this takes some seconds, the first time only.", file=sys.stderr)
        self.is_due = False

    def on_end(self, compilation: Any) -> None:
        pass


def compile_notice() -> AbstractContextManager[object]:
    listening: AbstractContextManager[object] = event.install_listener("numba:compile", _Notice())
    return listening
