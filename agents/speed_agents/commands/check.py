"""`speed check BOT`: whether a bot loads, plays legally and is fast enough."""

import argparse
from collections.abc import Iterable

from speed_agents.commands import arguments
from speed_agents.commands.options import ExtendPlayers, count
from speed_agents.evaluation import pairs_in
from speed_agents.policies.confinement import Limits
from speed_agents.tournament.check import TIME_BUDGET_S, BotCheck, Finding
from speed_agents.tournament.entering.field import Field
from speed_agents.tournament.options import conditions_of, confinement_of, limits_of
from speed_agents.tournament.report.terminal import tell
from speed_agents.tournament.scratch import scratch_space
from speed_env.errors import InputError
from speed_env.user_text import printable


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
    arguments.add_confinement_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if not args.bots and not args.classes:
        raise InputError("name a bot, or a --class of them")
    options = arguments.options_of(args)
    conditions, pairs = conditions_of(options), pairs_in(args.games)
    with scratch_space() as scratch:
        field = Field(scratch, excluded=args.exclude)
        for folder in args.classes:
            field.add_class(folder)
        for text in args.bots:
            field.add(text)
        entrants = field.finished()
        if args.list:
            arguments.print_field(entrants, field.notes, [])
            return 0
        for note in field.notes:
            tell(str(note))
        confinement, verdicts = confinement_of(options, limits_of(options, Limits()), field.classes), []
        for entrant in entrants:
            bot_check = BotCheck(entrant, conditions, confinement, scratch)
            print(f"{printable(entrant.name)} at {entrant.reflexes}, seed {conditions.seed}", flush=True)
            verdicts.append(_printed_verdicts(bot_check.findings(pairs)))
    ready, warned = sum("FAIL" not in each for each in verdicts), sum("WARN" in each for each in verdicts)
    if (total := len(entrants) + field.refused_hand_ins) == 1:
        print("It is ready for a tournament." if ready else "It is not ready for a tournament.")
    else:
        print(f"{ready} of {total} are ready for a tournament.")
    if warned:
        print(f"But {'it' if total == 1 else warned} would not work the same if handed in to a class.")
    return 0 if 0 < ready == total else 1


def _printed_verdicts(findings: Iterable[Finding]) -> set[str]:
    verdicts = set[str]()
    for finding in findings:
        verdicts.add(finding.verdict)
        print(f"  {finding.verdict:<5} {finding.topic:<8} {printable(finding.text)}", flush=True)
        for line in finding.detail.splitlines():
            print(" " * 17 + printable(line))
    return verdicts
