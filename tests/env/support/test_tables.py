import contextlib
import io

import pytest

from speed_env.support.tables import print_table


def test_names_stand_left_and_figures_right(capsys):
    print_table(["rank", "player", "Elo"], [["1", "ann", "+120"], ["=2–3", "bo", "-7"]], left=[1])
    assert capsys.readouterr().out.splitlines() == [
        "rank  player   Elo",
        "──────────────────",
        "   1  ann     +120",
        "=2–3  bo        -7",
    ]


def test_a_table_needs_no_headings_and_no_rows(capsys):
    print_table([], [["ann", "1"], ["b", "22"]], indent=2)
    print_table([], [])
    assert capsys.readouterr().out.splitlines() == ["  ann   1", "  b    22"]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("[bold]x[/bold]", "[bold]x[/bold]"),
        (":smile:", ":smile:"),
        ("\x1b[2Ja\nb\tc", r"\x1b[2Ja\nb\tc"),
        ("\udcff", r"\udcff"),
    ],
)
def test_a_users_text_stays_text(capsys, name, shown):
    print_table([name, "n"], [[name, "1"]])
    heading, _, row = capsys.readouterr().out.splitlines()
    assert (heading, row) == (f"{shown}  n", f"{shown}  1")


def test_wide_characters_take_two_columns(capsys):
    print_table([], [["速度", "1"], ["abcde", "2"]])
    assert capsys.readouterr().out.splitlines() == ["速度   1", "abcde  2"]


def test_nothing_is_cut_wrapped_or_coloured_in_a_narrow_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "dumb")
    name = "a long name " * 30 + "end"
    print_table([], [[name, "1,234,567"]])
    assert capsys.readouterr().out == f"{name}  1,234,567\n"


def test_a_windows_code_page_gets_only_characters_that_it_has():
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\n")
    with contextlib.redirect_stdout(stream):
        print_table(["player", "n"], [["é速", "1–2"]])
    stream.seek(0)
    assert stream.read().splitlines() == ["player     n", "------------", r"é\u901f  1–2"]
