"""The game's two symmetries, as reorderings of the relative encoding.

Mirroring the ranks (up becomes down) or swapping the piles changes nothing about what is best to play.
A network that is built that way learns from every position as if it had seen all four forms of it.
"""

from dataclasses import dataclass

import numpy as np

from speed_env.engine import sight
from speed_env.engine.state import RANKS
from speed_env.support.arrays import Array

GROUP_SIZE = 4
_RANK_BLOCKS = (sight.HAND_FROM_TOP, sight.UNSEEN_FROM_TOP, sight.LACKED_FROM_TOP)
_PILE_PAIRS = (sight.FLIGHT_PILE, sight.MY_TOP, sight.OPPONENTS_TOP, sight.TOP_AGE)
_BACKWARD = -np.arange(RANKS) % RANKS


@dataclass(frozen=True)
class Reordering:
    """Where each entry of a vector goes under either symmetry. Done twice, each changes nothing."""

    mirrored: Array
    swapped: Array


def of_observations() -> Reordering:
    mirrored, swapped = np.arange(sight.RELATIVE_SIZE), np.arange(sight.RELATIVE_SIZE)
    for first in _PILE_PAIRS:
        swapped[first : first + 2] = first + 1, first
    for block in _RANK_BLOCKS:
        both_piles = slice(block, block + 2 * RANKS)
        mirrored[both_piles] = block + np.concatenate([_BACKWARD, RANKS + _BACKWARD])
        swapped[both_piles] = np.roll(swapped[both_piles], RANKS)
    mirrored[sight.GAP :] = swapped[sight.GAP :] = sight.GAP + _BACKWARD
    return Reordering(mirrored, swapped)


def of_actions() -> Reordering:
    return Reordering(np.array([0, 2, 1, 4, 3]), np.array([0, 3, 4, 1, 2]))


def of_units(count: int) -> Reordering:
    """Hidden units come in fours, one for each form of a position. A lone value stays where it is."""
    units = np.arange(count)
    return Reordering(units, units) if count == 1 else Reordering(units ^ 1, units ^ 2)
