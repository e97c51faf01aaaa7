"""`speed check BOT`: whether a bot loads, plays legally and is fast enough."""

import argparse

from speed_agents.commands import arguments
from speed_agents.commands.options import ExtendPlayers, count
from speed_agents.evaluation import pairs_in
from speed_agents.tournament.check import TIME_BUDGET_S, BotCheck
from speed_agents.tournament.entering.entrants import Entrant
from speed_agents.tournament.entering.field import Field, scratch_space
from speed_agents.tournament.jobs import Conditions
from speed_agents.tournament.report.terminal import tell
from speed_env.errors import InputError, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bots",
        nargs="*",
        action=ExtendPlayers,
        metavar="BOT",
        help="such as my_bot.py:MyBot, or a folder of bots",
    )
    arguments.add_field_arguments(parser)
    parser.add_argument(
        "--games",
        type=count,
        default=200,
        metavar="N",
        help=f"default: %(default)s; a slow bot plays as many as fit in {TIME_BUDGET_S} s",
    )
    arguments.add_conditions_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if not args.bots and not args.classes:
        raise InputError("name a bot, or a --class of them")
    conditions, pairs = arguments.conditions_of(args), pairs_in(args.games)
    with scratch_space() as scratch:
        field = Field(scratch, excluded=args.exclude)
        for folder in args.classes:
            field.add_class(folder)
        for text in args.bots:
            field.add(text)
        entrants = field.finished()
        if args.list:
            arguments.print_field(entrants, field.notes, {})
            return 0
        for note in field.notes:
            tell(note)
        ready = sum(_is_ready(entrant, conditions, pairs) for entrant in entrants)
    if (total := len(entrants) + field.refused_hand_ins) == 1:
        print("It is ready for a tournament." if ready else "It is not ready for a tournament.")
    else:
        print(f"{ready} of {total} are ready for a tournament.")
    return 0 if 0 < ready == total else 1


def _is_ready(entrant: Entrant, conditions: Conditions, pairs: int) -> bool:
    bot_check, verdicts = BotCheck(entrant, conditions), set()
    print(f"{printable(entrant.name)} at {entrant.reflexes}, seed {conditions.seed}", flush=True)
    for finding in bot_check.findings(pairs):
        verdicts.add(finding.verdict)
        print(f"  {finding.verdict:<5} {finding.topic:<8} {printable(finding.text)}", flush=True)
        for line in finding.detail.splitlines():
            print(" " * 17 + printable(line))
    return "FAIL" not in verdicts
