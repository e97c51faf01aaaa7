"""Rates measured side by side, so that a busy or a faster machine moves them together."""

import os
import platform
import statistics
import time
from collections.abc import Callable
from pathlib import Path

Work = Callable[[], tuple[int, float]]
"""Does a little, and gives the steps taken and the seconds that they took."""


def median_rates(works: dict[str, Work], seconds: float, turns: int = 5) -> dict[str, float]:
    """Steps a second of each work. They take turns, after one turn of warming up."""
    rates: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(1 + turns):
        for name, work in works.items():
            steps, spent, stop = 0, 0.0, time.perf_counter() + seconds / turns
            while time.perf_counter() < stop or not steps:
                more_steps, more_time = work()
                steps, spent = steps + more_steps, spent + more_time
            rates[name].append(steps / spent)
    return {name: statistics.median(measured[1:]) for name, measured in rates.items()}


def machine() -> str:
    cpu = platform.processor()
    if Path("/proc/cpuinfo").exists():
        names = [
            line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name")
        ]
        cpu = names[0].partition(":")[2].strip() if names else cpu
    return f"{cpu}, {os.cpu_count()} cores, Python {platform.python_version()}"
