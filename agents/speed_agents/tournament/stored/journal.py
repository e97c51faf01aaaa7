"""`games.jsonl`: a line for each finished job, which says whose games they were."""

import codecs
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from speed_agents.driver.batch import COUNTS
from speed_agents.hosting.host import Traces
from speed_agents.hosting.timing import Thinking
from speed_agents.tournament.jobs import DEALS_APART, Failure, JobResult, Sample
from speed_agents.tournament.stored.schedule_file import Setup
from speed_env.errors import InputError, flag, whole_number
from speed_env.support import formats
from speed_env.support.files import write_atomically

MAX_LINE_BYTES = 16 * 2**20
_MAX_COUNT = 2**53


class Played(NamedTuple):
    versions: tuple[int, int]
    pairs: range
    result: JobResult


class Journal:
    """Each line has a checksum of itself, the settings and its two players. A bad one is played again."""

    def __init__(self, path: Path, setup: Setup) -> None:
        self.path, self._setup = path, setup
        self.damaged_lines: list[int] = []
        """The first few, without a last line that a kill cut short."""
        self._cut_short_at: int | None = None

    def read(self) -> Iterator[Played]:
        if not self.path.exists():
            return
        end = 0
        with self.path.open(encoding="latin-1", newline="") as file:  # It is ASCII; a character is a byte.
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), ""), 1):
                text, end = line.removeprefix(codecs.BOM_UTF8.decode("latin-1")).strip(), end + len(line)
                try:
                    if text:
                        yield self._played(formats.parse_json(text))
                except InputError:
                    if not line.endswith(("\n", "\r")) and len(line) < MAX_LINE_BYTES:
                        self._cut_short_at = end - len(line)
                    elif len(self.damaged_lines) < 5:
                        self.damaged_lines.append(number)

    def append(self, played: Played) -> None:
        line = self._line(played)
        with self.path.open("a+b") as file:
            if self._cut_short_at is not None:
                file.truncate(self._cut_short_at)
                self._cut_short_at = None
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    line = b"\n" + line
            file.write(line)

    def start_with(self, played: Iterable[Played]) -> None:
        write_atomically(self.path, b"".join(map(self._line, played)))

    def _line(self, played: Played) -> bytes:
        (first, second), pairs, result = played
        content = {"a": first, "b": second, "deals": [pairs.start, pairs.stop], **asdict(result)}
        content["traces"] = list(map(_stored_traces, result.traces))
        check = checksum(content, self._setup.identity(first, second))
        return json.dumps(content | {"check": check}, separators=(",", ":")).encode() + b"\n"

    def _played(self, content: Any) -> Played:
        first, second = (formats.whole_field(content, key, 0, len(self._setup.entries) - 1) for key in "ab")
        start, stop = (whole_number("a deal", each, 0, DEALS_APART) for each in _list(content, "deals", 2))
        result = result_of(content, range(start, stop), self._setup.identity(first, second))
        result.traces[:] = map(_traces_of, _list(content, "traces", 2))
        result.samples[:] = (_sample_of(each, 2 * (stop - start)) for each in _list(content, "samples"))
        return Played((first, second), range(start, stop), result)


def checksum(content: formats.Document, identity: bytes) -> int:
    line = {key: value for key, value in content.items() if key != "check"}
    return zlib.crc32(json.dumps(line, sort_keys=True).encode(), zlib.crc32(identity))


def result_of(content: Any, pairs: range, identity: bytes) -> JobResult:
    """What every version of a line holds."""
    result = JobResult(
        [[_count(count) for count in _sized(row, 3)] for row in _list(content, "pairs", 3)],
        _count(formats.field_of(content, "rounds")),
        [_counts_of(side) for side in _list(content, "counts", 2)],
        [_count(count) for count in _list(content, "forfeits", 2)],
        [_failure_of(failure, 2 * len(pairs)) for failure in _list(content, "failures")],
        [Traces(), Traces()],
        [],
    )
    played = 0 if any(failure.game is None for failure in result.failures) else len(pairs)
    is_whole = pairs and sum(map(sum, result.pairs)) == played and bool(result.rounds) == bool(played)
    if not is_whole or formats.field_of(content, "check") != checksum(content, identity):
        raise InputError("a damaged line")
    return result


def _list(content: object, key: str, length: int | None = None) -> list[Any]:
    return _sized(formats.field_of(content, key), length)


def _sized(value: object, length: int | None) -> list[Any]:
    if not isinstance(value, list) or length not in (None, len(value)):
        raise InputError("a damaged list")
    return value


def _count(value: object) -> int:
    return (
        value
        if type(value) is int and 0 <= value <= _MAX_COUNT
        else whole_number("a count", value, 0, _MAX_COUNT)
    )


def _counts_of(content: object) -> dict[str, int]:
    """A count that came after the line was written is 0. The checksum finds one that was lost."""
    if not isinstance(content, dict):
        raise InputError("damaged counts")
    return {name: _count(content.get(name, 0)) for name in COUNTS}


def _failure_of(content: object, games: int) -> Failure:
    is_in_a_game = formats.field_of(content, "game") is not None
    return Failure(
        formats.whole_field(content, "side", 0, 1),
        formats.whole_field(content, "game", 0, games - 1) if is_in_a_game else None,
        formats.text_field(content, "reason", MAX_LINE_BYTES),
        formats.text_field(content, "traceback", MAX_LINE_BYTES),
    )


def _stored_traces(traces: Traces) -> formats.Document:
    thinking = traces.thinking
    times = {"total_us": round(1e6 * thinking.seconds), "slowest_us": round(1e6 * thinking.slowest_s)}
    return {"games": thinking.games, "moves": thinking.moves, **times, "output": traces.output}


def _traces_of(content: object) -> Traces:
    keys = ("moves", "total_us", "slowest_us", "games")
    moves, total_us, slowest_us, games = (_count(formats.field_of(content, key)) for key in keys)
    output = formats.text_field(content, "output", MAX_LINE_BYTES)
    return Traces(Thinking(moves, total_us / 1e6, slowest_us / 1e6, games), output)


def _sample_of(content: object, games: int) -> Sample:
    return Sample(
        formats.whole_field(content, "game", 0, games - 1),
        formats.whole_field(content, "winner", 0, 1),
        flag("is_forfeit", formats.field_of(content, "is_forfeit")),
        formats.text_field(content, "replay", MAX_LINE_BYTES),
    )
