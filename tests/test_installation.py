"""What importing does to a process, and the compiled cache. `.ci/check_install.py` checks a real install."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import speed_env

# It compiles one small entry point, which calls a rule in another file.
FIRST_RANK = """
import numpy as np
from speed_env.engine import game_steps
from speed_env.engine import state
sights = np.zeros(1, state.SIGHT)
game_steps.look_from(np.zeros(1, state.GAME), 0, sights)
print(sights["hand"][0, 0], sum(game_steps.look_from.stats.cache_hits.values()))
"""


def python(*arguments, cwd=None, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("SDL_", "NUMBA_"))}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=inherited | environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def installed(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(speed_env.__file__).parent, tmp_path / "speed_env", ignore=ignored)


def test_an_upgrade_of_one_rule_leaves_no_stale_compiled_caller(installed):
    assert [python("-c", FIRST_RANK, cwd=installed.parent).split() for _ in range(2)] == [
        ["0", "0"],
        ["0", "1"],
    ]
    rules = installed / "engine" / "cards.py"
    rules.write_text(rules.read_text().replace("[card % RANKS if", "[(card + 5) % RANKS if"))
    assert python("-c", FIRST_RANK, cwd=installed.parent).split() == ["5", "0"]


def test_it_runs_where_no_cache_can_be_written(installed):
    # Files where the folders would go: unlike permissions, they stop root too.
    for blocked in (installed / "engine" / "__pycache__", installed.parent / "home"):
        blocked.touch()
    home = str(installed.parent / "home")
    assert python("-c", FIRST_RANK, cwd=installed.parent, HOME=home, XDG_CACHE_HOME=home).split() == [
        "0",
        "0",
    ]


@pytest.mark.parametrize("environment", [{}, {"SDL_AUDIODRIVER": "pipewire"}], ids=str)
def test_importing_loads_no_pygame_or_torch_and_leaves_the_environment_alone(environment):
    script = """
import os, sys
before = dict(os.environ)
import speed_env, speed_env.wrappers, speed_agents, speed_train, speed_play
print(dict(os.environ) == before, {"pygame", "torch"} & set(sys.modules))
"""
    assert python("-c", script, **environment) == "True set()\n"


def test_help_lists_the_commands_without_importing_the_engine():
    script = """
import sys
from speed_play.cli import main
try:
    main(["--help"])
except SystemExit:
    print("loaded:", {"numpy", "numba", "pygame", "rich"} & set(sys.modules))
"""
    shown = python("-c", script)
    assert "tournament" in shown
    assert shown.endswith("loaded: set()\n")
