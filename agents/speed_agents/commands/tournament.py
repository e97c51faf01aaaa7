"""`speed tournament A B C ...`: a round robin or a gauntlet, with ratings."""

import argparse

from speed_agents.commands import arguments
from speed_agents.commands.options import ExtendPlayers, count, number_or_text
from speed_agents.tournament.jobs import DEFAULT_GAMES, DEFAULT_MAX_FAILURES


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
    from speed_agents.commands import tournament_run  # Here, so that --help does not wait for pydantic.

    return tournament_run.run(args)
