import csv
import html.parser
import io
import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from speed_agents.tournament.report import page as report_page
from speed_agents.tournament.report import wording
from tests import CHAMPION
from tests.agents.helpers import speed, tournament, write_bot, write_files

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
    assert page.tags.count("script") == 1 < text.count('<div class="speed replay"')
    assert not {"src", "onerror"} & page.attributes
    assert set(re.findall('href="(.)', text)) == {"#"}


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


def section(name):
    """The words under that heading of the report."""
    text = Path("out/report.html").read_text("utf-8").partition(f">{name}</h2>")[2].partition("<h2")[0]
    return " ".join(filter(None, Page(text).texts))


def test_a_report_says_who_is_new_changed_and_left_out_and_keeps_a_classs_seed_to_itself():
    command = ("--class", "class", "hard", "--games", 20, "--seed", 123_456_789_012, "--out", "out")
    write_bot(Path("class/ann/bot.py"))
    tournament(*command)
    assert section("What changed") == ""
    write_bot(Path("class/ann/bot.py"), "return view.moves[0]")
    tournament(*command)
    stored = Path("out/tournament.json")
    stored.write_text(re.sub(r'"at": ".*"', '"at": "2026-03-01 14:05:09 +0100"', stored.read_text()))
    write_bot(
        Path("class/bob/bot.py"), "return view.moves[9 * (view.cards_left == 1 == view.rounds_won + 1)]"
    )
    write_files("class", {"cy/essay.pdf": ""})
    assert "bob: new" in speed("tournament", *command, "--workers", 1).out
    earlier = r"Earlier changes In the run of 2026-03-01 14:05 \+0100 ann : changed: bot.py"
    assert re.match(rf"In the run of 20\S+ \d\d:\d\d \S+ bob : new {earlier}", section("What changed"))
    assert ("bob new" in section("Ratings"), "ann changed" in section("Ratings")) == (True, False)
    assert section("Left out").startswith("cy : it has no bot.py")
    assert ("withdrawn" in section("Each entry"), "against bob" in section("Each entry")) == (True, False)
    assert "123456789012" not in Path("out/report.html").read_text("utf-8")


def test_a_big_fields_report_has_the_games_of_neighbours_within_its_limit(monkeypatch):
    monkeypatch.setattr(report_page, "MAX_BYTES_OF_PAIRINGS", 20_000)
    tournament(*["hard"] * 6, "--games", 4, "--seed", 1, "--out", "out")
    text = Path("out/report.html").read_text("utf-8")
    pairings = dict(re.findall(r'id="pairing-(\S+)">(.*?)</section>', text, re.DOTALL))
    assert (len(pairings), pairings["1-2"].count("data-game")) == (15, 2)
    assert pairings["1-6"].count("no room for a win") == 2
    assert sum(map(len, re.findall('data-game="[^"]*', "".join(pairings.values())))) <= 20_000


def test_a_gauntlets_cross_table_has_a_row_for_each_challenger_and_a_column_for_each_opponent():
    tournament("normal", "easy", "hard", "--gauntlet", "--games", 2, "--out", "out")
    table = Page(
        re.search('<table class="heat.*?</table>', Path("out/report.html").read_text("utf-8"), re.S)[0]
    )
    assert (table.tags.count("tr"), table.tags.count("td"), {"easy", "hard"} <= set(table.texts)) == (
        2,
        2,
        True,
    )
