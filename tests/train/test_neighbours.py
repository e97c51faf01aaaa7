"""Other libraries' recorders and adapters, on our envs."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
from stable_baselines3.common.vec_env import VecVideoRecorder

import speed_env
from speed_agents.tasks import TASKS
from speed_env import InputError
from speed_env.wrappers import DictObservation, ReactionDelay, SkipIdle, to_aec
from speed_train import make_vec_env


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_minari_records_a_task_and_makes_its_env_again(task, monkeypatch, tmp_path):
    minari = pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env, has_ended = (
        minari.DataCollector(gymnasium.make(f"speed_agents:{task.env_id}"), record_infos=True),
        False,
    )
    _, info = env.reset(seed=1)
    while not has_ended:
        _, _, has_ended, _, info = env.step(info["action_mask"][1:].argmax() + 1)
    with pytest.warns(UserWarning, match="None"):  # It asks for an author, and more.
        env.create_dataset("speed/first-v0")
    dataset = minari.load_dataset("speed/first-v0")
    (episode,), again = dataset, dataset.recover_environment()
    observations = [again.reset(seed=1)[0], *(again.step(action)[0] for action in episode.actions)]
    assert np.array_equal(observations, episode.observations)
    assert episode.infos["result"][-1] == episode.rewards.sum() != 0


def test_the_video_recorder_films_the_first_games_of_the_vec_env():
    editor = pytest.importorskip("moviepy.video.io.VideoFileClip")
    env = VecVideoRecorder(
        make_vec_env(64, task="lag", render_mode="rgb_array"), "videos", lambda step: step == 0, 3
    )
    env.reset()
    for _ in range(4):
        env.step(env.unwrapped.action_masks()[:, 1:].argmax(axis=1) + 1)
    env.close()
    with editor.VideoFileClip(str(next(Path("videos").glob("*.mp4")))) as film:
        first, *_, last = film.iter_frames()
    assert first.std() > 10
    assert np.abs(first.astype(int) - last).max() > 100


def test_the_vec_env_plays_a_task_as_gymnasiums_does_and_takes_no_other_game_with_it():
    ours, theirs = make_vec_env(4, task="any-reflexes", seed=1), gymnasium.make_vec("SpeedAnyReflexes-v0", 4)
    assert np.array_equal(ours.reset(), theirs.reset(seed=1)[0])
    with pytest.raises(InputError, match="does not take opponent"):
        make_vec_env(4, "easy", task="lag")
    with pytest.raises(InputError, match="a task fixes the game"):
        ours.set_attr("reflexes", "0ms")


@pytest.mark.parametrize("form", [lambda env: env, DictObservation, to_aec], ids=["parallel", "dict", "aec"])
def test_torchrl_plays_the_pettingzoo_env_by_its_masks(form):
    envs = pytest.importorskip("torchrl.envs")
    env = form(SkipIdle(ReactionDelay(speed_env.parallel_env("quick"), "hard")))
    adapted = envs.PettingZooWrapper(env, use_mask=True, return_state=True, seed=1)
    envs.check_env_specs(adapted)
    assert adapted.rollout(5_000)["next", "done"][-1]
    assert env.replay().ending == "won"
    assert all(event.kind != "misplay" for event in env.replay().timeline().events)
