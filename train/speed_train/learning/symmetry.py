"""The game's two symmetries, as reorderings of the relative encodings.

Mirroring the ranks (up becomes down) or swapping the piles changes nothing about what is best to play.
A network that is built that way learns from every position as if it had seen all four forms of it.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speed_agents.policies.network import Network
from speed_env.encodings import Encoding
from speed_env.support.arrays import Array
from speed_env.table import RANK_NAMES, WAIT

GROUP_SIZE = 4
_RANKS = len(RANK_NAMES)
_BACKWARD = -np.arange(_RANKS) % _RANKS
_FROM_TOPS = {"hand_from_top", "unseen_from_top", "lacked_from_top"}
_BY_PILE = {"flight_pile", "my_top", "opponents_top", "top_age", "fits", "lost_race", "missed", "age_steps"}


@dataclass(frozen=True)
class Reordering:
    """Where each entry of a vector goes under either symmetry. Done twice, each changes nothing."""

    mirrored: Array
    swapped: Array


def of_observations(encoding: Encoding) -> Reordering:
    mirrored, swapped, parts = np.arange(encoding.size), np.arange(encoding.size), encoding.parts
    for name in parts.keys() & {*_BY_PILE, *_FROM_TOPS}:
        swapped[parts[name]] = swapped[parts[name]].reshape(2, -1)[::-1].ravel()
    for name in parts.keys() & _FROM_TOPS:
        mirrored[parts[name]] = mirrored[parts[name]].reshape(2, -1)[:, _BACKWARD].ravel()
    if "fits" in parts:
        mirrored[parts["fits"]] = mirrored[parts["fits"]].reshape(2, -1)[:, ::-1].ravel()
    mirrored[parts["gap"]] = swapped[parts["gap"]] = parts["gap"].start + _BACKWARD
    return Reordering(mirrored, swapped)


def of_actions(encoding: Encoding) -> Reordering:
    by_pile = np.arange(1, encoding.actions).reshape(2, -1)
    mirrored = by_pile[:, _BACKWARD] if encoding.plays_ahead else by_pile[:, ::-1]
    return Reordering(np.append(WAIT, mirrored), np.append(WAIT, by_pile[::-1]))


def of_units(count: int) -> Reordering:
    """Hidden units come in fours, one for each form of a position. A lone value stays where it is."""
    units = np.arange(count)
    return Reordering(units, units) if count == 1 else Reordering(units ^ 1, units ^ 2)


def of_layers(encoding: Encoding, widths: Sequence[int]) -> list[tuple[Reordering, Reordering]]:
    """Those of each layer's inputs and outputs, in an actor or a critic."""
    last = of_actions(encoding) if widths[-1] > 1 else of_units(1)
    return list(itertools.pairwise([of_observations(encoding), *map(of_units, widths[:-1]), last]))


def is_symmetric(network: Network) -> bool:
    widths = [len(bias) for _, bias in network.layers]
    if network.encoding.name == "slots" or any(width % GROUP_SIZE for width in widths[:-1]):
        return False
    return all(
        np.allclose(weight[np.ix_(rows, columns)], weight, atol=1e-4)
        and np.allclose(bias[rows], bias, atol=2e-3 * network.encoding.actions)
        for (weight, bias), (inputs, outputs) in zip(
            network.layers, of_layers(network.encoding, widths), strict=True
        )
        for rows, columns in ((outputs.mirrored, inputs.mirrored), (outputs.swapped, inputs.swapped))
    )
