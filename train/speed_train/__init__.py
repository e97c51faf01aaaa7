"""Training with Stable-Baselines3. Importing this package loads no torch; using it needs `[train]`."""

from typing import TYPE_CHECKING

from speed_agents.driver.learners import LearnerBatch, LearnerReflexes
from speed_agents.players import PlayerLike
from speed_env import Rules
from speed_train.extra import require_extra

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

__all__ = ["make_vec_env"]


def make_vec_env(
    num_envs: int,
    opponent: PlayerLike = "hard",
    reflexes: LearnerReflexes = "hard",
    rules: str | Rules = "classic",
    *,
    tick_ms: int = 10,
    encoding: str = "slots",
    shaping: float = 0.0,
    threads: int = 1,
    equal_reflexes: bool = False,
    seed: int | None = None,
) -> "VecEnv":
    """A batch of games against `opponent` as an SB3 `VecEnv`, with the masks that MaskablePPO asks for.

    `reflexes` are the learner's, and with `equal_reflexes` the opponent's too. From a list, each episode
    draws one. `shaping` is the reward for a card of lead.
    """
    require_extra()
    from speed_train.vec_env import SpeedVecEnv

    batch = LearnerBatch(
        num_envs,
        opponent,
        reflexes,
        rules,
        tick_ms=tick_ms,
        encoding=encoding,
        shaping=shaping,
        threads=threads,
        equal_reflexes=equal_reflexes,
    )
    env = SpeedVecEnv(batch)
    env.seed(seed)
    return env
