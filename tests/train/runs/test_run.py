import csv
import json
import re
import shutil
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from speed_agents import evaluate, load
from speed_agents.policies.search import SearchAhead
from speed_env.support.files import locked
from speed_train.learning.player_files import files_of
from speed_train.learning.trainer import Trainer
from tests import CHAMPION, ROOT, SAMPLES
from tests.train.helpers import STAGE, contents, late_policy, old_folder, refusal, speed, tiny

EXAMPLE_BOT = ROOT / "examples" / "my_bot.py"


def state(folder):
    """All that a checkpoint holds, but for the clock."""
    with np.load(Path(folder, "checkpoint.npz")) as arrays:
        return {name: arrays[name].tobytes() for name in arrays if name not in ("seconds", "curve")}


def results(folder):
    return json.loads(Path(folder, "result.json").read_text())["results"]


def rewrite(path, **changes):
    with np.load(path) as arrays:
        changed = {name: array for name, array in (dict(arrays) | changes).items() if array is not None}
    np.savez(path, **changed)


def test_a_run_folder_has_its_config_versions_policies_logs_and_curve(league_run):
    assert "learning_rate" in (league_run / "config.toml").read_text()
    assert json.loads((league_run / "versions.json").read_text())["torch"]
    assert [str(load(path).reflexes) for path in league_run.glob("checkpoints/*")] == ["250ms,chain=150"] * 4
    stages = [STAGE, 2 * STAGE, 3 * STAGE, 4 * STAGE]
    with (league_run / "curve.csv").open() as file:
        assert [int(row["steps"]) for row in csv.DictReader(file)] == stages
    logs = EventAccumulator(str(league_run / "tensorboard")).Reload()
    assert [event.step for event in logs.Scalars("eval/win_rate")] == stages
    rates = [event.value for event in logs.Scalars("train/learning_rate")]
    assert rates == sorted(set(rates), reverse=True)
    with Image.open(league_run / "curve.png") as picture:
        assert picture.width > 600


def test_the_reported_result_is_what_best_npz_scores_on_the_reported_seed(league_run):
    (result,) = results(league_run)
    again = evaluate(league_run / "best.npz", "hard", games=result["games"], seed=result["seed"])
    assert (again.wins, list(again.interval)) == (result["wins"], result["interval"])


def test_a_run_takes_a_new_folder_and_ends_with_its_result_and_the_command_to_play(capsys):
    Path("runs/hard-1").mkdir(parents=True)
    Path("mine.toml").write_text("minutes = 100\nreflexes = '300ms'\ngamma = 0.5")
    assert speed("train", "--config", "mine.toml", *tiny(gamma=0.9)) == 0
    printed = capsys.readouterr()
    unequal, equal, command = printed.out.splitlines()
    assert "(300ms) wins" in unequal
    assert "against hard (250ms,chain=150): 95% interval" in unequal
    assert "against hard (300ms): 95% interval" in equal
    assert command.endswith(f"bin/speed play --opponent {Path('runs/hard-2/best.npz')}")
    assert "100% wins" in printed.err
    assert "gamma = 0.9\n" in Path("runs/hard-2/config.toml").read_text()


def test_minutes_end_a_run_against_several_opponents_of_any_kind():
    flags = tiny(steps=None, minutes=0.001, n_steps=8, rules="quick")
    assert speed("train", *flags, "--out", "run", "--opponent", "champion", EXAMPLE_BOT) == 0
    assert [(Path(result["opponent"]).name, result["opponent_reflexes"]) for result in results("run")] == [
        ("champion", "250ms,chain=150"),
        ("my_bot.py", "250ms,chain=150"),
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGKILL")
def test_a_killed_run_resumes_to_the_very_state_of_an_unbroken_one(league_run):
    # The child stops for good in its third stage, so that the kill always finds work left to do.
    script = (
        "import sys, time; from speed_play.cli import main\n"
        "from speed_train.learning.trainer import Trainer\n"
        "learn = Trainer._learn\n"
        "Trainer._learn = lambda self: (learn(self), self.stages == 3 and time.sleep(600))[0]\n"
        "main(sys.argv[1:])"
    )
    with subprocess.Popen([sys.executable, "-c", script, "train", *tiny(league=True)]) as child:
        try:
            while len(list(Path().glob("runs/*/checkpoints/*.npz"))) < 2:
                assert child.poll() is None
                time.sleep(0.02)
        finally:
            child.kill()
    assert not Path("runs/league-1/result.json").exists()
    assert speed("train", "--resume") == 0
    assert state("runs/league-1") == state(league_run)
    assert Path("runs/league-1/best.npz").read_bytes() == (league_run / "best.npz").read_bytes()


@pytest.mark.parametrize(("presses", "stages_saved"), [(1, 2), (2, 1)])
def test_ctrl_c_saves_the_stage_a_second_one_does_not_wait_and_either_resumes(
    presses, stages_saved, league_run, monkeypatch, capsys
):
    learn = Trainer._learn

    def interrupted(trainer):
        for _ in range(presses if trainer.stages == 1 else 0):
            signal.raise_signal(signal.SIGINT)
        return learn(trainer)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_learn", interrupted)
        assert speed("train", *tiny(league=True), "--out", "run") == 130
    assert "speed train --resume run" in capsys.readouterr().err
    assert np.frombuffer(state("run")["stages"], np.int64) == stages_saved
    assert load("run/best.npz").policy.is_ours
    assert speed("train", *tiny(league=True), "--out", "run", "--resume") == 0
    assert state("run") == state(league_run)


@pytest.mark.parametrize("sample", ["run-v1", "run-v2"])
def test_a_run_of_the_first_format_resumes(sample):
    shutil.copytree(SAMPLES / sample, "old")
    assert speed("train", "--resume", "old") == 0
    assert json.loads(Path("old/result.json").read_text())["steps"] == 4 * STAGE


@pytest.mark.parametrize(
    ("sample", "command", "expected"),
    [
        ("run-v2-bot", "train --resume old", "500ms"),
        ("run-v2-bot", "train --opponent my_bot.py --seed 1 --out old --resume", "500ms"),
        ("run-v2-bot", "exploit my_bot.py --resume old", "500ms"),
        ("run-v2-bot", "train --config old/config.toml --steps 1 --out old --overwrite", "500ms"),
        ("run-v3", "train --resume old", "250ms,chain=150"),
    ],
)
def test_a_stored_run_against_code_keeps_the_reflexes_that_it_had(sample, command, expected):
    old_folder(sample)
    for _ in range(2):  # The second time it is finished, and its checkpoint is of today's version.
        assert speed(*command.split()) == 0
        (result,) = results("old")
        assert result["reflexes"] == result["opponent_reflexes"] == expected
    with Path("my_bot.py").open("a") as bot:
        bot.write("\n")
    assert speed("train", "--resume", "old") == 2


def test_an_old_run_is_not_resumed_with_its_opponent_at_other_reflexes(capsys):
    old_folder("run-v2-bot")
    assert "keeps its settings" in refusal(capsys, "train", "--resume", "old", "--opponent", "my_bot.py@hard")


def test_a_run_is_not_resumed_once_a_file_of_a_league_member_has_changed_and_none_is_run(capsys):
    Path("taste.py").write_text("FAVOURITE = 0")
    Path("bot.py").write_text(
        "import taste; from speed_agents import Bot\n"
        "class First(Bot):\n    def choose(self, view): return view.moves[taste.FAVOURITE]"
    )
    flags = tiny(steps=1, n_steps=8, opponent="league")
    assert speed("train", *flags, "--opponent", "bot.py", late_policy(), "--out", "run") == 0
    before = contents("run")
    for name in ("bot.py", "taste.py", "late.npz"):
        file, original = Path(name).absolute(), Path(name).read_bytes()
        file.write_text("open('ran', 'w')")
        assert f"{file} has changed since this run began: put it back" in refusal(
            capsys, "train", "--resume", "run"
        )
        file.unlink()
        assert f"{file} has gone" in refusal(capsys, "train", "--resume", "run")
        file.write_bytes(original)
    assert not Path("ran").exists()
    assert contents("run") == before
    assert speed("train", "--resume", "run") == 0
    Path("taste.py").write_text("FAVOURITE = 0  # The first.")
    assert f"delete {Path('run/hashes.json')}" in refusal(capsys, "train", "--resume", "run")
    Path("run/hashes.json").unlink()
    assert speed("train", "--resume", "run") == 0


def test_a_programs_files_are_its_folder_without_the_runs_in_it(run):
    Path("bot/lib").mkdir(parents=True)
    Path("bot/bot.toml").write_text("command = ['node', 'lib/bot.js']")
    Path("bot/lib/bot.js").touch()
    shutil.copytree(run, "bot/runs/bot-1")
    assert set(files_of("bot")) == {Path("bot/bot.toml"), Path("bot/lib/bot.js")}
    Path("bot/bot.toml").write_text("bot = 'runs/bot-1/best.npz'")
    assert set(files_of("bot")) == {
        Path("bot", name) for name in ("bot.toml", "lib/bot.js", "runs/bot-1/best.npz")
    }


def test_a_run_is_replaced_only_when_asked_and_the_users_own_files_stay(run, capsys):
    (run / "notes.txt").write_text("mine")
    before = contents(run)
    assert "--resume" in refusal(capsys, "train", "--out", run)
    assert "would be overwritten" in refusal(
        capsys, "train", "--out", run, "--overwrite", "--opponent", run / "best.npz"
    )
    assert "finds no device" in refusal(capsys, "train", "--out", run, "--overwrite", "--device", "cuda:99")
    assert "gamma is 1.0, not 0.5" in refusal(capsys, "train", "--resume", run, "--gamma", 0.5)
    with locked(run, "training"):
        assert "another process" in refusal(capsys, "train", *tiny(), "--out", run, "--overwrite")
    assert contents(run) == before
    assert speed("train", *tiny(), "--out", run, "--overwrite") == 0
    assert len(list(run.glob("checkpoints/*"))) == 1
    assert (run / "notes.txt").read_text() == "mine"


def test_a_folder_that_is_no_run_is_never_cleared(capsys):
    Path("project/checkpoints").mkdir(parents=True)
    Path("project/versions.json").write_text("{}")
    assert "is no run" in refusal(capsys, "train", "--out", "project", "--overwrite")
    assert Path("project/checkpoints").is_dir()


DAMAGE = {
    "cut off": lambda path: path.write_bytes(path.read_bytes()[:5_000]),
    "is missing": Path.unlink,
    "not a checkpoint": lambda path: shutil.copy(CHAMPION, path),
    "seed is 2, not 1": lambda path: rewrite(
        path, config=path.with_name("config.toml").read_text().replace("seed = 1", "seed = 2")
    ),
    "env_version 1 is newer": lambda path: rewrite(path, env_version=1),
    "NaN": lambda path: rewrite(path, **{"exp_avg/value_net.bias": np.float32([np.nan])}),
    "no league/1/bias_0": lambda path: rewrite(path, **{"league/1/bias_0": None}),
    "steps must be": lambda path: rewrite(path, steps=-1),
    "curve[0] must be a list": lambda path: rewrite(path, curve=np.zeros(6)),
    'has no "best/steps"': lambda path: rewrite(path, **{"best/steps": None}),
    "1 win rates for 5 opponents": lambda path: rewrite(path, **{"league/win_rates": [0.5]}),
    "no plain array": lambda path: rewrite(path, curve=np.array([print], object)),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_bad_checkpoint_is_refused_in_one_line_and_no_file_is_harmed(message, run, capsys):
    DAMAGE[message](run / "checkpoint.npz")
    before = contents(run)
    assert message in refusal(capsys, "train", "--resume", run)
    assert contents(run) == before


def test_exploit_trains_against_the_player_at_equal_reflexes_and_reports_the_gap(capsys):
    assert speed("exploit", "champion@easy", *tiny(reflexes="normal")) == 0
    (result,) = results("runs/exploit-champion-1")
    assert result["reflexes"] == result["opponent_reflexes"] == "500ms"
    assert f"best.npz (500ms) wins {result['win_rate']:.1%}" in capsys.readouterr().out
    assert "name the player" in refusal(capsys, "exploit")
    assert "no player" in refusal(capsys, "exploit", "league")


def test_exploit_reports_a_shipped_player_that_does_better_than_a_short_run(capsys):
    assert speed("exploit", "easy@hard", *tiny(steps=1, n_steps=8, games=500)) == 0
    out = capsys.readouterr().out
    *others, trained = (float(rate) for rate in re.findall(r"wins ([\d.]+)% against", out))
    assert (shipped := max(others)) > trained + 5
    assert re.search(rf"best response found is (champion|search|expert)\S*: \+{shipped - 50:.1f} points", out)


def test_exploit_starts_from_the_best_champion_and_plays_ahead_under_the_rule():
    flags = tiny(steps=1, n_steps=8, games=600, layers=None, house_rules="play_ahead=true")
    with mock.patch.object(SearchAhead, "worlds", 1):
        assert speed("exploit", "hard", *flags, "--out", "run") == 0
    settings = tomllib.loads(Path("run/config.toml").read_text())
    assert (settings["init"], settings["encoding"]) == ("champion-3", "ahead")


@pytest.mark.parametrize("more", [{}, {"init": "late.npz", "layers": None}], ids=str)
def test_exploit_meets_code_at_hard_whatever_policy_it_starts_from(more):
    late_policy()
    assert speed("exploit", EXAMPLE_BOT, *tiny(steps=1, n_steps=8, **more), "--out", "run") == 0
    (result,) = results("run")
    assert result["reflexes"] == result["opponent_reflexes"] == "250ms,chain=150"


def test_without_the_extra_help_works_and_each_command_names_the_install_command():
    script = (
        "import contextlib, sys; sys.modules['torch'] = None\n"
        "import speed_train; from speed_play.cli import main\n"
        "for command in (['train'], ['sweep'], ['exploit', 'hard'], ['export', 'a.zip']):\n"
        "    with contextlib.suppress(SystemExit): main([command[0], '--help'])\n"
        "    assert main(command) == 2"
    )
    Path("a.zip").touch()
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.count("usage: speed") == 4
    lines = done.stderr.splitlines()
    assert len(lines) == 4
    assert all("-m pip install" in line and "[train]" in line for line in lines)
    assert [path.name for path in Path().iterdir()] == ["a.zip"]


@pytest.mark.parametrize("encoding", ["relative+reflexes", "relative-memory"])
def test_a_run_under_lag_leaves_a_policy_that_has_its_lag_and_encoding(encoding, capsys):
    assert speed("train", *tiny(reflexes="hard,lag=100,lag_jitter=1", encoding=encoding), "--out", "run") == 0
    player = load("run/best.npz")
    assert (str(player.reflexes), player.policy.encoding.name) == (
        "250ms,chain=150,lag=100,lag_jitter=1",
        encoding,
    )
    assert "against hard (250ms,chain=150,lag=100,lag_jitter=1)" in capsys.readouterr().out
    assert speed("export", "run/model.zip") == 0
    assert load("run/model.npz").reflexes == player.reflexes
