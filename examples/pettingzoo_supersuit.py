"""Self-play by the usual PettingZoo route: through SuperSuit into PPO, with one policy for both seats.

Usage: python pettingzoo_supersuit.py [STEPS]. It needs `pip install supersuit`.
"""

import sys

import supersuit
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed

import speed_env
from speed_agents import evaluate
from speed_env.wrappers import ReactionDelay, SkipIdle

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000

# SuperSuit passes on no masks. In the relative encoding, an action without a card that fits only waits.
env = speed_env.parallel_env(rules="quick", encoding="relative", shaping=0.2)
env = SkipIdle(ReactionDelay(env, "hard"))
env = supersuit.pettingzoo_env_to_vec_env_v1(env)
env = supersuit.concat_vec_envs_v1(env, 32, base_class="stable_baselines3")

# This makes the run repeatable. PPO(seed=...) fails on SuperSuit's env.
env.venv.reset(seed=1_000)
set_random_seed(1)
model = PPO("MlpPolicy", env, n_steps=64, batch_size=1_024, n_epochs=4, learning_rate=2e-3, gae_lambda=0.8)
model.learn(steps)
print(evaluate(model, "hard", reflexes="hard", games=2 * (steps // 100), seed=2))
