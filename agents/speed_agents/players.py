"""From whatever names a player to a `Player`."""

import dataclasses
import os
from typing import Any, TypeAlias

from speed_agents.bot import Bot, BotPolicy
from speed_agents.bot_files import FileBotPolicy
from speed_agents.functions import USERS_REFLEXES, from_function, from_model, is_model
from speed_agents.policy import Player
from speed_agents.policy_file import CHAMPION, load_policy
from speed_agents.scripted import SCRIPTED
from speed_agents.spelling import Spelling
from speed_env.errors import InputError, shown, unknown
from speed_env.text import printable

PlayerLike: TypeAlias = Any
"""A spelling or path, a `Player`, a `Bot` class or instance, an SB3 model, or a batched function."""


def shipped() -> list[str]:
    return [*SCRIPTED, "champion"]


def load(spelling: str | os.PathLike[str]) -> Player:
    """The player of that name: `hard`, `champion@normal`, `runs/a/best.npz`, `my_bot.py:MyBot@400ms`."""
    if not isinstance(spelling, str | os.PathLike):
        raise InputError(f"load takes a player's name or path, not {shown(spelling)}")
    text = os.fspath(spelling)
    parsed = Spelling.parse(text)
    player = _load_source(parsed)
    return dataclasses.replace(player, name=parsed.lasting(text), reflexes=parsed.reflexes or player.reflexes)


def _load_source(parsed: Spelling) -> Player:
    if parsed.source in SCRIPTED:
        return SCRIPTED[parsed.source]
    if parsed.source == "champion":
        return load_policy(CHAMPION)
    if parsed.suffix == ".npz":
        return load_policy(parsed.existing_file())
    if parsed.suffix == ".zip":
        name = printable(parsed.source)
        raise InputError(
            f"{name} is not loaded as a player, since a Stable-Baselines3 zip can run code: "
            f"make a policy file of it with `speed export {name}`"
        )
    if parsed.suffix == ".py":
        return Player(parsed.source, FileBotPolicy(parsed.existing_file(), parsed.class_name), USERS_REFLEXES)
    raise unknown(
        "player", parsed.source, [*shipped(), "a policy file (best.npz)", "a bot (my_bot.py:MyBot)"]
    )


def as_player(value: PlayerLike) -> Player:
    if isinstance(value, Player):
        return value
    if isinstance(value, str | os.PathLike):
        return load(value)
    if isinstance(value, Bot) or (isinstance(value, type) and issubclass(value, Bot)):
        policy = BotPolicy(value)
        return Player(policy.name, policy, USERS_REFLEXES)
    if is_model(value):
        return from_model(value)
    if callable(value) and not isinstance(value, type):
        return from_function(value)
    raise InputError(
        f"{shown(value)} is not a player: give a name such as 'hard', a file, a subclass of Bot, "
        "a Stable-Baselines3 model or a function of observations and masks"
    )
