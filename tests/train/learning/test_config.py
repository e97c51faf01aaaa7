import codecs
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speed_env import InputError, Reflexes
from speed_env.support.saved_reflexes import write_me
from speed_train.learning.config import TYPES, Config
from speed_train.learning.config_file import (
    MAX_CONFIG_BYTES,
    laid_over,
    parse_settings,
    read_settings,
    to_toml,
)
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
        ("gamma = 1.5", "bad.toml: gamma must be at most 1.0, not 1.5"),
        ("learning_rate = nan", "learning_rate must be a finite number"),
        ("steps = true", "steps must be a whole number"),
        ("steps = 1\nminutes = 1", "steps or minutes, not both"),
        ("opponent = 'hrad'", "did you mean 'hard'"),
        ("opponent = []", "opponent must be a list of at least 1"),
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
        ("version = 4", "version 4 is newer"),
        ("rules = 'quik'", "did you mean 'quick'"),
        ("layers = [8, '8']", "layers[1] must be a whole number, not '8'"),
        ("symmetric = 1", "symmetric must be true or false"),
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
        ("--steps many", "steps must be a whole number, not 'many'"),
        ("--minutes -1", "minutes must be at least 0.001"),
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
    assert Plan.of(Config(opponent=("easy",), reflexes=("normal",))).config.learners_reflexes == [
        Reflexes(500)
    ]


def test_a_config_stores_what_means_the_same_from_another_folder_and_on_another_day(tmp_path):
    write_me(Reflexes(612), games=10, games_needed=0)
    config = Config().changed({"opponent": "bots/a.py:A@me", "reflexes": "me"})
    assert config.opponent == (f"{tmp_path / 'bots' / 'a.py'}:A@612ms",)
    assert config.reflexes == ("612ms",)


def test_settings_may_come_from_numpy_and_are_stored_as_plain_values():
    given = {"seed": np.int64(3), "steps": np.float64(2e6), "gamma": 1, "symmetric": np.False_}
    stored = Config().changed(given).settings()
    assert [repr(stored[key]) for key in given] == ["3", "2000000", "1.0", "False"]


@pytest.mark.parametrize(("version", "expected"), [("version = 2", "500ms"), ("", "250ms,chain=150")])
def test_code_keeps_500_ms_in_an_old_config_and_else_plays_at_hard(version, expected):
    shutil.copy(ROOT / "examples" / "my_bot.py", ".")
    shutil.copy(CHAMPION, "net.npz")
    for folder, file in (("code", "my_bot.py"), ("net", "net.npz")):
        Path(folder).mkdir()
        shutil.copy(file, folder)
        Path(folder, "bot.toml").write_text(f"bot = '{file}'")
    plan = Plan.of(read(f"{version}\nopponent = ['my_bot.py', 'code', 'net', 'my_bot.py@1s', 'easy']"))
    others = ["250ms,chain=150", "1000ms", "900ms"]
    assert [str(each.reflexes) for each in plan.opponents] == [expected, expected, *others]
    assert plan.config.reflexes == (expected,)


def test_a_flag_for_equal_reflexes_wins_over_those_of_the_files_opponents():
    given = laid_over(SAMPLES / "run-v2-bot" / "config.toml", {"equal_reflexes": True}, None)
    assert Config().changed(given).opponent == (str(Path("my_bot.py").absolute()),)


def test_the_manual_lists_every_setting():
    assert set(TYPES) <= set(re.findall(r"`(\w+)`", DOCS.read_text(encoding="utf-8")))


_scalars = st.booleans() | st.integers() | st.floats() | st.text(max_size=12) | st.dates()
_words = st.sampled_from(["hard", "league", "a.npz", "1e999ms", "@", "~x/\0.py", "wrap", "name", "cuda:1"])
_values = st.recursive(
    _scalars | _words, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_words, inner, max_size=2)
)


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from([*TYPES]), _values, max_size=2))
def test_any_values_give_a_config_that_can_be_stored_or_a_one_line_error(values):
    try:
        config = Config().changed(values)
    except InputError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        assert Config().changed(parse_settings(to_toml(config), "stored")) == config
