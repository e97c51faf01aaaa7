"""The `state()` of the PettingZoo env: every card and every clock, as numbers from 0 to 1."""

import numpy as np

from speed_env.engine.encode import HALF_SCALE_MS
from speed_env.engine.reading import State
from speed_env.engine.state import CARDS, LANDED, MAX_SIDE_PILE, NEVER, NONE, RANKS, STOCK
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, HAND

_SEAT_SIZE = (HAND + STOCK + MAX_SIDE_PILE) * RANKS + ACTIONS + 4
STATE_SIZE = 2 * _SEAT_SIZE + 3 * RANKS + 2

_ONE_HOT = np.eye(RANKS + 1, RANKS, dtype=np.float32)  # The last row, all zero, is for no card.


def state_of(game: State) -> Array:
    parts = []
    for player in game["players"]:
        parts += [
            _ranks(player["hand"], HAND),
            _ranks(player["stock"][: player["stock_size"]][::-1], STOCK),
            _ranks(player["side_pile"][: game["side_size"]][::-1], MAX_SIDE_PILE),
            np.arange(ACTIONS) == player["flight"],
            np.array([
                _time_until(game, player["lands_at"]),
                player["flight_fitted"] and player["lands_at"] != NEVER,
                player["outcome"] == LANDED,
                player["rounds_won"] / game["rules"]["rounds_to_win"],
            ]),
        ]  # fmt: skip
    buried = int(game["buried"])
    parts += [
        _ranks(game["tops"], 2),
        np.bincount([card % RANKS for card in range(CARDS) if buried >> card & 1], minlength=RANKS) / 4,
        np.array([_time_until(game, game["flip_at"]), _squash(game["now"] - game["changed_at"])]),
    ]
    return np.concatenate(parts, dtype=np.float32)


def _ranks(cards: Array, places: int) -> Array:
    rows = np.full(places, RANKS)
    rows[: len(cards)] = np.where(cards == NONE, RANKS, cards % RANKS)
    return np.ravel(_ONE_HOT[rows])


def _time_until(game: State, time: int) -> float:
    return 0.0 if time == NEVER else _squash(time - game["now"])


def _squash(time_ms: int) -> float:
    return time_ms / (time_ms + HALF_SCALE_MS)
