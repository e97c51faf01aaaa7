"""Players for Speed, the one-seat Gymnasium envs, and the judging of who is stronger."""

import functools

import gymnasium

from speed_agents.benchmarking import benchmark
from speed_agents.bot import Bot
from speed_agents.evaluation import Evaluation, evaluate
from speed_agents.functions import from_function
from speed_agents.players import load
from speed_agents.policies.rollouts import rollouts
from speed_agents.policy import Player
from speed_agents.tasks import TASKS
from speed_agents.tournaments import run_tournament
from speed_env import Move, View

__all__ = [
    "Bot",
    "Evaluation",
    "Move",
    "Player",
    "View",
    "benchmark",
    "evaluate",
    "from_function",
    "load",
    "rollouts",
    "run_tournament",
]

# The envs check their own calls, and Gymnasium's default wrappers would swallow what `set_attr` assigns.
_register = functools.partial(gymnasium.register, order_enforce=False, disable_env_checker=True)
_register(
    "Speed-v0",
    entry_point="speed_agents.gym_env:SpeedGymEnv",
    vector_entry_point="speed_agents.vector_env:SpeedVectorEnv",
)
for _task in TASKS.values():
    _register(
        _task.env_id,
        entry_point="speed_agents.task_envs:TaskEnv",
        vector_entry_point="speed_agents.task_envs:TaskVectorEnv",
        kwargs={"task": _task.name},
    )
