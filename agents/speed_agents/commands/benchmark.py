"""`speed benchmark PLAYER ...`: scores on each task, beside the baselines. Several players are one method."""

import argparse
import contextlib
import json
import os
from collections.abc import Sequence
from typing import Any

from speed_agents.benchmarking import GAMES, PEEKING, SEED, baselines, benchmark, check_plain_name, scores_of
from speed_agents.commands.options import ExtendPlayers, add_move_timeout_argument, count, time_limits_of
from speed_agents.evaluation import mean_interval, pairs_in
from speed_agents.hosting import load_hosted
from speed_agents.hosting.cores import Core
from speed_agents.hosting.timing import TimeLimits
from speed_agents.policies.spelling import Spelling
from speed_agents.policy import Player
from speed_agents.tasks import TASKS, Task, task_named
from speed_env.errors import InputError, errors_from, shown
from speed_env.reflexes import Reflexes
from speed_env.support.formats import Format
from speed_env.support.progress import progress_bar
from speed_env.support.tables import print_table

FORMAT = Format("speed-benchmark", "benchmark result", 1)
MAX_PLAYERS = 100

Scores = dict[str, dict[str, Any]]
"""By task."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "players",
        nargs="+",
        action=ExtendPlayers,
        metavar="PLAYER",
        help="such as expert, runs/a/best.npz or my_bot.py:MyBot; several also get their mean",
    )
    parser.add_argument(
        "--task",
        action="append",
        metavar="NAME",
        help=f"{', '.join(TASKS)}; repeat it for several (default: all)",
    )
    parser.add_argument(
        "--games", type=count, default=GAMES, metavar="N", help="rounds for each task (default: %(default)s)"
    )
    add_move_timeout_argument(parser, "stops the benchmark")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")


def run(args: argparse.Namespace) -> int:
    names = list(dict.fromkeys(task_named(name).name for name in args.task or TASKS))
    pairs_in(args.games)
    own, has_code = dict[str, Scores](), any(Spelling.parse(each).is_code for each in args.players)
    with contextlib.ExitStack() as stack:
        if has_code:
            stack.enter_context(stack.enter_context(contextlib.closing(Core())).used())
        players = _distinct_players(args.players, time_limits_of(args))
        show = stack.enter_context(progress_bar(len(players) * len(names)))
        for player in players:
            for name in names:
                show(sum(map(len, own.values())), name, False)
                with errors_from(player.name):
                    own.setdefault(player.name, {}).update(
                        scores_of(benchmark(player, name, games=args.games))
                    )
    others = {baseline: {name: scores[name] for name in names} for baseline, scores in baselines().items()}
    mean = {name: _mean([scores[name] for scores in own.values()]) for name in names} if players[1:] else {}
    if args.json:
        settings = {name: _settings(TASKS[name]) for name in names}
        content: dict[str, Any] = {"players": own} if mean else {"player": players[0].name}
        figures = mean or own[players[0].name]
        content |= {"seed": SEED, "tasks": {name: settings[name] | figures[name] for name in names}}
        print(json.dumps(FORMAT.header | content | {"baselines": others}, indent=2))
    else:
        _print_table(names, own, mean, others)
    return 0


def _distinct_players(spellings: Sequence[str], limits: TimeLimits) -> list[Player]:
    """One that counted twice would make the interval across them too narrow."""
    if len(spellings) > MAX_PLAYERS:
        raise InputError(f"a benchmark takes up to {MAX_PLAYERS} players, and {len(spellings):,} were named")
    players: list[tuple[Player, object, str | None]] = []
    for spelling in spellings:
        check_plain_name(spelling)
        player, parsed = load_hosted(spelling, limits=limits), Spelling.parse(spelling)
        source = os.path.realpath(os.path.expanduser(parsed.source)) if parsed.suffix else parsed.source
        origin = getattr(
            player.policy, "fingerprint", source if player.policy.strategy is None else player.policy.strategy
        )
        for other, its_origin, its_class in players:  # A file that needs no class named has only one bot.
            if its_origin == origin and (
                its_class == parsed.class_name or not (its_class and parsed.class_name)
            ):
                raise InputError(f"{shown(other.name)} and {shown(spelling)} are the same: name it once")
        players.append((player, origin, parsed.class_name))
    return [player for player, *_ in players]


def _mean(scores: Sequence[dict[str, Any]]) -> dict[str, Any]:
    win_rate, *interval = mean_interval([each["win_rate"] for each in scores])
    return {"win_rate": win_rate, "interval": interval, "games": scores[0]["games"]}


def _settings(task: Task) -> dict[str, Any]:
    own, other = (
        [str(Reflexes.parse(each)) for each in side] for side in (task.spellings, task.opponent_spellings)
    )
    return {"id": task.env_id, "reflexes": own, "opponent_reflexes": other, "play_ahead": task.play_ahead}


def _print_table(names: list[str], own: dict[str, Scores], mean: Scores, others: dict[str, Scores]) -> None:
    rows = [_row(player, scores) for player, scores in own.items()]
    rows += [_row(f"mean of {len(own)}", mean)] if mean else []
    rows += [[], ["Baselines:"], *(_row(player, scores) for player, scores in others.items())]
    print("Rounds won against hard, in per cent, with the 95% interval.\n")
    print_table(["", *names, "rounds"], rows)
    print("", *(TASKS[name] for name in names), sep="\n")
    if mean:
        print(
            "The mean's interval is across the players. They share their deals, so it leaves that luck out."
        )
    print(f"easy plays any card that fits. {PEEKING} is no player: it is a search that sees both hands.")


def _row(name: str, scores: Scores) -> list[str]:
    games = sorted({each["games"] for each in scores.values()})
    return [name, *map(_cell, scores.values()), f"{games[0]:,}{'+' if games[1:] else ''}"]


def _cell(score: dict[str, Any]) -> str:
    """The interval's longer arm, so that seven tasks fit in a terminal."""
    rate = score["win_rate"]
    return f"{100 * rate:.1f} ±{100 * max(abs(end - rate) for end in score['interval']):.1f}"
