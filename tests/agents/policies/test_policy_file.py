import io
import os
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speed_agents import evaluate, load
from speed_agents.evaluation import play_pairs
from speed_agents.policies.policy_file import MAX_BYTES, save_policy
from speed_env import InputError, Reflexes, Rules
from speed_env.reflexes import NAMED
from tests import CHAMPION, SAMPLES

SAMPLE = SAMPLES / "policy-v1.npz"
"""It prefers going up on the right pile, then down on it, then up on the left, then down; never waiting."""


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


def write(**changes):
    with np.load(SAMPLE) as arrays:
        np.savez(
            "p.npz", **{name: each for name, each in (dict(arrays) | changes).items() if each is not None}
        )


def write_member(data, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile("p.npz", "w", compression, compresslevel=1) as archive:
        archive.writestr("weight_0.npy", data)


def header_only(shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return header.getvalue()


def test_a_policy_of_the_first_format_loads_with_its_reflexes_and_plays_as_it_did():
    player = load(SAMPLE)
    assert player.reflexes == Reflexes(400, 200)
    assert load(f"{SAMPLE}@easy").reflexes == Reflexes(900)
    masks = np.array([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0], [1, 0, 0, 0, 0]], bool)
    assert player.policy.actions(np.zeros((3, 108), np.float32), masks).tolist() == [4, 2, 0]


def test_a_policy_plays_the_same_games_after_saving_or_pickling():
    champion = load("champion")
    save_policy(Path("p.npz"), champion.policy, champion.reflexes)
    copies = [champion, load("p.npz"), pickle.loads(pickle.dumps(champion))]
    games = [
        play_pairs(copy, load("hard"), Rules(), 1, range(20)).games.states["now"].tolist() for copy in copies
    ]
    assert games[0] == games[1] == games[2]


def test_a_policy_written_by_hand_in_other_floats_and_orders_loads():
    with np.load(SAMPLE) as arrays:
        weight = np.asfortranarray(np.random.default_rng(1).random(arrays["weight_0"].shape), ">f8")
    write(weight_0=weight, note="mine")
    assert np.allclose(load("p.npz").policy.layers[0][0], weight)


BAD_FILES = {
    "NaN or infinite": lambda: write(bias_1=np.float32([0, 0, np.nan, 0, 0])),
    "layer 1 has weights that are": lambda: write(bias_1=np.full(5, 1e300)),
    "env_version 1 is newer": lambda: write(env_version=1),
    "format_version 2 is newer": lambda: write(format_version=2),
    "it does not say": lambda: np.savez("p.npz", x=np.ones(3)),
    'has no "reflexes"': lambda: write(reflexes=None),
    "unknown reflexes": lambda: write(reflexes="fast"),
    "unknown activation": lambda: write(activation="gelu"),
    "does not suit": lambda: write(encoding="slots"),
    "has no bias_1": lambda: write(bias_1=None),
    "has 5 actions": lambda: write(weight_1=None),
    "the limit is 16,384": lambda: write(weight_1=np.zeros((16_385, 2)), bias_1=np.zeros(16_385)),
    "floating-point": lambda: write(bias_1=np.arange(5)),
    "'bias_1.npy' is no plain array": lambda: write(bias_1=np.array([Trap()], object)),
    "'weight_0.npy' is no plain array": lambda: write_member(header_only((2**20, 2**20))),
    "unpacks to": lambda: write_member(bytes(MAX_BYTES + 1)),
    "other than deflate": lambda: write_member(b"x", zipfile.ZIP_BZIP2),
    "cut off": lambda: Path("p.npz").write_bytes(SAMPLE.read_bytes()[:-30]),
    "it is empty": lambda: Path("p.npz").touch(),
    "no zip archive": lambda: Path("p.npz").write_bytes(pickle.dumps(Trap())),
    "there is no file": lambda: None,
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_policy_file_is_refused_by_name_and_cause_and_runs_no_code(message):
    BAD_FILES[message]()
    with pytest.raises(InputError, match=message) as refusal:
        load("p.npz")
    assert "p.npz" in str(refusal.value)
    assert not Path("sprung").exists()


def test_an_sb3_zip_is_refused_with_the_command_that_converts_it():
    with pytest.raises(InputError, match=r"speed export model\.zip"):
        load("model.zip@hard")


_edits = st.lists(st.tuples(st.integers(0, 10_000), st.binary(max_size=4)), min_size=1, max_size=4)


def edited(data, edits):
    changed = bytearray(data)
    for place, new in edits:
        place %= len(changed) or 1
        changed[place : place + max(1, len(new))] = new
    return bytes(changed)


@settings(max_examples=200)
@given(edits=_edits, member=st.integers(-4, 10))
def test_a_file_with_any_bytes_changed_loads_or_is_refused_in_one_line(tmp_path_factory, edits, member):
    path = tmp_path_factory.getbasetemp() / "edited.npz"
    if member < 0:
        path.write_bytes(edited(SAMPLE.read_bytes(), edits))
    else:  # Inside a member, where the archive's checksums would otherwise catch it.
        with zipfile.ZipFile(SAMPLE) as sample, zipfile.ZipFile(path, "w") as archive:
            for place, name in enumerate(sample.namelist()):
                archive.writestr(name, edited(sample.read(name), edits if place == member else []))
    try:
        assert load(path).policy.scores(np.zeros((1, 108), np.float32)).shape == (1, 5)
    except InputError as error:
        assert "\n" not in str(error)  # noqa: PT017


def test_the_champion_is_small_and_plays_without_torch():
    assert CHAMPION.stat().st_size < 1_000_000
    script = (
        "import sys; sys.modules['torch'] = None; import speed_agents as s; s.evaluate('champion', games=2)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_the_champion_wins_58_percent_against_hard_at_equal_reflexes():
    result = evaluate("champion", "hard", games=20_000, seed=1)
    assert result.reflexes == result.opponent_reflexes
    assert result.interval[0] > 0.58


@pytest.mark.parametrize("bot", NAMED)
def test_the_champion_beats_each_bot_at_that_bots_reflexes(bot):
    rules = "quick" if bot.startswith("quick") else "classic"
    assert evaluate("champion", bot, reflexes=bot, rules=rules, games=2_000, seed=1).interval[0] > 0.55


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(1, wrap=False), Rules(1, same_rank=True)], ids=["match", "no-wrap", "same-rank"]
)
def test_the_champion_beats_hard_under_other_rules_without_sitting_on_its_cards(rules):
    assert evaluate("champion", "hard", rules=rules, games=4_000, seed=1).interval[0] > 0.52
    players = play_pairs(load("champion"), load("hard"), rules, 1, range(200)).games.states["players"]
    assert players["tally"]["forced"].sum() < 0.002 * players["tally"]["landed"].sum()
