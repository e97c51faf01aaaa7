from collections import Counter

import numpy as np
import pytest

from speed_agents import load
from speed_agents.driver import loop
from speed_agents.policies.network import Network
from speed_train.learning.league import DRAWS, Opponents
from tests.train.helpers import plan


def opponents_of(**settings):
    made = plan(n_envs=64, **settings)
    return Opponents(made.config, made.opponents, made.reflexes)


def new_self():
    champion = load("champion").policy
    return Network(champion.layers, champion.encoding)


def seated(batch):
    """Each table's learner and opponent."""
    numbers = batch.driver.seated_games["next_lineup"]["players"]
    return [(batch.driver.players[learner], batch.driver.players[other]) for learner, other in numbers]


def test_listed_opponents_share_the_tables_and_keep_their_own_reflexes():
    batch = opponents_of(opponent=["easy", "hard@300ms"], reflexes="400ms").seat(1)
    pairs = Counter((str(learner.reflexes), str(other.reflexes)) for learner, other in seated(batch))
    assert pairs == {("400ms", "900ms"): 32, ("400ms", "300ms"): 32}


def test_league_games_are_at_equal_reflexes_and_a_share_of_them_at_other_ones():
    league = opponents_of(opponent="league", league_reflexes=["easy", "normal"], league_variety=0.25)
    pairs = seated(league.seat(1))
    assert all(learner.reflexes == other.reflexes for learner, other in pairs)
    assert Counter(learner.reflexes.reaction_ms for learner, _ in pairs) == {250: 48, 500: 8, 900: 8}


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
