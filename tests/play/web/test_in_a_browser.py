"""The page on a server that keeps its games, and the replay player, in Chromium, by touch, mouse and keys."""

import dataclasses
import json
import re
from pathlib import Path

import pytest

from speed_env import Replay
from speed_env.painter.text import card_text
from speed_env.replay import Contestant
from speed_env.support.clock_text import clock_text
from speed_play.web import race, room
from tests import SAMPLES
from tests.agents.helpers import speed, tournament, wait_for
from tests.games import TWO_RUNS, A, J, K, Q, deck_of
from tests.play.page.visiting import press
from tests.play.web.browsing import (
    DESKTOP,
    PHONE,
    TABLET,
    Fingers,
    card_on,
    looking_out,
    middle,
    served,
    settle,
)
from tests.play.web.serving import deal, kept_replays, kept_rows

pytestmark = pytest.mark.long

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

# The near seat's cards make one run up the left pile, and the far seat never has a play.
_RUN = [2, 3, 2, 3, 2, 3, 2, 3, 4, 5, 4, 5, 4, 5, 4, 5, 6, 7, 6, 7]
ONE_RUN = deck_of(hands=(_RUN[:5], [J, J, J, J, 9]), stocks=(_RUN[5:], []), sides=([A], [K]))
# Both fives fit both piles, the 3 only the left and the 7 only the right. The far seat has a 3 and a 7 too.
CHOICES = deck_of(hands=([5, 5, 3, 7, K], [3, 7, J, J, J]), stocks=([Q, Q, Q], [A, A]), sides=([4], [6]))
HOSTILE = "<img src=x onerror=a()>"


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(room, "LEAD_IN_S", 0.05)


@pytest.fixture
def url(browser):
    with served("easy@4000ms") as address:
        yield address


def begin(page, mode, tapping=None):
    if tapping:
        press(page, "settings")
        page.get_by_role("button", name=tapping).click()
        page.keyboard.press("Escape")
    press(page, mode)
    expect(card_on(page, "pile-0")).to_be_visible()
    settle(page)
    return page


def shows(page, place, rank):
    expect(card_on(page, place)).to_have_attribute("aria-label", re.compile(f"^{rank} of"))


def tap(page, place):
    page.touchscreen.tap(*middle(page, place))


def kept_once(result):
    return wait_for(lambda: result in [row["result"] for row in kept_rows()] and kept_replays())


def start_afresh(page):
    page.keyboard.press("n")
    page.locator("#answers").get_by_text("New game").click()


def press_button(page, label):
    expect(page.locator(".too-soon")).to_have_count(0)
    page.locator("#buttons").get_by_text(label, exact=True).click()


def test_a_whole_game_against_a_bot_by_touch_on_a_phone(monkeypatch, url, visit):
    deal(monkeypatch, ONE_RUN)
    page = visit(url, PHONE)
    expect(page.get_by_text("keeps every game")).to_be_in_viewport()
    page.evaluate(
        "() => { window.heard = 0; AudioBufferSourceNode.prototype.start = () => { heard += 1; }; }"
    )
    begin(page, "play")
    tap(page, "hand-0-1")
    for card in range(20):
        page.wait_for_selector(f".hand-0-{card % 5} > .fits")
        Fingers(page).drag(f"hand-0-{card % 5}", middle(page, "pile-0")) if card % 4 else tap(
            page, f"hand-0-{card % 5}"
        )
    expect(page.locator("#title")).to_have_text("You win!")
    expect(page.locator("#figures")).to_contain_text("Won by20 cardsAccuracy95%")
    assert page.evaluate("[scrollY, visualViewport.scale, getSelection().toString(), heard > 15]") == [
        0,
        1,
        "",
        True,
    ]
    press_button(page, "Play again")
    expect(page.locator(".left").first).to_have_text("20")
    kept_once("won")
    assert [kept_rows()[0][name] for name in ("result", "opponent", "presses")] == [
        "won",
        "easy@4000ms",
        "21",
    ]


def test_two_browsers_race_by_keys_with_a_reload_and_a_rematch(monkeypatch, browser, visit):
    deal(monkeypatch, TWO_RUNS)
    with served() as url:
        host = visit(url)
        host.fill("[data-setting=name]", HOSTILE)
        press(host, "friend")
        expect(host.locator("#link")).to_have_value(re.compile("game="))
        guest = visit(host.input_value("#link"), PHONE)
        guest.get_by_text("Join").tap()
        expect(guest.locator("#title")).to_have_text(f"You and {HOSTILE}")
        host.get_by_text("Start", exact=True).press("Enter")
        shows(host, "pile-0", "king"), shows(guest, "pile-1", "king")
        host.keyboard.press("1")
        shows(guest, "pile-1", "ace")
        guest.goto("about:blank")
        expect(host.locator("#panel")).to_contain_text(
            re.compile(r"Player 2 is away..*The game waits \d+ minutes", re.S)
        )
        guest.go_back()
        guest.locator("#buttons").get_by_text("Resume").tap()
        host.keyboard.press("p")
        expect(host.locator("#veil")).to_be_hidden()
        for page in (host, guest):
            expect(page.get_by_text("Get ready")).to_be_hidden()
        for card in range(19):  # In step, so that the host stays one ahead however busy the machine is.
            for page, slot in ((guest, card % 5), (host, (card + 1) % 5)):
                page.wait_for_selector(f".hand-0-{slot} > .fits:not(.thrown)")
                page.keyboard.press(str(slot + 1))
                expect(page.locator(".left").first).to_have_text(str(19 - card - (page is host)))
        expect(host.locator("#title")).to_have_text("You win!")
        expect(guest.locator("#title")).to_have_text(f"{HOSTILE} wins")
        (replay,) = kept_once("won")
        assert [throw.seat for throw in replay.throws] == [0, 1] * 19 + [0]
        press(guest, "menu"), press(guest, "back")
        press_button(guest, "Rematch")
        # On a busy machine the race may truly have been uneven, which the panel says first.
        expect(host.locator("#remarks")).to_contain_text("Player 2 is ready.")
        press_button(host, "Rematch")
        expect(guest.locator("#veil")).to_be_hidden()
        guest.get_by_text("Pause", exact=True).tap()
        press_button(guest, "Leave")
        guest.locator("#answers").get_by_text("Leave").click()
        expect(host.locator("#remarks")).to_have_text("Player 2 has left.")


def test_two_fingers_drag_at_once_and_the_far_seat_is_upside_down(monkeypatch, url, visit):
    deal(monkeypatch, CHOICES)
    page = begin(visit(url, TABLET), "device")
    fingers, moves = Fingers(page), {1: ("hand-0-2", "pile-0"), 2: ("hand-1-1", "pile-1")}
    for finger, (card, _) in moves.items():
        fingers.down(finger, middle(page, card))
    for finger, (_, pile) in moves.items():
        fingers.move(finger, middle(page, pile))
    expect(page.locator(".chosen")).to_have_count(2)
    for finger in moves:
        fingers.up(finger)
    shows(page, "pile-0", "3"), shows(page, "pile-1", "7")
    expect(page.locator(".plate-1")).to_have_css("rotate", "180deg")


def test_drops_flicks_taps_and_keys_pick_the_pile_as_in_the_window(monkeypatch, url, visit):
    def lands(rank, pile):
        shows(page, f"pile-{pile}", rank), shows(page, f"pile-{1 - pile}", "46"[1 - pile])
        start_afresh(page)
        shows(page, f"pile-{pile}", "46"[pile])
        settle(page)

    deal(monkeypatch, CHOICES)
    page = begin(visit(url, PHONE), "device", tapping="Choose")
    fingers, (x, y) = Fingers(page), middle(page, "hand-0-3")
    fingers.drag("hand-0-0", middle(page, "side-1"))  # A loose drop goes by distance.
    lands("5", 1)
    fingers.drag("hand-0-3", middle(page, "pile-0"))  # It does not fit there.
    fingers.drag("hand-0-3", (x, y - 40))  # Slow and short: put back.
    settle(page)
    shows(page, "hand-0-3", "7")
    fingers.drag("hand-0-3", (x - 30, y - 45), seconds=0.04, rest_s=0)  # A flick goes by what fits.
    lands("7", 1)
    tap(page, "hand-0-1"), tap(page, "pile-0")
    lands("5", 0)
    tap(page, "hand-0-2"), tap(page, "hand-0-2")
    lands("3", 0)
    page.keyboard.press("1")
    expect(page.locator(".wanted")).to_have_count(2)
    page.keyboard.press("d")
    lands("5", 1)
    page.keyboard.press("6")
    lands("3", 0)


def test_a_press_is_drawn_in_its_own_frame_and_the_next_ones_wait_for_it(monkeypatch, url, visit):
    deal(monkeypatch, ONE_RUN)
    monkeypatch.setattr(room, "common_delay", lambda *_: race.Delay(300, False))
    page, sent = visit(url), []
    page.on("websocket", lambda socket: socket.on("framesent", lambda text: sent.append(json.loads(text))))
    begin(page, "play")
    expect(page.locator(".plate-0")).to_contain_text("Delay 300 ms")
    first_frame = page.evaluate("""() => {
        for (const key of "123") dispatchEvent(new KeyboardEvent("keydown", {code: `Digit${key}`, key}));
        const top = (selector) => document.querySelector(selector).getBoundingClientRect().top;
        return [top(".flying") < top(".hand-0-0") - 20, document.querySelectorAll(".chosen").length];
    }""")
    assert first_frame == [True, 2]
    expect(page.locator(".left").first).to_have_text("17")
    page.mouse.click(*middle(page, "hand-0-3"))
    expect(page.locator(".left").first).to_have_text("16")
    start_afresh(page)
    first, second, *_ = kept_once("left")[0].throws
    assert [each["at"] for each in sent if each["type"] == "press"][1:3] == [first.lands_ms, second.lands_ms]


def test_help_sleep_strict_and_the_sound_switch(monkeypatch, url, visit):
    deal(monkeypatch, ONE_RUN)
    page = visit(url, DESKTOP)
    press(page, "settings")
    page.get_by_label("Strict").check()
    page.keyboard.press("Escape")
    begin(page, "play")
    was_locked = looking_out(page, "document.querySelectorAll('.locked').length === 5")
    page.keyboard.press("2")
    was_locked()
    page.keyboard.press("m")
    page.keyboard.press("F1")
    expect(page.locator("#title")).to_have_text("Paused")
    expect(card_on(page, "hand-0-0")).to_be_hidden()
    page.get_by_text("FAQ").click()
    expect(page.get_by_text("What is the delay?")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#veil")).to_be_hidden()
    for is_hidden, title in (("true", "No connection"), ("false", "Paused")):
        page.evaluate(f"""() => {{
            Object.defineProperty(document, "hidden", {{value: {is_hidden}, configurable: true}});
            document.dispatchEvent(new Event("visibilitychange"));
        }}""")
        expect(page.locator("#title")).to_have_text(title)
    press_button(page, "Menu")
    page.reload()
    expect(page.get_by_label("Strict")).to_be_checked()
    expect(page.get_by_label("Sound")).not_to_be_checked()


def cards_shown(page):
    places = [f"hand-{seat}-{slot}" for seat in (0, 1) for slot in range(5)] + ["pile-0", "pile-1"]
    script = """(root, places) => places.map(place => root.querySelector(`.${place} > .card`))
        .map(card => card.hidden ? null : Number(card.dataset.card))"""
    return page.locator(".replay:visible").first.evaluate(script, places)


def cards_of(table):
    return [*table.seats[0].hand, *table.seats[1].hand, *table.tops]


def test_a_replay_as_one_file_plays_offline_and_its_timeline_shows_the_true_table(visit):
    replay = Replay.load(SAMPLES / "replay-v1.json")
    replay = dataclasses.replace(replay, players=(Contestant(f"</script>{HOSTILE}", None), replay.players[1]))
    replay.save("game.json")
    assert speed("replay", "game.json", "--html").err == "Wrote game.html\n"
    page, timeline = visit(Path("game.html").resolve().as_uri()), replay.timeline()
    expect(page.locator(".plate-0 .who")).to_have_text(f"</script>{HOSTILE}")
    page.keyboard.press("Space")
    expect(page.locator(".icon-pause")).to_be_visible()
    page.keyboard.press("Space")
    for time_ms in (replay.end_ms, 0, replay.end_ms // 30 * 10):
        page.fill("[type=range]", str(time_ms))
        assert cards_shown(page) == cards_of(timeline.table_at(time_ms))
        expect(page.locator(".timer")).to_contain_text(clock_text(time_ms))
    landing = next(event for event in timeline.events if event.kind == "land")
    page.fill("[type=range]", str(landing.at_ms - 10))
    page.get_by_title("Forward").click()
    expect(page.locator(".caption")).to_contain_text(f"plays {card_text(landing.card)}")
    page.fill("[type=range]", str(replay.end_ms - 500))
    page.get_by_title("Play or pause").click()
    expect(page.locator(".pill.good")).to_contain_text(f" to {replay.names[replay.winner][:15]}")
    assert cards_shown(page) == cards_of(timeline.table_at(replay.end_ms))


def test_a_replays_page_shows_a_card_that_is_thrown_ahead_fly_and_land(visit):
    replay = Replay.load(SAMPLES / "replay-v3.json")
    landing = next(each for each in replay.timeline().events if each.is_ahead and each.kind == "land")
    (throw,) = (each for each in replay.throws if (each.seat, each.lands_ms) == (landing.seat, landing.at_ms))
    assert speed("replay", SAMPLES / "replay-v3.json", "--html", "game.html").status == 0
    page = visit(Path("game.html").resolve().as_uri())
    page.select_option("select", "0.25")
    page.fill("[type=range]", str(throw.chosen_ms - 10))
    flew = looking_out(page, "document.querySelector('.card.thrown')")
    landed = looking_out(page, "document.body.innerText.includes('Thrown ahead, and it fits')")
    page.get_by_title("Play or pause").click()
    flew(), landed()
    page.fill("[type=range]", "0")
    expect(page.locator(".card.thrown")).to_have_count(0)


def test_a_replay_shows_itself_in_a_notebook_and_in_a_tournaments_report(visit):
    replay = Replay.load(SAMPLES / "replay-v2.json")
    Path("notebook.html").write_text(f"<meta charset=utf-8>{replay._repr_html_()}", "utf-8")
    cell = visit(Path("notebook.html").resolve().as_uri()).frame_locator("iframe")
    expect(cell.locator(".hand-0-0 > .card")).to_be_visible()
    assert cards_shown(cell) == cards_of(replay.timeline().table_at(0))
    tournament("hard", "normal", "--reflexes", "hard", "--games", 20, "--seed", 1, "--out", "results")
    page = visit(Path("results/report.html").resolve().as_uri())
    game = page.locator("details:has(> .replay)").first
    game.locator("xpath=../summary").click()
    game.locator("> summary").click()
    game.locator(".replay").scroll_into_view_if_needed()
    expect(game.locator(".hand-0-0 > .card")).to_be_visible()
    number = game.locator("> summary").inner_text().split()[-1]
    saved = Replay.load(*Path("results/replays").glob(f"*-game-{number}.json"))
    assert cards_shown(page) == cards_of(saved.timeline().table_at(0))
