"""A regular package, so that a stray `tests` installed by some dependency cannot shadow the helpers here."""

import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "tests" / "samples"
"""What released versions stored. These files never change."""


CHAMPION = ROOT / "agents" / "speed_agents" / "policies" / "champion.npz"


def posix_only(reason):
    return pytest.mark.skipif(sys.platform == "win32", reason=reason)
