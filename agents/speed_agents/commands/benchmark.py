"""`speed benchmark PLAYER`: a player's score on each task, beside the baselines."""

import argparse
import json
from typing import Any

from speed_agents.benchmarking import GAMES, SEED, baselines, benchmark, check_plain_name, scores_of
from speed_agents.commands.options import count
from speed_agents.evaluation import pairs_in
from speed_agents.hosting import load_hosted
from speed_agents.tasks import TASKS, task_named
from speed_env.reflexes import Reflexes
from speed_env.support.formats import Format
from speed_env.support.progress import progress_bar
from speed_env.support.tables import print_table

FORMAT = Format("speed-benchmark", "benchmark result", 1)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("player", metavar="PLAYER", help="such as expert, runs/a/best.npz or my_bot.py:MyBot")
    parser.add_argument(
        "--task",
        action="append",
        metavar="NAME",
        help=f"{', '.join(TASKS)}; repeat it for several (default: all)",
    )
    parser.add_argument(
        "--games", type=count, default=GAMES, metavar="N", help="rounds for each task (default: %(default)s)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")


def run(args: argparse.Namespace) -> int:
    names = list(dict.fromkeys(task_named(name).name for name in args.task or TASKS))
    pairs_in(args.games)
    check_plain_name(args.player)
    player, own = load_hosted(args.player), dict[str, Any]()
    with progress_bar(len(names)) as show:
        for name in names:
            show(len(own), name, False)
            own |= scores_of(benchmark(player, name, games=args.games))
    others = {baseline: {name: scores[name] for name in names} for baseline, scores in baselines().items()}
    if args.json:
        described = {
            name: {"id": TASKS[name].env_id, "reflexes": _reflexes(name)} | own[name] for name in names
        }
        content = {"player": player.name, "seed": SEED, "tasks": described, "baselines": others}
        print(json.dumps(FORMAT.header | content, indent=2))
    else:
        _print_table(player.name, own, others)
    return 0


def _reflexes(task: str) -> list[str]:
    return [str(Reflexes.parse(spelling)) for spelling in TASKS[task].spellings]


def _print_table(player: str, own: dict[str, Any], others: dict[str, dict[str, Any]]) -> None:
    first, *rest = (
        [name, *map(_cell, scores.values()), f"{min(each['games'] for each in scores.values()):,}"]
        for name, scores in [(player, own), *others.items()]
    )
    print(
        "Rounds won against hard, in per cent, with the 95% interval. Both players have the task's reflexes."
    )
    print()
    print_table(["", *own, "rounds"], [first, [], ["Baselines:"], *rest])
    print()
    for name in own:
        hidden = "; no player is given card counts" if TASKS[name].hides_counts else ""
        print(f"{name}: {'; '.join(_reflexes(name))}{hidden}")


def _cell(score: dict[str, Any]) -> str:
    low, high = score["interval"]
    return f"{100 * score['win_rate']:.1f} ({100 * low:.1f}-{100 * high:.1f})"
