"""`speed serve --url`: the secret, invitations, devices behind a proxy, and a real nginx."""

import asyncio
import re

import aiohttp
import pytest

from speed_env import InputError
from speed_play.web.access import UNKNOWN_DEVICE, Access, public_origin
from tests.agents.helpers import refusal
from tests.games import TWO_RUNS
from tests.play.page.visiting import PLAY_BY_KEYS, press
from tests.play.web.browsing import DESKTOP, served
from tests.play.web.pages import Page, join, new_key, start
from tests.play.web.proxying import NGINX, free_port, nginx
from tests.play.web.serving import deal, in_skipped_time, serving

ORIGIN = "https://speed.example.org"


@pytest.mark.parametrize("url", ["https://Speed.Example.org/", " https://speed.example.org:443", ORIGIN])
def test_an_address_is_read_as_a_browser_writes_it(url):
    assert public_origin(url) == ORIGIN


@pytest.mark.parametrize(
    "url", ["", "speed.example.org", "http://speed.example.org", f"{ORIGIN}/speed", f"{ORIGIN};x"]
)
def test_an_address_without_tls_or_with_a_path_is_refused(url):
    with pytest.raises(InputError, match="https:// and a host"):
        public_origin(url)


def test_the_command_refuses_a_bad_address():
    assert "--url must be" in refusal("serve", "--port", 0, "--url", "http://speed.example.org")


@pytest.mark.parametrize(
    ("origin", "peer", "forwarded", "device"),
    [
        ("", "127.0.0.1", ["203.0.113.5"], "127.0.0.1"),
        ("", "192.168.1.9", ["203.0.113.5"], "192.168.1.9"),
        (ORIGIN, "192.168.1.9", ["203.0.113.5"], "192.168.1.9"),
        (ORIGIN, "127.0.0.1", ["1.1.1.1", "2.2.2.2, 203.0.113.5"], "203.0.113.5/32"),
        (ORIGIN, "127.0.0.1", ["::ffff:203.0.113.5"], "203.0.113.5/32"),
        (ORIGIN, "127.0.0.1", ["2001:db8::1:2"], "2001:db8::/64"),
        (ORIGIN, "127.0.0.1", ["127.0.0.1"], "127.0.0.1/32"),
        (ORIGIN, "127.0.0.1", ["203.0.113.5:4711"], "203.0.113.5/32"),
        (ORIGIN, "127.0.0.1", ["nonsense"], UNKNOWN_DEVICE),
        (ORIGIN, "127.0.0.1", [], UNKNOWN_DEVICE),
    ],
)
def test_a_forwarded_address_is_believed_only_from_the_proxy(origin, peer, forwarded, device):
    assert Access(1, origin=origin).device_of(peer, forwarded) == device


def through_proxy(site, key, hello=None, device="203.0.113.5"):
    return Page.open(
        site.session, f"{site.url}/?key={key}", hello, origin=ORIGIN, headers={"X-Forwarded-For": device}
    )


@in_skipped_time
async def test_nothing_is_given_without_the_secret_or_an_invitation_and_an_invitation_starts_no_game():
    async with serving(origin=ORIGIN) as site:
        host = await through_proxy(site, site.access.secret, start("friend"))
        link = (await host.until(lambda: host.room))["invitation"]["link"]
        game = host.keys["game"]
        assert (link, site.access.links) == (
            f"{ORIGIN}/?game={game}",
            [f"{ORIGIN}/?key={site.access.secret}"],
        )
        for query in ("", "?key=", f"?key={new_key()}", f"?game={new_key()}", "?key=é"):
            for path in ("", "look", "socket"):
                async with site.session.get(f"{site.url}/{path}{query}") as answer:
                    assert (answer.status, "Ask for a new one" in await answer.text()) == (403, True)
        async with site.session.get(f"{site.url}/?game={game}).", headers={"Host": "upstream"}) as answer:
            assert site.access.secret not in await answer.text()
            assert "wss://speed.example.org;" in answer.headers["Content-Security-Policy"]
        assert "for one game" in await (await through_proxy(site, game, start())).ended()
        guest = await through_proxy(site, game, join(host))
        assert site.access.secret not in str(await guest.until(lambda: guest.room))
        host.send(type="leave")
        await host.ended()
        async with site.session.get(f"{site.url}/?game={game}") as answer:
            assert (answer.status, await answer.text()) == (403, "That game has ended. Player 1 has left.")
    assert ["no key" in line for line in site.said] == [True]


@in_skipped_time
async def test_limits_count_each_device_and_strangers_use_up_none():
    async with serving(origin=ORIGIN, games_an_address=1, connections_an_address=2, connections=6) as site:
        address, secret = site.url.removeprefix("http://").split(":"), site.access.secret
        strangers = [await asyncio.open_connection(*address) for _ in range(20)]
        first = await through_proxy(site, secret, start())
        await first.until(lambda: first.room)
        assert (
            "One device" in await (await through_proxy(site, secret, start(), "9.9.9.9, 203.0.113.5")).ended()
        )
        await through_proxy(site, secret)
        with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
            await through_proxy(site, secret)
        second = await through_proxy(site, secret, start(), "203.0.113.6")
        await second.until(lambda: second.room)
        for _, writer in strangers:
            writer.close()


@in_skipped_time
async def test_the_terminal_says_once_what_is_wrong_with_a_proxy():
    async with serving(origin=ORIGIN) as site:
        for _ in range(2):
            await site.session.get(f"{site.url}/socket?key={site.access.secret}", headers={"Origin": ORIGIN})
            await through_proxy(site, site.access.secret, device="")
    assert [re.search("Upgrade|X-Forwarded-For", line)[0] for line in site.said] == [
        "Upgrade",
        "X-Forwarded-For",
    ]
    async with serving() as site:
        for headers in ({"Host": "speed.example.org"}, {"X-Forwarded-For": "203.0.113.5"}):
            assert (await site.session.get(site.url, headers=headers)).status == 403
        assert (await site.session.get(f"{site.url}/look", headers={"Speed-Origin": ORIGIN})).status == 403
    assert ["--url" in line for line in site.said] == [True] * 3


@pytest.mark.long
@pytest.mark.skipif(not NGINX, reason="it needs nginx")
def test_two_browsers_play_through_nginx_with_tls_and_a_wrong_set_up_is_explained(
    monkeypatch, browser, visit
):
    expect = pytest.importorskip("playwright.sync_api").expect
    deal(monkeypatch, TWO_RUNS)
    port, own_port, device = free_port(), free_port(), DESKTOP | {"ignore_https_errors": True}
    origin = f"https://127.0.0.1:{port}"
    with nginx("proxy", port, own_port), served(origin=origin, port=own_port, out=None) as link:
        host = visit(link, device)
        press(host, "friend")
        expect(host.locator("#link")).to_have_value(re.compile("game="), timeout=30_000)
        assert host.url == host.input_value("#link")
        host.reload()
        guest = visit(host.url, device)
        press(guest, "join")
        host.locator("#buttons").get_by_text("Start").click()
        for page in (guest, host):  # One alone could get stuck, and wait for the other for ever.
            page.evaluate(PLAY_BY_KEYS)
        expect(host.locator("#title")).to_have_text(re.compile("win|A draw"), timeout=60_000)
        outcomes = {"You win!": "Player 1 wins", "Player 2 wins": "You win!", "A draw": "A draw"}
        expect(guest.locator("#title")).to_have_text(outcomes[host.text_content("#title")])
        guest.locator("#buttons").get_by_text("Leave").click()
        host.locator("#buttons").get_by_text("Menu").click()
        host.reload()
        assert (host.url, host.locator("#menu").is_visible()) == (link, True)
    plain = "location / { proxy_pass http://127.0.0.1:8052; }"
    for given, words in (("", "does not expect to be reached"), (origin, "WebSocket does not get through")):
        with nginx("plain", port, own_port, plain), served(origin=given, port=own_port, out=None) as link:
            page = visit(link if given else origin, device)
            press(page, "friend")
            expect(page.get_by_text(words)).to_be_visible(timeout=30_000)
