"""The options that the judging commands share."""

import argparse
from collections.abc import Sequence
from typing import cast

from speed_agents.commands.options import (
    add_move_timeout_argument,
    add_rules_arguments,
    count,
    house_rules_in,
    mebibytes,
    seconds,
)
from speed_agents.policies.confinement import Limits
from speed_agents.tournament.entering.entrants import Entrant
from speed_agents.tournament.notes import Change, Note
from speed_agents.tournament.options import Options
from speed_env.errors import shown
from speed_env.support.tables import print_table
from speed_env.user_text import printable


def add_conditions_arguments(parser: argparse.ArgumentParser) -> None:
    add_rules_arguments(parser, "classic", "1, so a game is one round")
    parser.add_argument("--seed", type=count, help="default: a random one, which is reported")
    add_move_timeout_argument(parser, "forfeits the game")
    parser.add_argument(
        "--game-timeout",
        type=seconds,
        metavar="SECONDS",
        help="the same for all its thinking in one game; default: no limit",
    )
    parser.add_argument(
        "--charge-thinking",
        type=_factor,
        nargs="?",
        const=1.0,
        metavar="X",
        help="add X (default: 1) times each decision's measured time to its card's delay",
    )


def _factor(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{shown(text)} is no number: put the option after the players"
        ) from None


def options_of(args: argparse.Namespace) -> Options:
    """Those that were given."""
    given = vars(args) | {"house_rules": house_rules_in(args.house_rules or ())}
    return cast(Options, {key: given[key] for key in Options.__annotations__ if given.get(key) is not None})


def add_field_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--class",
        dest="classes",
        action="append",
        default=[],
        metavar="FOLDER",
        help="each folder, archive or file in it is one entry, which runs in a sandbox",
    )
    parser.add_argument(
        "--exclude",
        nargs="+",
        action="extend",
        default=[],
        metavar="PATTERN",
        help='such as ann or "team-1*"',
    )
    parser.add_argument(
        "--list", action="store_true", help="only show who would play, and who is left out and why"
    )


def add_confinement_arguments(parser: argparse.ArgumentParser) -> None:
    group, usual = parser.add_argument_group("the sandbox of a class's entries"), Limits()
    group.add_argument("--trusted", action="store_true", help="run them without one, with all your rights")
    group.add_argument("--max-memory", type=mebibytes, metavar="SIZE", help=f"default: {usual.memory}MiB")
    group.add_argument("--max-disk", type=mebibytes, metavar="SIZE", help=f"default: {usual.disk}MiB")
    group.add_argument(
        "--max-processes", type=count, metavar="N", help=f"threads included; default: {usual.processes}"
    )
    group.add_argument(
        "--allow-read",
        action="append",
        metavar="FOLDER",
        help="let them read it and run its programs, as for a language in your home folder",
    )


def print_field(entrants: Sequence[Entrant], notes: Sequence[Note], changes: Sequence[Change]) -> None:
    news = {change.name: str(change) for change in changes}
    rows = [[each.name, _what_plays(each), str(each.reflexes), news.pop(each.name, "")] for each in entrants]
    print(f"{len(rows)} would play:")
    print_table([], rows, left=range(4), indent=3)
    for line in [*notes, *(f"{name}: {what}" for name, what in news.items())]:
        print(printable(str(line)))


def _what_plays(entrant: Entrant) -> str:
    if entrant.bot_file and entrant.bot_file.program:
        return " ".join(entrant.bot_file.program.command)
    if entrant.bot_file and entrant.files and entrant.bot_file.whole_folder:
        return entrant.bot_file.path.relative_to(entrant.files.folder).as_posix()
    return entrant.files.main if entrant.files and entrant.files.is_whole else ""


def add_executor_arguments(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=count, metavar="N", help="local processes; default: one for each core"
    )
    where.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster; needs the [cluster] extra"
    )
