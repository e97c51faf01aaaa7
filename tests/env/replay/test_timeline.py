import dataclasses
import random

import gymnasium
import pytest
from hypothesis import given, settings

import speed_env
from speed_agents import Bot, load
from speed_agents.driver.live import LiveMatch
from speed_env import InputError, Replay
from speed_env.wrappers import ObservationDelay, ReactionDelay, SkipIdle
from tests.games import AGENTS, lowest_play, seeds, settings_of_games


def saved_and_read(replay):
    read = Replay.from_json(replay.to_json())
    assert read == replay
    return read.timeline()


@settings(max_examples=15)
@given(settings_of_games, seeds)
def test_an_envs_game_plays_back_with_every_view_that_its_seats_had(setting, seed):
    rules, both_reflexes, tick_ms = setting
    env = ReactionDelay(speed_env.parallel_env(rules, tick_ms), dict(zip(AGENTS, both_reflexes, strict=True)))
    _, infos = env.reset(seed=seed)
    rng, views = random.Random(seed), []
    while env.agents and len(views) < 800:
        views.append([env.view(agent) for agent in AGENTS])
        actions = {agent: lowest_play(infos[agent]["action_mask"]) for agent in AGENTS}
        *_, infos = env.step(
            actions if rng.random() < 0.9 else {agent: rng.randrange(11) for agent in AGENTS}
        )
    timeline = saved_and_read(env.replay())
    assert (timeline.replay.ending == "unfinished") == bool(env.agents)
    assert [[timeline.view_at(first.now_ms, seat) for seat in (0, 1)] for first, _ in views] == views


@pytest.mark.parametrize("episodes", [1, 3])
def test_a_later_episode_under_all_the_wrappers_plays_back(episodes):
    env = SkipIdle(ObservationDelay(ReactionDelay(speed_env.parallel_env(), "hard"), 100))
    for episode in range(episodes):
        _, infos = env.reset(seed=None if episode else 4)
        while env.agents:
            _, rewards, _, _, infos = env.step(
                {agent: lowest_play(infos[agent]["action_mask"]) for agent in AGENTS}
            )
    replay = saved_and_read(env.replay()).replay
    assert (replay.ending, rewards[AGENTS[replay.winner]]) == ("won", 1)


def test_a_gymnasium_episode_plays_back():
    env = gymnasium.make("speed_agents:Speed-v0", opponent="normal", reflexes="hard")
    _, info = env.reset(seed=2)
    ended = False
    while not ended:
        _, reward, ended, _, info = env.step(lowest_play(info["action_mask"]))
    assert saved_and_read(env.unwrapped.replay()).replay.winner == (reward < 0)


@pytest.mark.parametrize("seed", range(4))
def test_a_persons_game_with_a_change_of_level_plays_back_event_for_event(seed):
    match, rng = LiveMatch([None, load("normal")], seed=seed), random.Random(seed)
    events, tables = [], []
    while match.table.phase != "over":
        moves = match.table.seats[0].moves
        if rng.random() < 0.3:
            match.play(0, rng.choice(moves) if moves and rng.random() < 0.9 else (rng.randrange(5), 0))
        if len(tables) == 50:
            match.set_player(1, load("hard"))
        tables.append(match.table)
        events += match.advance_to(match.now_ms + 130)
    timeline = saved_and_read(match.replay())
    assert sorted(timeline.events, key=repr) == sorted(events, key=repr)
    assert [timeline.table_at(table.now_ms) for table in tables] == tables


class Quitter(Bot):
    def choose(self, view):
        if view.cards_left < 15:
            raise RuntimeError
        return view.moves[0]


def test_a_forfeit_plays_back_to_the_same_last_table():
    match = LiveMatch([load(Quitter), load("normal")], seed=1, patience_s=None)
    events = match.advance_to(10**6)
    match.close()
    timeline = saved_and_read(match.replay())
    assert (timeline.replay.ending, timeline.events[-1]) == ("forfeit", events[-1])
    assert timeline.table_at(10**6) == match.table


def test_a_game_that_has_only_been_dealt_is_a_replay_too():
    timeline = saved_and_read(LiveMatch([None, None], seed=1).replay())
    assert [event.kind for event in timeline.events] == ["deal"]
    assert timeline.table_at(-5) == timeline.table_at(99)


@pytest.mark.parametrize("change", [{"tick_ms": 0}, {"end_ms": 10**12}, {"ending": "forfeit", "winner": 7}])
def test_a_replay_built_in_python_is_checked_before_compiled_code_sees_it(change):
    with pytest.raises(InputError):
        dataclasses.replace(LiveMatch([None, None], seed=1).replay(), **change).timeline()
