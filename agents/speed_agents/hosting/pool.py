"""Idle hosts, kept for their next games because loading a bot can take long."""

import threading
import weakref

from speed_agents.hosting.host import Host
from speed_agents.hosting.program_host import ProgramHost
from speed_agents.hosting.python_host import PythonHost
from speed_agents.policies.bot_file import BotFile

BYTES_OF_A_HOST = 128 * 2**20
"""One in a sandbox that holds more takes up as many places."""
HOSTS_OF_A_PAIRING = 4


class HostPool:
    """The least recently used host goes first, and all go with the pool."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._idle: dict[Host, int] = {}
        """With the places that each takes."""
        self._lock = threading.Lock()
        weakref.finalize(self, _close_all, self._idle)

    def take(self, bot: BotFile, seat: int) -> Host:
        """An idle host of that bot for that seat, or a new one that has still to `load`."""
        with self._lock:
            host = next((host for host in self._idle if host.seat == seat and host.bot == bot), None)
            if host is None:
                return ProgramHost(bot, seat) if bot.program else PythonHost(bot, seat)
            del self._idle[host]
        if host.is_alive:
            return host
        host.close()
        return self.take(bot, seat)

    def give(self, host: Host) -> None:
        places = 1 + (host.sandbox.bytes_held() // BYTES_OF_A_HOST if host.sandbox else 0)
        with self._lock:
            self._idle[host] = places
            while sum(self._idle.values()) > self.capacity and len(self._idle) > self._fewest:
                del self._idle[oldest := next(iter(self._idle))]
                oldest.close()

    @property
    def _fewest(self) -> int:
        return min(self.capacity, HOSTS_OF_A_PAIRING)

    def clear(self) -> None:
        with self._lock:
            _close_all(self._idle)


def _close_all(hosts: dict[Host, int]) -> None:
    while hosts:
        hosts.popitem()[0].close()
