"""A long run with random rules, reflexes and actions, which checks the invariants and watches the memory.
Each setting also plays a few games beside the referee.

python -m benchmarks.soak --ticks 1e9
"""

import argparse
import random
import sys

import gymnasium
import numpy as np
import psutil

import speed_env
from speed_env.encodings import ENCODINGS
from tests.env.engine.test_against_referee import compare_game
from tests.games import AGENTS, random_setting
from tests.invariants import check_invariants

GAMES, STEPS, CHECK_EVERY, REFEREED = 1_024, 2_000, 25, 4
MAX_GROWTH_MB = 20


def random_actions(rng: np.random.Generator, masks: np.ndarray, blindness: float) -> np.ndarray:
    """Each seat tries a random action, and keeps one that does not fit only now and then."""
    tried = rng.integers(masks.shape[-1], size=masks.shape[:-1])
    fits = np.take_along_axis(masks, tried[..., None], axis=-1)[..., 0]
    return tried * (fits | (rng.random(tried.shape, np.float32) < blindness))


def soak_one_setting(rng: random.Random) -> tuple[int, int]:
    """Gives the games that the batch finished, and those that the vector env did."""
    rules, both_reflexes, tick_ms = random_setting(rng, lags=rng.random() < 0.5)
    for _ in range(REFEREED):
        compare_game(rules, both_reflexes, tick_ms, rng.getrandbits(64), rng)
    options = {"rules": rules, "tick_ms": tick_ms, "encoding": rng.choice(list(ENCODINGS))}
    options |= {"threads": rng.choice([1, 2]), "copy": rng.random() < 0.5}
    is_varied, skips = rng.random() < 0.3, rng.random() < 0.25
    by_agent = dict(zip(AGENTS, both_reflexes, strict=True))
    batch = speed_env.BatchEnv(GAMES, both_reflexes if is_varied else by_agent, skip_idle=skips, **options)
    opponent = f"{rng.choice(['easy', 'normal', 'hard', 'expert'])}@{both_reflexes[1]}"
    reflexes = both_reflexes if is_varied else both_reflexes[0]
    vector = gymnasium.make_vec(
        "speed_agents:Speed-v0", GAMES, opponent=opponent, reflexes=reflexes, **options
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
            print(f"{setting * GAMES * STEPS:,} steps, {memory_mb[-1]:.0f} MB", flush=True)
    early, late = max(memory_mb[: 1 + settings // 10]), max(memory_mb)
    print(
        f"No invariant broke in {settings * GAMES * STEPS:,} steps ({finished[0]:,} games) and "
        f"{settings * GAMES * STEPS // 10:,} vector env steps ({finished[1]:,} games) "
        f"over {settings} settings, and the referee agreed on {settings * REFEREED:,} games. "
        f"Peak memory: {early:.0f} MB in the first tenth, {late:.0f} MB in all."
    )
    return int(late - early > MAX_GROWTH_MB)


if __name__ == "__main__":
    sys.exit(main())
