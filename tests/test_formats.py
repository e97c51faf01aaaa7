"""Every stored format can grow: old files open after a new field or version, and newer ones are refused."""

import dataclasses
import json
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from speed_agents import load
from speed_agents.policies import onnx_file, policy_file
from speed_agents.policy import split_spelling
from speed_agents.tournament.stored import schedule_file
from speed_env import InputError, Reflexes, Replay
from speed_env.replay import file as replay_file
from speed_env.support import saved_reflexes
from speed_env.support.files import data_folder
from speed_env.support.formats import Format, NewerError
from speed_play.storage import database
from speed_play.storage.opponents import short_name
from speed_play.storage.records import Records
from speed_train.learning import config_file as config
from speed_train.runs import checkpoint
from speed_train.runs.run_folder import RunFolder
from speed_train.sweep.folder import SweepFolder
from tests import SAMPLES
from tests.agents.helpers import holds, refusal, speed
from tests.processes import copy_packages, edit, python


@pytest.fixture(autouse=True)
def _samples_at_hand():
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    shutil.copy("me-v1.json", saved_reflexes.me_path())
    with closing(sqlite3.connect(data_folder() / database.FILE_NAME)) as connection:
        connection.executescript(Path("records-v1.sql").read_text())


def resume(command, folder, *options):
    ran = speed(command, "--resume", folder, *options)
    assert ran.status == 0, ran.err
    assert "damaged" not in ran.err
    return ran.out


def resume_tournament():
    results = resume("tournament", "tournament-v3", "--workers", 1, "--json")
    assert (
        Path("tournament-v3/games.jsonl").read_bytes() == (SAMPLES / "tournament-v3/games.jsonl").read_bytes()
    )
    return results


def resume_run():
    shutil.rmtree("run-v1")
    shutil.copytree(SAMPLES / "run-v1", "run-v1")
    return resume("train", "run-v1")


FORMATS = {
    "replay": (replay_file, "FORMAT", lambda: Replay.load("replay-v1.json")),
    "policy": (policy_file, "FORMAT", lambda: load("policy-v1.npz").policy.layers[0][0].tolist()),
    "onnx": (onnx_file, "FORMAT", lambda: load("policy-v1.onnx").reflexes),
    "me": (saved_reflexes, "FORMAT", lambda: Reflexes.parse("me")),
    "tournament": (schedule_file, "FORMAT", resume_tournament),
    "records": (database, "FORMAT", lambda: Records(data_folder(), pytest.fail).games()),
    "config": (config, "FORMAT", lambda: config.read_settings(Path("run-v1/config.toml"))),
    "checkpoint": (checkpoint, "FORMAT", resume_run),
    "run": (RunFolder, "format", lambda: RunFolder(Path("run-v1")).resumed_config({})),
    "sweep": (SweepFolder, "format", lambda: SweepFolder(Path("sweep-v1")).resumed_config({})),
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_sample_opens_the_same_through_the_upgrades_of_later_versions(name, monkeypatch):
    (owner, attribute, open_sample), upgraded = FORMATS[name], []
    today, present = open_sample(), getattr(owner, attribute)
    steps = {
        step: lambda _, step=step: upgraded.append(step) for step in (present.version, present.version + 2)
    }
    later = dataclasses.replace(present, version=present.version + 3, upgrades={**present.upgrades, **steps})
    monkeypatch.setattr(owner, attribute, later)
    assert open_sample() == today
    assert upgraded[:2] == list(steps)
    assert open_sample() == today


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([], 'not a thing: it does not say "format": "speed-thing"'),
        ({"format": "speed-other"}, "it has the format 'speed-other'"),
        ({"format": "speed-thing", "env_version": 0}, "version must be a whole number"),
        ({"format": "speed-thing", "version": 3, "env_version": 0}, r"version 3 is newer .* \(2\): upgrade"),
        ({"format": "speed-thing", "version": 1, "env_version": 1}, "env_version 1 is newer"),
    ],
)
def test_a_header_that_is_foreign_damaged_or_newer_is_refused(content, message):
    with pytest.raises(NewerError if "newer" in message else InputError, match=message):
        Format("speed-thing", "thing", 2).read(content)


def test_stored_files_open_after_fields_are_added_to_the_dataclasses():
    copy_packages(Path())
    last_rule = '    dead_table: Literal["stocks", "draw"] = "stocks"\n'
    edit(Path("speed_env/rules.py"), last_rule, last_rule + "    jokers: int = 0\n")
    edit(Path("speed_env/engine/state.py"), "    misplays: Int\n", "    misplays: Int\n    sneezes: Int\n")
    script = """
import speed_env
from speed_play.cli import main
assert speed_env.Replay.load("replay-v1.json").rules.jokers == 0
for _ in range(2):
    assert main(["tournament", "--resume", "tournament-v1", "--workers", "1"]) == 0
"""
    quiet = "import contextlib, sys\nwith contextlib.redirect_stderr(sys.stdout): exec(sys.argv[1])"
    printed = python("-c", quiet, script, NUMBA_DISABLE_JIT="1")
    assert printed.count("Resuming after 60,000 of 60,000 games") == 2
    results = json.loads(Path("tournament-v1/results.json").read_text())
    released = json.loads((SAMPLES / "tournament-v1" / "results.json").read_text())
    assert results["rules"]["jokers"] == 0
    assert holds(results, {key: released[key] for key in ("players", "pairings")})


def replace_in(name, pattern, text):
    changed, count = re.subn(pattern, text, Path(name).read_text(), count=1)
    assert count
    Path(name).write_text(changed)


@pytest.mark.parametrize("me", ["me", " me ,jitter=0"])
def test_stored_results_never_take_on_the_readers_own_reflexes(me):
    for name in ("replay-v1.json", "tournament-v1/tournament.json"):
        replace_in(name, r'("reflexes": ?)"[^"]*"', rf'\1"{me}"')
    np.savez("policy-v1.npz", **{**np.load("policy-v1.npz"), "reflexes": me})
    resume_run()
    with zipfile.ZipFile("run-v1/model.zip") as model, zipfile.ZipFile("me.zip", "w") as changed:
        changed.writestr("data", json.dumps(json.loads(model.read("data")) | {"speed_reflexes": me}))
        changed.writestr("policy.pth", model.read("policy.pth"))
    replace_in("run-v1/config.toml", r"(?m)^reflexes = .*", f'reflexes = "{me}"')
    replace_in("sweep-v1/config.toml", r"(?m)^opponent = .*", f'opponent = ["hard@{me}"]')
    for command in (
        ("replay", "replay-v1.json", "--text"),
        ("tournament", "--resume", "tournament-v1"),
        ("watch", "policy-v1.npz", "hard", "--text"),
        ("export", "me.zip"),
        ("train", "--resume", "run-v1"),
        ("sweep", "--resume", "sweep-v1"),
    ):
        assert "a stored result needs numbers" in refusal(*command)


def test_settings_that_a_user_writes_may_say_me():
    Path("mine.toml").write_text('reflexes = "me"\nopponent = "hard@me"')
    mine = Reflexes.parse("me")
    settings = config.read_settings(Path("mine.toml"))
    assert settings == {"reflexes": (str(mine),), "opponent": (f"hard@{mine}",)}


def test_stored_times_without_a_unit_are_still_milliseconds():
    tiny = Reflexes(250, chain_ms=0.5)
    replace_in("replay-v1.json", r'("reflexes": ?)"[^"]*"', r'\1"250ms,chain=0.5"')
    assert tiny in [
        player.reflexes for player in replay_file.contents_of(Path("replay-v1.json").read_text()).players
    ]
    np.savez("policy-v1.npz", **{**np.load("policy-v1.npz"), "reflexes": "250ms,chain=0.5"})
    assert load("policy-v1.npz").reflexes == tiny
    replace_in("run-v1/config.toml", r"(?m)^opponent = .*", 'opponent = ["hard@250ms,chain=0.5"]')
    assert load(*RunFolder(Path("run-v1")).resumed_config({}).opponent).reflexes == tiny
    assert load(*config.read_settings(Path("run-v1/config.toml"))["opponent"]).reflexes == tiny
    assert (split_spelling("hard@250,chain=0.5"), short_name("hard@250,chain=0.5")) == (
        ("hard", tiny),
        "Hard",
    )


def test_a_tournament_that_stored_a_time_without_its_unit_keeps_its_games():
    folder = Path("tournament-v3-tiny-lag")
    games, results = (folder / "games.jsonl").read_bytes(), json.loads((folder / "results.json").read_text())
    resumed = json.loads(resume("tournament", folder, "--workers", 1, "--json"))
    assert (folder / "games.jsonl").read_bytes() == games
    assert resumed["pairings"][0]["pair_scores"] == results["pairings"][0]["pair_scores"]
