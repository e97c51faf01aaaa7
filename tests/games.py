"""Built decks, and ways to play the envs, that several test files share."""

import dataclasses
import random
from collections import Counter

import numpy as np
from hypothesis import strategies as st

import speed_env
from speed_env import Reflexes, Rules
from speed_env.wrappers import ReactionDelay

AGENTS = ("player_0", "player_1")
WAIT = dict.fromkeys(AGENTS, 0)
A, J, Q, K = 1, 11, 12, 13


def deck_of(hands=((), ()), stocks=((), ()), sides=((), ())):
    """A deck whose hands, stocks and side piles open with those ranks. The other cards fill up in order."""
    parts = [
        (list(ranks[seat]), size) for seat in (0, 1) for ranks, size in ((hands, 5), (stocks, 15), (sides, 6))
    ]
    used = Counter()

    def card_of(rank):
        used[rank] += 1
        assert used[rank] <= 4, f"five cards of rank {rank}"
        return rank - 1 + 13 * (used[rank] - 1)

    given = [[card_of(rank) for rank in ranks] for ranks, _ in parts]
    spare = iter(sorted(set(range(52)) - {card for cards in given for card in cards}))
    return [
        card
        for cards, (_, size) in zip(given, parts, strict=True)
        for card in cards + [next(spare) for _ in range(size - len(cards))]
    ]


# Nothing in the middle (7, 8, 9) neighbours a hand card. Turned from the stocks, the 4 lets a 3 play.
DEAD_TABLE = deck_of(
    hands=([A, A, A, A, 3], [2, 2, 2, 2, 3]),
    stocks=([J, 4], [J, J]),
    sides=([7, 7, 7, 7, 8, 8], [9, 9, 9, 9, 8, 8]),
)
# The queen goes on the jack and is replaced by a 5, which fits only the 6 that has been buried by then.
# That makes 11 buried cards at the first reshuffle, of which one alone lets anyone play.
ODD_CARD = deck_of(
    hands=([Q, 2, 2, 2, 2], [3, 3, 3, 3, 4]),
    stocks=([5], []),
    sides=([6, 8, 8, 8, 8, J], [7, 7, 7, 9, 9, 9]),
)
# Both hold a 5 that fits only the 4 on the left.
COLLISION = deck_of(hands=([5, A, A, A, A], [5, 2, 2, 2, 2]), stocks=([J], [J]), sides=([4], [9]))
_RUNS = [[(start + step) % 13 + 1 for step in range(20)] for start in (0, 7)]
# Each can run its whole stock up its own pile, slot after slot.
TWO_RUNS = deck_of(hands=[run[:5] for run in _RUNS], stocks=[run[5:] for run in _RUNS], sides=([K], [7]))


# On the left lies a 7. Only the second player's 8 fits, and the first player's 7 would fit on that.
AHEAD = deck_of(hands=([7, 9, A, A, A], [8, 2, 2, 2, 2]), stocks=([K], [K]), sides=([7], [4]))


def action(slot, pile):
    return 1 + 2 * slot + pile


def dealt(deck, rules="quick", reflexes=None, seed=0, **options):
    env = speed_env.parallel_env(rules, **options)
    if reflexes is not None:
        env = ReactionDelay(env, reflexes)
    env.reset(seed=seed, options={"deck": deck})
    return env


def step(env, first=0, second=0):
    return env.step({"player_0": first, "player_1": second})


def wait_until(env, time_ms):
    outcome = None
    while env.view("player_0").now_ms < time_ms:
        outcome = env.step(WAIT)
    return outcome


def lowest_play(mask):
    """The lowest action that plays a card, or waiting; for one mask or an array of them."""
    plays = np.array(mask)
    plays[..., 0] = 0
    return plays.argmax(axis=-1)


def play_lowest(env, infos, steps=10**7):
    """Both seats play their lowest legal action. Gives every step's outcome."""
    outcomes = []
    while env.agents and len(outcomes) < steps:
        outcomes.append(env.step({agent: lowest_play(infos[agent]["action_mask"]) for agent in AGENTS}))
        infos = outcomes[-1][4]
    return outcomes


def random_setting(rng: random.Random, lags=False, play_ahead=False):
    """Rules, both seats' reflexes and a tick, over the whole range that users may choose from."""
    tick_ms = rng.choice([10, 25, 50, 50, 70, 100, 100])
    both_reflexes = [
        Reflexes(
            rng.choice([0, 100, 250, 333.3, 500]),
            rng.choice([None, 0, 150]),
            rng.choice([0, 0.2, 0.2, 1]),
            rng.choice(["uniform", "uniform", "lognormal"]),
        )
        for _ in AGENTS
    ]
    if lags:
        chosen = [(rng.choice([4, 30, 100, 100, 433.3]), rng.choice([0, 0, 0.3, 1])) for _ in AGENTS]
        if rng.random() < 0.3:
            chosen[rng.randrange(2)] = 0, 0
        both_reflexes = [
            dataclasses.replace(each, lag_ms=lag, lag_jitter=jitter)
            for each, (lag, jitter) in zip(both_reflexes, chosen, strict=True)
        ]
    rules = Rules.preset(
        rng.choice(["classic", "quick"]),
        rounds_to_win=rng.choice([1, 1, 1, 1, 2]),
        wrap=rng.random() < 0.7,
        same_rank=rng.random() < 0.3,
        flip_pause_ms=rng.choice([0, 120, 120, 700]),
        hold_limit_ms=int(max(reflexes.longest_ms + reflexes.longest_lag_ms for reflexes in both_reflexes))
        + rng.choice([1, 90, 2000]),
        play_ahead=play_ahead,
    )
    return rules, both_reflexes, tick_ms


settings_of_games = st.randoms(use_true_random=False).map(random_setting)
lagged_settings = st.randoms(use_true_random=False).map(lambda rng: random_setting(rng, lags=True))
seeds = st.integers(0, 2**64 - 1)
