"""`speed stats`: a person's results and reaction times, as text or as CSV."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--csv",
        nargs="?",
        const="-",
        metavar="FILE",
        help="write one row for each game to FILE, or to standard output",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")
    parser.add_argument("--profile", metavar="NAME", help="default: the one that was last chosen in the game")


def run(args: argparse.Namespace) -> int:
    from speed_play.coach import stats  # Here, so that --help does not wait for the imports.

    if args.csv is None:
        stats.print_stats(args.profile)
    else:
        stats.write_csv(args.profile, args.csv, args.overwrite)
    return 0
