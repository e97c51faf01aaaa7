import csv
import html.parser
import io
import json
import shutil
import sys
from pathlib import Path

import pytest

from speed_agents.tournament.report import wording
from tests import CHAMPION
from tests.agents.helpers import speed, tournament

HOSTILE = [
    "=SUM(1,2);@x.npz",
    "<img src=x onerror=\"a('&')\">.npz",
    "[bold red]\x1b[2J{{7*7}}\n.npz",
    "Zoë 速.npz",
]
SPELLED_OUT = [name.replace("\x1b", "\\x1b").replace("\n", "\\n") for name in HOSTILE]


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.texts.append(data.strip())


def rows_of(path):
    return list(csv.DictReader(io.StringIO(Path(path).read_text("utf-8-sig"))))


@pytest.fixture
def hostile_results():
    if sys.platform == "win32":
        pytest.skip("Windows allows no such names")
    for name in HOSTILE:
        shutil.copy(CHAMPION, name)
    return tournament(*HOSTILE, "--games", 4, "--out", "out")


def test_names_are_kept_exactly_in_json(hostile_results):
    assert sorted(player["name"] for player in hostile_results["players"]) == sorted(HOSTILE)


def test_names_stay_text_in_the_page_which_needs_no_other_file(hostile_results):
    page = Page(Path("out/report.html").read_text("utf-8"))
    assert set(SPELLED_OUT) <= set(page.texts)
    assert {"html", "head", "body", "table"} <= set(page.tags)
    assert not {"img", "link"} & set(page.tags)
    text = Path("out/report.html").read_text("utf-8")
    assert page.tags.count("script") == 1 + text.count('<div class="speed replay">') > 1
    assert not {"src", "href", "onerror"} & page.attributes


def test_names_stay_text_in_the_terminal(hostile_results):
    shown = speed("tournament", "--resume", "out").out
    assert all(name in shown for name in SPELLED_OUT)
    assert "\x1b" not in shown


def test_names_stay_text_in_a_spreadsheet(hostile_results):
    wanted = {"'" + SPELLED_OUT[0], *SPELLED_OUT[1:]}
    assert {row["name"] for row in rows_of("out/players.csv")} == wanted
    assert {row[side] for row in rows_of("out/pairings.csv") for side in "ab"} == wanted


def test_every_output_gives_the_same_figures():
    results = tournament("easy", "hard", "normal", "--games", 200, "--seed", 1, "--out", "out")
    shown, page = speed("tournament", "--resume", "out").out, Page(Path("out/report.html").read_text("utf-8"))
    assert [player["name"] for player in results["players"]] == ["hard", "normal", "easy"]
    assert page.tags.count("circle") == 3
    for player, row in zip(results["players"], rows_of("out/players.csv"), strict=True):
        assert [float(row[key]) for key in ("elo", "elo_low", "elo_high")] == [
            player["elo"],
            *player["elo_interval"],
        ]
        for figure in (f"{round(player['elo']):+d}", player["reflexes"], f"{player['reaction_ms']:.0f} ms"):
            assert figure in shown
            assert figure in page.texts
    for pairing, row in zip(results["pairings"], rows_of("out/pairings.csv"), strict=True):
        assert (int(row["a_wins"]), float(row["win_rate_low"])) == (pairing["a_wins"], pairing["interval"][0])
        low, high = (100 * end for end in pairing["interval"])
        for figure in (f"{low:.1f}–{high:.1f}", f"{100 - high:.1f}–{100 - low:.1f}"):
            assert figure in shown
            assert figure in page.texts
    assert "reflexes differ" in shown
    assert any("reflexes differ" in text for text in page.texts)


def test_a_large_field_has_its_cross_table_in_the_page_only():
    shown = speed("tournament", *["hard"] * 13, "--games", 2, "--workers", 1, "--out", "out").out
    assert "The cross table of over 12 players" in shown
    assert Path("out/report.html").read_text("utf-8").count('title="against hard') == 13 * 12


def test_only_a_clean_sweep_is_shown_as_one():
    assert [wording.percent(rate) for rate in (0, 0.0001, 0.5, 0.9999, 1)] == [
        "0.0",
        "<0.1",
        "50.0",
        ">99.9",
        "100.0",
    ]


def test_a_terminal_gets_a_progress_bar_on_standard_error(monkeypatch):
    assert "of 2 games" not in speed("tournament", "hard", "easy", "--games", 2, "--workers", 1).err
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    ran = speed("tournament", "hard", "easy", "--games", 2, "--workers", 1, "--json")
    assert json.loads(ran.out)["games_per_pairing"] == 2
    assert "2 of 2 games" in ran.err
