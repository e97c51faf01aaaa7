"""Runs a user's bot in a process that can be killed: the one host for the game and for tournaments.

It is no sandbox. The bot can do whatever the user who started it can.
"""

from speed_agents.hosting.policy import load_hosted

__all__ = ["load_hosted"]
