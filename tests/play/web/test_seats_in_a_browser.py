"""Two people's browsers: a seat belongs to the person, and each screen says what is so."""

import random
import re

import pytest

from speed_play.web import room
from tests.games import TWO_RUNS
from tests.play.page.visiting import BLOCKED_STORAGE, press, set_hidden
from tests.play.web.browsing import PHONE, served
from tests.play.web.serving import deal

pytestmark = pytest.mark.long
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


@pytest.fixture(autouse=True)
def _quick_games(monkeypatch):
    monkeypatch.setattr(room, "LEAD_IN_S", 0.05)
    deal(monkeypatch, TWO_RUNS)


def invite(visit, url):
    host = visit(url)
    host.fill("[data-setting=name]", "Ann")
    press(host, "friend")
    expect(host.locator("#link")).to_have_value(re.compile("game="))
    return host, host.input_value("#link")


def accept(guest):
    expect(guest.locator("#invited-by")).to_have_text("Ann has invited you to a game.")
    guest.fill("[data-setting=name]", "Bo")
    press(guest, "join")
    return guest


def says(page, text):
    expect(page.locator("#panel")).to_contain_text(text)
    expect(page.locator("#panel")).to_be_visible()


def click(page, label, where="#buttons"):
    page.locator(where).get_by_text(label, exact=True).click()


def new_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    return tab


def test_an_invitation_from_its_making_to_a_dead_link(browser, visit):
    with served(out=None) as url:
        host, link = invite(visit, url)
        tab = new_tab(host, link)
        says(tab, "Invite a friend"), says(host, "opened in another tab")
        set_hidden(tab, True)
        guest = accept(visit(f"{link}).", PHONE, BLOCKED_STORAGE))
        says(guest, "Ann is away. Stay here")
        guest.reload()
        says(guest, "You and Ann")
        expect(visit(link).locator("#notice")).to_contain_text("Somebody else has that seat")
        tab.close()
        tab = new_tab(host, url)
        tab.get_by_text("Back to Bo").click()
        click(guest, "Leave")
        says(tab, "Bo has left.Send this link")
        click(tab, "Leave")
        late = visit(link)
        expect(late.locator("#notice")).to_have_text("That game has ended. Ann has left.")
        expect(late.locator("[value=join]")).to_be_hidden()


def test_a_seat_is_not_given_up_unasked_and_leaving_with_no_connection_is_told_later(browser, visit):
    with served(out=None) as url:
        (host, link), (_, second_link) = invite(visit, url), invite(visit, url)
        guest = accept(visit(link))
        click(host, "Start")
        expect(guest.locator("#felt .fits").first).to_be_visible()
        guest.goto(second_link)
        says(host, "Paused")
        expect(host.get_by_text("is away")).to_be_hidden()
        press(guest, "join"), click(guest, "Keep playing", "#answers"), press(guest, "decline")
        press(host, "new")
        says(host, "You asked for a new game")
        expect(guest.locator("#title")).to_have_text("Ann asks for a new game")
        guest.get_by_text("Back to Ann").click()
        click(guest, "Go on")
        says(host, "Bo wants to finish this game.")
        guest.context.set_offline(True)
        set_hidden(guest, True), set_hidden(guest, False)
        click(guest, "Leave"), click(guest, "Leave", "#answers")
        guest.context.set_offline(False)
        says(host, "Bo has left.")


def test_a_daily_try_that_was_put_aside_for_an_invitation_can_be_taken_up(browser, visit):
    with served(out=None) as url:
        page = visit(url)
        press(page, "daily"), page.keyboard.press("Enter")
        press(page, "menu"), press(page, "friend"), says(page, "Invite a friend")
        press(page, "menu"), press(page, "daily")
        click(page, "Resume", "#answers"), click(page, "Leave", "#answers")
        says(page, "Paused")
        expect(page.locator("#felt .plate")).to_have_text(["You", "Normal0.8\xa0s"])


def test_a_page_with_no_connection_counts_down_and_says_when_the_time_is_up(browser, visit):
    with served(out=None) as url:
        host, link = invite(visit, url)
        guest = accept(visit(link, clock=True))
        click(host, "Start")
        expect(guest.locator("#felt .fits").first).to_be_visible()
        guest.context.set_offline(True)
        set_hidden(guest, True), set_hidden(guest, False)
        says(guest, re.compile("No connection.*The game waits (9|10) minutes more", re.S))
        guest.clock.fast_forward("10:01")
        says(guest, "time has run out")


def test_a_tab_from_before_the_server_became_a_study_plays_no_game_of_its_own(browser, visit):
    with served(out=None) as url:
        page = visit(url)
    with served(port=int(url.rpartition(":")[2])):
        press(page, "play")
        expect(page.get_by_text("keeps every game")).to_be_visible()


@pytest.mark.parametrize("seed", range(3))
def test_after_any_reload_hiding_closing_or_drop_both_screens_are_true_and_the_game_goes_on(
    browser, visit, seed
):
    rng, acts = random.Random(seed), ["reload", "link again", "hide", "close", "drop", "second tab"]
    with served(out=None) as url:
        host, link = invite(visit, url)
        pages, names = [host, accept(visit(link, PHONE))], ["Ann", "Bo"]
        click(host, "Start")
        for played, act in enumerate(rng.sample(acts, len(acts))):
            for page in pages:
                expect(page.locator("#veil")).to_be_hidden()
                expect(page.get_by_text("Get ready")).to_be_hidden()
                expect(page.locator("#felt .hand-0-0 > .card")).to_be_visible()
            pages[0].keyboard.press(str(played % 5 + 1))
            expect(pages[1].locator(".left").last).to_have_text(str(19 - played))
            page, other = pages[who := rng.randrange(2)], pages[1 - who]
            if act in ("hide", "drop", "close"):
                page.context.set_offline(act == "drop")
                page.close() if act == "close" else set_hidden(page, True)
                says(other, f"{names[who]} is away.")
            if act == "drop":
                set_hidden(page, False), says(page, "No connection")
                page.context.set_offline(False)
            elif act == "hide":
                set_hidden(page, False)
            elif act in ("close", "second tab"):
                pages[who] = new_tab(page, link)
            else:
                page.reload() if act == "reload" else page.goto(link)
            says(pages[who], "Paused")
            click(pages[who], "Resume")
            says(other, f"{names[who]} is ready.")
            click(other, "Resume")
        set_hidden(pages[1], True)
        click(pages[0], "Leave"), click(pages[0], "Leave", "#answers")
        expect(pages[0].locator("#menu")).to_be_visible()
        set_hidden(pages[1], False)
        says(pages[1], "Ann has left.")
