from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch

from speed_agents import load
from speed_agents.driver import loop
from speed_agents.policies.network import Network
from speed_env import Game, encode
from speed_env.engine.games import reflexes_of
from speed_train.learning import devices
from speed_train.learning.league import DRAWS, Opponents
from speed_train.learning.trainer import Trainer
from tests.train.helpers import plan


def opponents_of(**settings):
    made = plan(n_envs=64, **settings)
    return Opponents(made.config, made.opponents)


def new_self():
    champion = load("champion").policy
    return Network(champion.layers, champion.encoding)


def seated(batch):
    """Each game's learner and opponent, with the reflexes that they have there."""
    lineups = batch.driver.seated_games["next_lineup"]
    return [
        [
            replace(batch.driver.players[number], reflexes=reflexes_of(state))
            for number, state in zip(*seats, strict=True)
        ]
        for seats in zip(lineups["players"], lineups["reflexes"], strict=True)
    ]


def test_listed_opponents_share_the_tables_and_keep_their_own_reflexes():
    batch = opponents_of(opponent=["easy", "hard@300ms"], reflexes="400ms").seat(1)
    pairs = Counter((str(learner.reflexes), str(other.reflexes)) for learner, other in seated(batch))
    assert pairs == {("400ms", "900ms"): 32, ("400ms", "300ms"): 32}


def test_league_games_are_at_equal_reflexes_and_a_share_of_them_at_other_ones():
    league = opponents_of(opponent="league", league_reflexes=["easy", "normal"], league_variety=0.25)
    pairs = seated(league.seat(1))
    assert all(learner.reflexes == other.reflexes for learner, other in pairs)
    assert Counter(learner.reflexes.reaction_ms for learner, _ in pairs) == {250: 48, 500: 8, 900: 8}


def test_a_share_of_league_games_has_a_one_sided_lag_and_another_lacks_the_rule():
    settings = {
        "house_rules": {"play_ahead": True},
        "encoding": "ahead",
        "league_variety": 0,
        "n_envs": 2_000,
    }
    made = plan(opponent="league", reflexes="hard,lag=100", league_late=0.8, league_no_ahead=0.3, **settings)
    batch = Opponents(made.config, made.opponents).seat(1)
    observations, _ = batch.reset(1)
    games = batch.driver.games.states
    assert (games["players"]["reflexes"]["lag_us"] > 0).mean(axis=0) == pytest.approx([1, 0.2], abs=0.04)
    has_rule = games["rules"]["play_ahead"]
    assert has_rule.mean() == pytest.approx(0.7, abs=0.04)
    assert np.array_equal(games["players"]["plays_ahead"][:, 0], has_rule)
    assert np.array_equal(observations[:, batch.encoding.parts["play_ahead"].start], has_rule)


def test_a_learner_that_is_not_shown_the_opponents_reflexes_sees_just_what_it_would_against_a_person():
    trainer = Trainer(
        plan(opponent="league", encoding="ahead", league_unknown=1, league_uneven=1, league_variety=1)
    )
    trainer.model.deal(batch := trainer.opponents.seat(1), 1)
    trainer.model._see(*batch.step(np.zeros(batch.count, int)))
    views = batch.driver.question(batch.driver.all_rows, 0).views()
    expected = [encode(replace(view, opponent_reflexes=None), "ahead")[0] for view in views]
    assert np.array_equal(trainer.model._observations, expected)


def test_the_member_that_wins_most_is_met_most_and_none_is_forgotten():
    league = opponents_of(opponent="league")
    for member, win_rate in zip(league.members, (0.35, 0.4, 0.55), strict=True):
        member.win_rate = win_rate
    met = Counter(other.name for seed in range(40) for _, other in seated(league.seat(seed)))
    assert met["hard"] > met["easy"] + met["normal"]
    assert min(met["easy"], met["normal"]) > 0


def test_results_are_credited_to_the_member_they_were_against():
    opponents = opponents_of(opponent=["easy", "normal", "hard"])
    numbers = opponents.seat(1).driver.seated_games["next_lineup"]["players"][:, 1]
    endings = np.zeros(20_000, loop.STEP_RESULT)
    endings["opponent"], endings["result"] = np.repeat(numbers[[0, -1]], 10_000), np.repeat([1, -1], 10_000)
    opponents.record(endings)
    assert [member.win_rate for member in opponents.members] == pytest.approx([0.25, 0.5, 0.75])


def test_a_full_league_drops_the_past_self_that_wins_least_and_never_a_bot():
    league = opponents_of(opponent="league", league_size=2, league_every=100)
    league.members[0].win_rate = 0.01
    for steps in (100, 200):
        assert (league.wants_new_self(steps - 1), league.wants_new_self(steps)) == (False, True)
        league.add_self(new_self(), steps)
    league.past_selves[1].win_rate = 0.3
    league.add_self(new_self(), 300)
    assert [member.frozen_at for member in league.members] == [None, None, None, 100, 300]


def test_a_past_self_is_asked_once_for_all_its_tables_at_all_reflexes(monkeypatch):
    league = opponents_of(opponent="league")
    league.add_self(network := new_self(), 1)
    league.members = league.past_selves
    batches, actions = [], network.actions
    monkeypatch.setattr(network, "actions", lambda *given: batches.append(len(given[0])) or actions(*given))
    league.seat(1).reset(1)
    assert batches[0] > 64 / DRAWS


def reaction_times(opponents, seeds=1):
    pairs = (pair for seed in range(seeds) for pair in seated(opponents.seat(seed)))
    return Counter(tuple(player.reflexes.reaction_ms for player in pair) for pair in pairs)


def test_several_reflexes_share_the_games_and_an_opponent_takes_them_only_if_asked_to():
    settings = {"opponent": "easy", "reflexes": ["200ms", "400ms"]}
    assert reaction_times(opponents_of(**settings)) == {(200, 900): 32, (400, 900): 32}
    assert reaction_times(opponents_of(**settings, equal_reflexes=True)) == {(200, 200): 32, (400, 400): 32}


def test_a_share_of_the_league_can_be_uneven_or_kept_for_hard():
    league = opponents_of(opponent="league", league_reflexes="easy", league_variety=0.5, league_uneven=0.4)
    times = reaction_times(league, seeds=20)
    assert (times[250, 900] + times[900, 250]) / times.total() == pytest.approx(0.2, abs=0.04)
    league = opponents_of(opponent="league", league_hard=0.75)
    assert all(
        Counter(other.name for _, other in seated(league.seat(seed)))["hard"] >= 48 for seed in range(9)
    )


def test_an_opponent_of_unknown_reflexes_looks_to_the_learner_as_a_person_does():
    trainer = Trainer(
        plan(n_envs=64, opponent="league", encoding="relative+reflexes", league_unknown=0.5, steps=1)
    )
    trainer.train_stage()
    seen = trainer.model.rollout_buffer.inputs[:, :, -7:].float().numpy()
    view = replace(Game(reflexes="hard").view(0), opponent_reflexes=None)
    is_person = (seen == encode(view, "relative+reflexes")[0][-7:]).all(axis=2)
    assert (is_person == is_person[0]).all()
    assert 20 < is_person[0].sum() < 44


def test_a_past_self_on_a_device_scores_as_it_does_in_numpy():
    observations = np.random.default_rng(1).random((9, 108), np.float32)
    on_a_device = devices._TorchNetwork(new_self(), torch.device("cpu"))
    assert on_a_device.scores(observations) == pytest.approx(
        new_self().scores(observations), rel=1e-3, abs=1e-3
    )
