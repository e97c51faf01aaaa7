import copy
import functools
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv, AutoresetMode

from speed_agents import Bot, from_function
from speed_agents.vector_env import SpeedVectorEnv
from speed_env import InputError, StateError
from tests import ROOT, games, posix_only

EXAMPLE = ROOT / "examples" / "my_bot.py"
ID = "speed_agents:Speed-v0"


class Random(Bot):
    def choose(self, view):
        return self.rng.choice([None, *view.moves])


def finish(env, info):
    outcomes = []
    while not outcomes or not outcomes[-1][2]:
        outcomes.append(env.step(games.lowest_play(info["action_mask"])))
        info = outcomes[-1][4]
    return outcomes


def run(vector, steps, seed=1):
    _, info = vector.reset(seed=seed)
    outcomes = []
    for _ in range(steps):
        outcomes.append(vector.step(games.lowest_play(info["action_mask"])))
        info = outcomes[-1][4]
    return outcomes


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options", [{}, {"encoding": "relative", "opponent": Random, "rules": "quick"}], ids=str
)
def test_gymnasiums_check_env_passes(options, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    check_env(gymnasium.make(ID, **options).unwrapped)


@pytest.mark.filterwarnings("error", "ignore:.*different from the unwrapped version")
def test_gymnasiums_check_env_passes_through_its_wrappers():
    check_env(gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make(ID)), skip_render_check=True)


def test_every_step_is_a_choice_and_the_elapsed_times_add_up():
    env = gymnasium.make(ID)
    _, info = env.reset(seed=1)
    opening_ms = env.unwrapped.view().now_ms
    assert np.array_equal(env.unwrapped.action_masks(), info["action_mask"])
    *steps, last = finish(env, info)
    assert all(step[4]["action_mask"].sum() > 1 and step[1] == 0 for step in steps)
    replay = env.unwrapped.replay()
    assert opening_ms + sum(step[4]["elapsed_ms"] for step in (*steps, last)) == replay.timeline().end_ms
    assert last[1] == last[4]["result"] == 1 - 2 * replay.winner


def test_a_learner_that_waits_is_asked_again_and_its_episode_ends():
    env = gymnasium.make(ID, rules="quick", opponent="hard@1000ms,jitter=0")
    env.reset(seed=0, options={"deck": games.TWO_RUNS})
    assert env.step(0)[4]["elapsed_ms"] == 100
    while not (outcome := env.step(0))[2]:
        pass
    assert outcome[1] == -1


def test_a_game_that_ends_before_the_learners_first_choice_is_reported_on_its_first_step():
    env, vector = gymnasium.make(ID, rules="quick"), gymnasium.make_vec(ID, 2, rules="quick")
    assert env.reset(options={"deck": games.DEAD_TABLE})[1]["action_mask"].sum() == 1
    assert env.step(0)[1:3] == (0, True)
    vector.reset(options={"deck": games.DEAD_TABLE})
    assert vector.step(np.zeros(2, int))[2].all()


@pytest.mark.parametrize("seed", range(20))
def test_shaping_adds_the_lead_to_the_result(seed):
    env = gymnasium.make(ID, rules="quick", shaping=0.5)
    outcomes = finish(env, env.reset(seed=seed)[1])
    view = env.unwrapped.view()
    lead = view.opponent_cards_left - view.cards_left
    assert sum(outcome[1] for outcome in outcomes) == np.sign(lead) + 0.5 * lead


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("opponent", ["normal", "champion", Random, EXAMPLE], ids=range(4))
def test_the_env_can_be_copied_and_pickled_in_mid_game(opponent, clone):
    env = gymnasium.make(ID, opponent=opponent, rules="quick")
    _, info = env.reset(seed=3)
    for _ in range(3):
        info = env.step(games.lowest_play(info["action_mask"]))[4]
    gymnasium.make(ID, opponent=opponent)
    twin = clone(clone(env))
    np.testing.assert_equal(finish(twin, info), finish(env, info))
    assert twin.unwrapped.replay() == env.unwrapped.replay()


def test_mistakes_leave_the_game_as_it_was():
    env = gymnasium.make(ID, rules="quick").unwrapped
    with pytest.raises(StateError, match=r"call reset\(\) before step"):
        env.step(0)
    _, info = env.reset(seed=4)
    before = env.view()
    for bad in (11, -1, 0.0, None, [0]):
        with pytest.raises(InputError, match="the action must be a whole number from 0 to 10"):
            env.step(bad)
    with pytest.raises(InputError, match="deck"):
        env.reset(seed=5, options={"deck": [1]})
    with pytest.raises(InputError, match="seed"):
        env.reset(seed=-1)
    assert env.view() == before
    finish(env, info)
    with pytest.raises(StateError, match="has ended"):
        env.step(0)


def test_after_an_opponent_fails_the_env_asks_for_a_reset():
    failing = []
    opponent = from_function(lambda _, masks: games.lowest_play(masks) + 99 * len(failing))
    vector = gymnasium.make_vec(ID, 8, opponent=opponent)
    vector.reset(seed=0)
    failing.append(True)
    with pytest.raises(
        InputError, match="the actions that <lambda> returned must be whole numbers from 0 to 10"
    ):
        [vector.step(np.ones(8, int)) for _ in range(50)]
    with pytest.raises(StateError, match="opponent failed"):
        vector.step(np.zeros(8, int))
    failing.clear()
    assert len(run(vector, 5)) == 5


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("opponent", ["normal", Random])
@pytest.mark.parametrize("limit", [None, 1, 22])
def test_the_vector_env_steps_as_gymnasiums_own_does(opponent, mode, limit):
    options = {"opponent": opponent, "rules": "quick", "shaping": 0.5, "max_episode_steps": limit}
    ours = gymnasium.make_vec(ID, 3, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **options)
    native, looped = (
        run(each, 100, [7, 2**63, 7]) + run(each, 30, [None, 5, None]) for each in (ours, theirs)
    )
    assert any(outcome[2].any() for outcome in native) == (limit != 1)
    assert any(outcome[3].any() for outcome in native) == (limit is not None)
    for one, other in zip(native, looped, strict=True):
        np.testing.assert_equal(one[:4], other[:4])
        for key in ("action_mask", "result", "is_success", "_is_success", "final_obs"):
            np.testing.assert_equal(list(one[4].get(key, [])), list(other[4].get(key, [])))
        wins = [each[4].get("final_info", {}).get("is_success", np.zeros(3, bool)) for each in (one, other)]
        np.testing.assert_equal(*wins)


def test_the_vector_env_gets_and_sets_attributes_as_gymnasiums_own_does():
    options = {"encoding": "relative+reflexes", "equal_reflexes": True, "rules": "quick"}
    ours, theirs = (gymnasium.make_vec(ID, 3, mode, **options) for mode in (None, "sync"))
    for reflexes in (["easy", "hard,lag=50", "easy"], "400ms"):
        for each in (ours, theirs):
            each.set_attr("reflexes", reflexes)
        np.testing.assert_equal(*(run(each, 40, range(3))[-1][0] for each in (ours, theirs)))
        for name in ("reflexes", "rules", "opponent", "action_masks", "action_space", "render_mode"):
            np.testing.assert_equal(ours.get_attr(name), theirs.get_attr(name))
    with pytest.raises(InputError, match="one for each of the 3 games, not 2"):
        ours.set_attr("reflexes", ["easy", "hard"])
    with pytest.raises(InputError, match="a seed for each of the 3 games, not 2"):
        ours.reset(seed=[1, 2])
    with pytest.raises(AttributeError, match="not 'rules'"):
        ours.set_attr("rules", "classic")
    with pytest.raises(InputError, match="a task fixes the game"):
        gymnasium.make_vec("SpeedEqual-v0", 2, max_episode_steps=5).set_attr("reflexes", ["easy", "hard"])


@pytest.mark.parametrize("name", ["NormalizeObservation", "FlattenObservation", "NormalizeReward"])
def test_gymnasiums_vector_wrappers_take_the_default_vector_env(name):
    vector = getattr(gymnasium.wrappers.vector, name)(gymnasium.make_vec(ID, 4, rules="quick"))
    outcomes = run(vector, 60)
    assert any(outcome[2].any() for outcome in outcomes)
    assert np.array_equal(vector.unwrapped.call("action_masks"), outcomes[-1][4]["action_mask"])


def test_make_vec_gives_the_compiled_batch():
    vector = gymnasium.make_vec(ID, num_envs=16, rules="quick", autoreset_mode="SameStep")
    assert isinstance(vector, SpeedVectorEnv)
    assert vector.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    observations, rewards, ended, _, info = next(step for step in run(vector, 100) if step[2].any())
    game = ended.argmax()
    assert vector.observation_space.contains(observations)
    assert info["final_obs"][game][:2].min() == 0 < observations[game, :2].min()
    assert np.array_equal(info["final_info"]["result"], rewards)
    with pytest.raises(InputError, match=r"shape \(16,\), not \(16, 1\)"):
        vector.step(np.zeros((16, 1), int))


@pytest.mark.parametrize("opponent", ["normal", Random])
def test_the_vector_env_repeats_at_any_size_on_any_threads(opponent):
    small = run(gymnasium.make_vec(ID, 3, opponent=opponent, rules="quick"), 100)
    large = run(gymnasium.make_vec(ID, 20, opponent=opponent, rules="quick", threads=3), 100)
    assert sum(outcome[2].sum() for outcome in small) >= 6
    for one, other in zip(small, large, strict=True):
        np.testing.assert_equal(
            [*one[:4], one[4]["elapsed_ms"]], [part[:3] for part in (*other[:4], other[4]["elapsed_ms"])]
        )


def test_gymnasiums_vector_wrappers_read_the_infos():
    wrappers = gymnasium.wrappers.vector
    vector = wrappers.DictInfoToList(
        wrappers.RecordEpisodeStatistics(gymnasium.make_vec(ID, 4, rules="quick"))
    )
    _, infos = vector.reset(seed=0)
    while not any("episode" in info for info in infos):
        _, rewards, *_, infos = vector.step(
            np.array([games.lowest_play(info["action_mask"]) for info in infos])
        )
    assert [info.get("episode", {"r": 0})["r"] for info in infos] == rewards.tolist()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("context", [pytest.param("fork", marks=posix_only("Windows has no fork")), "spawn"])
def test_the_env_runs_in_subprocesses_after_threads_were_used(context):
    run(gymnasium.make_vec(ID, 8, threads=2), 2)
    vector = AsyncVectorEnv([functools.partial(gymnasium.make, ID)] * 2, context=context)
    try:
        assert np.array_equal(run(vector, 10)[-1][0], run(gymnasium.make_vec(ID, 2, "sync"), 10)[-1][0])
    finally:
        vector.close()
