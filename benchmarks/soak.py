"""A long run with random rules, reflexes and actions, which checks the invariants and watches the memory.

python -m benchmarks.soak --ticks 1e9
"""

import argparse
import random
import sys

import gymnasium
import numpy as np
import psutil

import speed_env
from tests.games import AGENTS, random_setting
from tests.invariants import check_invariants

GAMES, STEPS, CHECK_EVERY = 1_024, 2_000, 25
MAX_GROWTH_MB = 20


def random_actions(rng: np.random.Generator, masks: np.ndarray, blindness: float) -> np.ndarray:
    """Each seat tries a random action, and keeps one that does not fit only now and then."""
    tried = rng.integers(masks.shape[-1], size=masks.shape[:-1])
    fits = np.take_along_axis(masks, tried[..., None], axis=-1)[..., 0]
    return tried * (fits | (rng.random(tried.shape, np.float32) < blindness))


def soak_one_setting(rng: random.Random) -> tuple[int, int]:
    """Gives the games that the batch finished, and those that the vector env did."""
    rules, both_reflexes, tick_ms = random_setting(rng)
    options = {"rules": rules, "tick_ms": tick_ms, "encoding": rng.choice(["slots", "relative"])}
    batch = speed_env.BatchEnv(
        GAMES, dict(zip(AGENTS, both_reflexes, strict=True)), rng.choice([1, 2]), **options
    )
    opponent = f"{rng.choice(['easy', 'normal', 'hard'])}@{both_reflexes[1]}"
    vector = gymnasium.make_vec(
        "speed_agents:Speed-v0", GAMES, opponent=opponent, reflexes=both_reflexes[0], **options
    )
    blindness, actions_rng = rng.choice([0, 0.02, 1]), np.random.default_rng(rng.getrandbits(64))
    finished = []
    for env, games, steps in (
        (batch, batch._games.rows, STEPS),
        (vector, vector._batch.driver.games.states, STEPS // 10),
    ):
        _, info = env.reset(seed=rng.getrandbits(64))
        finished.append(0)
        for step in range(steps):
            observations, _, ended, _, info = env.step(
                random_actions(actions_rng, info["action_mask"], blindness)
            )
            finished[-1] += int(ended.reshape(GAMES, -1)[:, 0].sum())
            if step % CHECK_EVERY == 0:
                check_invariants(games)
                assert 0 <= observations.min() <= observations.max() <= 1
    return finished[0], finished[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ticks", type=float, default=1e9, help="of BatchEnv; the vector env's come on top")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    speed_env.support.slices.MIN_GAMES_A_THREAD = 1  # Soak the threads too.
    rng, settings = random.Random(args.seed), max(1, int(np.ceil(args.ticks / (GAMES * STEPS))))
    finished, memory_mb = np.zeros(2, int), []
    for setting in range(1, settings + 1):
        finished += soak_one_setting(rng)
        memory_mb.append(psutil.Process().memory_info().rss / 1e6)
        if setting % 50 == 0:
            print(f"{setting * GAMES * STEPS:,} ticks, {memory_mb[-1]:.0f} MB", flush=True)
    early, late = max(memory_mb[: 1 + settings // 10]), max(memory_mb)
    print(
        f"No invariant broke in {settings * GAMES * STEPS:,} ticks ({finished[0]:,} games) and "
        f"{settings * GAMES * STEPS // 10:,} vector env steps ({finished[1]:,} games) "
        f"over {settings} settings. Peak memory: {early:.0f} MB in the first tenth, {late:.0f} MB in all."
    )
    return int(late - early > MAX_GROWTH_MB)


if __name__ == "__main__":
    sys.exit(main())
