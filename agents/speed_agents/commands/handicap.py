"""`speed handicap A B`: the reaction time at which A breaks even with B."""

import argparse
import json
from dataclasses import asdict

from speed_agents.commands.arguments import add_conditions_arguments, add_executor_arguments, conditions_of
from speed_agents.commands.options import count
from speed_agents.evaluation import thinking_note
from speed_agents.policies.spelling import Spelling
from speed_agents.tournament.dispatch import Dispatcher
from speed_agents.tournament.duel import Duel
from speed_agents.tournament.entering.entrants import Entrant
from speed_agents.tournament.entering.field import enter_alone, scratch_space
from speed_agents.tournament.handicap import BreakEven, HandicapSearch
from speed_agents.tournament.jobs import Conditions, has_users_code
from speed_agents.tournament.report import wording
from speed_agents.tournament.report.terminal import tell
from speed_agents.workers.executors import open_workers
from speed_env.errors import printable
from speed_env.rules import preset_of
from speed_env.support.formats import Document, Format
from speed_env.support.progress import progress_bar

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
    with scratch_space() as scratch:
        player, opponent = enter_alone(args.first, scratch), enter_alone(args.second, scratch)
        conditions = conditions_of(args)
        if Spelling.parse(args.first).reflexes is None:
            player = player.at(opponent.reflexes)
        default_games = DEFAULT_GAMES_FOR_USERS_CODE if has_users_code(player, opponent) else DEFAULT_GAMES
        with Dispatcher(open_workers(args.workers, args.scheduler)) as dispatcher, progress_bar(None) as show:
            duel = Duel(dispatcher, lambda games: show(games, f"{games:,} games", False))
            search = HandicapSearch(player, opponent, conditions, duel)
            found = search.run(default_games if args.games is None else args.games)
    for warning in duel.warnings(player, opponent):
        tell(f"Warning: {warning}")
    result = _result(player, opponent, conditions, search, found, duel.games)
    print(json.dumps(result, indent=2) if args.json else "\n".join(map(printable, _lines(result))))
    return 1 if found.reaction_ms is None else 0


def _result(
    player: Entrant,
    opponent: Entrant,
    conditions: Conditions,
    search: HandicapSearch,
    found: BreakEven,
    games: int,
) -> Document:
    time_ms = found.reaction_ms and round(found.reaction_ms, 1)
    return {
        **FORMAT.header,
        "a": player.name,
        "b": opponent.name,
        "reaction_ms": time_ms,
        "interval": found.interval and [round(end, 1) for end in found.interval],
        "handicap_ms": time_ms and round(time_ms - opponent.reflexes.reaction_ms, 1),
        "a_reflexes": time_ms and str(search.reflexes_at(time_ms)),
        "b_reflexes": str(opponent.reflexes),
        "preset": preset_of(conditions.rules),
        "rules": asdict(conditions.rules),
        "seed": conditions.seed,
        "games": games,
        **({"charge_thinking": conditions.charge_thinking} if conditions.charge_thinking else {}),
        "probes": [
            {
                "a_reflexes": str(search.reflexes_at(probe.reaction_ms)),
                "games": probe.score.games,
                "win_rate": probe.score.win_rate,
                "interval": [round(end, 9) for end in probe.interval],
            }
            for probe in found.probes
        ],
    }


def _lines(result: Document) -> list[str]:
    opponent = f"{result['b']} ({result['b_reflexes']})"
    if result["reaction_ms"] is None:
        lines = [f"No reaction time was found at which {result['a']} breaks even with {opponent}."]
    else:
        (low, high), lead = result["interval"], result["handicap_ms"]
        lines = [
            f"{result['a']} breaks even with {opponent} at {result['reaction_ms']:.1f} ms "
            f"(95% interval {low:.1f} to {high:.1f}).",
            f"It {'needs to be' if lead < 0 else 'can afford to be'} {abs(lead):.1f} ms "
            f"{'faster' if lead < 0 else 'slower'}, with reflexes {result['a_reflexes']}.",
        ]
    width = max(len(probe["a_reflexes"]) for probe in result["probes"])
    rows = [
        f"  at {probe['a_reflexes']:<{width}}  it wins {wording.percent(probe['win_rate']):>5}% "
        f"({wording.percent_range(probe['interval'])}) of {probe['games']:,}"
        for probe in result["probes"]
    ]
    unit = wording.game_unit(result["rules"]["rounds_to_win"])
    return [
        *lines,
        *rows,
        f"{result['games']:,} {unit} in all, {result['preset']} rules, seed {result['seed']}",
        *([thinking_note(result["charge_thinking"]).capitalize()] if "charge_thinking" in result else []),
    ]
