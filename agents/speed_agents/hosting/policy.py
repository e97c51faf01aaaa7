"""A bot in a host, as a policy that the driver can ask."""

import contextlib
import dataclasses
import functools
import os
from typing import Any

from speed_agents.hosting.chooser import HostedChooser
from speed_agents.hosting.host import BotError
from speed_agents.hosting.pool import HostPool
from speed_agents.hosting.timing import TimeLimits
from speed_agents.policies.bot_file import BotFile
from speed_agents.policies.loading import load_spelling
from speed_agents.policy import CODE_REFLEXES, Player, Policy
from speed_env.reflexes import Reflexes
from speed_env.user_text import printable

_NO_LIMITS = TimeLimits()


def load_hosted(
    spelling: str | os.PathLike[str], code_reflexes: Reflexes = CODE_REFLEXES, limits: TimeLimits = _NO_LIMITS
) -> Player:
    """As `load`, but a `.py` bot is loaded and run only in its own process, which ends with the player."""
    return load_spelling(spelling, functools.partial(started_policy, limits=limits), code_reflexes)


def started_policy(bot: BotFile, limits: TimeLimits = _NO_LIMITS) -> Policy:
    policy = HostedPolicy(bot, limits)
    try:
        policy.start()
    except BotError as error:  # A program's own words are all that tells what went wrong.
        lines = "\n".join(map(printable, error.traceback.splitlines()))
        raise BotError(f"{error}\n{lines}".strip()) if bot.program else error from None
    return policy


class HostedPolicy(Policy):
    """Making one runs nothing."""

    plays_alone = True

    def __init__(self, bot: BotFile, limits: TimeLimits = _NO_LIMITS) -> None:
        whole_folder = bot.whole_folder and bot.whole_folder.resolve()
        self.file = dataclasses.replace(bot, path=bot.path.resolve(), whole_folder=whole_folder)
        self._pool, self._limits = HostPool(capacity=2), limits
        self._plays_ahead: bool | None = None

    def start(self) -> bool:
        """Load the bot, and give whether it plays ahead."""
        with contextlib.closing(self.chooser()) as chooser:
            self._plays_ahead = chooser.host_for(0).plays_ahead
        return self._plays_ahead

    @property
    def plays_ahead(self) -> bool:
        return self.start() if self._plays_ahead is None else self._plays_ahead

    def chooser(self) -> HostedChooser:
        return HostedChooser(self.file, self._pool, self._limits)

    def __reduce__(self) -> tuple[Any, ...]:
        return HostedPolicy, (self.file, self._limits), {"_plays_ahead": self._plays_ahead}
