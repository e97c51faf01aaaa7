"""The envs' `state()`: every card and every clock, as numbers from 0 to 1."""

import numpy as np

from speed_env.engine.encode import HALF_SCALE_MS
from speed_env.engine.state import CARDS, LANDED, MAX_SIDE_PILE, NEVER, NONE, RANKS, STOCK
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, HAND

_SEAT_SIZE = (HAND + STOCK + MAX_SIDE_PILE) * RANKS + ACTIONS + 4
STATE_SIZE = 2 * _SEAT_SIZE + 3 * RANKS + 2

_ONE_HOT = np.eye(RANKS + 1, RANKS, dtype=np.float32)  # The last row, all zero, is for no card.


def states_of(games: Array) -> Array:
    """A row for each of the engine's states."""
    now, parts = games["now"], []
    for seat in (0, 1):
        player = games["players"][:, seat]
        parts += [
            _ranks(player["hand"]),
            _ranks(_top_first(player["stock"], player["stock_size"])),
            _ranks(_top_first(player["side_pile"], games["side_size"])),
            np.arange(ACTIONS) == player["flight"][:, None],
            _time_until(now, player["lands_at"]),
            player["flight_fitted"] & (player["lands_at"] != NEVER),
            player["outcome"] == LANDED,
            player["rounds_won"] / games["rules"]["rounds_to_win"],
        ]
    is_buried = games["buried"][:, None] >> np.arange(CARDS, dtype=np.uint64) & np.uint64(1)
    parts += [_ranks(games["tops"]), is_buried.reshape(-1, 4, RANKS).sum(axis=1) / 4]
    parts += [_time_until(now, games["flip_at"]), _squash(now - games["changed_at"])]
    return np.concatenate([part.reshape(len(games), -1) for part in parts], axis=1, dtype=np.float32)


def _top_first(piles: Array, sizes: Array) -> Array:
    places = sizes[:, None] - 1 - np.arange(piles.shape[1])
    return np.where(places < 0, NONE, np.take_along_axis(piles, places.clip(0), axis=1))


def _ranks(cards: Array) -> Array:
    return np.asarray(_ONE_HOT[np.where(cards == NONE, RANKS, cards % RANKS)])


def _time_until(now: Array, times: Array) -> Array:
    return _squash(np.where(times == NEVER, 0, times - now))


def _squash(times_ms: Array) -> Array:
    return np.asarray(times_ms / (times_ms + HALF_SCALE_MS))
