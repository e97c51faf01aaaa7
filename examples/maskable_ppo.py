"""Train MaskablePPO on the batch, and measure it. Usage: python maskable_ppo.py [DECISIONS]"""

import sys

from sb3_contrib import MaskablePPO

from speed_agents import evaluate
from speed_env import Rules
from speed_train import make_vec_env

decisions = int(sys.argv[1]) if len(sys.argv) > 1 else 4_000_000
env = make_vec_env(1_024, "hard", "hard", Rules(rounds_to_win=1), encoding="relative", shaping=0.2)
settings = {"n_steps": 32, "batch_size": 2_048, "n_epochs": 1, "gamma": 1.0, "gae_lambda": 0.8}
model = MaskablePPO("MlpPolicy", env, learning_rate=lambda left: 4e-3 * left, seed=1, **settings)
model.learn(decisions)
print(evaluate(model, "hard", reflexes="hard", games=2 * (decisions // 80), seed=2))
