"""`speed handicap A B`: the reaction time at which A breaks even with B."""

import argparse
import json

from speed_agents.commands.arguments import add_conditions_arguments, add_executor_arguments, options_of
from speed_agents.commands.options import count
from speed_agents.evaluation import thinking_note
from speed_agents.policies.spelling import Spelling
from speed_agents.tournament.dispatch import Dispatcher
from speed_agents.tournament.duel import Duel, duellists
from speed_agents.tournament.handicap import HandicapSearch
from speed_agents.tournament.jobs import has_users_code
from speed_agents.tournament.options import conditions_of
from speed_agents.tournament.report.terminal import tell
from speed_agents.tournament.report.wording import game_unit, percent, percent_range, rules_of
from speed_agents.workers.executors import open_workers
from speed_env.support.formats import Document, Format
from speed_env.support.progress import progress_bar
from speed_env.support.tables import print_table
from speed_env.user_text import printable

FORMAT = Format("speed-handicap", "handicap", 1, has_env_version=False)
DEFAULT_GAMES, DEFAULT_GAMES_FOR_USERS_CODE = 20_000, 2_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "first",
        metavar="A",
        help="the player whose speed is varied: it gets B's reflexes, scaled, or its @own",
    )
    parser.add_argument("second", metavar="B", help="its opponent, such as hard or champion@400ms")
    parser.add_argument(
        "--games",
        type=count,
        metavar="N",
        help=f"at each of the last five reaction times; default: {DEFAULT_GAMES:,}, "
        f"or {DEFAULT_GAMES_FOR_USERS_CODE:,} with a user's bot",
    )
    add_conditions_arguments(parser)
    add_executor_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    conditions, names = conditions_of(options_of(args)), (args.first, args.second)
    with duellists(names, conditions, are_sent=args.scheduler is not None) as (player, opponent):
        if Spelling.parse(args.first).reflexes is None:
            player = player.at(opponent.reflexes)
        default_games = DEFAULT_GAMES_FOR_USERS_CODE if has_users_code(player, opponent) else DEFAULT_GAMES
        with Dispatcher(open_workers(args.workers, args.scheduler)) as dispatcher, progress_bar(None) as show:
            duel = Duel(dispatcher, lambda games: show(games, f"{games:,} games", False))
            search = HandicapSearch(player, opponent, conditions, duel)
            found = search.run(default_games if args.games is None else args.games)
    for warning in duel.warnings(conditions, player, opponent):
        tell(f"Warning: {warning}")
    time_ms = found.reaction_ms and round(found.reaction_ms, 1)
    result = {
        **FORMAT.header,
        "a": player.name,
        "b": opponent.name,
        "reaction_ms": time_ms,
        "interval": found.interval and [round(end, 1) for end in found.interval],
        "handicap_ms": time_ms and round(time_ms - opponent.reflexes.reaction_ms, 1),
        "a_reflexes": time_ms and str(search.reflexes_at(time_ms)),
        "b_reflexes": str(opponent.reflexes),
        **conditions.document,
        "games": duel.games,
        **({"charge_thinking": conditions.charge_thinking} if conditions.charge_thinking else {}),
        "probes": [
            {
                "a_reflexes": str(search.reflexes_at(probe.reaction_ms)),
                "games": probe.games,
                "win_rate": probe.win_rate,
                "interval": [round(end, 9) for end in probe.interval],
            }
            for probe in found.probes
        ],
    }
    if args.json:
        print(json.dumps(result, indent=2))
    else:
        _print(result)
    return 1 if found.reaction_ms is None else 0


def _print(result: Document) -> None:
    player, opponent = printable(result["a"]), printable(f"{result['b']} ({result['b_reflexes']})")
    if result["reaction_ms"] is None:
        print(f"No reaction time was found at which {player} breaks even with {opponent}.")
    else:
        (low, high), lead = result["interval"], result["handicap_ms"]
        margin = (
            f"needs to be {-lead:.1f} ms faster"
            if lead < 0
            else f"can afford to be {abs(lead):.1f} ms slower"
        )
        print(
            f"{player} breaks even with {opponent} at {result['reaction_ms']:.1f} ms "
            f"(95% interval {low:.1f} to {high:.1f}).\nIt {margin}, with reflexes {result['a_reflexes']}."
        )
    rows = [
        [each["a_reflexes"], percent(each["win_rate"]), percent_range(each["interval"]), f"{each['games']:,}"]
        for each in result["probes"]
    ]
    print_table(["reflexes", "wins %", "95% interval", "games"], rows, indent=2)
    unit = game_unit(result["rules"]["rounds_to_win"])
    print(f"{result['games']:,} {unit} in all, {rules_of(result)}, seed {result['seed']}")
    if "charge_thinking" in result:
        print(thinking_note(result["charge_thinking"]).capitalize())
