"""What lag costs each path, and what `skip_idle` gains, on one core: python benchmarks/lag.py"""

import functools

import envs
from timing import Work, machine, median_rates

import speed_env

GAMES = 1_024
REFLEXES = {"no lag": "hard", "fixed": "hard,lag=100", "random": "hard,lag=100,lag_jitter=1"}
EQUAL = {"equal_reflexes": True}
PATHS = {
    "BatchEnv, ticks": functools.partial(envs.batch_env, GAMES),
    "BatchEnv with skip_idle, steps": functools.partial(envs.batch_env, GAMES, steps=200, skip_idle=True),
    "vector env, decisions": functools.partial(envs.vector_env, GAMES, **EQUAL),
    "parallel env, ticks": envs.parallel_env,
    "Gymnasium env, decisions": functools.partial(envs.gymnasium_env, "speed_agents:Speed-v0", **EQUAL),
    "evaluate, scripted, rounds": functools.partial(envs.evaluation, "hard", 8_192),
}


def choices(skip_idle: bool) -> Work:
    """Counts the seats that had a card to play, in place of the steps."""
    env, steps = (
        speed_env.BatchEnv(GAMES, "hard", rules="quick", skip_idle=skip_idle),
        200 if skip_idle else 2_000,
    )
    count = 0

    def counting(masks):
        nonlocal count
        count += int(masks[..., 1:].any(axis=-1).sum())
        return envs.random_plays(masks)

    work = envs.batched(env, GAMES, steps, counting)
    return lambda: (count, work()[1])


def main() -> None:
    print(machine())
    for path, make in PATHS.items():
        rates = median_rates({name: make(reflexes=each) for name, each in REFLEXES.items()}, 2, turns=21)
        shares = ", ".join(f"{name} {rates[name] / rates['no lag']:.0%}" for name in ("fixed", "random"))
        print(f"{path:<32}{envs.shown(rates['no lag']):>10}   with a lag of 100 ms in both seats: {shares}")
    plain, skipping = median_rates({"plain": choices(False), "skip": choices(True)}, 2, turns=21).values()
    print(
        f"choices: {envs.shown(plain)} plain, {envs.shown(skipping)} with skip_idle, {skipping / plain:.1f}×"
    )


if __name__ == "__main__":
    main()
