"""Each observation, rebuilt from the view by the tables in docs/environment.md."""

import dataclasses
import random
import re

import numpy as np
import pytest

import speed_env
from speed_env import Rules
from speed_env.encodings import ENCODINGS
from speed_env.wrappers import ReactionDelay
from tests import ROOT, games
from tests.games import AGENTS, A, K, Q, deck_of

MANUAL = (ROOT / "docs" / "environment.md").read_text(encoding="utf-8")
RANKS = range(1, 14)


def soft(ms):
    return ms / (ms + 250)


def reflex_numbers(own):
    times = soft(own.reaction_ms), soft(own.reaction_ms if own.chain_ms is None else own.chain_ms)
    return [*times, own.jitter, own.spread == "lognormal", soft(own.lag_ms), own.lag_jitter, 0]


def parts_of(view):
    upward = [[top and (top + step - 1) % 13 + 1 for step in range(13)] for top in view.piles]
    from_tops = upward[0] + upward[1]
    flight, back = view.in_flight, view.came_back
    fitting = [(pile, (view.hand[slot] - view.piles[pile]) % 13) for slot, pile in view.moves]
    ages = [
        (age + view.reflexes.lag_ms * (by != "me")) / view.opponent_reflexes.reaction_ms
        for age, by in zip(view.changed_ago_ms, view.changed_by, strict=True)
    ]
    return {
        "cards_left": [view.cards_left / 20, view.opponent_cards_left / 20],
        "side_pile": [view.side_pile / 24],
        "score": [won / view.rules.rounds_to_win for won in (view.rounds_won, view.opponent_rounds_won)],
        "countdown": [soft(view.flip_in_ms or 0)],
        "flight_pile": [bool(flight) and flight.pile == pile for pile in (0, 1)],
        "flight_age": [soft(view.in_flight_ms)],
        "just_landed": [view.just_landed],
        "my_top": [by == "me" for by in view.changed_by],
        "opponents_top": [by == "opponent" for by in view.changed_by],
        "top_age": [soft(age) for age in view.changed_ago_ms],
        "opponent_drawn": [view.opponent_drawn / (view.opponent_drawn + 3)],
        "hand": [held == rank for held in view.hand for rank in RANKS],
        "tops": [top == rank for top in view.piles for rank in RANKS],
        "seen": [count / 4 for count in view.seen],
        "lacked": [rank in view.opponent_lacked for rank in RANKS],
        "flight_slot": [bool(flight) and flight.slot == slot for slot in range(5)],
        "hand_from_top": [view.hand.count(rank) / 4 if rank else 0 for rank in from_tops],
        "unseen_from_top": [
            1 - (view.seen[rank - 1] + view.hand.count(rank)) / 4 if rank else 0 for rank in from_tops
        ],
        "lacked_from_top": [rank in view.opponent_lacked for rank in from_tops],
        "reflexes": reflex_numbers(view.reflexes),
        "opponent_reflexes": reflex_numbers(view.opponent_reflexes),
        "gap": [bool(rank) and rank == view.piles[1] for rank in upward[0]],
        "play_ahead": [view.rules.play_ahead],
        "fits": [(pile, step) in fitting for pile in (0, 1) for step in (12, 0, 1)],
        "lost_race": [bool(back) and back.pile == pile and back in view.moves for pile in (0, 1)],
        "missed": [bool(back) and back.pile == pile and back not in view.moves for pile in (0, 1)],
        "age_steps": [min(max(5 * age - step, 0), 1) for age in ages for step in range(8)],
    }


def documented_layout(encoding):
    letter = {"slots": "S", "relative": "R", "relative+reflexes": "X", "relative-memory": "M", "ahead": "A"}[
        encoding
    ]
    rows = re.findall(rf"^\| [A-Z ]*{letter}[A-Z ]* \| (\d+)(?:–(\d+))? \| `(\w+)` \|", MANUAL, re.MULTILINE)
    return [(int(first), int(last or first) + 1, name) for first, last, name in rows]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_encoding_names_its_parts_as_the_manual_does(encoding):
    parts = ENCODINGS[encoding].parts
    assert [(part.start, part.stop, name) for name, part in parts.items()] == documented_layout(encoding)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_observations_are_laid_out_as_the_manual_says(encoding):
    reflexes = {"player_0": "hard", "player_1": "300ms,spread=lognormal,lag=100,lag_jitter=0.5"}
    rules = Rules(play_ahead=encoding == "ahead")
    env = ReactionDelay(speed_env.parallel_env(rules, tick_ms=100, encoding=encoding), reflexes)
    observations, infos = env.reset(seed=1)
    rng, layout, ever_set = random.Random(0), documented_layout(encoding), 0
    while env.agents:
        for agent in AGENTS:
            parts, expected = parts_of(env.view(agent)), np.full(len(observations[agent]), np.nan)
            for start, stop, name in layout:
                expected[start:stop] = np.reshape(parts[name], stop - start)
            np.testing.assert_allclose(observations[agent], expected, atol=1e-6)
            ever_set |= observations[agent] > 0
        actions = {agent: rng.choice(np.flatnonzero(infos[agent]["action_mask"])) for agent in AGENTS}
        observations, *_, infos = env.step(actions)
    assert all(ever_set[start:stop].any() for start, stop, _ in layout)


@pytest.mark.parametrize(
    ("house_rules", "mask", "tops_after"),
    [
        ({}, [1, 1, 1, 0, 1], [(Q, 6), (A, 6), (K, 6), (K, 7)]),
        ({"wrap": False}, [1, 1, 0, 0, 1], [(Q, 6), (K, 6), (K, 6), (K, 7)]),
    ],
)
def test_relative_actions_play_down_or_up_on_either_pile(house_rules, mask, tops_after):
    deck = deck_of(hands=([7, A, Q, 3, Q], []), sides=([K], [6]))
    for action, tops in enumerate(tops_after, start=1):
        env = speed_env.parallel_env(Rules.preset("quick", **house_rules), encoding="relative")
        assert env.reset(options={"deck": deck})[1]["player_0"]["action_mask"].tolist() == mask
        games.step(env, action)
        assert env.view("player_0").piles == tops


def test_under_same_rank_a_relative_action_falls_back_on_the_tops_own_rank():
    deck = deck_of(hands=([6, 7, 3, 3, 3], []), stocks=([10], []), sides=([K], [6]))
    for action, hand in ((3, (10, 7, 3, 3, 3)), (4, (6, 10, 3, 3, 3))):
        env = games.dealt(deck, Rules.preset("quick", same_rank=True), encoding="relative")
        games.step(env, action)
        assert env.view("player_0").hand == hand


def test_a_persons_reflexes_are_only_a_flag():
    view = dataclasses.replace(speed_env.Game(reflexes="hard").view(0), opponent_reflexes=None)
    observation, _ = speed_env.encode(view, "relative+reflexes")
    assert observation[-14:].tolist() == pytest.approx([0.5, 0.375, 0.2, *[0] * 10, 1])
