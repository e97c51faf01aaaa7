"""A tournament's report and an exported replay, on a narrow phone."""

import dataclasses
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from speed_env import Replay
from speed_env.replay import Contestant
from tests import ROOT, SAMPLES
from tests.agents.helpers import speed, tournament, write_bot

pytestmark = pytest.mark.long

LONG = "Maximiliane_von_Hohenzollern-Sigmaringen_12345678_assignsubmission_file_final_v2"
PERSIAN = "علی\u200cرضا"


def phone(width):
    return {"viewport": {"width": width, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    for name in (LONG, PERSIAN):
        write_bot(folder / "class" / name / "bot.py")
    write_bot(folder / "class/broken/bot.py", f"raise KeyError({LONG!r})")
    tournament("--class", folder / "class", "hard", "--games", 20, "--seed", 1, "--out", folder / "out")
    return Path(shutil.copy(folder / "out/report.html", tmp_path_factory.mktemp("handed out"))).as_uri()


def right_edge(element):
    box = element.bounding_box()
    return box["x"] + box["width"]


@pytest.mark.parametrize("width", [320, 360])
def test_a_long_name_leaves_the_figures_on_the_screen_and_a_cell_leads_to_two_games(report, visit, width):
    page = visit(report, phone(width))
    assert page.evaluate("document.documentElement.scrollWidth") == width
    ratings, plot, cross_table, styles, times = page.locator("table").all()
    for table, cells in ((ratings, 3), (plot, 1), (cross_table, 2), (styles, 2), (times, 2)):
        assert right_edge(table.locator("tbody tr").first.locator("td").nth(cells - 1)) <= width

    cross_table.locator("tr", has_text=LONG).locator(f"td[title='against {PERSIAN}'] a").tap()
    pairing = page.locator(".pairing:visible")
    assert sorted(pairing.locator("h3:has-text('A win for') bdi").all_inner_texts()) == [LONG, PERSIAN]
    game = pairing.locator(".replay").first
    expect(game.locator("[type=range]")).to_be_attached()
    assert game.locator("[type=range]").bounding_box()["width"] > 0.8 * width
    overflows = """root => Array.from({length: 80}, () => {
        root.querySelector("[title=Forward]").click();
        const caption = root.querySelector(".caption");
        return caption.scrollHeight > caption.clientHeight && caption.textContent;
    }).filter(Boolean)"""
    assert game.evaluate(overflows) == []


def exported(visit, replay):
    replay.save("game.json")
    assert speed("replay", "game.json", "--html", "--overwrite").status == 0
    page = visit(Path("game.html").resolve().as_uri())
    expect(page.locator(".caption")).to_contain_text("dealt")
    return page


def test_the_keys_work_whichever_control_was_clicked_and_a_person_is_spoken_to(visit):
    replay = Replay.load(SAMPLES / "replay-v1.json")
    players = [dataclasses.replace(each, name=PERSIAN) for each in replay.players]
    players[replay.winner] = dataclasses.replace(players[replay.winner], name="You")
    page = exported(visit, dataclasses.replace(replay, players=tuple(players)))
    for control in ("Forward", "Time"):
        page.get_by_title(control).click()
        for icon in ("pause", "play"):
            page.keyboard.press("Space")
            expect(page.locator(f".icon-{icon}")).to_be_visible()
    for key, speed_shown in (("ArrowUp", "2"), ("ArrowDown", "1"), ("ArrowDown", "0.5")):
        page.keyboard.press(key)
        expect(page.locator("select")).to_have_value(speed_shown)
    page.keyboard.press("End")
    expect(page.locator(".caption")).to_contain_text("You win, ")
    page.keyboard.press("Home")
    expect(page.locator("[type=range]")).to_have_value("0")

    landing = next(e for e in replay.timeline().events if e.kind == "race_lost" and e.seat != replay.winner)
    page.fill("[type=range]", str(landing.at_ms))
    expect(page.locator(".caption")).to_contain_text(f"{PERSIAN}\u200e is too late")


def test_a_forfeit_and_an_unfinished_game_say_so(visit):
    forfeit = Replay.load(ROOT / "tests/env/replay/transcripts/forfeit.json")
    named = (Contestant("Ann", forfeit.players[0].reflexes), Contestant("Bob", forfeit.players[1].reflexes))
    forfeit = dataclasses.replace(forfeit, players=named)
    unfinished = dataclasses.replace(forfeit, ending="unfinished", winner=None)
    for replay, words in (
        (forfeit, f"Forfeit by {named[1 - forfeit.winner].name}"),
        (unfinished, "not finished"),
    ):
        page = exported(visit, replay)
        page.keyboard.press("End")
        expect(page.locator(".pill.good")).to_contain_text(words)
