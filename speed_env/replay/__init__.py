"""Replays: a game as its deal and its throws, which play back exactly without the policies that made them."""

from speed_env.replay.record import Contestant, Deal, Replay, Throw
from speed_env.replay.timeline import Moment, Timeline

__all__ = ["Contestant", "Deal", "Moment", "Replay", "Throw", "Timeline"]
