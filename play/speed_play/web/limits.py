"""How much one server takes on, and how long it waits."""

import contextlib
import sys
from dataclasses import dataclass, replace

_OTHER_FILES = 160
"""For bots' pipes, the games' folder, and connections that are being turned away."""


@dataclass(frozen=True)
class Limits:
    message_bytes: int = 1_024
    messages_a_second: int = 40
    """Twice as many may come at once, as they do after a hiccup."""
    connections: int = 800
    connections_an_address: int = 40
    games: int = 200
    games_an_address: int = 10
    hosted_games: int = 16
    """Against users' bots, each of which takes a process."""
    unsaved_games: int = 10_000
    request_s: float = 30
    """For a connection to fetch its files, or to take a seat."""
    silence_s: float = 2
    """A page that leaves a ping unanswered for that long is away."""
    away_s: float = 30
    """Whoever is away for longer has left, if the game then ends."""
    idle_s: float = 600
    """How long two friends' game lasts in a pause, or without a card."""
    alone_s: float = 7_200
    """The same for any other game, and for an invitation, unless its room is needed."""
    endings: int = 10_000
    """So many games' links go on saying how they ended."""
    delay_ms: int = 300


def within_open_files(limits: Limits) -> Limits:
    """Raises this process's limit of open files, which is 256 on macOS, or else takes fewer connections."""
    if sys.platform == "win32":
        return limits
    import resource

    needed, (soft, hard) = limits.connections + _OTHER_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < needed:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(needed, hard) if hard >= 0 else needed, hard))
        needed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return replace(limits, connections=max(needed - _OTHER_FILES, needed // 8))
