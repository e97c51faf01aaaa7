"""From whatever names a player to a `Player`."""

import dataclasses
import os
from typing import Any, TypeAlias

from speed_agents.bot import Bot
from speed_agents.functions import from_function
from speed_agents.hosting.policy import started_policy
from speed_agents.policies.bot_class import BotPolicy
from speed_agents.policies.bot_file import BotFile, FileBotPolicy
from speed_agents.policies.loading import load_spelling
from speed_agents.policies.sb3_model import UNKNOWN_REFLEXES, HeldModel, is_model
from speed_agents.policy import CODE_REFLEXES, Player, Policy
from speed_env.errors import InputError, shown
from speed_env.reflexes import Reflexes, ReflexesLike

PlayerLike: TypeAlias = Any
"""A spelling or path, a `Player`, a `Bot` class or instance, an SB3 model, or a batched function."""


def load(player: PlayerLike, *, reflexes: ReflexesLike | None = None, env: Any = None) -> Player:
    """The player of that name (`champion@normal`, `runs/a/best.npz`, `my_bot.py:MyBot`) or object.

    `reflexes` take the place of its own. `env` states a Stable-Baselines3 model's wrappers.
    """
    if is_model(player):
        return _load_model(player, reflexes, env)
    if env is not None:
        raise InputError(f"env is for a Stable-Baselines3 model, and {shown(player)} is none")
    loaded = load_with_default(player, CODE_REFLEXES)
    return loaded if reflexes is None else loaded.at(reflexes)


def _load_model(model: Any, reflexes: ReflexesLike | None, env: Any) -> Player:
    held = HeldModel(model, env)
    if (in_force := held.reflexes if reflexes is None else reflexes) is None:
        raise InputError(UNKNOWN_REFLEXES)
    return Player(held.name, held.policy(), Reflexes.parse(in_force))


def load_with_default(player: PlayerLike, code_reflexes: Reflexes) -> Player:
    """As `load`, with those reflexes for a bot, function or program that was given none."""
    if is_model(player):
        return _load_model(player, None, None)
    if isinstance(player, Player):
        return player
    if isinstance(player, str | os.PathLike):
        return load_spelling(player, _in_this_process_if_python, code_reflexes)
    if isinstance(player, Bot) or (isinstance(player, type) and issubclass(player, Bot)):
        policy = BotPolicy(player)
        return Player(policy.name, policy, code_reflexes)
    if callable(player) and not isinstance(player, type):
        return dataclasses.replace(from_function(player), reflexes=code_reflexes)
    raise InputError(
        f"{shown(player)} is not a player: give a name such as 'hard', a file, a subclass of Bot, "
        "a Stable-Baselines3 model or a function of observations and masks"
    )


def _in_this_process_if_python(bot: BotFile) -> Policy:
    return started_policy(bot) if bot.program else FileBotPolicy(bot.path, bot.class_name)
