"""Training with Stable-Baselines3. Importing this package loads no torch; using it needs `[train]`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from speed_agents.driver.learners import LearnerBatch, LearnerReflexes
from speed_agents.players import PlayerLike
from speed_agents.tasks import task_named
from speed_env import Rules
from speed_env.errors import InputError, flag
from speed_env.reflexes import Reflexes
from speed_env.support.extras import require_extra
from speed_train.exporting import policy_path
from speed_train.learning import checks
from speed_train.learning.config import Config
from speed_train.learning.config_file import laid_over
from speed_train.runs.launch import Run, launch

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

__all__ = ["Run", "export", "make_vec_env", "train"]


def train(
    config: str | os.PathLike[str] | None = None,
    *,
    resume: bool | str | os.PathLike[str] = False,
    overwrite: bool = False,
    quiet: bool = False,
    **settings: Any,
) -> Run:
    """What `speed train` does. Its flags are the keywords, as in `train(task="lag", steps=2e6, out="mine")`.

    `config` is a TOML file of settings. `resume` is a run's folder, or True for the one that `out` names, or
    else the last unfinished one. A setting that is None counts as not given.
    """
    given = {key: value for key, value in settings.items() if value is not None}
    path = None if config is None else Path(checks.text("config", config, "mine.toml")).expanduser()
    is_resumed = resume not in (False, None)
    folder = checks.text("resume", resume, "runs/hard-1") if is_resumed and resume is not True else None
    if flag("overwrite", overwrite) and is_resumed:
        raise InputError("give resume or overwrite, not both")
    return launch(laid_over(path, given, folder), Config(), is_resumed, overwrite, quiet=flag("quiet", quiet))


def export(
    model: Any,
    path: str | os.PathLike[str],
    *,
    reflexes: LearnerReflexes | None = None,
    encoding: str | None = None,
    env: Any = None,
    initial_state: Any = None,
    overwrite: bool = False,
) -> Path:
    """Write a model as a policy file that plays without torch, and give the file's path.

    `model` is a Stable-Baselines3 model (with `env`, if it no longer has its own), the path of its zip, or a
    torch module from observations of `encoding` to scores. With `initial_state`, one game's, a module also
    takes and gives a state. A `path` without a suffix gets `.npz` if that can hold it, or else `.onnx`.
    Of a list of `reflexes`, the file gives the first.
    """
    out, given = (
        policy_path(checks.text("path", path, "policy")),
        None
        if reflexes is None
        else Reflexes.parse(
            reflexes[0] if isinstance(reflexes, list | tuple) and reflexes else cast(Any, reflexes)
        ),
    )
    require_extra("train")
    from speed_train.exporting.sources import export_source

    return export_source(
        model,
        out,
        given,
        flag("overwrite", overwrite),
        encoding=encoding,
        env=env,
        initial_state=initial_state,
    )


def make_vec_env(
    num_envs: int,
    opponent: PlayerLike = None,
    reflexes: LearnerReflexes | None = None,
    rules: str | Rules | None = None,
    *,
    tick_ms: int | None = None,
    encoding: str | None = None,
    shaping: float = 0.0,
    threads: int = 1,
    equal_reflexes: bool | None = None,
    seed: int | None = None,
    task: str | None = None,
    render_mode: str | None = None,
) -> "VecEnv":
    """A batch of games against `opponent` as an SB3 `VecEnv`, with the masks that MaskablePPO asks for.

    `reflexes` are the learner's, and with `equal_reflexes` the opponent's too. From a list, each episode
    draws one. `shaping` is the reward for a card of lead. A `task` sets the opponent, the reflexes, the rules
    and the encoding. Without one they default to `hard`, `hard`, `classic` and `slots`, in ticks of 10 ms.
    """
    require_extra("train")
    from speed_train.vec_env import SpeedVecEnv

    game: dict[str, Any] = {"opponent": opponent, "reflexes": reflexes, "rules": rules, "tick_ms": tick_ms}
    game |= {"encoding": encoding, "equal_reflexes": equal_reflexes}
    given = {key: value for key, value in game.items() if value is not None}
    usual = {"opponent": "hard", "reflexes": "hard", "rules": "classic"}
    game = usual | given if task is None else task_named(task).settings(given)
    env = SpeedVecEnv(LearnerBatch(num_envs, shaping=shaping, threads=threads, **game), render_mode)
    env.task = None if task is None else task_named(task).name
    env.seed(seed)
    return env
