"""`speed play`: open the game."""

import argparse

import speed_play
from speed_agents.commands.options import add_rules_arguments, count, house_rules_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    against = parser.add_mutually_exclusive_group()
    against.add_argument(
        "--opponent",
        metavar="PLAYER",
        help="such as hard, even, champion@me, champion@400ms, runs/a/best.npz or my_bot.py:MyBot",
    )
    against.add_argument("--two-players", action="store_true", help="two people at one screen")
    add_rules_arguments(parser, "the last ones played", "as the rules have it")
    parser.add_argument("--seed", type=count, metavar="N", help="fix the first game's deals")
    parser.epilog = "With no option the game opens at its menu; with any, at the table."


def run(args: argparse.Namespace) -> int:
    house_rules = house_rules_of(args)
    speed_play.play(
        args.opponent, rules=args.rules, house_rules=house_rules, seed=args.seed, two_players=args.two_players
    )
    return 0
