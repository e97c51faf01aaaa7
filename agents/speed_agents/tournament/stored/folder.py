"""The folder of `--out`."""

import contextlib
import copy
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from speed_agents.policies.entry_files import TOURNAMENT_ENTRIES, TOURNAMENT_FILE
from speed_agents.tournament.entering.entrants import Entrant
from speed_agents.tournament.report.page import page_of
from speed_agents.tournament.report.spreadsheets import pairings_csv, players_csv
from speed_agents.tournament.results import Report
from speed_agents.tournament.stored import copies, schedule_file
from speed_agents.tournament.stored.journal import Journal
from speed_agents.tournament.stored.old_journal import OldJournal
from speed_agents.tournament.stored.schedule_file import Setup
from speed_env.errors import InputError, errors_from
from speed_env.support.files import json_bytes, locked, read_text, write_atomically, write_json, write_report
from speed_env.support.formats import parse_json
from speed_env.support.schemas import parsed

JOURNAL, OLD_JOURNAL, REPLAYS = "games.jsonl", "jobs.jsonl", "replays"
RESULTS, PAIRINGS, PLAYERS, PAGE = "results.json", "pairings.csv", "players.csv", "report.html"
MAX_SETUP_BYTES = 256 * 2**20
_FIRST_LIVING_VERSION = 3
_SHOWN_GAMES = "[0-9]*-*-[0-9]*-*-game-[0-9]*.json"


class TournamentFolder:
    """Nothing is written until it is `claimed`."""

    def __init__(self, path: Path) -> None:
        self.path, self.copies, self.page = path, path / TOURNAMENT_ENTRIES, path / PAGE
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, and a tournament needs a folder")
        self._text = self._read()
        self.setup: Setup | None = None
        self._old: OldJournal | None = None
        if self._text is None:
            return
        with errors_from(path / TOURNAMENT_FILE):
            stored = parse_json(self._text)
            self.setup = parsed(Setup, schedule_file.FORMAT.read(copy.copy(stored)))
            self._backup = path / f"tournament-v{stored['version']}.json"
            if stored["version"] < _FIRST_LIVING_VERSION:
                self._old = OldJournal(path / OLD_JOURNAL, self.setup, stored)

    def _read(self) -> str | None:
        file = self.path / TOURNAMENT_FILE
        return read_text(file, "tournament's settings", MAX_SETUP_BYTES) if file.exists() else None

    def is_needed(self, path: Path) -> bool:
        kept = (TOURNAMENT_FILE, JOURNAL, OLD_JOURNAL, TOURNAMENT_ENTRIES)
        return any(path.resolve().is_relative_to((self.path / name).resolve()) for name in kept)

    def journal(self, setup: Setup) -> Journal:
        return self._old or Journal(self.path / JOURNAL, setup)

    @contextlib.contextmanager
    def claimed(self, setup: Setup, entrants: Sequence[Entrant]) -> Iterator[None]:
        """Keeps a second run out until the block ends."""
        self._check_names_are_free()
        with locked(self.path, "running a tournament"):
            if self._read() != self._text:
                raise InputError(f"another process has just changed {self.path}: run the command again")
            if self._old and self._text:
                write_atomically(self._backup, self._text.encode())
                Journal(self.path / JOURNAL, setup).start_with(self._old.read())
                self._old = None
            if self.setup is None:  # It marks the folder as ours, but names no copy before that is there.
                self._save(setup.model_copy(update={"entries": []}))
            self.copies.mkdir(exist_ok=True)
            for entrant in entrants:
                copies.keep(setup.entries[entrant.version], entrant, self.copies)
            self._save(setup)
            yield

    def _check_names_are_free(self) -> None:
        names: Sequence[str] = ()
        if self.setup is None:
            names = (JOURNAL, OLD_JOURNAL, RESULTS, PAIRINGS, PLAYERS, PAGE, REPLAYS, TOURNAMENT_ENTRIES)
        elif self._old and not self._backup.exists():  # With one, an upgrade has begun and it is ours.
            names = (JOURNAL,)
        for path in filter(os.path.lexists, (self.path / name for name in names)):
            raise InputError(f"{path} is not this tournament's own: move it, or choose another folder")

    def _save(self, setup: Setup) -> None:
        write_json(self.path / TOURNAMENT_FILE, schedule_file.FORMAT.header | setup.model_dump())

    def abandon(self) -> None:
        """Free the folder of a new tournament in which no game could be played."""
        if self.setup is None or not self.setup.entries:
            shutil.rmtree(self.copies)
            for name in (JOURNAL, TOURNAMENT_FILE):
                (self.path / name).unlink(missing_ok=True)

    def write_reports(self, report: Report) -> None:
        write_report(self.path / RESULTS, json_bytes(report.results))
        write_report(self.page, page_of(report).encode())
        write_report(self.path / PAIRINGS, pairings_csv(report.results))
        write_report(self.path / PLAYERS, players_csv(report))
        shown = {game.file: game.sample.replay for own in report.details.values() for game in own.games}
        (self.path / REPLAYS).mkdir(exist_ok=True)
        for stale in (self.path / REPLAYS).glob(_SHOWN_GAMES):  # The journal still has it.
            with contextlib.suppress(PermissionError):
                stale.unlink()
        for name, replay in shown.items():
            write_report(self.path / REPLAYS / name, replay.encode())
