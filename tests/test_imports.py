"""What importing does to a process. `.ci/check_install.py` checks a real install."""

import pytest

from speed_play.cli import COMMANDS
from tests.processes import python


@pytest.mark.parametrize("environment", [{}, {"SDL_AUDIODRIVER": "pipewire"}], ids=str)
def test_importing_loads_no_pygame_torch_or_pydantic_and_leaves_the_environment_alone(environment):
    script = """
import os, sys
before = dict(os.environ)
import speed_env, speed_env.wrappers, speed_agents, speed_train, speed_play
print(dict(os.environ) == before, {"pygame", "torch", "pydantic"} & set(sys.modules))
"""
    assert python("-c", script, **environment) == "True set()\n"


def test_help_lists_the_commands_without_importing_the_engine():
    script = """
import sys
from speed_play.cli import main
try:
    main(["--help"])
except SystemExit:
    print("loaded:", {"numpy", "numba", "pygame", "rich", "pydantic"} & set(sys.modules))
"""
    shown = python("-c", script)
    assert "tournament" in shown
    assert shown.endswith("loaded: set()\n")


def test_no_commands_help_waits_for_pydantic_or_torch():
    script = """
import contextlib, sys
from speed_play.cli import COMMANDS, main
for command in COMMANDS:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
print(sorted({"pydantic", "pydantic_core", "torch"} & sys.modules.keys()))
"""
    shown = python("-c", script)
    assert (shown.count("usage: speed"), shown.splitlines()[-1]) == (len(COMMANDS), "[]")
