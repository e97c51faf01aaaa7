"""The render modes that the envs share. pygame is imported only when a picture is asked for."""

import time
from typing import Any

from speed_env import painter
from speed_env.errors import one_of
from speed_env.painter.text import table_text
from speed_env.support.arrays import Array
from speed_env.table import Table

RENDER_MODES = ["human", "rgb_array", "ansi"]


def check_render_mode(mode: object, modes: list[str] = RENDER_MODES) -> str | None:
    return None if mode is None else one_of("render_mode", mode, modes)


class Renderer:
    def __init__(self) -> None:
        self._window: painter.TableWindow | None = None
        self._shown: tuple[float, int] | None = None

    def render(self, mode: str | None, table: Table) -> Array | str | None:
        check_render_mode(mode)
        if mode == "ansi":
            return table_text(table)
        if mode == "rgb_array":
            return painter.table_image(table)
        if mode == "human":
            self._show(table)
        return None

    def _show(self, table: Table) -> None:
        """In the window, no faster than real time."""
        self._window = self._window or painter.TableWindow()
        if self._shown is not None:
            then, then_ms = self._shown
            time.sleep(max(0, then + (table.now_ms - then_ms) / 1000 - time.monotonic()))
        self._shown = (time.monotonic(), table.now_ms)
        self._window.show(table)

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
        self._window = self._shown = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, ()  # A copy opens a window of its own.
