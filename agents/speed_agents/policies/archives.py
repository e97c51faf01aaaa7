"""Reading zip and `.npz` archives that anyone may have made: no pickle, and no more than a stated size."""

import io
import math
import tokenize
import warnings
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from speed_env.errors import InputError, shown
from speed_env.support.arrays import Array
from speed_env.support.files import read_bytes, write_atomically

MAX_MEMBERS = 4_096
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_HEADER_ERRORS = (ValueError, TypeError, SyntaxError, RecursionError, MemoryError, tokenize.TokenError)


def read_members(path: Path, kind: str, max_bytes: int) -> dict[str, bytes]:
    """Every file in a zip archive. `max_bytes` bounds the archive, and also what it unpacks to."""
    return unzip(read_bytes(path, kind, max_bytes), str(path), kind, max_bytes)


def unzip(data: bytes, name: str, kind: str, max_bytes: int) -> dict[str, bytes]:
    if not data.startswith(b"PK"):
        raise InputError(f"{name} is not a {kind}: it is {'no zip archive' if data else 'empty'}")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            _check_members(members, name, kind, max_bytes)
            # Reading by size inflates no more than was declared, even if the declaration is a lie.
            return {member.filename: archive.open(member).read(member.file_size + 1) for member in members}
    except InputError:
        raise
    except ZIP_ERRORS as error:
        raise InputError(f"the {kind} {name} is cut off or damaged: {shown(str(error))}") from None


def _check_members(members: list[zipfile.ZipInfo], name: str, kind: str, max_bytes: int) -> None:
    if len(members) > MAX_MEMBERS:
        raise InputError(f"{name} is not a {kind}: it holds more than {MAX_MEMBERS:,} files")
    if (size := sum(member.file_size for member in members)) > max_bytes:
        raise InputError(f"{name} unpacks to {size:,} bytes, and the limit for a {kind} is {max_bytes:,}")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise InputError(f"{name} is not a {kind}: it is compressed with something other than deflate")


def read_arrays(path: Path, kind: str, max_bytes: int) -> dict[str, Array]:
    """The arrays of an `.npz` file, which may hold only numbers, flags and text."""
    arrays = {}
    for member, data in read_members(path, kind, max_bytes).items():
        try:
            arrays[member.removesuffix(".npy")] = _array_of(data)
        except _HEADER_ERRORS:
            raise InputError(
                f"{path} is not a {kind}: {shown(member)} is no plain array of numbers or text"
            ) from None
    return arrays


def _array_of(data: bytes) -> Array:
    # `np.load` would set aside whatever memory the header asks for, before it finds the data missing.
    file = io.BytesIO(data)
    is_old = np.lib.format.read_magic(file) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if is_old else np.lib.format.read_array_header_2_0
    with warnings.catch_warnings(action="ignore"):
        shape, is_fortran, dtype = read_header(file)
    if dtype.kind not in "biufU" or math.prod(shape) * dtype.itemsize != len(data) - file.tell():
        raise ValueError("not a plain array")
    flat = np.frombuffer(data, dtype, offset=file.tell())
    if dtype.kind == "U":
        flat.astype(dtype.newbyteorder("<")).tobytes().decode("utf-32-le")  # Raises on what is no character.
    return flat.reshape(shape, order="F" if is_fortran else "C")


def scalar(arrays: Mapping[str, Array], name: str) -> Any:
    """The one value stored under that name, or None."""
    return arrays[name].item() if name in arrays and arrays[name].shape == () else None


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    file = io.BytesIO()
    np.savez(file, **arrays)
    write_atomically(path, file.getvalue())
