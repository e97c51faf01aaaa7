"""Settings of an env that cannot change once it is made, so that an attempt is an error and no mere label."""

import types
from collections.abc import Mapping
from typing import Any, Generic, TypeVar, cast

Value = TypeVar("Value")


class _Fixed(Generic[Value]):
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, env: "FixedSettings | None", owner: type | None = None) -> Value:
        if env is None:
            return cast(Value, self)
        if self._name not in env._settings:
            raise AttributeError(self._name)  # A PettingZoo wrapper then asks the env inside it.
        return cast(Value, env._settings[self._name])

    def __set__(self, env: "FixedSettings", value: Value) -> None:
        is_ours = type(env).__module__.startswith("speed_")
        if not is_ours:  # A user's subclass may have its own use for the name.
            env._fix(**{self._name: value})
        elif self._name not in env._settings or env._settings[self._name] != value:
            raise AttributeError(
                f"{self._name} cannot be set on a {type(env).__name__}: make a new one with that value"
            )


class FixedSettings:
    """A class in which one of these can change overrides it with a property."""

    _settings: Mapping[str, object] = types.MappingProxyType({})

    def _fix(self, **settings: object) -> None:
        self._settings = {**self._settings, **settings}

    rules, opponent, reflexes, opponent_reflexes = _Fixed[Any](), _Fixed[Any](), _Fixed[Any](), _Fixed[Any]()
    tick_ms, threads, num_games, num_envs = _Fixed[int](), _Fixed[int](), _Fixed[int](), _Fixed[Any]()
    encoding, shaping, autoreset_mode = _Fixed[Any](), _Fixed[float](), _Fixed[Any]()
    equal_reflexes, skip_idle, shows_own_plays = _Fixed[bool](), _Fixed[bool](), _Fixed[bool]()
    copy, max_episode_steps, plays_ahead = _Fixed[bool](), _Fixed[Any](), _Fixed[Any]()
    delay_ms, lag_ms, lag_jitter = _Fixed[Any](), _Fixed[Any](), _Fixed[Any]()
    reaction_ms, chain_ms, rounds_to_win = _Fixed[Any](), _Fixed[Any](), _Fixed[Any]()
