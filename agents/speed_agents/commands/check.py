"""`speed check BOT`: whether a bot loads, plays legally and is fast enough."""

import argparse

from speed_agents.commands.arguments import add_conditions_arguments, conditions_of
from speed_agents.evaluation import pairs_in
from speed_agents.tournament.check import TIME_BUDGET_S, BotCheck
from speed_agents.tournament.entrants import enter
from speed_agents.tournament.report.terminal import tell
from speed_env.errors import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bots", nargs="+", metavar="BOT", help="such as my_bot.py:MyBot, or a folder of bots")
    parser.add_argument(
        "--games",
        type=int,
        default=200,
        metavar="N",
        help=f"default: %(default)s; a slow bot plays as many as fit in {TIME_BUDGET_S} s",
    )
    add_conditions_arguments(parser)


def run(args: argparse.Namespace) -> int:
    (entrants, notes), conditions, pairs = enter(args.bots), conditions_of(args), pairs_in(args.games)
    for note in notes:
        tell(note)
    failed = 0
    for entrant in entrants:
        bot_check = BotCheck(entrant, conditions)
        print(f"{printable(entrant.name)} at {entrant.reflexes}, seed {conditions.seed}", flush=True)
        verdicts = set()
        for finding in bot_check.findings(pairs):
            verdicts.add(finding.verdict)
            print(f"  {finding.verdict:<5} {finding.topic:<8} {printable(finding.text)}", flush=True)
            for line in finding.detail.splitlines():
                print(" " * 17 + printable(line))
        failed += "FAIL" in verdicts
    if len(entrants) > 1:
        print(f"{len(entrants) - failed} of {len(entrants)} are ready for a tournament.")
    else:
        print("It is not ready for a tournament." if failed else "It is ready for a tournament.")
    return 1 if failed else 0
