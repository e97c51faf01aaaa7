"""What `speed tournament` does with its options."""

import argparse
import contextlib
import copy
import dataclasses
import json
from pathlib import Path

from speed_agents.commands import arguments
from speed_agents.commands.options import number_or_text
from speed_agents.policies.spelling import Spelling
from speed_agents.tournament.dispatch import Dispatcher
from speed_agents.tournament.entering.field import Field, scratch_space
from speed_agents.tournament.report.terminal import print_report, tell
from speed_agents.tournament.results import Report
from speed_agents.tournament.running import Tournament
from speed_agents.tournament.schedule import Schedule, check_max_failures
from speed_agents.tournament.stored.copies import restored
from speed_agents.tournament.stored.folder import PAGE, TournamentFolder
from speed_agents.tournament.stored.roster import admit
from speed_agents.tournament.stored.schedule_file import Setup
from speed_agents.workers.executors import open_workers
from speed_env.errors import InputError, printable, shown
from speed_env.reflexes import NAMED, Reflexes
from speed_env.support.files import output_path
from speed_env.support.shell import speed_command

USUAL_FIELD = [*NAMED, "champion"]
"""Ratings are quoted from it, so newer players stay out."""


def run(args: argparse.Namespace) -> int:
    if args.overwrite and not args.save_game:
        raise InputError(
            "--overwrite is for the file of --save-game: for a new tournament, choose another folder"
        )
    where = args.out if args.resume is None else args.resume
    folder = None if where is None else TournamentFolder(Path(where).expanduser())
    setup = _setup_of(args, folder)
    with scratch_space() as scratch:
        field = _field_of(args, setup, folder, scratch)
        entrants, news = admit(setup.entries, field.finished())
        news = news if folder and folder.setup else {}
        anew = [each.name for each in entrants if not each.is_restored]
        kept = [note for note in setup.notes if args.resume is not None and not _is_about(note, anew)]
        setup.notes = list(dict.fromkeys([*kept, *field.notes]))
        if args.list:
            arguments.print_field(entrants, setup.notes, news)
            return 0
        for note in setup.notes:
            tell(note)
        schedule = Schedule(
            tuple(entrants), setup.games, setup.conditions, setup.max_failures, tuple(setup.notes)
        )
        if args.save_game:
            _save_game(args, Tournament(schedule, setup, folder), folder)
            return 0
        for name, what in news.items():
            tell(f"{name}: {what}")
        report = _play(args, schedule, setup, folder)
    if args.json:
        print(json.dumps(report.results, indent=2))
        for warning in report.results["warnings"]:
            if warning not in schedule.notes:
                tell(f"Warning: {warning}")
    else:
        print_report(report)
    if folder:
        tell(f"The report is {folder.path / PAGE}")
    return 0


def _setup_of(args: argparse.Namespace, folder: TournamentFolder | None) -> Setup:
    """A setting that is left out is the folder's."""
    stored = folder and folder.setup
    if folder and not stored and args.resume is not None:
        raise InputError(f"{folder.path} holds no tournament: it has no tournament.json")
    if args.save_game and args.seed is None and not stored:
        raise InputError("--save-game needs the tournament's own command with its --seed, or --resume FOLDER")
    conditions = arguments.conditions_of(args, stored.conditions if stored else None)
    reflexes = None if args.reflexes is None else Reflexes.parse(args.reflexes)
    setup = copy.deepcopy(stored) if stored else Setup.new(conditions)
    if folder and stored:
        found = stored.difference(conditions)
        for entry in stored.playing:
            if reflexes and entry.reflexes != reflexes:
                found = found or f"{shown(entry.name)} had reflexes '{entry.reflexes}', not '{reflexes}'"
        if args.games is not None and args.games < stored.games:
            found = found or f"it has {stored.games:,} games in each pairing, which can only be raised"
        if found:
            raise InputError(
                f"{folder.path} holds another tournament: {found}. To go on with it, leave that setting out; "
                "for a new one, choose another folder"
            )
    setup.games = setup.games if args.games is None else args.games
    setup.max_failures = check_max_failures(
        setup.max_failures if args.max_failures is None else args.max_failures
    )
    setup.reflexes = reflexes or setup.reflexes
    return setup


def _field_of(
    args: argparse.Namespace, setup: Setup, folder: TournamentFolder | None, scratch: Path
) -> Field:
    field, named = Field(scratch, setup.reflexes, args.exclude, setup.code_reflexes), list(args.players)
    is_resumed = folder is not None and args.resume is not None
    if is_resumed and args.gauntlet and not (named or args.classes):
        raise InputError("with --resume, --gauntlet is for the players that you add: name one")
    if not (named or args.classes or is_resumed):
        named = USUAL_FIELD.copy()
    was_gauntlet = any(entry.is_challenger for entry in setup.playing)
    field.are_challengers = args.gauntlet or was_gauntlet
    for each in args.classes:
        field.add_class(each)
    if args.gauntlet or (was_gauntlet and not is_resumed):
        challenger = None if args.classes else named.pop(0)
        if challenger is not None:
            field.add(challenger)
        if not named and not is_resumed:
            named = [name for name in USUAL_FIELD if Spelling.parse(name) != Spelling.parse(challenger or "")]
    field.are_challengers = False
    for text in named:
        field.add(text)
    if folder and is_resumed:
        _add_stored_players(field, setup, folder, scratch)
    return field


def _add_stored_players(field: Field, setup: Setup, folder: TournamentFolder, scratch: Path) -> None:
    """One that was named again takes the place of its stored self."""
    named = {entrant.name: place for place, entrant in enumerate(field.entrants)}
    stored = {entry.name for entry in setup.entries}
    renamed = {
        (each.source, each.reflexes): place
        for place, each in enumerate(field.entrants)
        if each.files and each.name not in stored
    }
    for entry in setup.playing:
        if (place := named.get(entry.name, renamed.pop((entry.source, entry.reflexes), None))) is not None:
            field.entrants[place] = dataclasses.replace(
                field.entrants[place], is_challenger=entry.is_challenger
            )
        elif not field.excludes(entry.name, entry.short_name):
            if any(_is_about(note, [entry.name]) for note in field.notes):
                field.notes.append(f"{entry.name}: the version that was entered before plays on")
            entrant, note = restored(entry, folder.copies, scratch)
            field.entrants.append(entrant)
            if note:
                tell(note)


def _is_about(note: str, names: list[str]) -> bool:
    return note.removeprefix("left out: ").partition(": ")[0].removesuffix(".zip") in names


def _play(
    args: argparse.Namespace, schedule: Schedule, setup: Setup, folder: TournamentFolder | None
) -> Report:
    with (
        Dispatcher(open_workers(args.workers, args.scheduler)) as dispatcher,
        contextlib.ExitStack() as claim,
    ):
        unkept = claim.enter_context(folder.claimed(setup, schedule.entrants)) if folder else []
        tournament = Tournament(schedule, setup, folder)
        try:
            tournament.play(dispatcher)
        except KeyboardInterrupt:
            if folder:
                again = speed_command("tournament", "--resume", folder.path)
                tell(f"The games so far are kept. To go on: {again}")
            else:
                tell("Nothing was kept. A tournament with --out FOLDER can be resumed.")
            raise
        if not tournament.totals.scores:
            if folder:
                folder.abandon()
            reasons = "; ".join(tournament.totals.withdrawn.values())
            raise InputError(printable(f"no game could be played: {reasons}"))
        report = Report.of(tournament.totals, [*unkept, *tournament.warnings])
        if folder:
            folder.write_reports(report)
    return report


def _save_game(args: argparse.Namespace, tournament: Tournament, folder: TournamentFolder | None) -> None:
    name, other_name, game, file = args.save_game
    if folder and folder.is_needed(Path(file).expanduser()):
        raise InputError(f"the tournament needs {file}: choose another name")
    path = output_path(file, args.overwrite)
    if not isinstance(number := number_or_text(game), int):
        raise InputError(f"--save-game takes A B N FILE, and N must be a game's number, not {shown(game)}")
    tournament.replay_of(tournament.schedule.pairing_named(name, other_name), number).save(path)
    tell(f"Wrote {file}; watch it with: {speed_command('replay', file)}")
