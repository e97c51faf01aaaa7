"""`speed compare NEW OLD`: plays until it is clear whether one is better."""

import argparse
import json

from speed_agents.commands import arguments
from speed_agents.commands.options import count, number_or_text
from speed_agents.evaluation import Score, pair_interval, pairs_in, thinking_note
from speed_agents.policies.spelling import Spelling
from speed_agents.tournament import sequential
from speed_agents.tournament.dispatch import Dispatcher
from speed_agents.tournament.duel import Duel, duellists
from speed_agents.tournament.entering.entrants import Entrant
from speed_agents.tournament.jobs import Job, deals_in_a_job
from speed_agents.tournament.options import conditions_of
from speed_agents.tournament.report import wording
from speed_agents.tournament.report.terminal import tell
from speed_agents.tournament.results import UNEQUAL_REFLEXES
from speed_agents.workers.executors import open_workers
from speed_env.errors import number
from speed_env.reflexes import Reflexes, check_hold_limit
from speed_env.support.formats import Document, Format
from speed_env.support.progress import progress_bar
from speed_env.user_text import printable

FORMAT = Format("speed-comparison", "comparison", 1)
EXIT_STATUS = {"better": 0, "worse": 1, "no difference": 3, "undecided": 4}
MAX_PAIRS_BETWEEN_LOOKS = 250


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("new", metavar="NEW", help="a player, such as my_bot.py")
    parser.add_argument("old", metavar="OLD", help="the one to beat")
    parser.add_argument(
        "--margin",
        type=lambda text: number_or_text(text.strip().removesuffix("%")),
        default=1,
        metavar="POINTS",
        help="the smallest difference that matters; default: 1, a win rate of 51%% or 49%%",
    )
    parser.add_argument(
        "--games",
        type=count,
        default=10**7,
        metavar="N",
        help="stop undecided after so many; default: 10,000,000",
    )
    parser.add_argument(
        "--reflexes", help="for both, any lag included; default: those after an @, or else OLD's own"
    )
    arguments.add_conditions_arguments(parser)
    arguments.add_executor_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    statuses = ", ".join(f"{status} for {verdict}" for verdict, status in EXIT_STATUS.items())
    parser.epilog = f"The exit status is {statuses}, and 2 for an error."


def run(args: argparse.Namespace) -> int:
    margin, pairs = number("the margin, in points,", args.margin, 0.1, 25), pairs_in(args.games)
    conditions, score, verdict = conditions_of(arguments.options_of(args)), Score(), "undecided"
    with duellists((args.new, args.old), conditions, are_sent=args.scheduler is not None) as entered:
        new, old = _at_their_reflexes(args, *entered)
        for side in (new, old):
            check_hold_limit(conditions.rules, side.reflexes, side.name)
        step = min(MAX_PAIRS_BETWEEN_LOOKS, deals_in_a_job(new, old))
        jobs = (
            Job((new, old), range(first, min(first + step, pairs)), conditions)
            for first in range(0, pairs, step)
        )
        with Dispatcher(open_workers(args.workers, args.scheduler)) as dispatcher, progress_bar(None) as show:
            duel = Duel(dispatcher)
            for _, result in duel.play(jobs):
                score.add(result)
                show(score.games, f"{score.games:,} games, {score.win_rate:.1%} won", False)
                verdict = sequential.VERDICTS[sequential.verdict_of(score.pair_scores, margin / 100)]
                if verdict != "undecided":
                    break
    warnings = duel.warnings(conditions, new, old)
    if new.reflexes != old.reflexes:
        warnings.append(UNEQUAL_REFLEXES)
    if conditions.charge_thinking:
        warnings.append(thinking_note(conditions.charge_thinking))
    for warning in warnings:
        tell(f"Warning: {warning}")
    losses, draws, wins = score.losses_draws_wins
    document = FORMAT.header | {
        "new": new.name,
        "old": old.name,
        "new_reflexes": str(new.reflexes),
        "old_reflexes": str(old.reflexes),
        "games": score.games,
        "wins": wins,
        "losses": losses,
        "draws": draws,
        "win_rate": score.win_rate,
        "interval": [round(end, 9) for end in pair_interval(score.pair_scores, sequential.INTERVAL_TAIL)],
        "pair_scores": score.pair_scores.tolist(),
        **conditions.document,
        "verdict": verdict,
        "margin": margin,
        "warnings": warnings,
    }
    print(json.dumps(document, indent=2) if args.json else "\n".join(map(printable, _lines(document))))
    return EXIT_STATUS[verdict]


def _at_their_reflexes(args: argparse.Namespace, new: Entrant, old: Entrant) -> tuple[Entrant, Entrant]:
    """The same for both, unless each is spelled with its own."""
    if args.reflexes is not None:
        return new.at(both := Reflexes.parse(args.reflexes)), old.at(both)
    news, olds = (Spelling.parse(text).reflexes for text in (args.new, args.old))
    if news and not olds and news != old.reflexes:
        tell(f"Both play at {news}. To compare speeds, give {old.name} an @ too.")
    return new.at(news or old.reflexes), old.at(olds or news)


def _lines(result: Document) -> list[str]:
    new, old, margin = result["new"], result["old"], result["margin"]
    points = "1 point" if margin == 1 else f"{margin:g} points"
    verdicts = {
        "better": f"{new} is better than {old}.",
        "worse": f"{new} is worse than {old}.",
        "no difference": f"There is no difference larger than {points} between {new} and {old}.",
        "undecided": f"It is not clear whether {new} is better than {old}: raise --games or --margin.",
    }
    rate, interval = wording.percent(result["win_rate"]), wording.percent_range(result["interval"])
    unit = wording.game_unit(result["rules"]["rounds_to_win"])
    return [
        verdicts[result["verdict"]],
        f"{new} won {rate}% (95% interval {interval}) of {result['games']:,} {unit}.",
        f"Reflexes {result['new_reflexes']} against {result['old_reflexes']}, {wording.rules_of(result)}, "
        f"seed {result['seed']}",
    ]
