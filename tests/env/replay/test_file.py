import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from speed_env import InputError, Reflexes, Replay, Rules
from speed_env.replay import Contestant, Deal
from speed_play.commands.replay import lines_of
from tests import SAMPLES
from tests.damage import damaged_bytes, damaged_json

SAMPLE = SAMPLES / "replay-v1.json"
TEXT = SAMPLE.read_text()
THROWS = json.loads(TEXT)["throws"]


def changed(**fields):
    return json.dumps(json.loads(TEXT) | fields)


def with_throw(index, field, value):
    throws = [list(row) for row in THROWS]
    throws[index][field] = value
    return changed(throws=throws)


def test_the_version_1_sample_is_read_and_written_back_to_the_byte():
    replay = Replay.load(SAMPLE)
    assert (replay.rules, replay.deal, replay.ending) == (Rules.preset("quick"), Deal(seed=7), "won")
    assert replay.players == (
        Contestant("hard", Reflexes(250, 150)),
        Contestant("normal@300ms", Reflexes(300)),
    )
    assert replay.to_json() == TEXT
    assert len(TEXT) < 2_000


@pytest.mark.parametrize(
    "data",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        json.dumps(json.loads(TEXT), indent=4, sort_keys=True).encode(),
        json.dumps(json.loads(TEXT, parse_int=float)).encode(),
        changed(comment="my best game").encode(),
    ],
    ids=["notepad", "powershell", "pretty", "floats", "annotated"],
)
def test_a_replay_that_another_tool_has_saved_again_is_the_same_game(tmp_path, data):
    (tmp_path / "game.json").write_bytes(data)
    assert Replay.load(tmp_path / "game.json") == Replay.load(SAMPLE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        (TEXT[:-40], r"damaged at line 12, column \d+: it ends too soon"),
        (TEXT.replace('"tick_ms":10,', '"tick_ms":10'), "damaged at line 7, column 1"),
        (TEXT.replace('"tick_ms":10,', '"tick_ms":10,"tick_ms":20,'), "'tick_ms' is given twice"),
        ("[" * 100_000, "endless nesting"),
        ("9" * 100_000, "endless number"),
        ('{"pairings": []}', "not a replay"),
        (changed(version=4), "version 4 is newer .* upgrade Speed"),
        (changed(env_version=1), "env_version 1 is newer"),
        (TEXT.replace('"end_ms"', '"end"'), 'it has no "end_ms"'),
        (TEXT.replace('"wrap":true', '"wrap":1'), "rules: wrap must be true or false"),
        (TEXT.replace('"wrap"', '"jokers":2,"wrap"'), "rules: unknown house rule 'jokers'"),
        (TEXT.replace('"seed":7', '"seed":1e19'), "deal.seed must be a whole number"),
        (TEXT.replace('"deck":null', '"deck":[1,2]'), "deal.deck: .* has 2 cards"),
        (TEXT.replace('"300ms"', '"fast"'), r"players\[1\].reflexes: unknown reflexes"),
        (TEXT.replace('"hard"', f'"{"x" * 501}"'), r"players\[0\].name: .* the limit is 500"),
        (changed(throws=[[0, 0, 0, 0, 10]] * 100_001), "throws must be a list of at most 100,000"),
        (changed(throws=[*THROWS[:3], [10, 1]]), r"throws\[3\] is too short"),
        (with_throw(4, 2, 5), r"throws\[4\]\[2\] must be at most 4, not 5"),
        (with_throw(4, 0, THROWS[4][0] + 3), r"throws\[4\] at .* is not on a tick"),
        (with_throw(9, 0, 0), r"throws\[9\] at 0 ms comes before the throw ahead of it"),
        (with_throw(4, 4, THROWS[4][0]), r"throws\[4\] at .* must land on a later tick"),
        (changed(throws=THROWS[:5] + THROWS[4:]), r"throws\[5\] at .* that seat has a card in flight"),
        (
            changed(throws=[*THROWS, [99_000, 0, 0, 0, 99_010]]),
            r"throws\[\d+\] at 99,000 ms is after the game's end",
        ),
        (TEXT.replace('"seed":7', '"seed":8'), r"the first card that does not fit is throws\[0\]"),
        (changed(throws=THROWS[:-3]), "by its throws it was unfinished"),
        (
            changed(winner=1 - json.loads(TEXT)["winner"]),
            "says that the game was won by seat . at .* won by seat",
        ),
    ],
    ids=lambda value: value[:30] if len(value) < 90 else "",
)
def test_a_damaged_or_impossible_replay_is_refused_with_the_place(tmp_path, text, message):
    (tmp_path / "game.json").write_text(text)
    with pytest.raises(InputError, match=rf"game\.json: .*{message}"):
        Replay.load(tmp_path / "game.json")


def test_a_name_from_an_undecodable_file_name_is_kept():
    assert Replay.from_json(TEXT.replace('"hard"', '"b\\udcf6t.py"')).players[0].name == "b\udcf6t.py"


def test_an_oversized_file_is_refused_unread(tmp_path):
    (tmp_path / "game.json").touch()
    os.truncate(tmp_path / "game.json", 2**30)
    with pytest.raises(InputError, match="too large for a replay: the limit is 8,388,608 bytes"):
        Replay.load(tmp_path / "game.json")


@pytest.mark.parametrize(("name", "message"), [("missing.json", "No such file"), (".", "Is a directory")])
def test_a_path_that_is_no_file_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        Replay.load(tmp_path / name)


@settings(max_examples=250, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.one_of(damaged_json(TEXT), damaged_bytes(SAMPLE)))
def test_any_damage_gives_a_whole_replay_or_a_printable_refusal(tmp_path, data):
    (tmp_path / "game.json").write_bytes(data)
    try:
        replay = Replay.load(tmp_path / "game.json")
    except InputError as error:
        lines = [str(error)]
    else:
        assert Replay.from_json(replay.to_json()) == replay
        lines = list(lines_of(replay))
    assert all(line.isprintable() and len(line) < 3_000 for line in lines)
