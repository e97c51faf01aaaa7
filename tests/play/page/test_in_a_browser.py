"""The page as one file in Chromium, opened from disk and from a static host."""

import contextlib
import functools
import http.server
import json
import re
import threading
from pathlib import Path

import pytest

from speed_agents import load
from speed_agents.policies.policy_file import save_policy
from speed_env import Reflexes, Replay
from speed_play.page.document import page_of
from speed_play.page.menu import menu_with
from speed_play.storage.ladder import RUNGS
from tests.agents.helpers import speed
from tests.play.page.visiting import BLOCKED_STORAGE, FIXED_SEEDS, PLAY_BY_KEYS, press, set_hidden
from tests.play.web.browsing import DESKTOP, PHONE, TABLET, card_on, middle, served

pytestmark = pytest.mark.long
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=15_000)

HOSTILE = "<img src=x onerror=a()>"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "speed.html"
    path.write_text(page_of(menu_with([])).html, "utf-8")
    return path


@pytest.fixture
def open_page(visit, file):
    """On a clock that a test can wind on."""
    return lambda device=DESKTOP, url=None, script="": visit(
        url or file.as_uri(), device, FIXED_SEEDS + script, clock=True
    )


@contextlib.contextmanager
def hosted(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def play_until(page, selector="#veil"):
    page.evaluate(PLAY_BY_KEYS)
    while not page.locator(selector).is_visible():
        page.clock.run_for(1_000)
    page.evaluate("clearInterval(playing)")
    page.clock.run_for(1_000)


def choose(page, label):
    page.get_by_role("button", name=label).first.click()


def table_of(page):
    return page.evaluate("""[document.querySelector(".timer").textContent,
        ...[...document.querySelectorAll("#felt .well > .card:first-child")].map((e) => e.dataset.card)]""")


def test_a_new_player_takes_the_guide_and_a_rung_and_saves_a_replay_and_the_records(open_page):
    page = open_page(PHONE)
    page.fill("[data-setting=name]", HOSTILE)
    press(page, "guided")
    expect(page.get_by_text("10 goes on J: tap it, or press 2")).to_be_visible()
    page.touchscreen.tap(*middle(page, "hand-0-1"))
    play_until(page)
    choose(page, "On to the ladder: Sloth")
    expect(page.locator("#felt .plate-1 .animal")).to_be_visible()
    play_until(page)
    games = 1
    while page.locator("#title").inner_text() != "You win!":  # A deal can beat the quickest player.
        choose(page, "Play again")
        play_until(page)
        games += 1
    page.reload()
    expect(page.locator("body")).to_have_class(re.compile("card_back-blue"))
    expect(page.locator("#panel")).to_contain_text(
        re.compile("You win!.*Wake me.*Rung 1 of 12 is yours.*blue cards.*Next: Tortoise", re.S)
    )
    with page.expect_download() as replay:
        choose(page, "Save replay")
    assert f"{HOSTILE} wins" in speed("replay", replay.value.path(), "--text").out
    assert Replay.load(replay.value.path()).players[1].reflexes == RUNGS[0].reflexes
    press(page, "menu"), press(page, "records")
    with page.expect_download() as records:
        choose(page, "Save to a file")
    other = open_page()
    press(other, "records")
    other.set_input_files("#records-file", replay.value.path())
    expect(other.locator("#records-news")).to_contain_text("Nothing was loaded")
    Path("resaved.json").write_text(records.value.path().read_text("utf-8"), "utf-8-sig")
    other.set_input_files("#records-file", "resaved.json")
    expect(other.locator("#records")).to_contain_text(
        re.compile(rf"Added {games} game.*Sloth.*{games}10:", re.S)
    )


def test_a_reload_or_an_hour_in_a_hidden_tab_loses_nothing_and_nothing_is_thrown_away_unasked(open_page):
    page = open_page()
    choose(page, "Classic")
    press(page, "play")
    press(page, "new")
    page.clock.run_for(6_040)
    page.keyboard.press("Space")
    set_hidden(page, True)
    before = table_of(page)
    assert before[0] >= "0:06.0"
    page.clock.fast_forward("01:00:00")
    set_hidden(page, False)
    page.reload()
    expect(page.locator("#title")).to_have_text("Paused")
    expect(card_on(page, "hand-0-0")).to_be_hidden()
    assert table_of(page) == before
    page.keyboard.press("n")
    expect(page.get_by_text("Leave this game?")).to_be_visible()
    page.keyboard.press("Space")
    expect(page.locator("#question")).to_be_hidden()
    assert table_of(page) == before
    second_tab = page.context.new_page()
    second_tab.goto(page.url)
    expect(second_tab.get_by_role("button", name="Resume")).to_be_visible()


def test_hints_a_pause_the_level_the_nudge_and_the_help_follow_the_settings(open_page):
    page = open_page()
    press(page, "settings")
    page.get_by_label("Highlights").uncheck()
    page.keyboard.press("Escape")
    page.get_by_label("Same rank fits").check()
    press(page, "play")
    while not page.get_by_text("One of your cards fits").is_visible():
        page.clock.run_for(1_000)
    page.keyboard.press("p")
    assert (page.locator("#felt .fits").count(), card_on(page, "hand-0-0").is_visible()) == (0, True)
    page.keyboard.press("h")
    expect(page.locator("#felt .hinted")).to_have_count(2)
    expect(page.locator("#felt .plate-0")).to_contain_text("Practice")
    page.keyboard.press("l")
    choose(page, "Champion 3")
    page.fill("#speed", "0")
    choose(page, "Done")
    expect(page.locator("#felt .plate-1")).to_have_text("Champion 32\xa0s")
    page.keyboard.press("F1")
    expect(page.locator("#help article:visible")).to_contain_text(
        ["One round decides", "also fits its own rank", "a draw"]
    )
    expect(page.locator("[data-picture=layout]:visible .legend")).to_have_count(8)


def test_a_question_is_no_pause_for_study_and_a_new_level_is_asked_about(open_page):
    page = open_page()
    press(page, "play")
    for _ in range(3):
        page.clock.run_for(2_700)
        page.keyboard.press("n")
        expect(card_on(page, "hand-0-0")).to_be_hidden()
        choose(page, "Keep playing")
    press(page, "menu"), choose(page, "Hard"), press(page, "back")
    choose(page, "From the next game")
    expect(page.locator("#felt .plate")).to_have_text(["You", "Easy1.5\xa0s"])
    page.keyboard.press("l")
    page.locator("#opponents").get_by_text("Hard", exact=True).click()
    choose(page, "Done"), page.get_by_text("Now", exact=True).click()
    expect(page.locator("#felt .plate")).to_have_text(["YouPractice", "Hard0.47\xa0s"])


def test_a_second_tab_offers_the_daily_try_that_is_under_way_and_asks_by_what_the_first_has_played(open_page):
    page = open_page()
    press(page, "daily"), page.keyboard.press("Enter")
    set_hidden(page, True)
    other = page.context.new_page()
    other.goto(page.url)
    press(other, "daily")
    expect(other.locator("#question")).to_contain_text("Your try is under way")
    other.keyboard.press("Escape")
    set_hidden(page, False), page.locator("#buttons").get_by_text("Resume").click()
    play_until(page)
    press(other, "play")
    expect(other.locator("#felt .plate-1")).to_contain_text("Easy")


def test_each_of_two_players_has_their_name_and_their_own_half_of_a_pile(open_page):
    page = open_page(TABLET)
    page.fill("[data-setting=name]", "Ann")
    page.reload()
    press(page, "settings")
    page.fill("[data-setting=secondName]", "Bo")
    page.get_by_label("Strict").check()
    choose(page, "Choose")
    page.keyboard.press("Escape")
    press(page, "device")
    expect(page.locator(".score .who")).to_have_text(["Ann", "Bo"])
    slot = re.search(r"hand-1-\d", page.locator("#felt .far:has(> .fits)").first.get_attribute("class"))[0]
    page.touchscreen.tap(*middle(page, slot))
    expect(page.locator(".half-1.open")).to_have_count(2)
    pile = page.locator("#felt .pile:has(> .wanted)").first
    for pile_number in (0, 1):
        page.touchscreen.tap(*middle(page, f"pile-{pile_number} .half-0"))
    assert (page.locator(".locked").count(), page.locator(".left").all_inner_texts()) == (0, ["20", "20"])
    box = pile.locator(".half-1").bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".left")).to_have_text(["20", "19"])


def test_a_results_buttons_stay_away_while_fingers_go_on_tapping(open_page):
    page = open_page(PHONE)
    press(page, "play")
    page.clock.pause_at(page.evaluate("Date.now()") / 1_000 + 60)
    page.evaluate(PLAY_BY_KEYS)
    while not page.locator("#veil").is_visible():
        page.clock.run_for(400)
    x, y = middle(page, "primary:not([name]):visible")
    for _ in range(4):
        page.touchscreen.tap(x, y)
        page.clock.run_for(400)
    assert page.locator("#veil").is_visible()
    page.clock.run_for(400)
    page.touchscreen.tap(x, y)
    expect(page.locator("#veil")).to_be_hidden()


def test_the_daily_deal_is_shared_as_a_link_from_a_host_and_played_by_its_code_from_a_file(open_page, file):
    with hosted(file.parent) as url:
        page = open_page(url=f"{url}/speed.html")
        press(page, "daily")
        page.keyboard.press("Enter")
        first_cards = table_of(page)[1:]
        play_until(page)
        choose(page, "Share")
        line, link = page.input_value("#challenge-text").splitlines()
        assert (line[:17], link.partition("=")[0]) == ("Speed daily deal ", f"{url}/speed.html#challenge")
        page.goto(link)
        expect(page.locator("#question")).to_contain_text("You have seen it, so it is practice.")
    friend = open_page(PHONE)
    press(friend, "challenge")
    friend.fill("#code", link[-27:-1])
    friend.keyboard.press("Enter")
    expect(friend.get_by_role("alert")).to_contain_text("this has 23")
    friend.fill("#code", link[-27:])
    friend.keyboard.press("Enter")
    expect(friend.locator("#question")).to_contain_text("You play Normal at 0.8\xa0s. Quick rules.")
    friend.keyboard.press("Enter")
    assert table_of(friend)[1:] == first_cards


def test_with_storage_blocked_it_plays_a_policy_of_yours_and_says_that_nothing_is_kept(open_page):
    save_policy(Path("<!--<script>.npz"), load("champion").policy, Reflexes(2_000))
    assert speed("page", "<!--<script>.npz").status == 0
    page = open_page(url=Path("speed.html").resolve().as_uri(), script=BLOCKED_STORAGE)
    expect(page.locator("#trouble")).to_contain_text("keeps nothing")
    press(page, "play")
    expect(page.locator("#felt .plate-1")).to_contain_text("<!--<script>.npz")
    play_until(page)
    expect(page.locator("#remarks")).to_contain_text("keeps nothing")


def test_an_old_browser_is_told_so_and_the_styles_need_nothing_newer_than_it_names(open_page, file):
    page = open_page(script="delete window.HTMLDialogElement;")
    expect(page.locator("#unplayable")).to_contain_text("iOS 15.4")
    assert (page.locator("#unplayable").is_visible(), page.locator("#menu").is_visible()) == (True, False)
    code = re.sub(r"[\w+/=]{200,}", "", file.read_text("utf-8"))
    assert (
        re.findall(r"\dcq[wh]|@container|:has\(|\(\?<[=!]|DecompressionStream|toSorted|\bstatic \{", code)
        == []
    )


@pytest.mark.parametrize("size", [(320, 548), (740, 340)])
def test_nothing_runs_off_a_small_screen_or_under_its_notch(open_page, size):
    page = open_page(PHONE | {"viewport": dict(zip(("width", "height"), size, strict=True))})
    notch = (
        {"top": 0, "left": 44, "right": 44, "bottom": 20} if size[0] > size[1] else {"top": 44, "bottom": 30}
    )
    page.context.new_cdp_session(page).send("Emulation.setSafeAreaInsetsOverride", {"insets": notch})
    for name in ("help", "opponents", "ladder", "records", "settings", "challenge", "daily"):
        press(page, name)
        dialog = page.locator("dialog[open]")
        box = dialog.bounding_box()
        assert min(box["x"] - notch.get("left", 0), box["y"] - notch["top"]) >= 0, name
        assert box["y"] + box["height"] <= size[1] - notch["bottom"], name
        assert dialog.evaluate(
            "(root) => [root, ...root.children].every((e) => e.scrollWidth <= e.clientWidth + 1)"
        ), name
        page.keyboard.press("Escape")


def test_a_served_page_plays_by_itself_whom_it_can_and_the_others_on_the_server(visit):
    with served("hard@hard,lag=50", out=None) as url:
        page, sent = visit(url), []
        page.on(
            "websocket", lambda socket: socket.on("framesent", lambda text: sent.append(json.loads(text)))
        )
        choose(page, "Easy"), press(page, "play")
        expect(card_on(page, "pile-0")).to_be_visible()
        assert (sent, page.inner_text("#felt .plate-0")) == ([], "You")
        page = visit(url)
        press(page, "play")
        expect(page.locator("#felt .plate-0")).to_contain_text("Delay")
