"""What compiled code needs in order to run as plain Python, for a debugger or a coverage tool."""

from collections.abc import Callable
from typing import Any

import numpy as np

from speed_env.engine.state import SIGHT
from speed_env.support.arrays import Array


class Fields:
    """An array or a record as Numba shows it: fields are attributes, and small integers do not overflow."""

    def __init__(self, data: Any) -> None:
        vars(self)["data"] = data

    def __getitem__(self, key: Any) -> Any:
        return _plain(self.data[key])

    def __setitem__(self, key: Any, value: Any) -> None:
        self.data[key] = value.data if isinstance(value, Fields) else value

    def __getattr__(self, name: str) -> Any:
        return self[name] if isinstance(self.data, np.void) else getattr(self.data, name)

    __setattr__ = __setitem__

    def __len__(self) -> int:
        return len(self.data)

    def __repr__(self) -> str:
        return repr(self.data)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.void):
        return Fields(value)
    return value.item() if isinstance(value, np.signedinteger | np.bool_ | np.float64) else value


def with_fields(function: Callable[..., Any]) -> Callable[..., Any]:
    # The hashes wrap around on purpose.
    return np.errstate(over="ignore")(lambda *arguments: function(*map(_plain, arguments)))


def write_bits(target: Array, start: int, count: int, bits: int) -> None:
    for place in range(count):
        target[start + place] = bits >> place & 1


def write_counts(target: Array, start: int, count: int, counts: int) -> None:
    """Cards of each rank, in four bits each, as shares of the four that there are. Up to 15 ranks."""
    for place in range(count):
        target[start + place] = (counts >> 4 * place & 15) / 4


def write_scaled(scale: float, target: Array, start: int, count: int, source: Array) -> None:
    for place in range(count):
        target[start + place] = source[place] * scale


def new_sight() -> Any:
    return Fields(np.zeros(1, SIGHT)[0])
