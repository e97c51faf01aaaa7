"""The encodings: pure functions from a sight to an observation and a mask."""

import itertools

import numpy as np

from speed_env.engine.cards import bit, pile_of, slot_of
from speed_env.engine.jit import compiled, entry_point, inlined
from speed_env.engine.simd import write_bits, write_counts, write_quarters
from speed_env.engine.state import (
    MAX_SIDE_PILE,
    ME,
    NONE,
    OPPONENT,
    RANKS,
    STOCK,
    ReflexState,
    Sight,
)
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, HAND, WAIT

SLOTS, RELATIVE, WITH_REFLEXES, WITHOUT_MEMORY, AHEAD = range(5)
REFLEX_SIZE = 7
RELATIVE_ACTIONS = 5
AHEAD_ACTIONS = 1 + 2 * RANKS


def _lay_out(start: int, **widths: int) -> dict[str, slice]:
    edges = itertools.pairwise(itertools.accumulate(widths.values(), initial=start))
    return {name: slice(*ends) for name, ends in zip(widths, edges, strict=True)}


# The parts of an observation, under the manual's names. `slots` and `relative` open alike.
COMMON_PARTS = _lay_out(
    0, cards_left=2, side_pile=1, score=2, countdown=1, flight_pile=2, flight_age=1, just_landed=1,
    my_top=2, opponents_top=2, top_age=2, opponent_drawn=1,
)  # fmt: skip
COMMON_SIZE = COMMON_PARTS["opponent_drawn"].stop
SLOTS_PARTS = _lay_out(COMMON_SIZE, hand=5 * RANKS, tops=2 * RANKS, seen=RANKS, lacked=RANKS, flight_slot=5)
RELATIVE_PARTS = _lay_out(
    COMMON_SIZE, hand_from_top=2 * RANKS, unseen_from_top=2 * RANKS, lacked_from_top=2 * RANKS, gap=RANKS
)
SLOTS_SIZE, RELATIVE_SIZE = SLOTS_PARTS["flight_slot"].stop, RELATIVE_PARTS["gap"].stop
REFLEX_PARTS = _lay_out(RELATIVE_SIZE, reflexes=REFLEX_SIZE, opponent_reflexes=REFLEX_SIZE)
# In the place of `opponent_drawn`.
NO_MEMORY_PARTS = _lay_out(COMMON_SIZE - 1, hand_from_top=2 * RANKS, gap=RANKS)

AGE_STEPS = 8
AHEAD_PARTS = _lay_out(
    RELATIVE_SIZE + 2 * REFLEX_SIZE, play_ahead=1, fits=2 * 3, lost_race=2, missed=2, age_steps=2 * AGE_STEPS
)

# Where each starts, as the constants that compiled code needs.
_STARTS = [part.start for part in (COMMON_PARTS | SLOTS_PARTS | RELATIVE_PARTS).values()]
CARDS_LEFT, SIDE_PILE_SIZE, SCORE, COUNTDOWN, FLIGHT_PILE, FLIGHT_AGE, JUST_LANDED, *_STARTS = _STARTS
MY_TOP, OPPONENTS_TOP, TOP_AGE, OPPONENT_DRAWN, HAND_RANKS, TOP_RANKS, SEEN, LACKED, *_STARTS = _STARTS
FLIGHT_SLOT, HAND_FROM_TOP, UNSEEN_FROM_TOP, LACKED_FROM_TOP, GAP = _STARTS
BARE_HAND_FROM_TOP, BARE_GAP = (part.start for part in NO_MEMORY_PARTS.values())
PLAY_AHEAD, FITS, LOST_RACE, MISSED, AGE_STEP = (part.start for part in AHEAD_PARTS.values())

HALF_SCALE_MS = 250
HALF_SCALE_DRAWN = 3


@inlined
def encode(sight: Sight, encoding: int, observation: Array, mask: Array) -> None:
    if encoding == SLOTS:
        encode_slots(sight, observation, mask)
    elif encoding == AHEAD:
        encode_ahead(sight, observation, mask)
    else:
        encode_relative(sight, encoding, observation, mask)


@inlined
def decode(sight: Sight, encoding: int, action: int) -> int:
    """The slot action that an encoding's action stands for.

    A relative action plays the lowest slot of its rank; under `same_rank` it falls back on a card of
    the top's own rank. With no such card it waits.
    """
    if encoding == SLOTS or action == WAIT:
        return action
    if encoding == AHEAD:
        return decode_ahead(sight, action)
    pile, upward = (action - 1) >> 1, (action - 1) & 1
    top = sight.tops[pile]
    wanted = above(top, 1 if upward else RANKS - 1)
    fallback = WAIT
    for slot in range(HAND):
        candidate = 1 + 2 * slot + pile
        if sight.legal >> candidate & 1:
            if sight.hand[slot] == wanted:
                return candidate
            if sight.hand[slot] == top and fallback == WAIT:
                fallback = candidate
    return fallback


@compiled
def decode_ahead(sight: Sight, action: int) -> int:
    """The lowest slot of that rank. An action outside the mask waits."""
    pile, steps = (action - 1) // RANKS, (action - 1) % RANKS
    for slot in range(HAND):
        if may_throw(sight, slot, pile) and sight.hand[slot] == above(sight.tops[pile], steps):
            return 1 + 2 * slot + pile
    return WAIT


@inlined
def may_throw(sight: Sight, slot: int, pile: int) -> bool:
    """Any card, for a seat that plays ahead and is free to. Otherwise only a card that fits."""
    is_free = (
        sight.flight == WAIT and not sight.flip_in and min(sight.cards_left, sight.opponent_cards_left) > 0
    )
    if sight.plays_ahead:
        return is_free and sight.hand[slot] != NONE and sight.tops[pile] != NONE
    return bool(sight.legal >> (1 + 2 * slot + pile) & 1)


@inlined
def above(base: int, steps: int) -> int:
    total = base + steps
    return total - RANKS if total >= RANKS else total


@inlined
def steps_up(base: int, to: int) -> int:
    return to - base + RANKS if to < base else to - base


@inlined
def squash(value: float, half_scale: int) -> np.float32:
    """Onto [0, 1), keeping the detail among small values, where races are decided."""
    return np.float32(value) / np.float32(value + half_scale)


@inlined
def share(value: int, whole: int) -> np.float32:
    return np.float32(value) * np.float32(1 / whole)


@inlined
def encode_clocks(flip_in: int, flight_age: int, left_age: int, right_age: int, observation: Array) -> None:
    """The only numbers that change on a tick in which nothing happens."""
    observation[COUNTDOWN] = squash(flip_in, HALF_SCALE_MS)
    observation[FLIGHT_AGE] = squash(flight_age, HALF_SCALE_MS)
    observation[TOP_AGE] = squash(left_age, HALF_SCALE_MS)
    observation[TOP_AGE + 1] = squash(right_age, HALF_SCALE_MS)


@inlined
def encode_common(sight: Sight, observation: Array) -> None:
    observation[CARDS_LEFT] = share(sight.cards_left, HAND + STOCK)
    observation[CARDS_LEFT + 1] = share(sight.opponent_cards_left, HAND + STOCK)
    observation[SIDE_PILE_SIZE] = share(sight.side_size, MAX_SIDE_PILE)
    observation[SCORE] = np.float32(sight.rounds_won) / np.float32(sight.rounds_to_win)
    observation[SCORE + 1] = np.float32(sight.opponent_rounds_won) / np.float32(sight.rounds_to_win)
    encode_clocks(sight.flip_in, sight.flight_age, sight.top_age[0], sight.top_age[1], observation)
    observation[JUST_LANDED] = sight.just_landed
    for pile in range(2):
        observation[FLIGHT_PILE + pile] = (sight.flight != WAIT) & (pile_of(sight.flight) == pile)
        observation[MY_TOP + pile] = sight.top_by[pile] == ME
        observation[OPPONENTS_TOP + pile] = sight.top_by[pile] == OPPONENT
    observation[OPPONENT_DRAWN] = squash(sight.opponent_drawn, HALF_SCALE_DRAWN)


@inlined
def encode_slots(sight: Sight, observation: Array, mask: Array) -> None:
    encode_common(sight, observation)
    for slot in range(HAND):
        write_bits(observation, HAND_RANKS + slot * RANKS, RANKS, bit(sight.hand[slot]))
    for pile in range(2):
        write_bits(observation, TOP_RANKS + pile * RANKS, RANKS, bit(sight.tops[pile]))
    write_quarters(observation, SEEN, RANKS, sight.seen)
    write_bits(observation, LACKED, RANKS, sight.opponent_lacked)
    write_bits(observation, FLIGHT_SLOT, HAND, bit(slot_of(sight.flight)))
    write_bits(mask, 0, ACTIONS, sight.legal)


@compiled
def encode_relative(sight: Sight, encoding: int, observation: Array, mask: Array) -> None:
    """Ranks are counted upward from each pile's top, so what is learnt on one top holds for all."""
    encode_common(sight, observation)
    if encoding == WITH_REFLEXES:
        encode_reflexes(sight.reflexes[0], observation[RELATIVE_SIZE:])
        encode_reflexes(sight.reflexes[1], observation[RELATIVE_SIZE + REFLEX_SIZE :])
    counts_cards = encoding != WITHOUT_MEMORY
    hand, gap = (HAND_FROM_TOP, GAP) if counts_cards else (BARE_HAND_FROM_TOP, BARE_GAP)
    if sight.tops[0] == NONE:
        for index in range(hand, gap + RANKS):
            observation[index] = 0
        write_bits(mask, 0, RELATIVE_ACTIONS, bit(WAIT))
        return
    held = legal = in_hand = unseen = 0  # The last two are counts by rank, in four bits each.
    for slot in range(HAND):
        held |= bit(sight.hand[slot])
        in_hand += 1 << 4 * (sight.hand[slot] + 1) >> 4
    for rank in range(RANKS):
        unseen |= (4 - sight.seen[rank]) << 4 * rank
    for pile in range(2):
        top, start = sight.tops[pile], pile * RANKS
        fitting = from_top(held & sight.fitting[pile], top)
        same = fitting & 1
        legal |= (fitting >> (RANKS - 1) & 1 | same) << (1 + 2 * pile) | (fitting >> 1 & 1 | same) << (
            2 + 2 * pile
        )
        write_counts(observation, hand + start, RANKS, counts_from_top(in_hand, top))
        if counts_cards:
            write_bits(observation, LACKED_FROM_TOP + start, RANKS, from_top(sight.opponent_lacked, top))
            write_counts(observation, UNSEEN_FROM_TOP + start, RANKS, counts_from_top(unseen - in_hand, top))
    write_bits(observation, gap, RANKS, bit(steps_up(sight.tops[0], sight.tops[1])))
    write_bits(mask, 0, RELATIVE_ACTIONS, bit(WAIT) | legal * (sight.flight == WAIT))


@compiled
def encode_ahead(sight: Sight, observation: Array, mask: Array) -> None:
    encode_relative(sight, WITH_REFLEXES, observation, mask)
    observation[PLAY_AHEAD] = sight.is_ahead_allowed
    actions = bit(WAIT)
    for pile in range(2):
        fitting = 0
        for slot in range(HAND):
            steps = steps_up(sight.tops[pile], sight.hand[slot])
            if may_throw(sight, slot, pile):
                actions |= 1 << (1 + pile * RANKS + steps)
            if sight.legal >> (1 + 2 * slot + pile) & 1:
                fitting |= 1 << above(steps, 1)
        for step in range(3):  # One rank below the top, the same rank, one above.
            observation[FITS + 3 * pile + step] = fitting >> step & 1
        came_back = sight.came_back != WAIT and pile_of(sight.came_back) == pile
        still_fits = came_back and sight.legal >> sight.came_back & 1 == 1
        observation[LOST_RACE + pile], observation[MISSED + pile] = still_fits, came_back and not still_fits
        age = sight.top_age[pile] + (sight.top_by[pile] != ME) * sight.reflexes[0].lag_us / 1_000
        pace = max(1.0, sight.reflexes[0 if sight.reflexes[1].is_person else 1].reaction_ms)
        for step in range(AGE_STEPS):
            observation[AGE_STEP + pile * AGE_STEPS + step] = min(max(5 * age / pace - step, 0.0), 1.0)
    write_bits(mask, 0, AHEAD_ACTIONS, actions)


@inlined
def hold_back(encoding: int, mask: Array) -> None:
    """For a seat that is not asked, where idle ticks are skipped: the step's moment could betray a card."""
    if encoding == AHEAD:
        write_bits(mask, 0, AHEAD_ACTIONS, bit(WAIT))


@compiled
def encode_reflexes(reflexes: ReflexState, part: Array) -> None:
    """A person's are all zero but for the last, which says that they are unknown."""
    chain_ms = reflexes.reaction_ms if reflexes.chain_ms == NONE else reflexes.chain_ms
    part[0], part[1] = squash(reflexes.reaction_ms, HALF_SCALE_MS), squash(chain_ms, HALF_SCALE_MS)
    part[2], part[3] = reflexes.jitter, reflexes.lognormal
    part[4], part[5] = squash(reflexes.lag_us / 1_000, HALF_SCALE_MS), reflexes.lag_jitter / 10_000
    part[6] = reflexes.is_person


@inlined
def from_top(ranks: int, top: int) -> int:
    """A set of ranks, turned so that the top's rank is bit 0."""
    return (ranks | ranks << RANKS) >> top


@inlined
def counts_from_top(counts: int, top: int) -> int:
    return counts >> 4 * top | (counts & (1 << 4 * top) - 1) << 4 * (RANKS - top)


@entry_point
def encode_all(sights: Array, encoding: int, observations: Array, masks: Array) -> None:
    for index in range(len(sights)):
        encode(sights[index], encoding, observations[index], masks[index])


@entry_point
def decode_all(sights: Array, encoding: int, actions: Array) -> None:
    for index in range(len(sights)):
        actions[index] = decode(sights[index], encoding, actions[index])
