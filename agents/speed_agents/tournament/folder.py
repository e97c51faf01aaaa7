"""The folder of `--out`: the schedule and the journal while a tournament runs, and then its reports."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock

from speed_agents.tournament.journal import Journal
from speed_agents.tournament.report.page import page_of
from speed_agents.tournament.report.spreadsheets import pairings_csv, players_csv
from speed_agents.tournament.results import Document
from speed_agents.tournament.schedule import Schedule
from speed_agents.tournament.schedule_file import (
    Settings,
    difference,
    read_settings,
    schedule_of,
    settings_of,
)
from speed_env.errors import InputError
from speed_env.support.files import read_text, write_atomically, write_json

SCHEDULE, JOURNAL = "tournament.json", "jobs.jsonl"
RESULTS, PAIRINGS, PLAYERS, PAGE = "results.json", "pairings.csv", "players.csv", "report.html"
MAX_SCHEDULE_BYTES = 8 * 2**20


class TournamentFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, and a tournament needs a folder")

    def stored_settings(self) -> Settings | None:
        if not (self.path / SCHEDULE).exists():
            return None
        text = read_text(self.path / SCHEDULE, "tournament's schedule", MAX_SCHEDULE_BYTES)
        try:
            return read_settings(text)
        except InputError as error:
            raise InputError(f"{self.path / SCHEDULE}: {error}") from None

    def stored_schedule(self) -> Schedule:
        settings = self.stored_settings()
        if settings is None:
            raise InputError(f"{self.path} holds no tournament: it has no {SCHEDULE}")
        try:
            return schedule_of(settings)
        except InputError as error:
            raise InputError(f"{self.path / SCHEDULE}: {error}") from None

    def journal(self, schedule: Schedule) -> Journal:
        """The journal, unless the folder is another tournament's."""
        stored = self.stored_settings()
        if stored is None:
            for name in (JOURNAL, RESULTS, PAIRINGS, PLAYERS, PAGE):
                if (self.path / name).exists():
                    raise InputError(f"{self.path} has a {name} but no {SCHEDULE}: choose another folder")
        elif found := difference(stored, settings_of(schedule)):
            raise InputError(
                f"{self.path} holds another tournament: {found}. To resume it, give the same players "
                "and settings; for a new one, choose another folder"
            )
        return Journal(self.path / JOURNAL, schedule)

    @contextlib.contextmanager
    def claimed(self, schedule: Schedule) -> Iterator[Journal]:
        """Keeps a second run out of the folder until the block ends, or the process does."""
        self.journal(schedule)  # Refuse before anything is written.
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.path / ".lock", timeout=0).acquire()
        except filelock.Timeout:
            raise InputError(f"a tournament is already running in {self.path}") from None
        with lock:
            journal = self.journal(schedule)
            write_json(self.path / SCHEDULE, settings_of(schedule))
            yield journal

    def abandon(self) -> None:
        """Free the folder of a tournament in which no game could be played."""
        for name in (JOURNAL, SCHEDULE):
            (self.path / name).unlink(missing_ok=True)

    def write_reports(self, results: Document) -> None:
        write_json(self.path / RESULTS, results)
        write_atomically(self.path / PAGE, page_of(results).encode())
        write_atomically(self.path / PAIRINGS, pairings_csv(results))
        write_atomically(self.path / PLAYERS, players_csv(results))
