"""`speed tournament A B C ...`: a round robin or a gauntlet, with ratings."""

import argparse
import contextlib
import dataclasses
import json
from pathlib import Path

from speed_agents.commands.arguments import add_conditions_arguments, conditions_of
from speed_agents.hosting.bundle import fingerprint
from speed_agents.tournament import worker_bots
from speed_agents.tournament.dispatch import Dispatcher
from speed_agents.tournament.entrants import enter, told_apart
from speed_agents.tournament.folder import PAGE, TournamentFolder
from speed_agents.tournament.jobs import DEFAULT_MAX_FAILURES, replay_game
from speed_agents.tournament.journal import Journal
from speed_agents.tournament.report.terminal import print_results, tell
from speed_agents.tournament.results import results_of
from speed_agents.tournament.schedule import Schedule
from speed_agents.tournament.totals import Totals
from speed_agents.workers.executors import add_executor_arguments, open_workers
from speed_env.errors import InputError, printable, shown
from speed_env.reflexes import NAMED, Reflexes
from speed_env.support.progress import progress_bar

DEFAULT_GAMES = 1_000
_SETTINGS = (
    "games",
    "reflexes",
    "rules",
    "rounds_to_win",
    "seed",
    "move_timeout",
    "max_failures",
    "charge_thinking",
    "out",
)

USUAL_FIELD = [*NAMED, "champion"]
"""Ratings are quoted from it, so newer players stay out."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "players",
        nargs="*",
        metavar="PLAYER",
        help="such as hard, champion@normal, runs/a/best.npz, my_bot.py:MyBot or a folder of players; "
        "default: the shipped ones",
    )
    parser.add_argument(
        "--gauntlet",
        action="store_true",
        help="the first player (or folder) plays each of the others, or with none the shipped ones",
    )
    parser.add_argument("--games", type=int, metavar="N", help=f"in each pairing; default: {DEFAULT_GAMES:,}")
    parser.add_argument(
        "--reflexes", help="the same for everyone, such as hard or 400ms; default: each its own"
    )
    add_conditions_arguments(parser)
    parser.add_argument(
        "--max-failures",
        type=int,
        metavar="N",
        help=f"withdraw a bot that has failed in so many games; default: {DEFAULT_MAX_FAILURES}",
    )
    add_executor_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the results as JSON, not as tables")
    parser.add_argument(
        "--out",
        metavar="FOLDER",
        help="write CSV files and an HTML report; the same command resumes from here",
    )
    parser.add_argument(
        "--resume", metavar="FOLDER", help="take the players and settings from this --out folder"
    )
    parser.add_argument(
        "--save-game",
        nargs=4,
        metavar=("A", "B", "N", "FILE"),
        help="only write game N between A and B as a replay; needs the tournament's seed or folder",
    )


def run(args: argparse.Namespace) -> int:
    where = args.out if args.resume is None else args.resume
    folder = None if where is None else TournamentFolder(Path(where).expanduser())
    schedule = _schedule_of(args, folder)
    if args.save_game:
        _save_game(schedule, folder, *args.save_game)
        return 0
    with (
        Dispatcher(open_workers(args.workers, args.scheduler)) as dispatcher,
        folder.claimed(schedule) if folder else contextlib.nullcontext() as journal,
    ):
        for note in schedule.notes:
            tell(note)
        totals = _play(schedule, dispatcher, journal)
        if not totals.scores:
            if folder:
                folder.abandon()
            raise InputError(printable(f"no game could be played: {'; '.join(totals.withdrawn.values())}"))
        results = results_of(totals, _changed_bots(schedule))
        if folder:
            folder.write_reports(results)
    if args.json:
        print(json.dumps(results, indent=2))
        for warning in results["warnings"]:
            if warning not in schedule.notes:
                tell(f"Warning: {warning}")
    else:
        print_results(results)
    if folder:
        tell(f"The report is {folder.path / PAGE}")
    return 0


def _schedule_of(args: argparse.Namespace, folder: TournamentFolder | None) -> Schedule:
    if folder and args.resume is not None:
        if args.players or args.gauntlet or any(getattr(args, name) is not None for name in _SETTINGS):
            raise InputError("--resume takes the players and the settings from the folder: leave them out")
        return folder.stored_schedule()
    stored = folder.stored() if folder else None
    if args.save_game and args.seed is None and stored is None:
        raise InputError("--save-game needs the tournament's own command with its --seed, or --resume FOLDER")
    reflexes = None if args.reflexes is None else Reflexes.parse(args.reflexes)
    spellings = args.players or USUAL_FIELD
    challengers, notes = enter(spellings[:1], reflexes) if args.gauntlet else ([], [])
    if args.gauntlet:
        spellings = spellings[1:] or [name for name in USUAL_FIELD if name != spellings[0]]
    others, more_notes = enter(spellings, reflexes)
    entrants = told_apart(challengers + others)
    if len(entrants) == 1:
        raise InputError("a tournament needs two players; with --gauntlet, one plays the usual field")
    conditions = conditions_of(args, stored.conditions.seed if stored else None, args.max_failures)
    games = DEFAULT_GAMES if args.games is None else args.games
    return Schedule(tuple(entrants), games, conditions, len(challengers), (*notes, *more_notes))


def _play(schedule: Schedule, dispatcher: Dispatcher, journal: Journal | None) -> Totals:
    totals, total = Totals(schedule), len(schedule.pairings) * schedule.games
    if journal:
        for result in journal.read():
            totals.add(result)
        if journal.damaged_lines and not totals.is_complete:
            lines = ", ".join(map(str, journal.damaged_lines))
            tell(f"{journal.path} is damaged at line {lines}: those games are played again")
    verb = f"Resuming after {totals.games_settled:,} of" if totals.games_settled else "Playing"
    tell(f"{verb} {total:,} games, seed {schedule.conditions.seed}")
    try:
        with progress_bar(total, totals.games_settled) as show_progress:
            for result in dispatcher.play(totals.jobs_to_play()):
                if journal:
                    journal.append(result)
                totals.add(result)
                show_progress(totals.games_settled, f"{totals.games_settled:,} of {total:,} games", False)
    except KeyboardInterrupt:
        if journal:
            tell(f"The games so far are kept. To go on: speed tournament --resume {journal.path.parent}")
        else:
            tell("Nothing was kept. A tournament with --out FOLDER can be resumed.")
        raise
    return totals


def _changed_bots(schedule: Schedule) -> list[str]:
    return [
        f"the files of {entrant.name} changed during the tournament, so its results may mix two versions"
        for entrant in schedule.entrants
        if (bot := entrant.bot_file)
        and (not bot.path.exists() or fingerprint(bot.path) != entrant.fingerprint)
    ]


def _save_game(
    schedule: Schedule, folder: TournamentFolder | None, name: str, other_name: str, game: str, file: str
) -> None:
    if not (game.isdecimal() and len(game) < 20):
        raise InputError(f"--save-game takes A B N FILE, and N must be a game's number, not {shown(game)}")
    job, place = schedule.find_game(name, other_name, int(game))
    journal = folder.journal(schedule).read() if folder else ()
    recorded = next((result for result in journal if result.job == job.number), None)
    try:
        result, replay = replay_game(job, place)
    finally:
        worker_bots.dismiss()
    if schedule.conditions.charge_thinking:
        tell("Warning: thinking was charged, so this game may differ from the tournament's")
    elif recorded and dataclasses.replace(result, failures=recorded.failures) != recorded:
        tell("Warning: a bot did not repeat its choices, so this game may differ from the tournament's")
    replay.save(Path(file).expanduser())
    tell(f"Wrote {file}; watch it with: speed replay {file}")
