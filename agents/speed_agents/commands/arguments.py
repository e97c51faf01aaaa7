"""The options that the judging commands share."""

import argparse

from speed_agents.evaluation import rules_for_judging
from speed_agents.tournament import jobs
from speed_env.errors import check_seed, shown
from speed_env.rules import PRESETS


def add_conditions_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rules", choices=PRESETS, help="default: classic")
    parser.add_argument("--rounds-to-win", type=int, metavar="N", help="default: 1, so a game is one round")
    parser.add_argument("--seed", type=int, help="default: a random one, which is reported")
    parser.add_argument(
        "--move-timeout",
        type=float,
        metavar="SECONDS",
        help=f"a bot that thinks for longer forfeits the game; default: {jobs.DEFAULT_MOVE_TIMEOUT_S:g}",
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


def conditions_of(
    args: argparse.Namespace, default_seed: int | None = None, max_failures: int | None = None
) -> jobs.Conditions:
    return jobs.Conditions(
        rules_for_judging(args.rules or "classic", args.rounds_to_win),
        check_seed(default_seed if args.seed is None else args.seed),
        jobs.DEFAULT_MOVE_TIMEOUT_S if args.move_timeout is None else args.move_timeout,
        jobs.DEFAULT_MAX_FAILURES if max_failures is None else max_failures,
        args.charge_thinking or 0.0,
    )
