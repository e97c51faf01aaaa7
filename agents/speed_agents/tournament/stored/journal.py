"""`games.jsonl`: a line for each finished job, which says whose games they were."""

import codecs
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from speed_agents.driver.batch import COUNTS
from speed_agents.hosting.forfeits import Traces
from speed_agents.hosting.host import Cause
from speed_agents.hosting.timing import Thinking
from speed_agents.tournament.jobs import DEALS_APART, Failure, JobResult, Sample
from speed_agents.tournament.stored.schedule_file import Setup
from speed_env.errors import InputError
from speed_env.support import formats
from speed_env.support.files import write_atomically
from speed_env.support.schemas import Schema, parsed

MAX_LINE_BYTES = 16 * 2**20

_Count = Annotated[int, Field(ge=0, le=2**53)]
_Side = Annotated[int, Field(ge=0, le=1)]
_TWO, _THREE = (Field(min_length=size, max_length=size) for size in (2, 3))


class Played(NamedTuple):
    versions: tuple[int, int]
    pairs: range
    result: JobResult


class _Failure(Schema):
    side: _Side
    game: _Count | None
    reason: str
    traceback: str
    cause: Cause = Field(default_factory=lambda earlier: _cause_before_version_5(earlier.get("reason", "")))
    limit: _Count = 0


def _cause_before_version_5(reason: str) -> Cause:
    return "library" if "ModuleNotFoundError" in reason else "bot"


class _Sample(Schema):
    game: _Count
    winner: _Side
    is_forfeit: bool
    replay: str


class Outcome(Schema):
    """A job's result, as every version of a line has it."""

    pairs: Annotated[list[Annotated[list[_Count], _THREE]], _THREE]
    rounds: _Count
    counts: Annotated[list[dict[str, _Count]], _TWO]
    forfeits: Annotated[list[_Count], _TWO]
    failures: list[_Failure]
    samples: list[_Sample] = Field(default_factory=list)

    def result(self, deals: range) -> JobResult:
        """A count that came after the line was written is 0. The checksum finds one that was lost."""
        counts = [{name: own.get(name, 0) for name in COUNTS} for own in self.counts]
        result = JobResult(self.pairs, self.rounds, counts, self.forfeits)
        result.failures = [Failure(**vars(each)) for each in self.failures]
        result.samples = [Sample(**vars(each)) for each in self.samples]
        games = 0 if any(failure.game is None for failure in self.failures) else 2 * len(deals)
        if not deals or result.games != games or bool(self.rounds) != bool(games):
            raise InputError("its games do not add up")
        if any((each.game or 0) >= 2 * len(deals) for each in self.failures + self.samples):
            raise InputError("it names a game that the job does not have")
        return result


class _Traces(Schema):
    games: _Count
    moves: _Count
    total_us: _Count
    slowest_us: _Count
    output: str
    plays_ahead: bool = False
    is_unsteady: bool = False


class _Line(Outcome):
    a: _Count
    b: _Count
    deals: Annotated[list[Annotated[_Count, Field(le=DEALS_APART)]], _TWO]
    traces: Annotated[list[_Traces], _TWO]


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
        check = _checksum(content, self._setup.identity(first, second))
        return json.dumps(content | {"check": check}, separators=(",", ":")).encode() + b"\n"

    def _played(self, content: Any) -> Played:
        line = parsed(_Line, content)
        if max(line.a, line.b) >= len(self._setup.entries):
            raise InputError("its players are not in the roster")
        verify(content, self._setup.identity(line.a, line.b))
        deals = range(*line.deals)
        result = line.result(deals)
        result.traces = list(map(_traces_of, line.traces))
        return Played((line.a, line.b), deals, result)


def _checksum(content: formats.Document, identity: bytes) -> int:
    line = {key: value for key, value in content.items() if key != "check"}
    return zlib.crc32(json.dumps(line, sort_keys=True).encode(), zlib.crc32(identity))


def verify(content: formats.Document, identity: bytes) -> None:
    if content.get("check") != _checksum(content, identity):
        raise InputError("its checksum is wrong")


def _stored_traces(traces: Traces) -> formats.Document:
    thinking = traces.thinking
    times = {"total_us": round(1e6 * thinking.seconds), "slowest_us": round(1e6 * thinking.slowest_s)}
    others = {name: value for name, value in vars(traces).items() if name != "thinking"}
    return {"games": thinking.games, "moves": thinking.moves, **times, **others}


def _traces_of(kept: _Traces) -> Traces:
    thinking = Thinking(kept.moves, kept.total_us / 1e6, kept.slowest_us / 1e6, kept.games)
    return Traces(thinking, kept.output, kept.plays_ahead, kept.is_unsteady)
