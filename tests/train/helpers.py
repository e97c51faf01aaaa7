"""Runs that are small enough for tests."""

import shutil
from pathlib import Path

from speed_agents import load
from speed_agents.policies.policy_file import save_policy
from speed_env import Reflexes
from speed_play.cli import main
from speed_train.learning.config import Config
from speed_train.learning.plan import Plan
from tests import SAMPLES

STAGE = 16 * 256
SMALL = {"n_envs": 16, "n_steps": 128, "batch_size": 1_024, "layers": 16, "value_layers": 8, "games": 40}
LEAGUE = {"opponent": "league", "league_every": STAGE, "league_size": 2, "steps": 4 * STAGE}
LATE = "250ms,chain=150,lag=100,lag_jitter=0.5"


def speed(*arguments):
    return main([str(argument) for argument in arguments])


def tiny(league=False, **settings):
    """The flags of a run of one stage, or of a league run of four. None leaves a flag out."""
    chosen = SMALL | {"steps": STAGE, "seed": 1} | (LEAGUE if league else {}) | settings
    pairs = [(f"--{key.replace('_', '-')}", str(value)) for key, value in chosen.items() if value is not None]
    return [word for pair in pairs for word in pair]


def plan(**settings):
    return Plan.of(Config().changed(SMALL | {"steps": STAGE, "seed": 1} | settings))


def late_policy():
    """A file with a lag, and with another encoding than the usual one."""
    save_policy(path := Path("late.npz"), load("champion-2").policy, Reflexes.parse(LATE))
    return path


def old_folder(sample):
    """A copy of that sample, and beside it the bot that some were made against."""
    shutil.copy(SAMPLES / "run-v3" / "my_bot.py", ".")
    return shutil.copytree(SAMPLES / sample, Path("old"))


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def refusal(capsys, *arguments):
    """The one line with which a command refuses. What only torch can find comes after the run's opening."""
    capsys.readouterr()
    assert speed(*arguments) == 2
    *opening, line = capsys.readouterr().err.splitlines()
    assert [each[:13] for each in opening] in ([], ["The learner ("])
    return line
