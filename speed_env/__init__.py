"""Speed, the real-time card game, as an object and as a PettingZoo environment."""

from collections.abc import Mapping

from speed_env.support.pettingzoo_import import register as _register  # Before any other import of it.

# isort: split
from speed_env.aec import SpeedAECEnv
from speed_env.batch import BatchEnv
from speed_env.encodings import decode, encode
from speed_env.errors import InputError, StateError
from speed_env.game import Game
from speed_env.parallel import SpeedEnv
from speed_env.reflexes import Reflexes
from speed_env.replay import Replay
from speed_env.rules import Rules
from speed_env.table import Move
from speed_env.view import View

__all__ = [
    "BatchEnv",
    "Game",
    "InputError",
    "Move",
    "Reflexes",
    "Replay",
    "Rules",
    "StateError",
    "View",
    "decode",
    "encode",
    "env",
    "parallel_env",
]

parallel_env = SpeedEnv


def env(
    rules: str | Rules = "classic",
    tick_ms: int = 10,
    render_mode: str | None = None,
    max_cycles: int | None = None,
    *,
    encoding: str | Mapping[str, str] = "slots",
    shaping: float = 0.0,
) -> SpeedAECEnv:
    """The AEC form of `parallel_env`."""
    return SpeedAECEnv(SpeedEnv(rules, tick_ms, render_mode, max_cycles, encoding=encoding, shaping=shaping))


_register("parallel", "speed/speed-v0", entry_point="speed_env:parallel_env")
_register("aec", "speed/speed-v0", entry_point="speed_env:env")
