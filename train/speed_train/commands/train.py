"""`speed train`: train a policy into a run folder."""

import argparse

from speed_env.support.shell import speed_command
from speed_train.commands import options
from speed_train.learning.config import Config
from speed_train.runs.launch import Stopped, launch
from speed_train.runs.run_folder import RunFolder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder_arguments(parser, RunFolder.home)
    options.add_settings(parser)


def run(args: argparse.Namespace) -> int:
    settings = options.given_settings(args)
    try:
        finished = launch(settings, Config(), args.resume is not None, args.overwrite)
    except Stopped as stop:
        return options.stopped("train", stop.folder)
    print(finished)
    print(f"Play against it: {speed_command('play', '--opponent', finished.results[0].player)}")
    return 0
