"""`plain.write_bits` and `plain.write_scaled`, each in a few vector instructions.

Numba cannot tell that an observation never overlaps a game, so it would write one number at a time, and a
batch would be a fifth slower. Arrays must be contiguous, and `count` a constant.
"""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from speed_env.engine import plain
from speed_env.engine.jit import IS_COMPILED, Function
from speed_env.support.arrays import Array

_INT = ir.IntType(32)


def _write_bits(typing_context: Any, target: Any, start: Any, count: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        writer = _Writer(context, builder, target, *values[:2])
        for offset, width in _chunks(count.literal_value):
            lanes = ir.VectorType(_INT, width)
            first = builder.insert_element(
                lanes(None), context.cast(builder, values[3], bits, types.int32), _INT(0)
            )
            repeated = builder.shuffle_vector(first, first, lanes(None))
            shifted = builder.lshr(repeated, lanes(list(range(offset, offset + width))))
            writer.store(offset, builder.and_(shifted, lanes([1] * width)))

    return types.void(target, start, count, bits), generate


def _scaling(scale: float) -> Callable[[Array, int, int, Array], None]:
    def copy(typing_context: Any, target: Any, start: Any, count: Any, source: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            writer = _Writer(context, builder, target, *values[:2])
            data = context.make_array(source)(context, builder, values[3]).data
            for offset, width in _chunks(count.literal_value):
                lanes = ir.VectorType(context.get_data_type(source.dtype), width)
                address = builder.bitcast(builder.gep(data, [_INT(offset)]), lanes.as_pointer())
                writer.store(offset, builder.load(address, align=1), scale)

        return types.void(target, start, count, source), generate

    return _either(copy, functools.partial(plain.write_scaled, scale))


def _either(generator: Any, in_python: Function) -> Function:
    return intrinsic(prefer_literal=True)(generator) if IS_COMPILED else in_python


def _chunks(count: int) -> list[tuple[int, int]]:
    """Offsets and widths. Widths are powers of two, as the hardware's are, so the last chunk overlaps."""
    width = min(16, 1 << count.bit_length() - 1)
    return [(min(offset, count - width), width) for offset in range(0, count, width)]


class _Writer:
    def __init__(self, context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> None:
        self._builder = builder
        self._item = context.get_data_type(array_type.dtype)
        self._first = builder.gep(context.make_array(array_type)(context, builder, array).data, [start])

    def store(self, offset: int, vector: Any, scale: float = 1) -> None:
        builder, width = self._builder, vector.type.count
        if _is_whole(vector.type.element) and not _is_whole(self._item):
            vector = builder.sitofp(vector, ir.VectorType(self._item, width))
        if scale != 1:
            vector = builder.fmul(vector, vector.type([float(scale)] * width))
        if _is_whole(self._item):
            if not _is_whole(vector.type.element):
                vector = builder.fptosi(vector, ir.VectorType(_INT, width))
            resize = builder.sext if self._item.width > vector.type.element.width else builder.trunc
            vector = resize(vector, ir.VectorType(self._item, width))
        address = builder.gep(self._first, [_INT(offset)])
        builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)


def _is_whole(item: Any) -> bool:
    return isinstance(item, ir.IntType)


write_bits = _either(_write_bits, plain.write_bits)
write_copy, write_quarters, read_quarters = _scaling(1), _scaling(0.25), _scaling(4)
