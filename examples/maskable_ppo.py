"""Train stock MaskablePPO on a task, and measure it."""

import argparse

from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import configure

import speed_train
from speed_agents import benchmark

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("decisions", type=int, nargs="?", default=4_000_000)
parser.add_argument("--task", default="equal")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--out", help="a folder for the policy and its learning curve")
args = parser.parse_args()

env = speed_train.make_vec_env(1_024, task=args.task, shaping=0.2)
settings = {"n_steps": 32, "batch_size": 2_048, "n_epochs": 1, "gamma": 1.0, "gae_lambda": 0.8}
model = MaskablePPO(
    "MlpPolicy", env, lambda left: 4e-3 * left, seed=args.seed, stats_window_size=5_000, **settings
)
if args.out:
    model.set_logger(configure(args.out, ["csv"]))
model.learn(args.decisions)
if args.out:
    speed_train.export(model, f"{args.out}/policy", reflexes=env.reflexes, overwrite=True)
print(*benchmark(model, args.task, games=min(50_000, 2 * (args.decisions // 80))).values())
