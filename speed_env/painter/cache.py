"""One cache for everything drawn ahead. It is bounded in bytes, so resizing a window cannot fill memory."""

import functools
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import ParamSpec

from pygame import Surface

BUDGET_BYTES = 48 * 2**20

Arguments = ParamSpec("Arguments")


class _Surfaces:
    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, Surface] = OrderedDict()
        self._bytes = 0

    def find(self, key: Hashable) -> Surface | None:
        surface = self._kept.get(key)
        if surface is not None:
            self._kept.move_to_end(key)
        return surface

    def keep(self, key: Hashable, surface: Surface) -> None:
        self._kept[key] = surface
        self._bytes += 4 * surface.width * surface.height
        while self._bytes > BUDGET_BYTES and len(self._kept) > 1:
            _, oldest = self._kept.popitem(last=False)
            self._bytes -= 4 * oldest.width * oldest.height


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
