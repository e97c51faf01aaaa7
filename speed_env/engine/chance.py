"""Randomness without state: every draw is a hash of what it is for, so no draw can disturb another."""

import numpy as np

from speed_env.engine.jit import compiled, inlined
from speed_env.engine.state import GameState
from speed_env.support.arrays import Array

# Purposes. JITTER and POLICY take the seat added on.
DEAL, RESHUFFLE, COIN, JITTER, POLICY, LAG, CHOICE = 0, 1, 2, 3, 5, 7, 8


@inlined
def mix(key: np.uint64, number: int) -> np.uint64:
    """A new key from a key and a number: the output of SplitMix64 after `number + 1` steps."""
    bits = key + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def stream(game: GameState, purpose: int) -> np.uint64:
    """The key for one purpose at the present moment of the round."""
    return mix(mix(game.round_key, purpose), game.now - game.round_started_at)


@inlined
def below(key: np.uint64, draw: int, limit: int) -> int:
    """The stream's `draw`th whole number from 0 to `limit - 1`."""
    return int(np.int64(((mix(key, draw) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)))


@inlined
def fraction(key: np.uint64, draw: int) -> float:
    """The stream's `draw`th number in [0, 1)."""
    return float(np.int64(mix(key, draw) >> np.uint64(11))) * 2.0**-53


@compiled
def shuffle(key: np.uint64, cards: Array, count: int) -> None:
    """Fisher–Yates over the first `count` cards."""
    for last in range(count - 1, 0, -1):
        other = below(key, last, last + 1)
        cards[last], cards[other] = cards[other], cards[last]
