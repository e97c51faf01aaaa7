"""From whatever names a player to a `Player`."""

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from speed_agents.bot import Bot
from speed_agents.functions import USERS_REFLEXES, from_function, from_model, is_model
from speed_agents.policies.bot_class import BotPolicy
from speed_agents.policies.bot_file import FileBotPolicy
from speed_agents.policies.policy_file import CHAMPION, load_policy
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policies.spelling import Spelling
from speed_agents.policy import Player, Policy
from speed_env.errors import InputError, printable, shown, unknown

PlayerLike: TypeAlias = Any
"""A spelling or path, a `Player`, a `Bot` class or instance, an SB3 model, or a batched function."""
PolicyOfFile: TypeAlias = Callable[[Path, str | None], Policy]
"""Takes a `.py` file and a class name, and decides in which process the bot runs."""


def shipped() -> list[str]:
    return [*SCRIPTED, "champion"]


def load(player: PlayerLike) -> Player:
    """The player of that name (`champion@normal`, `runs/a/best.npz`, `my_bot.py:MyBot`) or object."""
    if isinstance(player, Player):
        return player
    if isinstance(player, str | os.PathLike):
        return load_spelling(player)
    if isinstance(player, Bot) or (isinstance(player, type) and issubclass(player, Bot)):
        policy = BotPolicy(player)
        return Player(policy.name, policy, USERS_REFLEXES)
    if is_model(player):
        return from_model(player)
    if callable(player) and not isinstance(player, type):
        return from_function(player)
    raise InputError(
        f"{shown(player)} is not a player: give a name such as 'hard', a file, a subclass of Bot, "
        "a Stable-Baselines3 model or a function of observations and masks"
    )


def load_spelling(spelling: str | os.PathLike[str], bot_policy: PolicyOfFile = FileBotPolicy) -> Player:
    text = os.fspath(spelling)
    parsed = Spelling.parse(text)
    player = load_source(parsed, bot_policy)
    return dataclasses.replace(player, name=parsed.lasting(text), reflexes=parsed.reflexes or player.reflexes)


def load_source(parsed: Spelling, bot_policy: PolicyOfFile) -> Player:
    """With its own reflexes."""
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
        return Player(parsed.source, bot_policy(parsed.existing_file(), parsed.class_name), USERS_REFLEXES)
    raise unknown(
        "player", parsed.source, [*shipped(), "a policy file (best.npz)", "a bot (my_bot.py:MyBot)"]
    )
