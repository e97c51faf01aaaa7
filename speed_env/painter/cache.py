"""One cache for everything drawn ahead. It is bounded in bytes, so resizing a window cannot fill memory."""

import functools
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import ParamSpec

from pygame import Surface

LEAST_BUDGET_BYTES = 20 * 2**20
LARGEST_PICTURES_KEPT = 5
"""The budget grows with the window, whose felt is the largest picture: one frame must always fit."""

Arguments = ParamSpec("Arguments")


class _Surfaces:
    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, Surface] = OrderedDict()
        self._bytes = self._largest = 0

    def find(self, key: Hashable) -> Surface | None:
        surface = self._kept.get(key)
        if surface is not None:
            self._kept.move_to_end(key)
        return surface

    def keep(self, key: Hashable, surface: Surface) -> None:
        self._kept[key] = surface
        self._bytes += _bytes_of(surface)
        self._largest = max(self._largest, _bytes_of(surface))
        while self._bytes > max(LEAST_BUDGET_BYTES, LARGEST_PICTURES_KEPT * self._largest):
            _, oldest = self._kept.popitem(last=False)
            self._bytes -= _bytes_of(oldest)
            if _bytes_of(oldest) == self._largest:
                self._largest = max(map(_bytes_of, self._kept.values()))


def _bytes_of(surface: Surface) -> int:
    return 4 * surface.width * surface.height


_surfaces = _Surfaces()


def drawn_once(draw: Callable[Arguments, Surface]) -> Callable[Arguments, Surface]:
    """Keep what a function draws for each set of arguments. Callers must not draw on the result."""

    @functools.wraps(draw)
    def cached(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Surface:
        key = (draw, args, tuple(kwargs.items()))
        surface = _surfaces.find(key)
        if surface is None:
            surface = draw(*args, **kwargs)
            _surfaces.keep(key, surface)
        return surface

    return cached
