"""Runs a user's bot in a process that can be killed, one game at a time: for the game and for tournaments.

A `HostedChooser` takes a `Host` from a pool, which talks to a `WatchedProcess`.
A stranger's runs in a `Sandbox`.
"""

from speed_agents.hosting.policy import load_hosted

__all__ = ["load_hosted"]
