"""Decisions a second in training, the env's share of the time, and peak memory.

Usage: python benchmarks/training.py [--opponent league] [--precision float32]
It uses one thread. With --threads 2, a run on two takes turns with it, and must end with the same weights.
"""

import argparse
import resource
import sys
import time

import numpy as np
from timing import Work, machine, median_rates

from speed_agents.driver.learners import LearnerBatch
from speed_train.learning.config import Config
from speed_train.learning.plan import Plan
from speed_train.learning.trainer import Trainer


def compare_threads(config: Config) -> None:
    trainers = [Trainer(Plan.of(config.changed({"threads": count}))) for count in (1, config.threads)]

    def stage_of(trainer: Trainer) -> Work:
        def work() -> tuple[int, float]:
            before, started = trainer.steps, time.perf_counter()
            trainer.train_stage()
            return trainer.steps - before, time.perf_counter() - started

        return work

    one, more = median_rates({"one": stage_of(trainers[0]), "more": stage_of(trainers[1])}, 0, 9).values()
    layers = zip(*(trainer.latest().actor.layers for trainer in trainers), strict=True)
    same = all(np.array_equal(first[0], second[0]) for first, second in layers)
    print(
        f"one thread: {one:,.0f} decisions/s; {config.threads}: {more:,.0f}, or {more / one:.2f} times that"
    )
    print(f"After {trainers[0].steps:,} decisions each, the weights {'are the same' if same else 'differ'}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opponent", default="hard")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--steps", type=int, default=4_000_000)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    print(machine())
    # Past selves join at once, so that a short run meets as many networks as a long one.
    config = Config(seed=1, league_every=1, games=20_000).changed(vars(args))
    if config.threads > 1:
        compare_threads(config.changed({"steps": 150_000_000}))
        return
    trainer = Trainer(Plan.of(config))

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
    print(
        f"against {args.opponent}: {trainer.steps / seconds:,.0f} decisions/s, {in_env / seconds:.0%} of the "
        f"time in the env and its opponents, {peak / 1e9:.2f} GB"
    )


if __name__ == "__main__":
    main()
