"""One run of a tournament: what its folder already has, then what is left to play."""

import dataclasses
from collections.abc import Iterator

from speed_agents.hosting.watched_process import MAX_OUTPUT
from speed_agents.tournament import worker_bots
from speed_agents.tournament.dispatch import Dispatcher
from speed_agents.tournament.jobs import Job, JobResult, Pairing, deals_in_a_job, play_job, replay_game
from speed_agents.tournament.report.terminal import tell
from speed_agents.tournament.schedule import Schedule
from speed_agents.tournament.stored.copies import Absent
from speed_agents.tournament.stored.folder import TournamentFolder
from speed_agents.tournament.stored.journal import Played
from speed_agents.tournament.stored.schedule_file import Setup
from speed_agents.tournament.totals import Totals
from speed_env.errors import InputError, printable, whole_number
from speed_env.replay import Replay
from speed_env.support.progress import progress_bar


class Tournament:
    def __init__(self, schedule: Schedule, setup: Setup, folder: TournamentFolder | None) -> None:
        self.schedule, self.totals = schedule, Totals(schedule)
        self.warnings: list[str] = []
        self._setup, self._folder = setup, folder
        self._journal = folder and folder.journal(setup)
        self._versions_with_games: set[int] = set()

    def play(self, dispatcher: Dispatcher) -> None:
        totals, total = self.totals, len(self.schedule.pairings) * self.schedule.games
        for stored in self._stored():
            totals.add(*stored)
        if self._journal and self._journal.damaged_lines and totals.games_settled < total:
            lines = ", ".join(map(str, self._journal.damaged_lines))
            tell(f"{self._journal.path} is damaged at line {lines}: those games are played again")
        for version, entry in enumerate(self._setup.entries) if totals.games_settled < total else ():
            rewritten = [name for name in entry.writes if entry.files.get(name)]
            if rewritten and version in self._versions_with_games and not entry.set_aside:
                tell(
                    f"{entry.name} writes {rewritten[0]}, so an edit of that file is not noticed. "
                    "If you have edited it, give the bot a bot.toml, and it starts afresh"
                )
        verb = f"Resuming after {totals.games_settled:,} of" if totals.games_settled else "Playing"
        tell(f"{verb} {total:,} games, seed {self.schedule.conditions.seed}")
        with progress_bar(total, totals.games_settled) as show_progress:
            for job, result in dispatcher.play(map(self._playable, totals.jobs_to_play())):
                self._note_traces(job, result)
                if self._journal:
                    self._journal.append(
                        Played((job.sides[0].version, job.sides[1].version), job.pairs, result)
                    )
                totals.add(job.pairing, job.pairs, result)
                show_progress(totals.games_settled, f"{totals.games_settled:,} of {total:,} games", False)
        self.warnings += [*self._edits_on_the_way(), *self._games_set_aside()]

    def replay_of(self, pairing: Pairing, game: int) -> Replay:
        """Its whole job is played again. Games count from 1."""
        pair = (whole_number("the game's number", game, 1, self.schedule.games) - 1) // 2
        size = deals_in_a_job(*(self.schedule.entrants[place] for place in pairing))
        usual = range(pair // size * size, min((pair // size + 1) * size, self.schedule.games // 2))
        found = (each[1:] for each in self._stored() if each[0] == pairing and pair in each[1])
        pairs, recorded = next(found, (usual, None))
        job = self._playable(self.schedule.job(pairing, pairs))
        try:
            result, replay = replay_game(job, game - 1 - 2 * pairs.start)
            recorded = recorded or play_job(job)
        finally:
            worker_bots.dismiss()
        if not recorded or (result.pairs, result.counts) != (recorded.pairs, recorded.counts):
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

    def _stored(self) -> Iterator[tuple[Pairing, range, JobResult]]:
        """The games of the versions that now play."""
        places = {entrant.version: place for place, entrant in enumerate(self.schedule.entrants)}
        for (first, second), pairs, result in self._journal.read() if self._journal else ():
            self._versions_with_games |= {first, second}
            if (
                first in places
                and second in places
                and self._stands(result, pairing := (places[first], places[second]))
            ):
                yield pairing, pairs, result

    def _stands(self, result: JobResult, pairing: Pairing) -> bool:
        """Not if a bot did not load or lacked a library, which may have come since, or gave up
        under a lower limit."""
        for side, place in enumerate(pairing):
            failures = [failure for failure in result.failures if failure.side == side]
            if any(failure.game is None or "ModuleNotFoundError" in failure.reason for failure in failures):
                return any(isinstance(self.schedule.entrants[each].policy, Absent) for each in pairing)
            if len(failures) < min(result.forfeits[side], self.schedule.failure_limits[place]):
                return False
        return True

    def _playable(self, job: Job) -> Job:
        for side in job.sides:
            if isinstance(side.policy, Absent):
                raise InputError(printable(side.policy.why))
        return dataclasses.replace(job, keeps_samples=self._folder is not None)

    def _note_traces(self, job: Job, result: JobResult) -> None:
        for place, side, traces in zip(job.pairing, job.sides, result.traces, strict=True):
            if len(self.totals.traces[place].output) > MAX_OUTPUT:
                traces.output = ""
            entry, opened, traces.files = self._setup.entries[side.version], traces.files, {}
            if side.files and not side.files.is_whole:
                news = entry.note_opened(side.files.folder, opened)
                if news and self._folder:
                    self.warnings += self._folder.keep(entry, side.files.folder, news)
                    self._folder.save(self._setup)

    def _edits_on_the_way(self) -> Iterator[str]:
        for entrant in self.schedule.entrants:
            plays_in_place = entrant.bot_file and not entrant.bot_file.whole_folder
            entry = self._setup.entries[entrant.version]
            if plays_in_place and entrant.files and (changed := entry.changed_files_in(entrant.files.folder)):
                yield (
                    f"the files of {entrant.name} changed during the tournament ({changed[0]}), "
                    "so its results may mix two versions"
                )

    def _games_set_aside(self) -> Iterator[str]:
        for version, entry in enumerate(self._setup.entries):
            if entry.set_aside and version in self._versions_with_games:
                yield f"earlier games of {entry.short_name} are set aside: {entry.set_aside}"
