"""The scripted strategies. Like any policy, they see only a sight."""

import numpy as np

from speed_env.engine.cards import bit, fitting_on, pile_of, slot_of
from speed_env.engine.chance import POLICY, below, stream
from speed_env.engine.jit import compiled, entry_point, inlined
from speed_env.engine.sampling import count_unseen
from speed_env.engine.sight import look_at_cards
from speed_env.engine.simd import new_sight
from speed_env.engine.state import CARDS, NONE, RANKS, GameState, History, Sight
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, HAND, WAIT

ANY_CARD, HALF_AND_HALF, KEEP_GOING, EXPERT, EXPERT_AHEAD = range(5)

_LISTED = np.zeros((2 ** (ACTIONS - 1), 16), np.int8)
"""For each set of plays: how many they are, and then their actions."""
for _plays, _row in enumerate(_LISTED):
    _actions = [action for action in range(1, ACTIONS) if 2 * _plays >> action & 1]
    _row[: 1 + len(_actions)] = len(_actions), *_actions


@entry_point
def choose_all(
    strategy: int, sights: Array, wrap: bool, same_rank: bool, keys: Array, actions: Array
) -> None:
    for row in range(len(sights)):
        actions[row] = choose(strategy, sights[row], wrap, same_rank, keys[row])


@inlined
def scripted_action(game: GameState, history: History, seat: int, strategy: int) -> int:
    if strategy >= EXPERT:
        return experts_action(game, history, seat, strategy)
    sight = new_sight()
    look_at_cards(game, history, seat, sight)
    return choose_simply(strategy, sight, game.rules.wrap, game.rules.same_rank, stream(game, POLICY + seat))


@compiled
def experts_action(game: GameState, history: History, seat: int, strategy: int) -> int:
    """Apart from the others, which are then spared the parts of a sight that only the experts read."""
    sight = new_sight()
    look_at_cards(game, history, seat, sight)
    return choose(strategy, sight, game.rules.wrap, game.rules.same_rank, stream(game, POLICY + seat))


@compiled
def choose(strategy: int, sight: Sight, wrap: bool, same_rank: bool, key: np.uint64) -> int:
    plays = sight.legal & ~(1 << WAIT)
    if strategy == EXPERT_AHEAD and not plays and sight.plays_ahead:
        return pick(experts_throws_ahead(sight), key)
    if strategy >= EXPERT and plays & (plays - 1):  # There are several.
        return pick(experts_plays(sight, wrap, same_rank), key)
    return choose_simply(strategy, sight, wrap, same_rank, key)


@inlined
def choose_simply(strategy: int, sight: Sight, wrap: bool, same_rank: bool, key: np.uint64) -> int:
    plays = sight.legal & ~(1 << WAIT)
    if strategy == KEEP_GOING or (strategy == HALF_AND_HALF and below(key, 1, 2) == 0):
        plays = plays_that_keep_going(sight, wrap, same_rank) or plays
    return pick(plays, key)


@compiled
def experts_plays(sight: Sight, wrap: bool, same_rank: bool) -> int:
    """The best plays by four rules. Each rule only breaks the ties that those before it leave."""
    plays, best = 0, (False, False, False, -CARDS)
    for action in range(1, ACTIONS):
        if sight.legal >> action & 1:
            slot, pile = slot_of(action), pile_of(action)
            card, others = sight.hand[slot], other_ranks(sight, slot)
            merits = (
                sight.top_age[pile] <= sight.top_age[1 - pile],  # Play on the pile that changed last.
                sight.fitting[1 - pile] & others != 0,  # Keep a card for the other pile.
                bit(card) & others != 0,  # Play from a pair.
                -count_unseen(sight, fitting_on(card, wrap, same_rank)),  # Leave the opponent the least.
            )
            if merits >= best:
                plays, best = (plays if merits == best else 0) | 1 << action, merits
    return plays


@compiled
def experts_throws_ahead(sight: Sight) -> int:
    """A top's own rank fits on either card that the opponent can play there, and two ranks off on one."""
    plays, best = 0, (-2, 0)
    for action in range(1, ACTIONS):
        card, pile = sight.hand[slot_of(action)], pile_of(action)
        apart = ranks_apart(card, sight.tops[pile])
        if card != NONE and sight.tops[pile] != NONE and apart in (0, 2):
            merits = (-apart, int(sight.top_age[pile] <= sight.top_age[1 - pile]))
            if merits >= best:
                plays, best = (plays if merits == best else 0) | 1 << action, merits
    return plays


@inlined
def ranks_apart(one: int, other: int) -> int:
    return min(abs(one - other), RANKS - abs(one - other))


@inlined
def other_ranks(sight: Sight, slot: int) -> int:
    ranks = 0
    for other in range(HAND):
        ranks |= bit(sight.hand[other]) * (other != slot)
    return ranks


@inlined
def plays_that_keep_going(sight: Sight, wrap: bool, same_rank: bool) -> int:
    """The plays after which another hand card fits either pile."""
    held = pairs = plays = 0
    for slot in range(HAND):
        pairs |= held & bit(sight.hand[slot])
        held |= bit(sight.hand[slot])
    for slot in range(HAND):
        others, follows = held & ~bit(sight.hand[slot]) | pairs, fitting_on(sight.hand[slot], wrap, same_rank)
        for pile in range(2):
            plays |= ((follows | sight.fitting[1 - pile]) & others != 0) << (1 + 2 * slot + pile)
    return plays & sight.legal


@inlined
def pick(plays: int, key: np.uint64) -> int:
    """One of the actions in the bit mask, each as likely as any other; with none, WAIT."""
    listed = _LISTED[np.uint64(plays >> 1)]
    return int(listed[np.uint64(1 + below(key, 0, listed[0]))])
