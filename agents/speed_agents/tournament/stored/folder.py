"""The folder of `--out`."""

import contextlib
import copy
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from speed_agents.policies.bot_needs import TOURNAMENT_ENTRIES, TOURNAMENT_FILE
from speed_agents.tournament.entering.entrants import Entrant
from speed_agents.tournament.report.page import page_of
from speed_agents.tournament.report.spreadsheets import pairings_csv, players_csv
from speed_agents.tournament.results import Report
from speed_agents.tournament.stored import copies, schedule_file
from speed_agents.tournament.stored.journal import Journal
from speed_agents.tournament.stored.old_journal import OldJournal
from speed_agents.tournament.stored.roster import Entry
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
        self.path, self.copies = path, path / TOURNAMENT_ENTRIES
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
    def claimed(self, setup: Setup, entrants: Sequence[Entrant]) -> Iterator[list[str]]:
        """Keeps a second run out until the block ends. Gives notes on what could not be kept."""
        self._check_names_are_free()
        with locked(self.path, "running a tournament"):
            if self._read() != self._text:
                raise InputError(f"another process has just changed {self.path}: run the command again")
            if self._old and self._text:
                write_atomically(self._backup, self._text.encode())
                Journal(self.path / JOURNAL, setup).start_with(self._old.read())
                self._old = None
            self.save(setup)
            self.copies.mkdir(exist_ok=True)
            notes = []
            for entrant in entrants:
                entry = setup.entries[entrant.version]
                if entrant.files and (entrant.bot_file or entrant.files.hashes == entry.files):
                    notes += self.keep(entry, entrant.files.folder, list(entry.files))
            yield notes

    def _check_names_are_free(self) -> None:
        names: Sequence[str] = ()
        if self.setup is None:
            names = (JOURNAL, OLD_JOURNAL, RESULTS, PAIRINGS, PLAYERS, PAGE, REPLAYS, TOURNAMENT_ENTRIES)
        elif self._old and not self._backup.exists():  # With one, an upgrade has begun and it is ours.
            names = (JOURNAL,)
        for path in filter(os.path.lexists, (self.path / name for name in names)):
            raise InputError(f"{path} is not this tournament's own: move it, or choose another folder")

    def save(self, setup: Setup) -> None:
        write_json(self.path / TOURNAMENT_FILE, schedule_file.FORMAT.header | setup.model_dump())

    def keep(self, entry: Entry, folder: Path, names: list[str]) -> list[str]:
        unkept = copies.keep(entry, folder, names, self.copies)
        return [
            f"{entry.name} needs {name}, which lies outside its folder or is too large, so no copy is kept"
            for name in unkept[:1]
        ]

    def abandon(self) -> None:
        """Free the folder of a new tournament in which no game could be played."""
        if self.setup is None:
            shutil.rmtree(self.copies)
            for name in (JOURNAL, TOURNAMENT_FILE):
                (self.path / name).unlink(missing_ok=True)

    def write_reports(self, report: Report) -> None:
        write_report(self.path / RESULTS, json_bytes(report.results))
        write_report(self.path / PAGE, page_of(report).encode())
        write_report(self.path / PAIRINGS, pairings_csv(report.results))
        write_report(self.path / PLAYERS, players_csv(report))
        shown = {game.file: game.replay for details in report.details.values() for game in details.games}
        (self.path / REPLAYS).mkdir(exist_ok=True)
        for stale in (self.path / REPLAYS).glob(_SHOWN_GAMES):  # The journal still has it.
            with contextlib.suppress(PermissionError):
                stale.unlink()
        for name, replay in shown.items():
            write_report(self.path / REPLAYS / name, replay.to_json().encode())
