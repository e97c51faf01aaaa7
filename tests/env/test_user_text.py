import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from speed_env.errors import shown
from speed_env.support.spreadsheets import csv_text
from speed_env.support.tables import print_table
from speed_env.user_text import LEFT_TO_RIGHT, printable, set_apart, told_apart
from speed_play.web.protocol import Join

SPACED, PERSIAN = "山田\u3000太郎", "علی\u200cرضا"


@pytest.mark.parametrize("name", [SPACED, PERSIAN, "👩\u200d🚀", "Zoë Lee"])
def test_a_name_is_shown_and_stored_as_it_is_spelled(name, capsys):
    print_table([], [[name, "7"]])
    assert name in capsys.readouterr().out
    assert name in shown(name)
    assert (printable(name), csv_text([[name]])) == (name, f'"{name}"\r\n')
    assert Join(game="g" * 22, person="p" * 22, name=f" {name}\x1b ").name == name


def test_an_unseen_character_in_a_plain_word_is_pointed_out():
    assert (shown("hard\u200c"), shown("é\\u3000")) == (r"'hard\u200c'", r"'é\\u3000'")


def test_only_a_name_from_right_to_left_is_closed_off_and_only_once():
    assert (set_apart(set_apart(PERSIAN)), set_apart(SPACED)) == (PERSIAN + LEFT_TO_RIGHT, SPACED)


def test_names_that_start_alike_are_shown_by_what_differs():
    names = [
        "CS101_Fall_alice",
        "CS101_Fall_alan",
        "team-1",
        "team-2",
        "a_long_name_1",
        "another_long_name_1",
    ]
    assert told_apart(names) == ["…alice", "…alan", *names[2:]]
    assert told_apart(["first_group_1", "first_group_2", "other_group_1", "other_group_3"])[::2] == [
        "first_group_1",
        "other_group_1",
    ]


@given(st.text())
def test_no_text_can_steer_a_terminal_or_turn_other_text_round(text):
    for char in set_apart(text) + shown(text):
        assert unicodedata.category(char) not in ("Cc", "Cs", "Zl", "Zp")
        assert unicodedata.bidirectional(char) not in ("LRE", "RLE", "LRO", "RLO", "LRI", "RLI", "FSI")
