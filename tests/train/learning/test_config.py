import codecs
import dataclasses
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speed_env import InputError, Reflexes
from speed_env.support.saved_reflexes import write_me
from speed_train.learning.config import KEYS, Config
from speed_train.learning.config_file import MAX_CONFIG_BYTES, parse_settings, read_settings, to_toml
from speed_train.learning.plan import Plan
from tests import CHAMPION, ROOT, SAMPLES
from tests.train.helpers import refusal

TEXT = '# é\nopponent = ["hard", "easy@400ms"]\nsteps = 2e6\n\n[house_rules]\nwrap = false\n'
DOCS = ROOT / "docs" / "training.md"


def read(data):
    Path("config.toml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return Config().changed(read_settings(Path("config.toml")))


def test_a_config_reads_back_as_it_was_written():
    config = Plan.of(read(TEXT)).config
    assert (config.steps, config.round_rules.wrap, config.opponent) == (
        2_000_000,
        False,
        ("hard", "easy@400ms"),
    )
    assert read(to_toml(config)) == config


@pytest.mark.parametrize(
    "saved",
    [codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n").encode(), TEXT.encode("utf-16"), TEXT.replace("\n", "\r")],
    ids=["bom-crlf", "utf-16", "cr"],
)
def test_a_config_saved_on_another_system_reads_the_same(saved):
    assert read(saved) == read(TEXT)


def test_the_stored_configs_still_read():
    assert read((SAMPLES / "run-v1" / "config.toml").read_bytes()).league_size == 2
    assert read(CHAMPION.with_suffix(".toml").read_bytes()).seed is not None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lerning_rate = 0.1", "did you mean 'learning_rate'"),
        ("learning-rate = 0.1", "did you mean 'learning_rate'"),
        ("gamma = 1.5", "gamma must be a number from 0 to 1, not 1.5"),
        ("learning_rate = nan", "learning_rate must be a number"),
        ("steps = true", "steps must be a whole number"),
        ("steps = 1\nminutes = 1", "steps or minutes, not both"),
        ("opponent = 'hrad'", "did you mean 'hard'"),
        ("opponent = []", "opponent takes 1 to 64 values"),
        ("opponent = ['hard', 'hard']", "listed twice"),
        ("opponent = 'league@easy'", "--reflexes"),
        ("reflexes = 400", 'such as "400ms"'),
        ("layers = [30]", "multiples of 4"),
        ("layers = [4096, 4096]", "the limit is 1,048,576"),
        ("n_envs = 65536\nn_steps = 4096", "the limit is 4,194,304"),
        ("n_envs = 5\nn_steps = 1\nbatch_size = 2", "a last batch of one"),
        ("games = 101", "try 102"),
        ("[house_rules]\nwarp = false", "did you mean 'wrap'"),
        ("[house_rules]\nrounds_to_win = 2", "single rounds"),
        ("version = 3", "version 3 is newer"),
        ("steps = ", "not valid TOML"),
        ("seed = 1\nsteps =\xa01", r"'steps =\xa01'"),
        (r'out = "C:\Users\me"', "Windows path in single quotes"),
        ("\n", "is empty"),
        ("a = " + "[" * 5_000, "not valid TOML"),
        ("#" * (MAX_CONFIG_BYTES + 1), "too large"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_config_is_refused_in_one_line_before_anything_is_written(text, message, capsys):
    Path("bad.toml").write_text(text, encoding="utf-8")
    assert message in refusal(capsys, "train", "--config", "bad.toml")
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--steps many", "steps must be a whole number from 1"),
        ("--minutes -1", "minutes must be a number"),
        ("--device gpu", "cpu, auto, cuda"),
        ("--device cuda:99", "finds no device cuda:99"),
        ("--reflexes 9000ms", "below the longest delay of the learner"),
        ("--house-rules wrap", "as in wrap=false"),
        ("--opponent missing.npz", "there is no file"),
        ("--config missing.toml", "cannot read the config"),
        ("--resume", "is unfinished"),
        ("--resume nowhere", "no run to resume"),
    ],
)
def test_a_bad_flag_is_refused_in_one_line_before_anything_is_written(flags, message, capsys):
    assert message in refusal(capsys, "train", *flags.split())
    assert not list(Path().iterdir())


def test_the_learner_takes_its_first_opponents_reflexes_unless_told_otherwise():
    assert Plan.of(Config(opponent=("easy", "hard"))).config.learners_reflexes == [Reflexes(900)]
    assert Plan.of(Config(opponent=("league", "easy"))).config.learners_reflexes == [Reflexes.parse("hard")]
    assert Plan.of(Config(opponent=("easy",), reflexes="normal")).config.learners_reflexes == [Reflexes(500)]


def test_a_config_stores_what_means_the_same_from_another_folder_and_on_another_day(tmp_path):
    write_me(Reflexes(612), games=10, games_needed=0)
    config = Config(opponent=("bots/a.py:A@me",), reflexes="me")
    assert config.opponent == (f"{tmp_path / 'bots' / 'a.py'}:A@612ms",)
    assert config.reflexes == "612ms"


def test_the_manual_lists_every_setting():
    assert set(KEYS) <= set(re.findall(r"`(\w+)`", DOCS.read_text(encoding="utf-8")))


_scalars = st.booleans() | st.integers() | st.floats() | st.text(max_size=12) | st.dates()
_words = st.sampled_from(["hard", "league", "a.npz", "1e999ms", "@", "~x/\0.py", "wrap", "name", "cuda:1"])
_values = st.recursive(
    _scalars | _words, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_words, inner, max_size=2)
)


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from(KEYS), _values, max_size=2))
def test_any_values_give_a_config_that_can_be_stored_or_a_one_line_error(values):
    try:
        config = dataclasses.replace(Config(), **values)
    except InputError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        assert Config().changed(parse_settings(to_toml(config), "stored")) == config
