"""The `write_` functions of `plain.py`, each in a few vector instructions, and `plain.new_sight`.

Numba cannot tell that an observation never overlaps a game, so it would write one number at a time, and a
batch would be a fifth slower. Arrays must be contiguous, and `count` a constant.
"""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic

from speed_env.engine import plain
from speed_env.engine.jit import also_in_python
from speed_env.engine.state import SIGHT, Sight
from speed_env.support.arrays import Array

_INT = ir.IntType(32)
_CACHE_LINE = 64


def _fields(size: int, context: Any, builder: Any, kind: Any, bits: Any, offset: int, width: int) -> Any:
    """Each lane gets `size` of the bits."""
    lanes, wide = ir.VectorType(_INT, width), context.cast(builder, bits, kind, types.int64)
    first = builder.trunc(builder.lshr(wide, wide.type(size * offset)), _INT)
    repeated = builder.shuffle_vector(
        builder.insert_element(lanes(None), first, _INT(0)), lanes(None), lanes(None)
    )
    shifts = lanes(list(range(0, size * width, size)))
    return builder.and_(builder.lshr(repeated, shifts), lanes([2**size - 1] * width))


def _numbers(context: Any, builder: Any, kind: Any, array: Any, offset: int, width: int) -> Any:
    address = builder.gep(context.make_array(kind)(context, builder, array).data, [_INT(offset)])
    lanes = ir.VectorType(context.get_data_type(kind.dtype), width)
    return builder.load(builder.bitcast(address, lanes.as_pointer()), align=1)


def _converted(builder: Any, vector: Any, item: Any, scale: float) -> Any:
    width, is_whole = vector.type.count, isinstance(item, ir.IntType)
    if isinstance(vector.type.element, ir.IntType) and not is_whole:
        vector = builder.sitofp(vector, ir.VectorType(item, width))
    if scale != 1:
        vector = builder.fmul(vector, vector.type([float(scale)] * width))
    if not is_whole:
        return vector
    if not isinstance(vector.type.element, ir.IntType):
        vector = builder.fptosi(vector, ir.VectorType(_INT, width))
    resize = builder.sext if item.width > vector.type.element.width else builder.trunc
    return resize(vector, ir.VectorType(item, width))


def _writer(
    read: Callable[..., Any], scale: float, in_python: Any = None
) -> Callable[[Array, int, int, Any], None]:
    def typed(_: Any, target: Any, start: Any, count: Any, source: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            first = builder.gep(context.make_array(target)(context, builder, values[0]).data, [values[1]])
            # Widths are powers of two, as the hardware's are, so the last run overlaps the one before.
            size, width = count.literal_value, min(16, 1 << count.literal_value.bit_length() - 1)
            for offset in (min(offset, size - width) for offset in range(0, size, width)):
                vector = read(context, builder, source, values[3], offset, width)
                vector = _converted(builder, vector, context.get_data_type(target.dtype), scale)
                address = builder.bitcast(builder.gep(first, [_INT(offset)]), vector.type.as_pointer())
                builder.store(vector, address, align=1)

        return types.void(target, start, count, source), generate

    plain_form: Callable[[Array, int, int, Any], None] = in_python or functools.partial(
        plain.write_scaled, scale
    )
    return also_in_python(intrinsic(prefer_literal=True)(typed), plain_form)


def _on_the_stack(_: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        room = cgutils.alloca_once(builder, context.get_data_type(signature.return_type))
        room.align = SIGHT.alignment
        return room

    return from_dtype(SIGHT)(), generate


def _fetched_early(_: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(values[0], cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, record.size + _CACHE_LINE - 1, _CACHE_LINE):
            builder.call(fetch, [builder.gep(address, [_INT(offset)]), _INT(0), _INT(3), _INT(1)])

    return types.void(record), generate


prefetch: Callable[[Any], None] = also_in_python(intrinsic(_fetched_early), lambda record: None)
"""Start bringing a record into the cache."""
new_sight: Callable[[], Sight] = also_in_python(intrinsic(_on_the_stack), plain.new_sight)
"""Room for a sight until the function returns, which spares every step an argument."""
write_bits = _writer(functools.partial(_fields, 1), 1, plain.write_bits)
write_counts = _writer(functools.partial(_fields, 4), 0.25, plain.write_counts)
write_copy = _writer(_numbers, 1)
write_quarters, read_quarters = _writer(_numbers, 0.25), _writer(_numbers, 4)
