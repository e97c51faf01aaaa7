import csv
import pickle
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speed_agents import evaluate
from speed_env import InputError
from speed_train.commands import sweep
from speed_train.sweep.cells import Cell, jobs_for, train_cell
from speed_train.sweep.folder import Grid, Summary
from tests import SAMPLES
from tests.train.helpers import LATE, contents, late_policy, old_folder, plan, refusal, speed, tiny

FLAGS = [*tiny(seed=None, n_steps=32, steps=512), "--delays", "500ms", "100", "--seeds", "1,2"]


def rows(path):
    with Path(path).open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    assert speed("sweep", *FLAGS, "--workers", 1, "--out", folder) == 0
    return folder


@pytest.fixture
def trained(monkeypatch):
    """The cells that were trained in this process."""
    cells = []
    monkeypatch.setattr(sweep, "train_cell", lambda job: cells.append(job.cell) or train_cell(job))
    return cells


def test_a_sweep_has_a_row_and_a_policy_for_each_cell_and_a_mean_for_each_delay(swept):
    cells = rows(swept / "results.csv")
    assert [(row["delay_ms"], row["seed"], row["reflexes"]) for row in cells] == [
        ("100", "1", "100ms,chain=60"),
        ("100", "2", "100ms,chain=60"),
        ("500", "1", "500ms,chain=300"),
        ("500", "2", "500ms,chain=300"),
    ]
    again = evaluate(swept / "cells/100ms-seed2.npz", games=40, seed=int(cells[1]["evaluation_seed"]))
    assert again.wins == int(cells[1]["wins"])
    fast, slow = (float(row["win_rate"]) for row in rows(swept / "summary.csv"))
    assert fast == pytest.approx((float(cells[0]["win_rate"]) + float(cells[1]["win_rate"])) / 2)
    assert fast > slow
    assert (swept / "sweep.png").read_bytes().startswith(b"\x89PNG")


def test_the_interval_across_seeds_is_students():
    assert Summary.of(250, 0, [0.5, 0.6, 0.55])[2:5] == pytest.approx((0.55, 0.4258, 0.6742), abs=1e-4)


def test_an_interrupted_sweep_resumes_without_training_a_cell_twice(swept, trained, monkeypatch, capsys):
    counted = sweep.train_cell

    def interrupted(job):
        if len(trained) == 3:
            raise KeyboardInterrupt
        return counted(job)

    with monkeypatch.context() as patch:
        patch.setattr(sweep, "train_cell", interrupted)
        assert speed("sweep", *FLAGS, "--workers", 1) == 130
    assert "speed sweep --resume" in capsys.readouterr().err
    assert len(rows("sweeps/hard-1/results.csv")) == 3
    assert speed("sweep", "--resume", "--workers", 1) == 0
    assert len(trained) == len(set(trained)) == 4
    assert contents("sweeps/hard-1") == contents(swept)


def test_a_sweep_of_the_first_format_resumes_and_takes_another_delay(trained, capsys):
    shutil.copytree(SAMPLES / "sweep-v1", "old")
    assert speed("sweep", "--resume", "old", "--delays", 300, "--workers", 1) == 0
    assert trained == [Cell(300, 0, 1)]
    assert [(row["delay_ms"], row["low"]) for row in rows("old/summary.csv")] == [("250", ""), ("300", "")]
    assert "one seed, so no interval" in capsys.readouterr().out


def test_a_sweep_of_version_2_resumes_with_its_lags(trained):
    shutil.copytree(SAMPLES / "sweep-v2", "old")
    assert speed("sweep", "--resume", "old", "--seeds", 2, "--workers", 1) == 0
    assert trained == [Cell(250, 100, 2)]
    assert [(row["lag_ms"], row["seeds"]) for row in rows("old/summary.csv")] == [("100", "2")]


@pytest.mark.parametrize(
    ("sample", "reflexes", "opponents"),
    [("sweep-v2-bot", "250ms", "500ms"), ("sweep-v3", "250ms,chain=150", "250ms,chain=150")],
)
def test_an_extended_sweep_against_code_keeps_the_reflexes_that_it_had(sample, reflexes, opponents, capsys):
    old_folder(sample)
    assert speed("sweep", "--opponent", "my_bot.py", "--seeds", 1, 2, "--workers", 1, "--resume", "old") == 0
    cells = rows("old/results.csv")
    assert [(row["reflexes"], row["opponent_reflexes"]) for row in cells] == [(reflexes, opponents)] * 2
    Path("my_bot.py").write_text("")
    assert "my_bot.py has changed since this sweep" in refusal(capsys, "sweep", "--resume", "old")


def test_a_sweep_keeps_the_lag_of_its_init_and_is_not_extended_from_another_policy(capsys):
    flags = tiny(seed=None, n_steps=32, steps=512, layers=None, init=late_policy())
    assert speed("sweep", *flags, "--delays", 250, "--seeds", 1, "--workers", 1, "--out", "late") == 0
    assert [(row["reflexes"], row["lag_ms"]) for row in rows("late/results.csv")] == [(LATE, "100")]
    shutil.copy("late/cells/250ms-lag100-seed1.npz", "late.npz")
    assert "late.npz has changed" in refusal(capsys, "sweep", "--resume", "late", "--seeds", 2)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("grid.json", '{"delays": [], "seeds": [1]}', "grid.json: delays must be a list of at least 1"),
        ("cells/250ms-seed1.json", '{"delay_ms": 250}', 'has no "seed": delete it to train the cell again'),
        ("hashes.json", '{"opponents": {}}', 'hashes.json: it has no "init"'),
    ],
)
def test_a_damaged_file_of_a_sweep_is_named_with_its_field(file, content, message, capsys):
    (old_folder("sweep-v3") / file).write_text(content)
    assert message in refusal(capsys, "sweep", "--resume", "old", "--workers", 1)


def test_a_cluster_that_runs_cells_on_threads_gives_the_same_sweep(swept):
    distributed = pytest.importorskip("distributed")
    where = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **where) as cluster:
        assert speed("sweep", *FLAGS, "--scheduler", cluster.scheduler_address, "--out", "remote") == 0
    assert contents("remote") == contents(swept)


def test_a_remote_job_carries_its_opponents_files():
    Path("bots").mkdir()
    Path("bots/sweep_taste.py").write_text("FAVOURITE = -1")
    Path("bots/last.py").write_text(
        "from speed_agents import Bot\nfrom sweep_taste import FAVOURITE\n"
        "class Last(Bot):\n    def choose(self, view): return view.moves[FAVOURITE]"
    )
    sent = pickle.dumps(*jobs_for([Cell(200, 0, 1)], plan(opponent="bots/last.py:Last@300ms", steps=1), True))
    shutil.rmtree("bots")
    result = train_cell(pickle.loads(sent)).result
    assert (str(result.reflexes), str(result.opponent_reflexes), result.games) == ("200ms", "300ms", 40)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--delays fast", "the delay must be a number"),
        ("--lags 0.1", "the lag 0.1 needs a unit"),
        ("--delays 100 9000", "hold_limit_ms"),
        ("--seeds -1", "seeds[0] must be at least 0"),
        ("--opponent league", "one opponent"),
        ("--workers 0", "workers must be"),
        ("--resume nowhere", "no sweep to resume"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_work(flags, message, capsys):
    assert message in refusal(capsys, "sweep", *flags.split())
    assert not list(Path().iterdir())


_words = st.lists(
    st.from_regex(r"[0-9]{1,4}(ms)?", fullmatch=True) | st.text("019,.-ems", max_size=7), max_size=3
)


@settings(max_examples=100)
@given(_words, _words)
def test_any_words_give_a_sorted_grid_or_a_one_line_error(delays, lags):
    try:
        grid = Grid.of(sweep._times("it", delays, 10), sweep._times("it", lags, 1), [1])
    except InputError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        assert grid.delays == sorted(set(grid.delays))
        assert Grid.of(**dict(grid)) == grid


def test_a_sweep_is_not_overwritten_changed_or_mixed_with_another_cells_result(swept, capsys):
    shutil.copytree(swept, "copy")
    shutil.copy("copy/cells/100ms-seed1.json", "copy/cells/100ms-seed2.json")
    before = contents("copy")
    assert "already holds a sweep" in refusal(capsys, "sweep", "--out", "copy")
    assert "is no run" in refusal(capsys, "train", "--out", "copy", "--overwrite")
    assert "keeps its settings" in refusal(capsys, "sweep", "--resume", "copy", "--steps", 9)
    assert "not the result of that cell" in refusal(capsys, "sweep", "--resume", "copy", "--workers", 1)
    assert contents("copy") == before


def test_a_sweep_varies_the_lag_at_the_learners_own_reaction_and_can_gain_lags_later(trained):
    flags = [*tiny(seed=None, n_steps=32, steps=512), "--seeds", 1, "--workers", 1, "--out", "lags"]
    assert speed("sweep", *flags, "--reflexes", "hard,lag=9,lag_jitter=1", "--lags", "0", "100ms") == 0
    assert speed("sweep", "--resume", "lags", "--lags", 50, "--workers", 1) == 0
    assert trained == [Cell(250, lag, 1) for lag in (0, 100, 50)]
    assert [
        (row["lag_ms"], row["reflexes"], row["opponent_reflexes"]) for row in rows("lags/results.csv")
    ] == [
        (str(lag), "250ms,chain=150" + f",lag={lag},lag_jitter=1" * bool(lag), "250ms,chain=150")
        for lag in (0, 50, 100)
    ]
    assert [row["lag_ms"] for row in rows("lags/summary.csv")] == ["0", "50", "100"]
    assert Path("lags/cells/250ms-lag50-seed1.npz").exists()


def test_with_equal_reflexes_the_opponent_has_each_cells_lag_too():
    flags = [
        *tiny(seed=None, n_steps=32, steps=512, layers=None),
        "--seeds",
        1,
        "--workers",
        1,
        "--out",
        "lags",
    ]
    assert speed("sweep", *flags, "--lags", 100, "--equal-reflexes", "--init", "champion") == 0
    (row,) = rows("lags/results.csv")
    assert row["reflexes"] == row["opponent_reflexes"] == "250ms,chain=150,lag=100"
    assert int(row["wins"]) > 12
