"""`speed play`: open the game."""

import argparse

import speed_play


def add_arguments(parser: argparse.ArgumentParser) -> None:
    against = parser.add_mutually_exclusive_group()
    against.add_argument(
        "--opponent",
        metavar="PLAYER",
        help="such as hard, even, champion@me, champion@400ms, runs/a/best.npz or my_bot.py:MyBot",
    )
    against.add_argument("--two-players", action="store_true", help="two people at one screen")
    parser.add_argument("--rules", metavar="NAME", help="classic or quick (default: the last one played)")
    parser.add_argument("--seed", type=int, metavar="N", help="fix the first game's deals")
    parser.epilog = "With no option the game opens at its menu; with any, at the table."


def run(args: argparse.Namespace) -> int:
    speed_play.play(args.opponent, rules=args.rules, seed=args.seed, two_players=args.two_players)
    return 0
