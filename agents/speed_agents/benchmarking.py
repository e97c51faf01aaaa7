"""Any player's score on the tasks, on deals that are the same for everyone."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from speed_agents import tasks
from speed_agents.driver.forgetting import forgetful
from speed_agents.evaluation import Evaluation, as_json, evaluate
from speed_agents.players import PlayerLike, load
from speed_agents.policy import split_spelling
from speed_env.errors import InputError, shown
from speed_env.reflexes import first_of

SEED = 2**53 - 12
"""Training, selection and unseeded envs draw their seeds from below 2⁴⁸, so they never meet these deals."""
GAMES = 50_000
BASELINES = Path(__file__).with_name("baselines.json")
"""The shipped players' scores, which `benchmarks/tasks.py` measures: `search` alone takes many minutes."""
PEEKING = "peeking"
"""Among those, the reference from above, which only that script can run."""


def benchmark(
    player: PlayerLike, task: str | Sequence[str] | None = None, *, games: int = GAMES
) -> dict[str, Evaluation]:
    """The player's result on one task, several or all, by the task's name.

    A task gives both players their reflexes. Fewer `games` are the first of the same deals.
    """
    named = list(tasks.TASKS) if task is None else task if isinstance(task, list | tuple) else [task]
    chosen = [tasks.task_named(name) for name in named]
    check_plain_name(player)
    loaded, results = load(player, reflexes="hard"), {}
    for each in dict.fromkeys(chosen):
        playing = forgetful(loaded) if each.hides_counts else loaded
        playing, shared = playing.at(first_of(each.reflexes)), each.reflexes if each.equal_reflexes else None
        results[each.name] = evaluate(
            playing, tasks.OPPONENT, reflexes=shared, games=games, rules=each.rules, seed=SEED
        )
    return results


def check_plain_name(player: PlayerLike) -> None:
    if isinstance(player, str) and split_spelling(player)[1]:
        raise InputError(f"each task gives both players their reflexes: leave the @ out of {shown(player)}")


def scores_of(results: dict[str, Evaluation]) -> dict[str, dict[str, Any]]:
    kept = ("win_rate", "interval", "games", "wins", "losses", "draws")
    return {task: {key: as_json(result)[key] for key in kept} for task, result in results.items()}


def baselines() -> dict[str, dict[str, dict[str, Any]]]:
    """By player, then as `scores_of`."""
    return dict(json.loads(BASELINES.read_text("utf-8")))
