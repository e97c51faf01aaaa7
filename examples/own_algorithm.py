"""An algorithm of one's own on `BatchEnv`: self-play with a linear policy and REINFORCE, in NumPy.

It trains, measures the result against `hard`, and opens the game so that you can play against it.
"""

import argparse

import numpy as np

import speed_play
from speed_agents import evaluate, from_function
from speed_env import BatchEnv

GAMES, TICKS, TICK_MS = 512, 64, 50
DISCOUNT, LEARNING_RATE = 0.95, 4.0


def probabilities(weights, observations, masks):
    odds = np.exp(observations @ weights) * masks
    return odds / odds.sum(axis=-1, keepdims=True)


def train(updates, seed):
    rng = np.random.default_rng(seed)
    # A coarse tick makes more of the steps a choice. The reward is mostly the lead in cards.
    env = BatchEnv(GAMES, "hard", rules="quick", tick_ms=TICK_MS, encoding="relative", shaping=1.0)
    weights = np.zeros((env.single_observation_space.shape[0], env.single_action_space.n), np.float32)
    observations, info = env.reset(seed=seed)
    for update in range(updates):
        choices, rewards, ended = [], [], []
        for _ in range(TICKS):
            choosing = info["action_mask"][..., 1:].any(axis=-1)  # Both seats of every game learn.
            chances = probabilities(weights, observations[choosing], info["action_mask"][choosing])
            actions = np.zeros((GAMES, 2), np.int64)
            actions[choosing] = (chances / rng.exponential(size=chances.shape)).argmax(axis=-1)
            choices.append((choosing, observations[choosing], np.eye(5)[actions[choosing]] - chances))
            observations, reward, terminated, _, info = env.step(actions)
            rewards.append(reward)
            ended.append(terminated)

        gradient, returns, count = np.zeros_like(weights), np.zeros((GAMES, 2)), 0
        for tick in reversed(range(TICKS)):
            returns = rewards[tick] + DISCOUNT * returns * ~ended[tick]
            choosing, seen, surprise = choices[tick]
            gradient += seen.T @ (surprise * returns[choosing, None])
            count += len(seen)
        weights += LEARNING_RATE * (1 - update / updates) * gradient / count
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=1_000)
    parser.add_argument("--games", type=int, default=100_000, help="rounds to measure it on")
    args = parser.parse_args()

    weights = train(args.updates, seed=1)
    mine = from_function(
        lambda observations, masks: probabilities(weights, observations, masks).argmax(axis=-1),
        encoding="relative",
        name="mine",
    )
    print(evaluate(mine, "hard", reflexes="hard", games=args.games, seed=2), flush=True)
    speed_play.play(opponent=mine.at("normal"))
