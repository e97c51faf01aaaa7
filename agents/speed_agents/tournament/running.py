"""One run of a tournament: what its folder already has, then what is left to play."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from speed_agents.hosting.watched_process import MAX_OUTPUT
from speed_agents.policies.confinement import Confinement
from speed_agents.policies.entry_files import hashes_of
from speed_agents.tournament import worker_bots
from speed_agents.tournament.dispatch import Dispatcher
from speed_agents.tournament.entering.entrants import Entrant, differing
from speed_agents.tournament.jobs import (
    Job,
    JobResult,
    Pairing,
    deals_in_a_job,
    replay_game,
)
from speed_agents.tournament.lone_copies import check_lack, complete_copy
from speed_agents.tournament.notes import Change, Note
from speed_agents.tournament.report.terminal import tell
from speed_agents.tournament.results import Report
from speed_agents.tournament.schedule import Schedule
from speed_agents.tournament.stored import old_entries
from speed_agents.tournament.stored.copies import Absent
from speed_agents.tournament.stored.folder import TournamentFolder
from speed_agents.tournament.stored.journal import Journal, Played
from speed_agents.tournament.stored.schedule_file import Setup
from speed_agents.tournament.totals import Totals
from speed_agents.workers.executors import open_workers
from speed_env.errors import InputError, whole_number
from speed_env.replay import Replay
from speed_env.support.progress import progress_bar
from speed_env.support.shell import speed_command
from speed_env.user_text import printable

_GUESSABLE_SEEDS = 2**36


class Tournament:
    """`run` it, or take the `replay_of` one game."""

    _schedule: Schedule

    def __init__(
        self,
        entrants: list[Entrant],
        changes: list[Change],
        setup: Setup,
        folder: TournamentFolder | None,
        confinement: Confinement | None,
        scratch: Path,
    ) -> None:
        self.entrants, self.changes, self.setup, self.folder = entrants, changes, setup, folder
        self._confinement, self._scratch = confinement, scratch
        self._versions_with_games: set[int] = set()
        self._originals: dict[int, Entrant] = {}
        """Of the lone files that play from a copy, by version."""

    def run(self, workers: int | None, scheduler: str | None) -> Report:
        setup, folder, now = self.setup, self.folder, datetime.now().astimezone()
        for line in [*setup.notes, *(f"{change.name}: {change}" for change in self.changes)]:
            tell(str(line))
        setup.changes += [
            dataclasses.replace(each, at=f"{now:%Y-%m-%d %H:%M:%S %z}") for each in self.changes
        ]
        with Dispatcher(open_workers(workers, scheduler)) as dispatcher, contextlib.ExitStack() as claim:
            self._make_schedule(is_sent=scheduler is not None)
            if folder:
                claim.enter_context(folder.claimed(setup, self._schedule.entrants))
            totals = Totals(self._schedule)
            try:
                self._play(totals, dispatcher)
                if not totals.scores:
                    reasons = "; ".join(totals.withdrawn.values())
                    raise InputError(printable(f"no game could be played: {reasons}"))
            except KeyboardInterrupt:
                if folder:
                    again = speed_command("tournament", "--resume", folder.path)
                    tell(f"The games so far are kept. To go on: {again}")
                else:
                    tell("Nothing was kept. A tournament with --out FOLDER can be resumed.")
                raise
            except InputError:
                if folder and not totals.scores:
                    folder.abandon()
                raise
            report = Report.of(totals, [*setup.notes, *self._later_notes()], setup.changes)
            if folder:
                folder.write_reports(report)
        return report

    def replay_of(self, name: str, other_name: str, game: int) -> Replay:
        """Its whole job is played again, since a game can depend on its batch. Games count from 1."""
        schedule = self._make_schedule(is_sent=False)
        pairing = schedule.pairing_named(name, other_name)
        pair = (whole_number("the game's number", game, 1, schedule.games) - 1) // 2
        size = deals_in_a_job(*(schedule.entrants[place] for place in pairing))
        usual = range(pair // size * size, min((pair // size + 1) * size, schedule.games // 2))
        found = (each[1:] for each in self._stored() if each[0] == pairing and pair in each[1])
        pairs, recorded = next(found, (usual, None))
        if not recorded and self.folder and self.folder.setup:
            raise InputError(f"game {game:,} of that pairing has not been played")
        job = self._playable(schedule.job(pairing, pairs))
        try:
            result, replay = replay_game(job, game - 1 - 2 * pairs.start)
            recorded = recorded or replay_game(job, 0)[0]
        finally:
            worker_bots.dismiss()
        if (result.pairs, result.counts) != (recorded.pairs, recorded.counts):
            cause = (
                "thinking was charged"
                if job.conditions.charge_thinking
                else "a bot did not repeat its choices"
            )
            raise InputError(
                f"game {game:,} cannot be played again as it was, since {cause}. "
                "The games that a report shows are kept in its folder, under replays"
            )
        return replay

    def _make_schedule(self, is_sent: bool) -> Schedule:
        setup = self.setup
        schedule = Schedule(tuple(self.entrants), setup.games, setup.conditions, setup.max_failures)
        ready = tuple(self._ready(entrant, is_sent) for entrant in self.entrants)  # Once all else is sound.
        self._schedule = dataclasses.replace(schedule, entrants=ready)
        return self._schedule

    def _ready(self, entrant: Entrant, is_sent: bool) -> Entrant:
        """Playing from where it should, with the rights that it should have."""
        entry, conditions = self.setup.entries[entrant.version], self.setup.conditions
        if entrant.is_lone and entry.original:
            return old_entries.going_on(entry, entrant, self._scratch, conditions, is_sent)
        if entrant.is_lone and (self.folder or is_sent):
            self._originals[entrant.version] = entrant
            return complete_copy(entrant, conditions, self._scratch)
        return entrant.confined(self._confinement) if entrant.is_confined else entrant

    @functools.cached_property
    def _journal(self) -> Journal | None:
        return self.folder.journal(self.setup) if self.folder else None

    def _play(self, totals: Totals, dispatcher: Dispatcher) -> None:
        schedule, journal = self._schedule, self._journal
        total, seed = len(schedule.pairings) * schedule.games, schedule.conditions.seed
        for stored in self._stored():
            totals.add(*stored)
        if totals.games_settled < total:
            if journal and journal.damaged_lines:
                lines = ", ".join(map(str, journal.damaged_lines))
                tell(f"{journal.path} is damaged at line {lines}: those games are played again")
            if seed < _GUESSABLE_SEEDS and any(entrant.is_confined for entrant in schedule.entrants):
                tell("An entry could guess so small a seed, and so the cards: in a contest, give no --seed")
        verb = f"Resuming after {totals.games_settled:,} of" if totals.games_settled else "Playing"
        tell(f"{verb} {total:,} games, seed {seed}")
        with progress_bar(total, totals.games_settled) as show_progress:
            jobs = map(self._playable, totals.jobs_to_play())
            for job, result in dispatcher.play(jobs, lambda job: not totals.is_called_off(job.pairing)):
                for failure in result.failures:
                    if original := self._originals.get(job.sides[failure.side].version):
                        check_lack(original, job, failure)
                for place, traces in zip(job.pairing, result.traces, strict=True):
                    if len(totals.traces[place].output) > MAX_OUTPUT:
                        traces.output = ""
                if journal:
                    journal.append(Played((job.sides[0].version, job.sides[1].version), job.pairs, result))
                totals.add(job.pairing, job.pairs, result)
                show_progress(totals.games_settled, f"{totals.games_settled:,} of {total:,} games", False)

    def _stored(self) -> Iterator[tuple[Pairing, range, JobResult]]:
        """The games of the versions that now play."""
        places = {entrant.version: place for place, entrant in enumerate(self._schedule.entrants)}
        for (first, second), pairs, result in self._journal.read() if self._journal else ():
            self._versions_with_games |= {first, second}
            if (
                first in places
                and second in places
                and self._stands(result, pairing := (places[first], places[second]))
            ):
                yield pairing, pairs, result

    def _stands(self, result: JobResult, pairing: Pairing) -> bool:
        """Not if what a bot failed for may have been mended since, without a change to the bot."""
        if any(isinstance(self._schedule.entrants[place].policy, Absent) for place in pairing):
            return True
        for failure in result.failures:
            is_raised = vars(self.setup.limits).get(failure.cause, 0) > failure.limit
            if failure.game is None or failure.cause == "library" or is_raised:
                return False
        # Before version 5, a bot that reached `max_failures` gave up the rest of its job.
        return all(
            sum(failure.side == side for failure in result.failures)
            >= min(result.forfeits[side], self._schedule.failure_limits[place])
            for side, place in enumerate(pairing)
        )

    def _playable(self, job: Job) -> Job:
        for side in job.sides:
            if isinstance(side.policy, Absent):
                raise InputError(printable(f"{side.name}: {side.policy.why}"))
        return dataclasses.replace(job, keeps_samples=self.folder is not None)

    def _later_notes(self) -> Iterator[Note]:
        for entrant in self._schedule.entrants:
            if isinstance(entrant.policy, Absent):
                yield Note(entrant.policy.why, entrant.name)
            elif (bot := entrant.bot_file) and entrant.files and not bot.whole_folder:
                before = entrant.files.hashes
                now = hashes_of(bot.path.parent, (bot.path.parent / name for name in before))
                for name in differing(before, now)[:1]:
                    text = f"{name} changed during the tournament, so its results may mix two versions"
                    yield Note(text, entrant.name)
        for version, entry in enumerate(self.setup.entries):
            if entry.set_aside and version in self._versions_with_games:
                yield Note(entry.set_aside, entry.short_name, "set aside")
