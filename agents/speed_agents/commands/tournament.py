"""`speed tournament A B C ...`: a round robin or a gauntlet, with ratings."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from speed_agents.commands import arguments
from speed_agents.commands.options import ExtendPlayers, count, number_or_text
from speed_agents.tournament.jobs import DEFAULT_GAMES, DEFAULT_MAX_FAILURES
from speed_env.errors import InputError, shown
from speed_env.support.files import output_path
from speed_env.support.shell import speed_command

if TYPE_CHECKING:
    from speed_agents.tournament.running import Tournament


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "players",
        nargs="*",
        action=ExtendPlayers,
        metavar="PLAYER",
        help="such as hard, champion@normal, runs/a/best.npz, my_bot.py:MyBot or a folder of players; "
        "default: the scripted bots and champion",
    )
    arguments.add_field_arguments(parser)
    parser.add_argument(
        "--gauntlet",
        action="store_true",
        help="the class, or else the first player or folder, plays the others (with none, the default ones)",
    )
    parser.add_argument(
        "--games", type=count, metavar="N", help=f"in each pairing; default: {DEFAULT_GAMES:,}"
    )
    parser.add_argument(
        "--reflexes",
        help="the same for everyone, any lag included, such as hard or 400ms; default: each its own",
    )
    arguments.add_conditions_arguments(parser)
    parser.add_argument(
        "--max-failures",
        type=number_or_text,
        metavar="N",
        help="withdraw a bot that has failed in so many games or, as in 5%%, in over that share of all that "
        f"it is to play; default: {DEFAULT_MAX_FAILURES}",
    )
    arguments.add_confinement_arguments(parser)
    arguments.add_executor_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the results as JSON, not as tables")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--out",
        metavar="FOLDER",
        help="keep the entries, their games and a report here; run again, and only what is new is played",
    )
    where.add_argument(
        "--resume", metavar="FOLDER", help="go on with this folder's players, and any that are named"
    )
    parser.add_argument(
        "--save-game",
        nargs=4,
        metavar=("A", "B", "N", "FILE"),
        help="only write game N between A and B as a replay; needs the tournament's seed or folder",
    )
    parser.add_argument("--overwrite", action="store_true", help="let --save-game replace its FILE")


def run(args: argparse.Namespace) -> int:
    from speed_agents.tournament.opening import opened  # Here, so that --help does not wait for pydantic.
    from speed_agents.tournament.report.terminal import print_report, tell

    if args.overwrite and not args.save_game:
        raise InputError(
            "--overwrite is for the file of --save-game: for a new tournament, choose another folder"
        )
    with opened(args.players, arguments.options_of(args)) as tournament:
        if args.list:
            arguments.print_field(tournament.entrants, tournament.setup.notes, tournament.changes)
            return 0
        if args.save_game:
            tell(_save_game(args, tournament))
            return 0
        report = tournament.run(args.workers, args.scheduler)
    if args.json:
        print(json.dumps(report.results, indent=2))
        for note in (note for note in report.notes if note not in tournament.setup.notes):
            tell(f"Warning: {note}")
    else:
        print_report(report)
    if tournament.folder:
        tell(f"The report is {tournament.folder.page}. Hand out that file, and not its folder")
    return 0


def _save_game(args: argparse.Namespace, tournament: "Tournament") -> str:
    (name, other_name, game, file), folder = args.save_game, tournament.folder
    if args.seed is None and not (folder and folder.setup):
        raise InputError("--save-game needs the tournament's own command with its --seed, or --resume FOLDER")
    if folder and folder.is_needed(Path(file).expanduser()):
        raise InputError(f"the tournament needs {file}: choose another name")
    path = output_path(file, args.overwrite)
    if not isinstance(number := number_or_text(game), int):
        raise InputError(f"--save-game takes A B N FILE, and N must be a game's number, not {shown(game)}")
    tournament.replay_of(name, other_name, number).save(path)
    return f"Wrote {file}; watch it with: {speed_command('replay', file)}"
