"""From whatever names a player to a `Player`."""

import dataclasses
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from speed_agents.bot import Bot
from speed_agents.functions import from_function
from speed_agents.policies.bot_class import BotPolicy
from speed_agents.policies.bot_file import FileBotPolicy
from speed_agents.policies.function import USERS_REFLEXES
from speed_agents.policies.onnx_file import load_onnx
from speed_agents.policies.policy_file import CHAMPIONS, load_policy
from speed_agents.policies.sb3_model import is_model, model_policy
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policies.search import SEARCH
from speed_agents.policies.spelling import Spelling
from speed_agents.policy import Player, Policy
from speed_env.errors import InputError, printable, shown, unknown
from speed_env.reflexes import Reflexes, ReflexesLike

PlayerLike: TypeAlias = Any
"""A spelling or path, a `Player`, a `Bot` class or instance, an SB3 model, or a batched function."""
PolicyOfFile: TypeAlias = Callable[[Path, str | None], Policy]
"""Takes a `.py` file and a class name, and decides in which process the bot runs."""
POLICY_SUFFIXES = (".npz", ".onnx")
KINDS_OF_FILE = ("a policy file (best.npz, policy.onnx)", "a bot (my_bot.py:MyBot)")


def shipped() -> list[str]:
    return [*SCRIPTED, SEARCH.name, *CHAMPIONS]


def load(player: PlayerLike, *, reflexes: ReflexesLike | None = None, env: Any = None) -> Player:
    """The player of that name (`champion@normal`, `runs/a/best.npz`, `my_bot.py:MyBot`) or object.

    `reflexes` take the place of its own. `env` is a Stable-Baselines3 model's, if it no longer has it.
    """
    if is_model(player):
        return _load_model(player, reflexes, env)
    if env is not None:
        raise InputError(f"env is for a Stable-Baselines3 model, and {shown(player)} is none")
    loaded = _load_other(player)
    return loaded if reflexes is None else loaded.at(reflexes)


def _load_model(model: Any, reflexes: ReflexesLike | None, env: Any) -> Player:
    policy, trained_with, doubt = model_policy(model, env)
    if reflexes is None and doubt:
        warnings.warn(
            f"the reflexes that this {policy.name} was trained with are not known ({doubt}), so "
            f"{trained_with} is a guess: give reflexes=... to load or evaluate",
            stacklevel=3,
        )
    return Player(policy.name, policy, Reflexes.parse(trained_with if reflexes is None else reflexes))


def _load_other(player: PlayerLike) -> Player:
    if isinstance(player, Player):
        return player
    if isinstance(player, str | os.PathLike):
        return load_spelling(player)
    if isinstance(player, Bot) or (isinstance(player, type) and issubclass(player, Bot)):
        policy = BotPolicy(player)
        return Player(policy.name, policy, USERS_REFLEXES)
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
    if parsed.source == SEARCH.name:
        return SEARCH
    if parsed.source in CHAMPIONS:
        return load_policy(CHAMPIONS[parsed.source])
    if parsed.suffix == ".onnx":
        return load_onnx(parsed.existing_file())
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
    raise unknown("player", parsed.source, [*shipped(), *KINDS_OF_FILE])
