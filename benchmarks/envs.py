"""The envs' speed beside their peers'. Needs the [bench] extra: python benchmarks/envs.py

Every rate includes resets and writing the observations, and leaves out choosing the actions: each env
plays back legal random actions that were recorded beforehand.
"""

import argparse
import os
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from rich.console import Console
from rich.table import Table
from timing import Work, machine, median_rates

import speed_env
from speed_agents.evaluation import evaluate
from speed_env.wrappers import ReactionDelay

RNG = np.random.default_rng(0)


def random_plays(masks: np.ndarray) -> np.ndarray:
    """A random card that fits where there is one, and otherwise a wait."""
    weights = (1 + RNG.random(masks.shape, np.float32)) * masks
    weights[..., 0] = 0.5
    return weights.argmax(axis=-1)


def batched(env: Any, games: int, steps: int, choose: Callable = random_plays) -> Work:
    """For `BatchEnv` and the vector env."""
    _, info = env.reset(seed=1)
    script = []
    for _ in range(steps):
        script.append(choose(info["action_mask"]).astype(np.int8))
        info = env.step(script[-1])[4]

    def work() -> tuple[int, float]:
        env.reset(seed=1)
        spent = 0.0
        for recorded in script:
            actions = recorded.astype(np.int64)
            start = time.perf_counter()
            outcome = env.step(actions)  # noqa: F841 (held until the next step, as a learner holds it)
            spent += time.perf_counter() - start
        return games * steps, spent

    return work


def batch_env(
    games: int, threads: int = 1, steps: int = 2000, reflexes: str = "hard", **options: Any
) -> Work:
    # A quick round lasts about 800 ticks, so resets are well represented.
    return batched(speed_env.BatchEnv(games, reflexes, threads, rules="quick", **options), games, steps)


def vector_env(games: int, threads: int = 1, steps: int = 200, **options: Any) -> Work:
    # With same-step resets every step of every game is a decision.
    env = gymnasium.make_vec(
        "speed_agents:Speed-v0", games, threads=threads, autoreset_mode="SameStep", **options
    )
    return batched(env, games, steps)


def pgx_kuhn_poker(games: int) -> Work:
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make("kuhn_poker")

    @jax.jit
    def step(state: Any, actions: Any, key: Any) -> Any:
        return jax.vmap(auto_reset(env.step, env.init))(state, actions, jax.random.split(key, games))

    opening = jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.key(0), games))
    state, script = opening, []
    for turn in range(50):
        masks = np.asarray(state.legal_action_mask)
        actions = jax.numpy.asarray(((1 + RNG.random(masks.shape)) * masks).argmax(axis=-1))
        script.append((actions, jax.random.key(turn)))
        state = step(state, *script[-1])

    def work() -> tuple[int, float]:
        state, start = opening, time.perf_counter()
        for actions, key in script:
            state = step(state, actions, key)
            state.observation.block_until_ready()
        return games * len(script), time.perf_counter() - start

    return work


def envpool_blackjack(games: int) -> Work:
    import envpool

    env = envpool.make_gymnasium("Blackjack-v1", num_envs=games, num_threads=1)
    env.reset()
    script = RNG.integers(2, size=(20, games), dtype=np.int32)

    def work() -> tuple[int, float]:
        start = time.perf_counter()
        for actions in script:
            env.step(actions)
        return script.size, time.perf_counter() - start

    return work


def parallel_env(reflexes: str = "hard") -> Work:
    env = ReactionDelay(speed_env.parallel_env(), reflexes)
    _, infos = env.reset(seed=1)
    script = []
    while len(script) < 20_000:
        script.append({agent: int(random_plays(infos[agent]["action_mask"])) for agent in env.agents})
        infos = env.step(script[-1])[4]
        if not env.agents:
            infos = env.reset()[1]

    def work() -> tuple[int, float]:
        start = time.perf_counter()
        env.reset(seed=1)
        for actions in script:
            env.step(actions)
            if not env.agents:
                env.reset()
        return len(script), time.perf_counter() - start

    return work


def open_spiel_crazy_eights() -> Work:
    """A step is a player's move, with its observation and legal actions; dealing is part of the reset."""
    import pyspiel

    game = pyspiel.load_game("crazy_eights")
    scripts = []
    for _ in range(50):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(RNG.choice(state.legal_actions()))
        scripts.append([(move.player, move.action) for move in state.full_history()])

    def work() -> tuple[int, float]:
        steps, start = 0, time.perf_counter()
        for script in scripts:
            state = game.new_initial_state()
            for player, action in script:
                if player >= 0:
                    state.observation_tensor(player)
                    state.legal_actions()
                    steps += 1
                state.apply_action(action)
        return steps, time.perf_counter() - start

    return work


def gymnasium_env(name: str, **options: Any) -> Work:
    env = gymnasium.make(name, **options)
    _, info = env.reset(seed=1)
    script = []
    while len(script) < 20_000:
        script.append(int(random_plays(info["action_mask"]) if "action_mask" in info else RNG.integers(2)))
        _, _, terminated, truncated, info = env.step(script[-1])
        if terminated or truncated:
            info = env.reset()[1]

    def work() -> tuple[int, float]:
        start = time.perf_counter()
        env.reset(seed=1)
        for action in script:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return len(script), time.perf_counter() - start

    return work


def evaluation(player: object, games: int, reflexes: str = "hard") -> Work:
    def work() -> tuple[int, float]:
        start = time.perf_counter()
        evaluate(player, "hard", reflexes=reflexes, games=games, seed=1)
        return games, time.perf_counter() - start

    return work


def just_writing(games: int) -> Work:
    """The limit that memory sets on `copy=True`: filling two arrays of both seats' observations in turn."""
    arrays = np.empty((2, games, 2, speed_env.BatchEnv(1).single_observation_space.shape[0]), np.float32)

    def work() -> tuple[int, float]:
        start = time.perf_counter()
        for turn in range(20):
            arrays[turn % 2].fill(0.5)
        return 20 * games, time.perf_counter() - start

    return work


def shown(rate: float) -> str:
    return f"{rate / 1e6:.2f} M/s" if rate >= 1e6 else f"{rate / 1e3:.0f} k/s"


def compare_with_peers(seconds: float) -> Table:
    table = Table("path", "rate", "peer", "its rate", "ratio", title="Beside peers")

    def compare(peer: str, peers_work: Work, works: dict[str, Work]) -> None:
        rates = median_rates({peer: peers_work, **works}, seconds, turns=7)
        for name in works:
            table.add_row(
                name, shown(rates[name]), peer, shown(rates[peer]), f"{rates[name] / rates[peer]:.2f}×"
            )

    for games, thread_counts in ((1_024, [1]), (8_192, [1, 2])):
        works = {
            f"{name}, {games:,} games, threads={threads}, copy={copy}": make(games, threads, copy=copy)
            for name, make in (("BatchEnv", batch_env), ("vector env", vector_env))
            for threads in thread_counts
            for copy in (True, False)
        }
        compare(f"Pgx kuhn_poker, {games:,} games", pgx_kuhn_poker(games), works)
        compare(
            f"EnvPool Blackjack, {games:,} games", envpool_blackjack(games), {"vector env": vector_env(games)}
        )
    compare(
        "OpenSpiel crazy_eights", open_spiel_crazy_eights(), {"parallel env, ReactionDelay": parallel_env()}
    )
    compare(
        "CartPole-v1", gymnasium_env("CartPole-v1"), {"Gymnasium env": gymnasium_env("speed_agents:Speed-v0")}
    )
    return table


def scaling_curve(seconds: float) -> Table:
    table = Table(
        "games", "BatchEnv", "copy=False", "just writing", "vector env", title="One thread, by batch size"
    )
    for games in (1, 10, 100, 1_000, 10_000, 100_000):
        ticks, decisions = (2_000, 200) if games <= 10_000 else (150, 60)
        works = {
            "batch": batch_env(games, steps=ticks),
            "in place": batch_env(games, steps=ticks, copy=False),
            "limit": just_writing(games),
            "vector": vector_env(games, steps=decisions),
        }
        table.add_row(f"{games:,}", *map(shown, median_rates(works, seconds, turns=3).values()))
    return table


PARTS: dict[str, Callable[[float], Table]] = {
    "peers": compare_with_peers,
    "curve": scaling_curve,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--seconds", type=float, default=1.5, help="to spend on each rate, at least")
    args = parser.parse_args()
    os.environ.setdefault("JAX_PLATFORMS", "cpu")
    print(machine())
    for part in [args.only] if args.only else PARTS:
        Console(width=130).print(PARTS[part](args.seconds))
