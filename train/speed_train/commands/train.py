"""`speed train`: train a policy into a run folder."""

import argparse
import contextlib
import sys
from typing import Any

from speed_agents.evaluation import Evaluation
from speed_env.support.shell import speed_command
from speed_train.commands import options
from speed_train.extra import require_extra
from speed_train.learning.config import Config
from speed_train.learning.plan import Plan
from speed_train.runs.folders import short_name
from speed_train.runs.run_folder import RunFolder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder_arguments(parser, RunFolder.home)
    options.add_settings(parser)


def run(args: argparse.Namespace) -> int:
    folder, results = train("train", args, options.given_settings(args), Config())
    if results is None:
        return options.INTERRUPTED
    print(*results, sep="\n")
    print(f"Play against it: {speed_command('play', '--opponent', folder.best)}")
    return 0


def train(
    command: str, args: argparse.Namespace, settings: dict[str, Any], defaults: Config
) -> tuple[RunFolder, list[Evaluation] | None]:
    """Start or resume the run that the arguments ask for. It has no results if Ctrl-C stopped it."""
    named, config = options.chosen_folder(RunFolder, args, settings, defaults)
    plan = Plan.of(config)
    require_extra()
    from speed_train.learning.trainer import Trainer
    from speed_train.runs.run import train_in

    trainer = Trainer(plan)
    prefix = "" if command == "train" else f"{command}-"
    folder, results = named or RunFolder.new(prefix + short_name(config.opponent[0])), None
    with options.claimed(folder, args, plan.config), contextlib.suppress(KeyboardInterrupt):
        results = train_in(folder, trainer)
    if results is None:
        again = speed_command(command, "--resume", folder.path)
        print(f"Stopped. Go on with: {again}", file=sys.stderr)
    return folder, results
