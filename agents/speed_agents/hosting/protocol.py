"""What passes between a host and its parent: JSON and raw arrays, so that nothing is ever unpickled."""

import json
import struct
from typing import IO, Any

GREETING = b"speed host ready\n"
"""Whatever a library printed while Python started comes before this, and is skipped."""

PROGRESS = struct.Struct("=q")
"""The start of the status file, which both sides map: the row that the bot is working on."""
IDLE = -1

MAX_MESSAGE_BYTES = 2**30
_SIZES = struct.Struct("=II")

Header = dict[str, Any]


def send(pipe: IO[bytes], header: Header, data: bytes = b"") -> None:
    text = json.dumps(header).encode()
    pipe.write(_SIZES.pack(len(text), len(data)) + text + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[Header, bytes]:
    text_size, data_size = _SIZES.unpack(_read(pipe, _SIZES.size))
    if text_size + data_size > MAX_MESSAGE_BYTES:
        raise ValueError("a garbled message")
    return json.loads(_read(pipe, text_size)), _read(pipe, data_size)


def _read(pipe: IO[bytes], size: int) -> bytes:
    data = pipe.read(size)
    if len(data) < size:
        raise EOFError
    return data
