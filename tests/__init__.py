"""A regular package, so that a stray `tests` installed by some dependency cannot shadow the helpers here."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "tests" / "samples"
"""What released versions stored. These files never change."""


CHAMPION = ROOT / "agents" / "speed_agents" / "policies" / "champion.npz"
