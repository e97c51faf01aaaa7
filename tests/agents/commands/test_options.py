import argparse
import importlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from speed_agents import evaluate
from speed_agents.commands.options import count, mebibytes, seconds
from speed_env import Replay, Rules
from speed_play.cli import COMMANDS, parse_command
from tests.agents.helpers import by_name, speed, tournament, write_bot


@given(st.integers(0, 10**18), st.sampled_from(["{}", "{:,}", "{:_}", " {} "]))
def test_a_count_is_read_exactly_however_it_is_grouped(number, form):
    assert count(form.format(number)) == number


@pytest.mark.parametrize("text", ["1,00", "1.000", "2.5", "1e-1", "1e999999999", "nan", "ten", ""])
def test_a_count_that_could_be_misread_is_refused(text):
    with pytest.raises(argparse.ArgumentTypeError, match="no whole number"):
        count(text)


def test_a_timeout_may_have_a_unit():
    assert [seconds(text) for text in ("1.5", "1.5s", "1,500 MS")] == [1.5] * 3


def test_a_size_may_have_a_unit():
    assert [mebibytes(text) for text in ("1536", "1,536 MB", "1.5g", " 1.5GiB")] == [1_536] * 4
    with pytest.raises(argparse.ArgumentTypeError, match="no size"):
        mebibytes("2 kB")


@pytest.mark.parametrize("games", ["1,000", "1e3"])
def test_games_and_players_are_read_as_people_type_them(games):
    typed = tournament("Hard", "EASY@0.4s", "normal@400MS", "--games", games, "--seed", 1)
    clean = tournament("hard", "easy@400ms", "normal@400ms", "--games", 1000, "--seed", 1)
    assert [row["pair_scores"] for row in typed["pairings"]] == [
        row["pair_scores"] for row in clean["pairings"]
    ]
    assert "hard" in by_name(typed)


def test_players_may_stand_on_both_sides_of_a_class():
    write_bot(Path("my_bot.py"))
    write_bot(Path("class/ann/bot.py"))
    results = tournament("my_bot.py", "--class", "class", "hard", "--games", 2)
    assert sorted(by_name(results)) == ["ann", "hard", "my_bot.py"]


def parsed_line(line):
    name, *arguments = line.split()
    parser = argparse.ArgumentParser()
    importlib.import_module(COMMANDS[name][0]).add_arguments(parser)
    return parse_command(parser, arguments)


@pytest.mark.parametrize(
    ("mixed", "plain"),
    [
        ("tournament a --class c b --json d --class e", "tournament a b d --class c --class e --json"),
        ("check a --games 2 b", "check a b --games 2"),
        ("compare a --json b", "compare a b --json"),
        ("handicap --seed 1 a --json b", "handicap a b --seed 1 --json"),
        ("watch a --text b", "watch a b --text"),
        ("serve a --port 1 b", "serve a b --port 1"),
        ("exploit --seed 1 a", "exploit a --seed 1"),
    ],
)
def test_players_may_stand_between_the_options_of_any_command(mixed, plain):
    assert parsed_line(mixed) == parsed_line(plain)


def test_two_dashes_still_end_the_options_and_an_unknown_option_is_still_refused(capsys):
    assert parsed_line("check --games 2 -- -odd.py").bots == ["-odd.py"]
    with pytest.raises(SystemExit):
        parsed_line("check a --games 2 b --gmaes")
    assert "unrecognized arguments: --gmaes" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name", ["play", "watch", "tournament", "compare", "check", "handicap", "train", "sweep", "exploit"]
)
def test_every_command_that_plays_games_takes_the_same_options_for_rules(name):
    parser = argparse.ArgumentParser()
    importlib.import_module(COMMANDS[name][0]).add_arguments(parser)
    rounds = ["--rounds-to-win"] * (name not in ("train", "sweep", "exploit"))  # An episode is one round.
    assert all(option in parser.format_help() for option in ("--rules", "--house-rules", *rounds))


def test_house_rules_reach_the_games():
    rules = ("--house-rules", "Wrap=False", "hold-limit-ms=4s")
    results = tournament("hard", "easy@hard", "--games", 400, "--seed", 1, *rules)
    assert (results["rules"]["wrap"], results["rules"]["hold_limit_ms"]) == (False, 4_000)
    played = evaluate("hard", "easy@hard", games=400, seed=1, rules=Rules(**results["rules"]))
    assert results["pairings"][0]["a_wins"] == played.wins
    speed("watch", "hard", "easy", "--text", "--save", "g.json", *rules)
    assert Replay.load("g.json").rules.wrap is False
