"""What must hold in every state of every game. The soak in benchmarks/ checks the same."""

import numpy as np

from speed_env.engine.state import NEVER, NONE, OVER, PAUSE, PLAYING
from speed_env.table import WAIT


def _bits(cards, present=True):
    return np.where(present & (cards != NONE), np.uint64(1) << cards.clip(0).astype(np.uint64), np.uint64(0))


def check_invariants(games):
    """`games` is an array of the engine's records."""
    players, count = games["players"], len(games)
    in_hand = (players["hand"] != NONE).sum(axis=2)
    placed = np.concatenate(
        [
            _bits(players["hand"]).reshape(count, -1),
            _bits(players["stock"], np.arange(15) < players["stock_size"][..., None]).reshape(count, -1),
            _bits(players["side_pile"], np.arange(24) < games["side_size"][:, None, None]).reshape(count, -1),
            _bits(games["tops"]),
            games["buried"][:, None],
        ],
        axis=1,
    )
    assert (np.bitwise_or.reduce(placed, axis=1) == 2**52 - 1).all(), "a card is missing"
    assert (np.bitwise_count(placed).sum(axis=1) == 52).all(), "a card is in two places"
    assert (players["cards_left"] == in_hand + players["stock_size"]).all()
    assert ((in_hand == 5) | (players["stock_size"] == 0)).all(), "a slot is empty while the stock is not"
    assert (
        games["pile_sizes"].sum(axis=1) + 2 * games["side_size"] + players["cards_left"].sum(axis=1) == 52
    ).all()
    assert ((games["seen"] >= 0) & (games["seen"] <= 4)).all()

    now = games["now"][:, None]
    assert (
        np.where(players["flight"] == WAIT, players["lands_at"] == NEVER, players["lands_at"] > now)
    ).all()
    assert (games["now"] % games["rules"]["tick_ms"] == 0).all()
    someone_can_play = (players["hand_ranks"] & (games["fitting"][:, :1] | games["fitting"][:, 1:])).any(
        axis=1
    )
    assert (someone_can_play == (games["phase"] == PLAYING)).all()
    assert ((games["flip_at"] != NEVER) == (games["phase"] == PAUSE)).all()
    assert (games["flip_at"] > games["now"]).all()
    assert (
        (players["rounds_won"].max(axis=1) < games["rules"]["rounds_to_win"]) | (games["phase"] == OVER)
    ).all()
    undrawn = players["drawn"] == 0
    assert not (players["lacked_ranks"] & players["hand_ranks"])[undrawn].any(), (
        "it holds what it is said to lack"
    )
