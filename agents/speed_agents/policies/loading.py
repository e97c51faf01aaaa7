"""From a spelling to a player. The caller decides in which process a user's code runs."""

import dataclasses
import os
from collections.abc import Callable
from typing import TypeAlias

from speed_agents.policies.bot_file import BotFile
from speed_agents.policies.bot_toml import Program, read_bot_toml
from speed_agents.policies.onnx_file import load_onnx, reflexes_of_onnx
from speed_agents.policies.policy_file import CHAMPIONS, load_policy
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policies.search import SEARCHES
from speed_agents.policies.spelling import Spelling, is_folder, shipped
from speed_agents.policy import CODE_REFLEXES, Player, Policy
from speed_env.errors import InputError, unknown
from speed_env.reflexes import Reflexes
from speed_env.support.shell import command_line
from speed_env.user_text import printable

PolicyOfFile: TypeAlias = Callable[[BotFile], Policy]
KINDS_OF_FILE = (
    "a policy file (best.npz, policy.onnx)",
    "a bot (my_bot.py:MyBot)",
    "a run's or a bot's folder",
)


def load_spelling(
    spelling: str | os.PathLike[str], bot_policy: PolicyOfFile, code_reflexes: Reflexes = CODE_REFLEXES
) -> Player:
    text = os.fspath(spelling)
    parsed = Spelling.parse(text)
    player = load_source(parsed, bot_policy, code_reflexes)
    return dataclasses.replace(player, name=parsed.lasting(text), reflexes=parsed.reflexes or player.reflexes)


def load_source(
    parsed: Spelling,
    bot_policy: PolicyOfFile,
    code_reflexes: Reflexes = CODE_REFLEXES,
    is_strangers: bool = False,
) -> Player:
    """With its own reflexes. A bot or program has none, and gets `code_reflexes`.

    A stranger's ONNX file is run as a bot is, since it can fail or take any time.
    """
    if parsed.source in SCRIPTED:
        return SCRIPTED[parsed.source]
    if parsed.source in SEARCHES:
        return SEARCHES[parsed.source]
    if parsed.source in CHAMPIONS:
        return load_policy(CHAMPIONS[parsed.source])
    if parsed.suffix == ".onnx" and is_strangers:
        path = parsed.existing_file()
        return Player(parsed.source, bot_policy(BotFile(path, None)), reflexes_of_onnx(path))
    if parsed.suffix == ".onnx":
        return load_onnx(parsed.existing_file())
    if parsed.suffix == ".npz":
        return load_policy(parsed.existing_file())
    if parsed.suffix == ".zip":
        name = printable(parsed.source)
        raise InputError(
            f"{name} is not loaded as a player, since a Stable-Baselines3 zip can run code: "
            f"make a policy file of it with `{command_line('speed', 'export', name)}`"
        )
    if is_folder(parsed.source):
        raise InputError(
            f"{printable(parsed.source)} is a folder with no bot.toml and no training run: name a file in it"
        )
    if not parsed.is_code:
        if os.path.dirname(parsed.source):
            parsed.existing_file()  # A path that leads nowhere is no misspelt name.
        raise unknown("player", parsed.source, [*shipped(), *KINDS_OF_FILE])
    path = parsed.existing_file()
    named = read_bot_toml(path) if parsed.suffix == ".toml" else None
    if named is not None and not isinstance(named, Program):
        return load_source(named, bot_policy, code_reflexes, is_strangers)
    return Player(parsed.source, bot_policy(BotFile(path, parsed.class_name, named)), code_reflexes)
