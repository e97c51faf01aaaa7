"""Whole games, checked in. A change of rules shows here as a diff.

After one that is meant, write the transcript again: speed replay NAME.json --text > NAME.txt
"""

import typing
from pathlib import Path

import pytest

from speed_env import Replay
from speed_env.painter.text import table_text
from speed_env.table import EventKind
from speed_env.user_text import printable
from tests.agents.helpers import speed

GAMES = sorted(Path(__file__).with_name("transcripts").glob("*.json"))


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.stem)
def test_a_checked_in_game_gives_its_transcript(game):
    ran = speed("replay", game, "--text")
    assert ran.err == ""
    assert ran.out.splitlines() == game.with_suffix(".txt").read_text("utf-8").splitlines()


def test_the_games_hold_every_kind_of_event_and_every_ending():
    replays = [Replay.load(game) for game in GAMES]
    kinds = {event.kind for replay in replays for event in replay.timeline().events}
    assert kinds == set(typing.get_args(EventKind))
    assert {replay.ending for replay in replays} == {"won", "drawn", "forfeit", "unfinished"}


def test_text_that_could_steer_a_terminal_is_spelled_out_and_other_text_is_kept():
    assert printable("a\x1b[2J\n\u202e\ud800") == r"a\x1b[2J\n\u202e\ud800"
    assert printable("Zoë 速 ♥") == "Zoë 速 ♥"


def test_the_hands_line_up_under_names_with_wide_and_combining_letters():
    table = Replay.load(GAMES[0]).timeline().table_at(0)
    _, top, _, bottom = table_text(table, ("速速速", "Zoe\u0308")).splitlines()
    assert (top[:9], bottom[:5]) == ("Zoe\u0308     ", "速速速  ")
    assert top.index("stock") - 1 == bottom.index("stock") + 3


def test_a_table_as_text_shows_a_card_in_flight():
    replay = Replay.load(GAMES[0].with_stem("match"))
    throw = replay.throws[0]
    rows = table_text(replay.timeline().table_at(throw.chosen_ms), ("bottom", "top\n")).splitlines()
    assert [row.split()[0] for row in rows[1:]] == ["top\\n", "centre", "bottom"]
    assert rows[3 - 2 * throw.seat].endswith(f"flying to the {('left', 'right')[throw.pile]}")
