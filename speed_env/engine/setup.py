"""From users' values to the engine's records. Everything is checked here, before compiled code sees it."""

import math
import secrets
from collections import Counter
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from speed_env.engine.chance import mix
from speed_env.engine.jit import as_python
from speed_env.engine.state import CARDS, NONE, REFLEXES, RULES
from speed_env.errors import InputError, number, shown, whole_number
from speed_env.reflexes import INSTANT, Reflexes
from speed_env.rules import Rules
from speed_env.support.arrays import Array

MAX_SEED = 2**64 - 1
MAX_GAMES = 1_000_000
NO_DECK = np.zeros(0, np.int8)


def to_ticks(time_ms: float, tick_ms: int) -> int:
    """A time rounded to the nearest tick, in ms."""
    return int(time_ms / tick_ms + 0.5) * tick_ms


def rule_state(rules: Rules, tick_ms: int) -> Array:
    record = np.zeros((), RULES)
    record["tick_ms"] = tick_ms
    record["flip_pause_ms"] = max(tick_ms, to_ticks(rules.flip_pause_ms, tick_ms))
    record["hold_limit_ms"] = math.ceil(rules.hold_limit_ms / tick_ms) * tick_ms
    record["dead_table_draws"] = rules.dead_table == "draw"
    for name in ("rounds_to_win", "wrap", "same_rank", "countdown"):
        record[name] = getattr(rules, name)
    return record


def reflex_state(reflexes: Reflexes | None) -> Array:
    """None is a person: no delay of ours, and no hold limit."""
    record = np.zeros((), REFLEXES)
    record["is_person"] = reflexes is None
    reflexes = reflexes or INSTANT
    record["reaction_ms"] = reflexes.reaction_ms
    record["chain_ms"] = NONE if reflexes.chain_ms is None else reflexes.chain_ms
    record["jitter"] = reflexes.jitter
    record["lognormal"] = reflexes.spread == "lognormal"
    return record


def check_hold_limit(rules: Rules, reflexes: Reflexes, who: str, lag_ms: int = 0) -> None:
    longest = math.ceil(round(reflexes.longest_ms + lag_ms, 6))
    if longest > rules.hold_limit_ms:
        raise InputError(
            f"hold_limit_ms is {rules.hold_limit_ms:,}, below the longest delay of {who} ({longest:,} ms): "
            "raise the limit or give it faster reflexes"
        )


def check_seed(seed: object) -> int:
    """The seed, or a random one for None."""
    return secrets.randbits(48) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def check_shaping(shaping: object) -> float:
    return number("shaping", shaping, 0, 100)


def game_keys(seed: int, game_numbers: Array) -> Array:
    mix_arrays: Any = as_python(mix)  # NumPy's arrays wrap around silently, as compiled integers do.
    seed_key = mix_arrays(np.zeros(1, np.uint64), np.array([seed], np.uint64))
    return np.asarray(mix_arrays(seed_key, game_numbers.astype(np.uint64)))


def check_deck(deck: Any) -> Array:
    if deck is None:
        return NO_DECK
    wanted = f"a deck is the {CARDS} card numbers 0 to {CARDS - 1}, each once"
    if isinstance(deck, np.ndarray):
        deck = deck.tolist()
    if not isinstance(deck, list | tuple | range):
        raise InputError(f"{wanted}, in a list, not {shown(deck)}")
    if len(deck) != CARDS:
        raise InputError(f"{wanted}, but this one has {len(deck)} cards")
    for card in deck:
        if isinstance(card, bool) or not isinstance(card, Integral) or not 0 <= int(card) < CARDS:
            raise InputError(f"{wanted}, but this one holds {shown(card)}")
    (commonest, times), *_ = Counter(int(card) for card in deck).most_common(1)
    if times > 1:
        raise InputError(f"{wanted}, but card {commonest} is in this one {times} times")
    return np.array(deck, np.int8)


def deck_option(options: object) -> Array:
    """The deck in a reset's options. Other keys are left for wrappers, as PettingZoo requires."""
    if options is None:
        return NO_DECK
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dict such as {{'deck': cards}}, not {shown(options)}")
    return check_deck(options.get("deck"))
