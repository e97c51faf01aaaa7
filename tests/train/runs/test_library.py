"""Training from Python, on tasks, and from a policy."""

import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import speed_train
from speed_agents import Bot, Player, evaluate, load
from speed_agents.tasks import TASKS
from speed_env import InputError, Reflexes
from speed_train.learning.config import Config
from speed_train.learning.trainer import Trainer
from tests.train.helpers import LATE, SMALL, STAGE, late_policy, refusal, speed, tiny

QUICK = SMALL | {"steps": STAGE, "seed": 1, "quiet": True}
SHAPELESS = {key: value for key, value in QUICK.items() if key != "layers"}


def test_the_function_makes_the_run_that_the_command_makes(capsys):
    run = speed_train.train(**QUICK, out=Path("python"), reflexes=Reflexes(400))
    assert capsys.readouterr() == ("", "")
    assert speed("train", *tiny(reflexes="400ms"), "--out", "command") == 0
    assert Path("command/best.npz").read_bytes() == (run.folder / "best.npz").read_bytes()
    unequal, equal = run.results
    assert evaluate(run.player, games=40, seed=unequal.seed).wins == unequal.wins
    assert (str(run.player.reflexes), str(equal.opponent_reflexes)) == ("400ms", "400ms")
    assert [point["steps"] for point in run.curve] == [STAGE]
    assert run._repr_png_().startswith(b"\x89PNG")
    again = speed_train.train(**run.settings, quiet=True)
    assert (again.folder / "best.npz").read_bytes() == (run.folder / "best.npz").read_bytes()


def test_an_interrupted_run_says_how_to_go_on_and_then_ends_as_an_unbroken_one(monkeypatch):
    settings, train_stage = QUICK | {"steps": 2 * STAGE}, Trainer.train_stage
    with monkeypatch.context() as patch:
        patch.setattr(
            Trainer, "train_stage", lambda self: signal.raise_signal(signal.SIGINT) or train_stage(self)
        )
        with pytest.raises(KeyboardInterrupt, match=r"train\(resume='runs(/|\\\\)hard-1'\)"):
            speed_train.train(**settings)
    resumed, unbroken = speed_train.train(resume=True), speed_train.train(**settings)
    assert (resumed.folder / "best.npz").read_bytes() == (unbroken.folder / "best.npz").read_bytes()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"step": 5}, "did you mean 'steps'"),
        ({"opponent": Bot}, "must be a player's name or file"),
        ({"task": "lag", "reflexes": "hard"}, "leave out either reflexes or the task"),
        ({"task": "lag", "opponent": "easy"}, "leave out either opponent or the task"),
        ({"task": "equal", "house_rules": {"wrap": False}}, "leave out either house_rules"),
        ({"equal_reflexes": True, "opponent": "hard@400ms"}, "leave out the opponent's @"),
        ({"opponent": "league", "league_unknown": 0.1}, r"only relative\+reflexes"),
        ({"league_hard": 0.5}, "league_hard is for the league"),
        ({"opponent": Player("hard", load("expert").policy, "hard")}, "names another policy"),
        ({"init": "champion@900ms"}, "init takes no @"),
        ({"init": "hard"}, "init needs a network"),
        ({"init": "champion", "layers": [8]}, "init has layers"),
        ({"init": "champion", "task": "memory"}, "relative-memory lacks"),
        ({"resume": True, "overwrite": True}, "not both"),
    ],
    ids=str,
)
def test_a_mistake_is_named_before_anything_is_written(settings, message):
    with pytest.raises(InputError, match=message):
        speed_train.train(**settings)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["lag", "any-reflexes"])
def test_a_task_is_trained_and_measured_at_its_own_reflexes(name):
    assert speed("train", *tiny(task=name)) == 0
    spellings, folder = (
        [str(Reflexes.parse(each)) for each in TASKS[name].spellings],
        Path("runs", f"{name}-1"),
    )
    (result,) = json.loads((folder / "result.json").read_text())["results"]
    assert result["reflexes"] == result["opponent_reflexes"] == (spellings if spellings[1:] else spellings[0])
    player = load(folder / "best.npz")
    assert (str(player.reflexes), player.policy.encoding.name) == (spellings[0], TASKS[name].encoding)
    assert evaluate(player, reflexes=spellings, games=40, seed=result["seed"]).wins == result["wins"]
    assert speed("train", "--resume", folder, "--task", name) == 0


def moves_of(player):
    env = speed_train.make_vec_env(256, encoding=player.policy.encoding.name, seed=1)
    return player.policy.actions(env.reset(), env.action_masks())


def last_policy(run):
    return load(max(run.folder.glob("checkpoints/*.npz")))


@pytest.mark.parametrize("more", [{}, {"task": "any-reflexes"}], ids=str)
def test_a_run_starts_as_the_policy_that_it_is_given_even_with_more_inputs(more):
    run = speed_train.train(**SHAPELESS, init="champion", learning_rate=1e-9, **more)
    assert (run.settings["layers"], run.settings["symmetric"]) == ((112, 64, 48), True)
    assert np.mean(moves_of(last_policy(run)) == moves_of(load("champion"))) > 0.98
    assert [point["steps"] for point in run.curve] == [0, STAGE]


def test_a_run_starts_from_a_network_of_another_make_and_resumes_without_its_file(capsys):
    torch.manual_seed(1)
    network = nn.Sequential(nn.Linear(108, 12), nn.Tanh(), nn.Linear(12, 5))
    path = speed_train.export(network, "mine", encoding="relative", reflexes="hard")
    assert "not symmetric" in refusal(capsys, "train", "--init", path, "--symmetric")
    run = speed_train.train(**SHAPELESS, init=path, learning_rate=1e-9)
    assert np.mean(moves_of(last_policy(run)) == moves_of(load(path))) > 0.98
    assert "would be overwritten" in refusal(
        capsys, "train", "--init", run.folder / "best.npz", "--out", run.folder, "--overwrite"
    )
    path.unlink()
    assert speed_train.train(resume=run.folder).results[0].wins == run.results[0].wins


def test_a_runs_player_can_be_the_next_runs_start_and_opponent():
    first = speed_train.train(**QUICK, reflexes="400ms")
    brisk = {"rules": "quick", "house_rules": {"hold_limit_ms": 600}}  # Untrained, both mostly wait.
    second = speed_train.train(**QUICK, **brisk, init=first.player, opponent=first.player)
    assert second.settings["opponent"] == (str(first.folder / "best.npz"),)
    assert second.settings["reflexes"] == "400ms"
    assert (
        Config().changed({"opponent": first.player, "equal_reflexes": True}).opponent
        == second.settings["opponent"]
    )
    assert Config().changed({"opponent": load("hard@400ms")}).opponent == ("hard@400ms",)
    shutil.copy(second.folder / "best.npz", first.folder)
    with pytest.raises(InputError, match="now names another policy"):
        speed_train.train(**QUICK, init=first.player)


def test_a_resumed_run_refuses_another_out_but_wins_over_that_of_a_config_file(run):
    with pytest.raises(InputError, match="leave out --out"):
        speed_train.train(resume=run, out="elsewhere")
    Path("mine.toml").write_text("out = 'elsewhere'")
    assert speed_train.train("mine.toml", resume=run, quiet=True).folder == run
    assert not Path("elsewhere").exists()


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ({}, LATE),
        ({"opponent": "easy"}, LATE),
        ({"opponent": "league"}, LATE),
        ({"reflexes": "400ms"}, "400ms"),
        ({"config": "mine.toml"}, "300ms"),
        ({"task": "any-reflexes"}, "250ms,chain=150"),
    ],
    ids=str,
)
def test_a_run_keeps_the_reflexes_of_its_init_unless_others_are_stated(stated, expected):
    Path("mine.toml").write_text("reflexes = '300ms'")
    run = speed_train.train(**SHAPELESS | {"steps": 1}, init=late_policy(), **stated)
    assert (str(run.player.reflexes), run.player.policy.encoding.name) == (expected, "relative+reflexes")


def test_the_command_keeps_the_lag_of_its_init_and_says_so(capsys):
    assert speed("train", *tiny(layers=None, steps=1, init=late_policy()), "--out", "run") == 0
    assert str(load("run").reflexes) == LATE
    assert (
        f"The learner ({LATE}; relative+reflexes encoding) starts from {late_policy().absolute()} "
        "and plays hard (250ms,chain=150) under classic rules"
    ) in capsys.readouterr().err


@pytest.mark.parametrize(
    "given", [{"reflexes": "hard"}, {"encoding": "slots"}, {"equal_reflexes": False}], ids=str
)
def test_a_tasks_env_refuses_even_the_usual_value_of_a_setting(given):
    with pytest.raises(InputError, match="does not take"):
        speed_train.make_vec_env(2, task="lag", **given)
