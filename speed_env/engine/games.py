"""The one way to set games up. Users' values are checked here, before compiled code sees them."""

import math
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, cast

import numpy as np

from speed_env.engine import lag
from speed_env.engine.chance import mix
from speed_env.engine.reading import table_of
from speed_env.engine.state import CARDS, GAME, NONE, REFLEXES, SEEN_TABLE
from speed_env.errors import InputError, check_seed, shown, whole_number
from speed_env.reflexes import INSTANT, Reflexes
from speed_env.rules import Rules, check_tick, to_ticks
from speed_env.support.arrays import Array
from speed_env.table import Table

MAX_GAMES = 1_000_000
MAX_HISTORY_BYTES = 8 * 2**30
NO_CHOICES = np.zeros((0, 0), REFLEXES)
NO_DECK = np.zeros(0, np.int8)


class Games:
    """An array of `rows`, each a game's state or a record that has one as its field `game`."""

    def __init__(self, count: int, rules: str | Rules, tick_ms: int, layout: np.dtype[Any] = GAME) -> None:
        self.rules, self.tick_ms = Rules.preset(rules), check_tick(tick_ms)
        self.rows = np.zeros(whole_number("the number of games", count, 1, MAX_GAMES), layout)
        self.seed: int | None = None
        self.next_seed: int | None = None
        """What a reset without a seed starts on. With None it goes on with `seed`, if there is one."""
        self.is_seeded = False
        """The user chose the seed, so copies deal the same games."""
        self._process = os.getpid()
        self.numbers = np.arange(len(self.rows))
        """Which of the seed's games each row plays."""
        self.deck = NO_DECK
        self.histories = np.zeros((len(self.rows), 0), SEEN_TABLE)
        """What each game needs for its lag; see `lag.py`."""
        rules, tick_ms, state = self.rules, self.tick_ms, self.states["rules"]
        state["tick_ms"] = tick_ms
        state["flip_pause_ms"] = max(tick_ms, to_ticks(rules.flip_pause_ms, tick_ms))
        state["hold_limit_ms"] = math.ceil(rules.hold_limit_ms / tick_ms) * tick_ms
        state["dead_table_draws"] = rules.dead_table == "draw"
        for name in ("rounds_to_win", "wrap", "same_rank", "countdown", "play_ahead"):
            state[name] = getattr(rules, name)

    @property
    def states(self) -> Array:
        return self.rows["game"] if "game" in (self.rows.dtype.names or ()) else self.rows

    @property
    def lags(self) -> Array | None:
        """`histories` as compiled code takes them."""
        return self.histories if self.histories.size else None

    def set_reflexes(self, by_seat: Sequence[Reflexes | None]) -> None:
        self.states["players"]["reflexes"] = [self.admit(reflexes) for reflexes in by_seat]

    def let_play_ahead(self, by_seat: Sequence[bool]) -> None:
        """Those that opt in, which means nothing without the rule."""
        self.states["players"]["plays_ahead"] = [self.rules.play_ahead and each for each in by_seat]

    def admit(self, reflexes: Reflexes | None) -> Array:
        """Make room for their lag, and give their state."""
        if reflexes is not None and reflexes.lag_ms:
            pause_ms, had = (
                max(self.tick_ms, to_ticks(self.rules.flip_pause_ms, self.tick_ms)),
                self.histories,
            )
            size = lag.history_size(reflexes.longest_lag_ms, self.tick_ms, pause_ms)
            if len(had) * size * SEEN_TABLE.itemsize > MAX_HISTORY_BYTES:
                raise InputError(
                    f"a lag of {reflexes.lag_ms:,} ms takes {size * SEEN_TABLE.itemsize:,} bytes a game, "
                    f"and the limit for a batch is {MAX_HISTORY_BYTES // 2**30} GiB: play fewer games at once"
                )
            if size > had.shape[1]:
                self.histories = np.zeros((len(had), size), SEEN_TABLE)
                if had.size:  # Games under way find their queue again, since the ring is repeated.
                    ring = np.arange(size - lag.SEATS) % (had.shape[1] - lag.SEATS)
                    self.histories[:] = had[:, [0, 1, *(lag.SEATS + ring)]]
        return reflex_state(reflexes)

    def choices(self, rows: Sequence[Sequence[Reflexes]]) -> Array:
        """For `draw_reflexes`."""
        return np.array([[self.admit(reflexes) for reflexes in row] for row in rows], REFLEXES)

    def key(self, seed: int | None, deck: object = None, numbers: object = None, episode: int = 0) -> None:
        """Say what the next deals are. No seed is a random one."""
        self.deck, self.seed = check_deck(deck), check_seed(seed)
        self.next_seed, self.is_seeded = None, seed is not None
        self.numbers = self.numbers if numbers is None else np.asarray(numbers)
        self.states["game_key"], self.states["episode"] = _keys([self.seed], self.numbers), episode

    def coming_seed(self) -> int:
        """The one that a reset without a seed deals from."""
        if self.next_seed is not None:
            return self.next_seed
        if self.seed is not None:
            return self.seed
        self.next_seed = check_seed(None)
        return self.next_seed

    def key_for_reset(self, seed: int | None, options: object) -> None:
        """The first episode of `seed`, or without one the next. Options but `deck` are left for wrappers."""
        if not isinstance(options, Mapping | None):
            raise InputError(f"options must be a dict such as {{'deck': cards}}, not {shown(options)}")
        if self._process != os.getpid():  # A fork copies too.
            self._become_a_copy()
        deck, is_seeded = options.get("deck") if options else None, self.is_seeded or seed is not None
        if seed is None and self.next_seed is None and self.seed is not None:
            self.deck = check_deck(deck)
            self.states["episode"] += 1
        else:
            self.key(self.next_seed if seed is None else seed, deck)
        self.is_seeded = is_seeded

    def key_each_for_reset(self, seeds: Sequence[int | None], options: object) -> None:
        """Each row deals as a lone env would after a reset with its own seed."""
        if len(seeds) != len(self.rows):
            raise InputError(f"give a seed for each of the {len(self.rows):,} games, not {len(seeds):,}")
        given = {row: check_seed(seed) for row, seed in enumerate(seeds) if seed is not None}
        self.key_for_reset(None, options)
        self.states["game_key"][list(given)] = _keys(list(given.values()), np.zeros(1))
        self.states["episode"][list(given)] = 0
        self.is_seeded |= len(given) == len(seeds)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._become_a_copy()

    def _become_a_copy(self) -> None:
        """Unless the user chose the seed, it finishes the games under way and then deals its own."""
        self._process = os.getpid()
        if not self.is_seeded:
            self.next_seed = check_seed(None)
            self.states["game_key"] = _keys([check_seed(None)], self.numbers)

    def table(self, row: int = 0) -> Table:
        return table_of(self.states[row], self.rules)

    def copy(self) -> "Games":
        twin = object.__new__(Games)
        vars(twin).update(vars(self))
        twin.rows = rows_from(self.rows.tobytes(), self.rows.dtype)
        if self.histories.size:
            twin.histories = rows_from(self.histories.tobytes(), SEEN_TABLE).reshape(self.histories.shape)
        return twin


def _keys(seeds: list[int], numbers: Array) -> Any:
    mix_arrays: Any = mix  # NumPy's arrays wrap around, as compiled code does.
    return mix_arrays(
        mix_arrays(np.zeros(1, np.uint64), np.array(seeds, np.uint64)), numbers.astype(np.uint64)
    )


def rows_from(data: bytes, layout: np.dtype[Any] = GAME) -> Array:
    """NumPy is slow to copy nested records, and quick to read them from bytes."""
    return np.frombuffer(bytearray(data), layout)


def reflex_state(reflexes: Reflexes | None) -> Array:
    """None is a person: no delay of ours, and no hold limit."""
    own = reflexes or INSTANT
    times = own.reaction_ms, NONE if own.chain_ms is None else own.chain_ms, own.jitter
    lags = round(own.lag_ms * 1_000), round(own.lag_jitter * 10_000)
    return np.array((*times, *lags, own.spread == "lognormal", reflexes is None), REFLEXES)


def reflexes_of(state: Any) -> Reflexes | None:
    reaction_ms, chain_ms, jitter, lag_us, lag_jitter, is_lognormal, is_person = state.tolist()
    chain_ms, spread = (
        None if chain_ms == NONE else chain_ms,
        cast(Any, "lognormal" if is_lognormal else "uniform"),
    )
    return (
        None
        if is_person
        else Reflexes(reaction_ms, chain_ms, jitter, spread, lag_us / 1_000, lag_jitter / 10_000)
    )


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
