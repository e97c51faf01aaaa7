"""Idle hosts, kept for their next games because starting one can take most of a second."""

import threading
import weakref

from speed_agents.hosting.host import Host
from speed_agents.hosting.program_host import ProgramHost
from speed_agents.hosting.python_host import PythonHost
from speed_agents.policies.bot_file import BotFile


class HostPool:
    """The least recently used host goes first, and all go with the pool."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._idle: list[Host] = []
        self._lock = threading.Lock()
        weakref.finalize(self, _close_all, self._idle)

    def __len__(self) -> int:
        return len(self._idle)

    def warm(self, bot: BotFile) -> bool:
        """Have a host of that bot loaded and idle, or raise `BotError`. Gives whether the bot plays ahead."""
        host = self.take(bot)
        if not host.is_loaded:
            host.load()
        self.give(host)
        return host.plays_ahead

    def take(self, bot: BotFile) -> Host:
        """An idle host of that bot, or a new one that has still to `load`."""
        with self._lock:
            host = next((host for host in self._idle if host.bot == bot), None)
            if host is not None:
                self._idle.remove(host)
        if host is None:
            return ProgramHost(bot) if bot.program else PythonHost(bot)
        if host.is_alive:
            return host
        host.close()
        return self.take(bot)

    def give(self, host: Host) -> None:
        with self._lock:
            self._idle.append(host)
            surplus = [self._idle.pop(0) for _ in range(len(self._idle) - self.capacity)]
        _close_all(surplus)

    def clear(self) -> None:
        with self._lock:
            _close_all(self._idle)


def _close_all(hosts: list[Host]) -> None:
    while hosts:
        hosts.pop().close()
