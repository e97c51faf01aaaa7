"""The type of our arrays, and fresh ones for every step without the page faults of fresh memory."""

import math
import weakref
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    Array: TypeAlias = NDArray[Any]
else:
    Array = np.ndarray

_SMALL_BYTES = 2**17  # Below this, the allocator reuses memory by itself.
_MAX_BLOCKS = 4


class Recycler:
    """Hands out float32 arrays of one shape, and reuses the memory of those that nobody holds any more."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._size = math.prod(shape)
        self._lent: list[tuple[Array, weakref.ref[Array]]] = []

    def take(self) -> Array:
        if 4 * self._size < _SMALL_BYTES:
            return np.empty(self._shape, np.float32)
        free = next((place for place, (_, loan) in enumerate(self._lent) if loan() is None), None)
        block = np.empty(self._size, np.float32) if free is None else self._lent.pop(free)[0]
        # Every view of the result has `flat` as its base, so `flat` lives for as long as any of them.
        flat = np.frombuffer(block.data, np.float32)
        self._lent = [(block, weakref.ref(flat)), *self._lent[: _MAX_BLOCKS - 1]]
        return flat.reshape(self._shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, (self._shape,)


class Outputs:
    """Room for a batch's observations and masks: fresh for each step, or without `copy` always the same."""

    def __init__(self, shape: tuple[int, ...], size: int, actions: int, copy: bool) -> None:
        self._recycler, self._mask_shape = Recycler((*shape, size)), (*shape, actions)
        self._reused: tuple[Array, Array] | None = None
        self._reused = None if copy else self.take()

    def take(self) -> tuple[Array, Array]:
        return self._reused or (self._recycler.take(), np.empty(self._mask_shape, np.int8))

    def lend(self, array: Array) -> Array:
        """One that is reused goes out read-only, since the next step may write only what has changed."""
        if self._reused:
            array = array.view()
            array.flags.writeable = False
        return array
