"""The folder of `--out`: the schedule and the journal while a tournament runs, and then its reports."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from speed_agents.tournament.journal import Journal
from speed_agents.tournament.report.page import page_of
from speed_agents.tournament.report.spreadsheets import pairings_csv, players_csv
from speed_agents.tournament.schedule import Schedule
from speed_agents.tournament.schedule_file import StoredSchedule, settings_of
from speed_env.errors import InputError, errors_from
from speed_env.support.files import locked, read_text, write_atomically, write_json
from speed_env.support.formats import Document

SCHEDULE, JOURNAL = "tournament.json", "jobs.jsonl"
RESULTS, PAIRINGS, PLAYERS, PAGE = "results.json", "pairings.csv", "players.csv", "report.html"
MAX_SCHEDULE_BYTES = 8 * 2**20


class TournamentFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, and a tournament needs a folder")

    def stored(self) -> StoredSchedule | None:
        if not (self.path / SCHEDULE).exists():
            return None
        text = read_text(self.path / SCHEDULE, "tournament's schedule", MAX_SCHEDULE_BYTES)
        with errors_from(self.path / SCHEDULE):
            return StoredSchedule(text)

    def stored_schedule(self) -> Schedule:
        if (stored := self.stored()) is None:
            raise InputError(f"{self.path} holds no tournament: it has no {SCHEDULE}")
        with errors_from(self.path / SCHEDULE):
            return stored.schedule()

    def journal(self, schedule: Schedule) -> Journal:
        return Journal(self.path / JOURNAL, schedule, self._settings_for(schedule))

    @contextlib.contextmanager
    def claimed(self, schedule: Schedule) -> Iterator[Journal]:
        """Keeps a second run out of the folder until the block ends, or the process does."""
        self._settings_for(schedule)  # Refuse before anything is written.
        with locked(self.path, "running a tournament"):
            write_json(self.path / SCHEDULE, self._settings_for(schedule))
            yield self.journal(schedule)

    def _settings_for(self, schedule: Schedule) -> Document:
        """What the folder is to say of its tournament, unless it is another's."""
        if (stored := self.stored()) is None:
            for name in (JOURNAL, RESULTS, PAIRINGS, PLAYERS, PAGE):
                if (self.path / name).exists():
                    raise InputError(f"{self.path} has a {name} but no {SCHEDULE}: choose another folder")
            return settings_of(schedule)
        if found := stored.difference(schedule):
            raise InputError(
                f"{self.path} holds another tournament: {found}. To resume it, give the same players "
                "and settings; for a new one, choose another folder"
            )
        return stored.continued_by(schedule)

    def abandon(self) -> None:
        """Free the folder of a tournament in which no game could be played."""
        for name in (JOURNAL, SCHEDULE):
            (self.path / name).unlink(missing_ok=True)

    def write_reports(self, results: Document) -> None:
        write_json(self.path / RESULTS, results)
        write_atomically(self.path / PAGE, page_of(results).encode())
        write_atomically(self.path / PAIRINGS, pairings_csv(results))
        write_atomically(self.path / PLAYERS, players_csv(results))
