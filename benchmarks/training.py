"""Decisions a second in training, the env's share of the time, and peak memory.

Usage: python benchmarks/training.py [--opponent league] [--precision float32]
"""

import argparse
import resource
import sys
import time

from timing import machine

from speed_agents.driver.learners import LearnerBatch
from speed_train.learning.config import Config
from speed_train.learning.plan import Plan
from speed_train.learning.trainer import Trainer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opponent", default="hard")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--steps", type=int, default=4_000_000)
    args = parser.parse_args()
    # Past selves join at once, so that a short run meets as many networks as a long one.
    trainer = Trainer(Plan.of(Config(seed=1, league_every=1, games=20_000).changed(vars(args))))

    step, in_env = LearnerBatch.step, 0.0

    def timed_step(batch, actions):
        nonlocal in_env
        started = time.perf_counter()
        result = step(batch, actions)
        in_env += time.perf_counter() - started
        return result

    LearnerBatch.step = timed_step
    started = time.perf_counter()
    while trainer.progress < 1:
        trainer.train_stage()
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1_024)
    print(machine())
    print(
        f"against {args.opponent}: {trainer.steps / seconds:,.0f} decisions/s, {in_env / seconds:.0%} of the "
        f"time in the env and its opponents, {peak / 1e9:.2f} GB"
    )


if __name__ == "__main__":
    main()
