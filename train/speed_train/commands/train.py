"""`speed train`: train a policy into a run folder."""

import argparse
import sys
from typing import Any

from speed_agents.evaluation import Evaluation
from speed_env.support.files import locked
from speed_env.support.shell import speed_command
from speed_train.commands.options import (
    INTERRUPTED,
    add_folder_arguments,
    add_settings,
    given_settings,
    named_folder,
)
from speed_train.extra import require_extra
from speed_train.learning.config import Config
from speed_train.learning.plan import Plan
from speed_train.runs.folders import last_unfinished, new_folder, short_name
from speed_train.runs.run_folder import RESULT, RUNS, RunFolder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_arguments(parser, RUNS)
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    folder, results = train("train", args, given_settings(args), Config())
    if results is None:
        return INTERRUPTED
    print(*results, sep="\n")
    print(f"Play against it: {speed_command('play', '--opponent', folder.best)}")
    return 0


def train(
    command: str, args: argparse.Namespace, settings: dict[str, Any], defaults: Config
) -> tuple[RunFolder, list[Evaluation] | None]:
    """Start or resume the run that the arguments ask for. It has no results if Ctrl-C stopped it."""
    is_new, path = args.resume is None, named_folder(args, settings)
    named = RunFolder(path) if path else None
    if is_new:
        config = defaults.changed(settings)
        if named:
            named.check_free(args.overwrite)
            named.check_spares(config)
    else:
        named = named or RunFolder(last_unfinished(RUNS, RESULT))
        config = named.resumed_config(settings)
    plan = Plan.of(config)
    require_extra()
    from speed_train.learning.trainer import Trainer
    from speed_train.runs.run import train_in

    trainer = Trainer(plan)
    prefix = "" if command == "train" else f"{command}-"
    folder = named or RunFolder(new_folder(RUNS, prefix + short_name(config.opponent[0])))
    with locked(folder.path, "training"):
        if is_new:
            folder.check_free(args.overwrite)  # Again: another run may have come and gone meanwhile.
            folder.begin(plan.config)
        try:
            results = train_in(folder, trainer)
        except KeyboardInterrupt:
            results = None
    if results is None:
        again = speed_command(command, "--resume", folder.path)
        print(f"Stopped. Go on with: {again}", file=sys.stderr)
    return folder, results
