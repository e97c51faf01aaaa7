"""`jobs.jsonl`: a line for each finished job, from which a tournament resumes."""

import codecs
import json
import os
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from speed_agents.driver.batch import COUNTS
from speed_agents.tournament.jobs import Failure, JobResult
from speed_agents.tournament.schedule import Schedule
from speed_agents.tournament.schedule_file import identity
from speed_env.errors import InputError, whole_number
from speed_env.support import formats

MAX_LINE_BYTES = 16 * 2**20
_MAX_COUNT = 2**53


class Journal:
    """Each line has a checksum of itself and the settings, both as stored; a bad one is played again."""

    def __init__(self, path: Path, schedule: Schedule, settings: formats.Document) -> None:
        self.path, self._schedule = path, schedule
        self.damaged_lines: list[int] = []
        """The first few, without a last line that a kill cut short."""
        self._cut_short_at: int | None = None
        self._schedule_checksum = zlib.crc32(identity(settings))

    def read(self) -> Iterator[JobResult]:
        if not self.path.exists():
            return
        end = 0
        with self.path.open(encoding="latin-1", newline="") as file:  # It is ASCII; a character is a byte.
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), ""), 1):
                text, end = line.removeprefix(codecs.BOM_UTF8.decode("latin-1")).strip(), end + len(line)
                try:
                    if text:
                        yield self._result_of(formats.parse_json(text))
                except InputError:
                    if not line.endswith(("\n", "\r")) and len(line) < MAX_LINE_BYTES:
                        self._cut_short_at = end - len(line)
                    elif len(self.damaged_lines) < 5:
                        self.damaged_lines.append(number)

    def append(self, result: JobResult) -> None:
        content = asdict(result)
        line = json.dumps(content | {"check": self._checksum(content)}, separators=(",", ":")) + "\n"
        with self.path.open("a+b") as file:
            if self._cut_short_at is not None:
                file.truncate(self._cut_short_at)
                self._cut_short_at = None
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    line = "\n" + line
            file.write(line.encode())

    def _checksum(self, content: dict[str, Any]) -> int:
        return zlib.crc32(json.dumps(content, sort_keys=True).encode(), self._schedule_checksum)

    def _result_of(self, content: Any) -> JobResult:
        job = formats.whole_field(content, "job", 0, self._schedule.job_count - 1)
        games = len(self._schedule.games_of(job))
        result = JobResult(
            job,
            [
                [_count(count) for count in _list(row, 3)]
                for row in _list(formats.field_of(content, "pairs"), 3)
            ],
            _count(formats.field_of(content, "rounds")),
            [_counts_of(side) for side in _list(formats.field_of(content, "counts"), 2)],
            [_count(count) for count in _list(formats.field_of(content, "forfeits"), 2)],
            [_failure_of(failure, games) for failure in _list(formats.field_of(content, "failures"))],
        )
        played = 0 if any(failure.game is None for failure in result.failures) else games
        is_whole = 2 * sum(map(sum, result.pairs)) == played and bool(result.rounds) == bool(played)
        stored = {key: content[key] for key in vars(result) if key in content}
        if not is_whole or formats.field_of(content, "check") != self._checksum(stored):
            raise InputError("a damaged line")
        return result


def _list(value: object, length: int | None = None) -> list[Any]:
    if not isinstance(value, list) or length not in (None, len(value)):
        raise InputError("a damaged list")
    return value


def _count(value: object) -> int:
    return whole_number("a count", value, 0, _MAX_COUNT)


def _counts_of(content: object) -> dict[str, int]:
    """A count that came after the line was written is 0. The checksum finds one that was lost."""
    if not isinstance(content, dict):
        raise InputError("damaged counts")
    return {name: _count(content.get(name, 0)) for name in COUNTS}


def _failure_of(content: object, games: int) -> Failure:
    return Failure(
        formats.whole_field(content, "side", 0, 1),
        None
        if formats.field_of(content, "game") is None
        else formats.whole_field(content, "game", 0, games - 1),
        formats.text_field(content, "reason", MAX_LINE_BYTES),
        formats.text_field(content, "traceback", MAX_LINE_BYTES),
    )
