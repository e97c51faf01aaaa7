"""How much one server takes on, and how long it waits."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    message_bytes: int = 512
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
    idle_s: float = 600
    """For friends."""
    alone_s: float = 7_200
    """A game that keeps nobody else waiting lasts that long without a card, unless its room is needed."""
    delay_ms: int = 300
