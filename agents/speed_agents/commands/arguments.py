"""The options that the judging commands share."""

import argparse
from collections.abc import Sequence

from speed_agents.commands.options import add_rules_arguments, count, house_rules_of, seconds
from speed_agents.tournament import jobs
from speed_agents.tournament.entering.entrants import Entrant
from speed_env.errors import check_seed, printable, shown
from speed_env.rules import Rules
from speed_env.support.tables import print_table


def add_conditions_arguments(parser: argparse.ArgumentParser) -> None:
    add_rules_arguments(parser, "classic", "1, so a game is one round")
    parser.add_argument("--seed", type=count, help="default: a random one, which is reported")
    parser.add_argument(
        "--move-timeout",
        type=seconds,
        metavar="SECONDS",
        help=f"a bot that thinks for longer forfeits the game; default: {jobs.DEFAULT_MOVE_TIMEOUT_S:g}",
    )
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


def conditions_of(args: argparse.Namespace, stored: jobs.Conditions | None = None) -> jobs.Conditions:
    """What is left out is as stored."""
    usual = stored or jobs.Conditions(Rules(rounds_to_win=1), check_seed(None))
    base = (
        usual.rules
        if args.rules is None
        else Rules.preset(args.rules, rounds_to_win=usual.rules.rounds_to_win)
    )
    return jobs.Conditions(
        Rules.preset(base, **house_rules_of(args)),
        usual.seed if args.seed is None else check_seed(args.seed),
        usual.move_timeout_s if args.move_timeout is None else args.move_timeout,
        usual.game_timeout_s if args.game_timeout is None else args.game_timeout,
        usual.charge_thinking if args.charge_thinking is None else args.charge_thinking,
    )


def add_field_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--class",
        dest="classes",
        action="append",
        default=[],
        metavar="FOLDER",
        help="each folder or zip in it is one entry, under its name",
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


def print_field(entrants: Sequence[Entrant], notes: Sequence[str], news: dict[str, str]) -> None:
    rows = [[each.name, _what_plays(each), str(each.reflexes), news.get(each.name, "")] for each in entrants]
    print(f"{len(rows)} would play:")
    print_table([], rows, left=range(4), indent=3)
    names = {each.name for each in entrants}
    for line in [*notes, *(f"{name}: {what}" for name, what in news.items() if name not in names)]:
        print(printable(line))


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
