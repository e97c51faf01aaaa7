"""Self-play with MaskablePPO: one policy holds both seats. Usage: python both_seats.py [STEPS]"""

import sys

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv

from speed_agents import benchmark
from speed_env import BatchEnv, Rules


class BothSeats(VecEnv):
    """To Stable-Baselines3, each seat of each game is an env. A seat with no card to play can only wait."""

    render_mode = None

    def __init__(self, batch):
        self.batch = batch
        super().__init__(2 * batch.num_games, batch.single_observation_space, batch.single_action_space)

    def reset(self):
        return self.batch.reset(self._seeds[0])[0].reshape(self.num_envs, -1)

    def step_async(self, actions):
        self.actions = np.reshape(actions, (-1, 2))

    def step_wait(self):
        observations, rewards, ended, _, info = self.batch.step(self.actions)
        infos = [{} for _ in range(self.num_envs)]
        for game, seat in np.argwhere(ended):
            infos[2 * game + seat]["terminal_observation"] = info["final_obs"][game][seat]
        return observations.reshape(self.num_envs, -1), rewards.ravel(), ended.ravel(), infos

    def action_masks(self):
        return list(self.batch.action_masks().reshape(self.num_envs, -1))

    def env_method(self, method_name, *args, indices=None, **kwargs):
        return getattr(self, method_name)(*args, **kwargs)

    def get_attr(self, attr_name, indices=None):
        return [getattr(self, attr_name)] * self.num_envs

    def set_attr(self, attr_name, value, indices=None):
        setattr(self.batch, attr_name, value)

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False] * self.num_envs

    def close(self):
        self.batch.close()


steps = int(sys.argv[1]) if len(sys.argv) > 1 else 6_000_000
batch = BatchEnv(512, "hard", rules=Rules(rounds_to_win=1), encoding="relative", shaping=0.2, skip_idle=True)
settings = {"n_steps": 32, "batch_size": 2_048, "n_epochs": 1, "gamma": 1.0, "gae_lambda": 0.9}
model = MaskablePPO("MlpPolicy", BothSeats(batch), lambda left: 4e-3 * left, seed=1, **settings)
model.learn(steps)
print(benchmark(model, "equal", games=min(50_000, 2 * (steps // 80)))["equal"])
