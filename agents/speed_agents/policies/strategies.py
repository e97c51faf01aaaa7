"""The scripted strategies. Like any policy, they see only a sight."""

import numpy as np

from speed_env.engine.cards import bit, fitting_on
from speed_env.engine.chance import below
from speed_env.engine.jit import compiled, entry_point, inlined
from speed_env.engine.state import Sight
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, HAND, WAIT

ANY_CARD, HALF_AND_HALF, KEEP_GOING = range(3)


@entry_point
def choose_all(
    strategy: int, sights: Array, wrap: bool, same_rank: bool, keys: Array, actions: Array
) -> None:
    for row in range(len(sights)):
        actions[row] = choose(strategy, sights[row], wrap, same_rank, keys[row])


@compiled
def choose(strategy: int, sight: Sight, wrap: bool, same_rank: bool, key: np.uint64) -> int:
    plays = sight.legal & ~(1 << WAIT)
    if strategy == KEEP_GOING or (strategy == HALF_AND_HALF and below(key, 1, 2) == 0):
        plays = plays_that_keep_going(sight, wrap, same_rank) or plays
    return pick(plays, key) if plays else WAIT


@inlined
def plays_that_keep_going(sight: Sight, wrap: bool, same_rank: bool) -> int:
    """The plays after which another hand card fits either pile."""
    plays = 0
    for slot in range(HAND):
        others = 0
        for other in range(HAND):
            others |= bit(sight.hand[other]) * (other != slot)
        follows = fitting_on(sight.hand[slot], wrap, same_rank)
        for pile in range(2):
            plays |= ((follows | sight.fitting[1 - pile]) & others != 0) << (1 + 2 * slot + pile)
    return plays & sight.legal


@inlined
def pick(plays: int, key: np.uint64) -> int:
    """One of the actions in the bit mask, each as likely as any other."""
    count = 0
    for action in range(ACTIONS):
        count += plays >> action & 1
    place = below(key, 0, count)
    chosen = 0
    for action in range(ACTIONS):
        place -= plays >> action & 1
        chosen += place >= 0
    return chosen
