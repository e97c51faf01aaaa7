import json
import re

import pytest

import speed_env
from speed_agents import evaluate, load
from speed_agents.hosting import load_hosted
from speed_env import InputError, Reflexes
from speed_env.support.saved_reflexes import me_path, write_me
from speed_env.wrappers import ReactionDelay
from speed_play.cli import main
from tests import ROOT, SAMPLES

SAMPLE = SAMPLES / "me-v1.json"
MINE = Reflexes(793, 563, 0.291, "lognormal")


@pytest.fixture
def _fitted():
    me_path().write_bytes(SAMPLE.read_bytes())


def holds_the_word_me(folder):
    files = [path for path in folder.rglob("*") if path.suffix in (".json", ".jsonl", ".csv", ".toml")]
    assert files
    return [path.name for path in files if re.search(r'[@"]me\b', path.read_text())]


@pytest.mark.usefixtures("_fitted")
def test_the_sample_of_version_1_is_read_and_takes_options():
    assert Reflexes.parse("me") == MINE
    assert Reflexes.parse("me,jitter=0,chain=100") == Reflexes(793, 100, 0, "lognormal")


def test_what_is_written_is_the_sample():
    write_me(MINE, games=24, games_needed=0)
    assert json.loads(me_path().read_text()) == json.loads(SAMPLE.read_text())


def test_with_too_few_games_it_says_how_many_more(capsys):
    with pytest.raises(InputError, match="about 10 more games"):
        Reflexes.parse("me")
    write_me(None, games=9, games_needed=1)
    assert main(["play", "--opponent", "champion@me"]) == 2
    assert "about 1 more game against" in capsys.readouterr().err


@pytest.mark.parametrize(
    "change",
    [
        {"format": "other"},
        {"version": "1"},
        {"reflexes": [1]},
        {"reflexes": {"reaction_ms": 1}},
        {"reflexes": None},
    ],
)
def test_a_file_with_wrong_contents_is_named_in_the_error(change):
    me_path().write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    with pytest.raises(InputError, match=r"me\.json is damaged"):
        Reflexes.parse("me")


@pytest.mark.parametrize(
    "data", [b"", b"\xff\x00", b"[" * 50_000, SAMPLE.read_bytes().replace(b"793", b"NaN")], ids=len
)
def test_a_damaged_file_is_an_error_until_the_next_fit_replaces_it(data):
    me_path().write_bytes(data)
    with pytest.raises(InputError, match=r"me\.json"):
        Reflexes.parse("me")
    write_me(MINE, 24, 0)
    assert Reflexes.parse("me") == MINE


def test_a_newer_file_is_neither_read_nor_replaced():
    newer = SAMPLE.read_text().replace('"version": 1', '"version": 2')
    me_path().write_text(newer)
    for use in (lambda: Reflexes.parse("me"), lambda: write_me(MINE, 24, 0)):
        with pytest.raises(InputError, match="upgrade Speed"):
            use()
    assert me_path().read_text() == newer


@pytest.mark.usefixtures("_fitted")
def test_it_is_valid_in_the_envs_and_in_evaluate():
    env = ReactionDelay(speed_env.parallel_env("quick"), "me")
    env.reset(seed=0)
    assert [player.reflexes for player in env.unwrapped.replay().players] == [MINE, MINE]
    assert evaluate("champion", "hard", reflexes="me", games=2).opponent_reflexes == MINE


@pytest.mark.usefixtures("_fitted")
def test_a_players_name_holds_the_numbers_and_never_the_word():
    assert load(" champion@ me ").name == f"champion@{MINE}"
    assert load("hard@me,jitter=0").name == "hard@793ms,chain=563,jitter=0,spread=lognormal"
    assert load("champion@normal").name == "champion@normal"
    bot = ROOT / "examples" / "my_bot.py"
    assert load_hosted(f"{bot}@me").name == f"{bot}@{MINE}"


@pytest.mark.usefixtures("_fitted")
def test_a_saved_replay_holds_the_numbers_and_outlives_the_fit(tmp_path):
    path = tmp_path / "game.json"
    assert main(["watch", "champion@me", "hard", "--text", "--rules", "quick", "--save", str(path)]) == 0
    me_path().unlink()
    assert holds_the_word_me(tmp_path) == []
    assert speed_env.Replay.load(path).players[0].reflexes == MINE


@pytest.mark.usefixtures("_fitted")
@pytest.mark.parametrize("players", [["easy", "hard", "--reflexes", "me"], ["easy@me", "hard"]])
def test_a_tournament_stores_the_numbers(tmp_path, players):
    assert main(["tournament", *players, "--games", "4", "--workers", "1", "--out", str(tmp_path / "t")]) == 0
    assert holds_the_word_me(tmp_path) == []
    assert str(MINE) in (tmp_path / "t" / "players.csv").read_text()
