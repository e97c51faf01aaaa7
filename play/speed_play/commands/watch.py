"""`speed watch A B`: two players' match, in the viewer or as text."""

import argparse
import sys
from contextlib import closing

from speed_agents.commands.options import (
    add_move_timeout_argument,
    add_rules_arguments,
    count,
    house_rules_of,
    time_limits_of,
)
from speed_agents.driver.live import LiveMatch
from speed_agents.hosting import load_hosted
from speed_env.rules import Rules
from speed_env.support.files import output_path
from speed_env.user_text import printable
from speed_play.commands.replay import lines_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "first", metavar="A", help="a player, such as hard, champion@normal or my_bot.py:MyBot"
    )
    parser.add_argument("second", metavar="B", help="its opponent")
    parser.add_argument("--text", action="store_true", help="print the match; needs no display")
    add_rules_arguments(parser, "classic", "as the rules have it")
    parser.add_argument("--seed", type=count, help="default: a random one")
    add_move_timeout_argument(parser, "forfeits the match")
    parser.add_argument("--save", metavar="FILE", help="also write the match as a replay")
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")


def run(args: argparse.Namespace) -> int:
    rules = Rules.preset(args.rules or "classic", **house_rules_of(args))
    target = output_path(args.save, args.overwrite) if args.save else None
    players = [load_hosted(name, limits=time_limits_of(args)) for name in (args.first, args.second)]
    with closing(LiveMatch(players, rules, args.seed, patience_s=None)) as match:
        if args.text:
            _print_match(match)
        else:
            from speed_play.window.viewer import watch

            watch(match, instead=["watch", args.first, args.second, "--text"])
        if target:
            match.replay().save(target)
        return 1 if match.failure else 0


def _print_match(match: LiveMatch) -> None:
    while match.table.phase != "over":
        match.advance_to(match.now_ms + 60_000)
    for line in lines_of(match.replay()):
        print(line)
    if match.failure:
        print(printable(match.failure), file=sys.stderr)
