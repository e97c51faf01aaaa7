import pickle
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speed_agents import Bot, Move, evaluate, from_function, load
from speed_agents.evaluation import pair_interval
from speed_env import InputError, Reflexes, Rules
from speed_env.reflexes import as_stored
from speed_env.user_text import printable
from tests import ROOT, games

EXAMPLE = ROOT / "examples" / "my_bot.py"
SOURCE = """from speed_agents import Bot
class {}(Bot):
    def choose(self, view):
        return view.moves[0]
"""


@pytest.mark.parametrize(
    ("spelling", "reflexes"),
    [
        ("hard", Reflexes(250, 150)),
        ("hard@normal", Reflexes(500)),
        ("easy@400ms", Reflexes(400)),
        (" easy@400ms, chain=150, jitter=0 ", Reflexes(400, 150, 0)),
        ("easy@hard,jitter=0.5,spread=lognormal", Reflexes(250, 150, 0.5, "lognormal")),
        (f"{EXAMPLE}:MyBot", Reflexes(250, 150)),
        (f"{EXAMPLE}@normal", Reflexes(500)),
    ],
)
def test_a_spelling_gives_the_player_its_reflexes(spelling, reflexes):
    assert (load(spelling).name, load(spelling).reflexes) == (spelling.strip(), reflexes)


@pytest.mark.parametrize(
    ("spelling", "message"),
    [
        ("hrad", "unknown player 'hrad' (did you mean 'hard'?); choose from easy, normal, hard"),
        ("", "unknown player ''"),
        ("hard@", "unknown reflexes ''"),
        ("hard@fast", "unknown reflexes 'fast'"),
        ("hard@-5ms", "reaction_ms must be a number from 0 to 60,000"),
        ("examples/missing_bot", "there is no file 'examples/missing_bot'"),
        ("missing.py:MyBot", "there is no file 'missing.py'"),
        (f"{EXAMPLE}:Mybot", "did you mean 'MyBot'"),
        ("x" * 5000, "at most 4,096 characters"),
        (3, "3 is not a player"),
    ],
    ids=range(10),
)
def test_a_bad_spelling_is_explained(spelling, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(spelling)


PIECES = [
    "hard",
    "champion",
    "@",
    "@",
    "400",
    "ms",
    ",",
    "=",
    "chain",
    "jitter",
    "spread",
    ".py",
    ".npz",
    ".zip",
]
PIECES += [":", "/", "~", "\\", "\0", "\ud800", "\n", "\x1b", " ", "-", "1e999", "nan", "²", "٣", "9" * 400]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
def test_any_text_is_a_player_or_a_one_line_error(text):
    try:
        assert load(text).name == text.strip()
    except InputError as error:
        assert printable(str(error)) == str(error)  # noqa: PT017


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "has no subclass of speed_agents.Bot"),
        ("\n1 / 0", "ZeroDivisionError: division by zero (bot.py, line 2)"),
        ("def f(:", "SyntaxError"),
        ("raise SystemExit", "SystemExit"),
        (SOURCE.format("One") + SOURCE.format("Two"), "several bots (One, Two)"),
        (SOURCE.format("One").replace("choose", "chose"), "One has no choose method"),
        (SOURCE.format("One") + "    def __init__(self, depth): ...", "with no arguments"),
    ],
)
def test_a_broken_bot_file_is_explained(tmp_path, source, message):
    (tmp_path / "bot.py").write_text(source)
    with pytest.raises(InputError, match=re.escape(message)):
        load(tmp_path / "bot.py")


def test_code_that_is_given_no_reflexes_is_as_fast_as_hard():
    class First(Bot):
        def choose(self, view):
            return view.moves[0]

    def function(observations, masks):
        return masks.argmax(axis=1)

    for code in (EXAMPLE, First, First(), function, from_function(function)):
        assert load(code).reflexes == load("hard").reflexes
    assert (
        evaluate(EXAMPLE, games=200, seed=1).wins
        == evaluate(EXAMPLE, reflexes="hard", games=200, seed=1).wins
    )


@pytest.mark.parametrize(
    ("spelling", "stored"),
    [
        ("0.4", "0.4ms"),
        ("2,jitter=0", "2ms,jitter=0"),
        ("hard,lag=0.1", "hard,lag=0.1ms"),
        ("400,chain=.15", "400,chain=.15ms"),
    ],
)
def test_a_time_that_may_be_meant_in_seconds_needs_its_unit_unless_it_was_stored(spelling, stored):
    with pytest.raises(InputError, match=r"needs a unit: write [\d.]+s, or [\d.]+ms"):
        load(f"hard@{spelling}")
    assert as_stored(f"hard@{spelling}") == f"hard@{stored}"
    assert Reflexes.parse(as_stored(spelling)) == load(f"hard@{stored}").reflexes


@pytest.mark.parametrize("spelling", ["1,500ms", "hard,jitter=0.5,lag=100,lag_jitter=0.5", "ann@1.py", "400"])
def test_other_stored_spellings_stay_as_they_are(spelling):
    assert as_stored(spelling) == spelling


def test_a_bot_file_loads_from_a_folder_with_an_at_sign_and_survives_pickling(tmp_path):
    path = tmp_path / "ann@school" / "bot.py"
    path.parent.mkdir()
    path.write_text(SOURCE.format("Mine") + "    reflexes = 'easy'\n", encoding="utf-8-sig", newline="\r\n")
    player = load(f"{path}:Mine")
    assert player.reflexes == Reflexes(250, 150)  # Code cannot set its own.
    assert evaluate(pickle.loads(pickle.dumps(player)), games=20, seed=1) == evaluate(
        player, games=20, seed=1
    )


def test_other_reflexes_take_the_place_of_those_in_the_name():
    assert str(evaluate("hard@400ms", "easy", reflexes="normal", games=2)).startswith("hard (500ms) wins")


def test_each_game_has_a_bot_of_its_own_with_a_seeded_rng():
    made = []

    class Noting(Bot):
        def __init__(self):
            self.luck, self.times = self.rng.random(), []
            made.append(self)

        def choose(self, view):
            self.times.append(view.now_ms)
            return view.moves[0]

    for _ in range(2):
        evaluate(Noting, games=10, seed=1)
    assert len({bot.luck for bot in made}) == 10
    assert [bot.luck for bot in made[:10]] == [bot.luck for bot in made[10:]]
    assert all(bot.times == sorted(set(bot.times)) for bot in made)


def test_a_bot_instance_is_copied_for_each_game():
    class Patient(Bot):
        def __init__(self, waits):
            self.waits = waits

        def choose(self, view):
            self.waits -= 1
            return None if self.waits >= 0 else view.moves[0]

    rates = [evaluate(Patient(waits), reflexes="hard", games=200, seed=1).win_rate for waits in (0, 1000)]
    assert rates[0] > 0.35
    assert rates[1] < 0.1


@pytest.mark.parametrize(
    "nonsense", [3, "left", Move(5, 0), Move(0, -1), (0.0, 1), (True, 0), [0, 0, 0]], ids=repr
)
def test_a_bot_that_returns_nonsense_is_named(nonsense):
    class Confused(Bot):
        def choose(self, view):
            return nonsense

    with pytest.raises(InputError, match=r"Confused\.choose returned .* None or a Move"):
        evaluate(Confused, games=2)


def test_a_function_gets_batches_in_its_encoding():
    shapes = set()

    def lowest(observations, masks):
        shapes.add((observations.shape[1], masks.shape[1], masks.dtype.name, len(masks) > 1))
        return games.lowest_play(masks)

    result = evaluate(from_function(lowest, encoding="relative"), reflexes="hard", games=2000, seed=1)
    assert (108, 5, "bool", True) in shapes
    assert result.win_rate == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda observations, masks: 0, "must have shape"),
        (lambda observations, masks: masks[:, 0] * 1.0, "not of type float64"),
        (lambda observations, masks: masks[:, 0] * 5, "from 0 to 4"),
    ],
)
def test_a_function_that_returns_nonsense_is_refused(function, message):
    with pytest.raises(InputError, match=message):
        evaluate(from_function(function, "relative"), games=4)


def test_an_evaluation_tells_reflexes_games_interval_and_seed():
    result = evaluate("hard", "normal", games=1000, seed=1)
    assert result.wins + result.losses + result.draws == 1000
    assert result.interval[0] < result.win_rate < result.interval[1]
    assert re.fullmatch(
        r"hard \(250ms,chain=150\) wins 9\d\.\d% against normal \(500ms\): "
        r"95% interval 9\d\.\d% to 9\d\.\d%, 1,000 rounds, seed 1",
        str(result),
    )
    random_seed = evaluate("hard", "normal", games=100)
    assert evaluate("hard", "normal", games=100, seed=random_seed.seed) == random_seed


def test_a_game_is_one_round_unless_asked_otherwise():
    lengths = [{}, {"rounds_to_win": 3}, {"rules": Rules()}]
    assert [evaluate("hard", games=2, **options).rules.rounds_to_win for options in lengths] == [1, 3, 2]


def test_an_interval_has_width_even_after_a_clean_sweep():
    low, high = pair_interval(np.array([0, 0, 0, 0, 50]))
    assert (0.9 < low < 0.95, high) == (True, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"games": 101}, "must be even"),
        ({"games": 0}, "games must be a whole number from 2"),
        ({"opponent": object()}, "is not a player"),
        ({"reflexes": "9000ms"}, "hold_limit_ms is 5,000"),
    ],
)
def test_bad_evaluation_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        evaluate("hard", **options)
