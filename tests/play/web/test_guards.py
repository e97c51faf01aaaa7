"""What the server refuses, and that a refusal touches nobody else."""

import asyncio
import contextlib
import json
import random
import re
import socket
import struct
import sys

import aiohttp
import pytest

from speed_play.web import network
from tests.agents.helpers import started
from tests.play.web.pages import Page, Player, start
from tests.play.web.serving import in_skipped_time, kept_replays, kept_rows, serving

PRESS = {"type": "press", "seat": 0, "slot": 0, "pile": 0, "table": 1, "at": 0, "held": 0}


async def raw(site, request):
    reader, writer = await asyncio.open_connection(*site.url.removeprefix("http://").split(":"))
    writer.write(request)
    with contextlib.closing(writer):
        return await reader.readline()


@in_skipped_time
async def test_the_page_comes_with_a_strict_policy_and_needs_nothing_from_elsewhere():
    async with serving() as site:
        async with site.session.get(site.url) as response:
            page, policy, tag = (
                await response.text(),
                *map(response.headers.get, ("Content-Security-Policy", "ETag")),
            )
        assert ("default-src 'none'" in policy, "unsafe" in policy, "*" in policy) == (True, False, False)
        assert ("keeps every game" in page, re.findall(r'(?:src=|href=|url\()"(?!data:)', page)) == (True, [])
        assert (
            await (await site.session.get(site.url, headers={"Accept-Encoding": "identity"})).text() == page
        )
        assert (await site.session.get(site.url, headers={"If-None-Match": tag})).status == 304
        assert (await site.session.post(site.url)).status == 405
        for path in (b"/../pyproject.toml", b"/index.html.jinja", b"/%2e%2e/server.py", b"/kept/games.csv"):
            assert b" 404 " in await raw(site, b"GET " + path + b" HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert b" 400 " in await raw(site, b"\x16\x03\x01\x02\x00\x01 a phone tries https\r\n\r\n")
    async with serving(out=None) as site:
        assert "keeps every game" not in await (await site.session.get(site.url)).text()


@pytest.mark.parametrize(
    ("host", "alone", "on_lan"),
    [
        ("127.0.0.1:8052", True, True),
        ("LOCALHOST:9000", True, True),
        ("[::1]:8052", True, True),
        ("192.168.1.20:8052", False, True),
        (f"{socket.gethostname()}.local:8052", False, True),
        ("speed.example:8052", False, False),
        ("127.0.0.1.example", False, False),
        ("example@127.0.0.1", False, False),
        ("127.0.0.1:1; script-src *", False, False),
        ("127.0.0.1/; script-src *", False, False),
        ("[::1]; script-src *", False, False),
        ("[::1%; script-src *]", False, False),
        ("[", False, False),
        ("", False, False),
    ],
)
def test_the_server_answers_only_to_its_own_names(host, alone, on_lan):
    assert (network.is_our_name(host, False), network.is_our_name(host, True)) == (alone, on_lan)


@in_skipped_time
async def test_a_foreign_host_or_origin_is_refused():
    async with serving() as site:
        assert (await site.session.get(site.url, headers={"Host": "speed.example"})).status == 403
        for origin in (
            None,
            "null",
            "http://speed.example",
            "http://127.0.0.1:1",
            site.url.replace("http", "https"),
        ):
            with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                await site.session.ws_connect(f"{site.url}/socket", origin=origin)


@in_skipped_time
async def test_an_invitation_from_the_servers_own_screen_names_its_address_on_the_network():
    async with serving(lan_addresses=["192.168.1.20"]) as site:
        host = await site.open(start("friend"))
        invitation = (await host.until(lambda: host.room))["invitation"]
    assert invitation["link"].startswith(site.url.replace("127.0.0.1", "192.168.1.20") + "/?game=")
    assert (invitation["isLocal"], invitation["code"][:18]) == (False, "data:image/svg+xml")


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        ([start(opponent="../bot.py")], "no such opponent"),
        ([start(opponent="hard@1ms")], "no such opponent"),
        ([start(name="x" * 25)], "name: it has 25 characters, and the limit is 24"),
        ([start(house_rules={"rounds_to_win": 51})], "rounds_to_win must be"),
        ([start(strict=1)], "strict must be true or false"),
        ([{"type": "join", "name": ""}], 'has no "game"'),
        ([{"type": "schema"}], "unknown message 'schema'"),
        ([start(), PRESS | {"pile": True}], "pile must be a whole number"),
        ([PRESS], "take a seat first"),
        ([start(), start()], "a seat already"),
        ([start(), PRESS | {"seat": 1}], "not yours"),
        ([start(), PRESS | {"slot": 5}], "slot must be"),
        ([start(), PRESS | {"at": float("nan")}], "at must be"),
        ([{"type": "pong", "number": 0}], "answers no ping"),
        ([start() | {"person": "short"}], "person: String should match"),
        ([start(), *[PRESS] * 90], "40 messages a second"),
    ],
)
@in_skipped_time
async def test_a_bad_message_is_told_its_cause(messages, reason):
    async with serving(out=None) as site:
        page = await site.open()
        for message in messages:
            page.send(**message)
        assert reason in await page.ended()


@pytest.mark.parametrize(("size", "is_taken"), [(1_024, True), (1_025, False), (10**6, False)])
@in_skipped_time
async def test_a_message_has_a_largest_size(size, is_taken):
    async with serving(out=None) as site:
        page = await site.open()
        with contextlib.suppress(ConnectionError):
            await page.socket.send_str(json.dumps(start()).ljust(size))
        await asyncio.sleep(1)
        assert (page.is_running, page.is_open) == (is_taken, is_taken)


@pytest.mark.parametrize(
    ("limit", "reason"), [("games", "server is full"), ("games_an_address", "One device")]
)
@in_skipped_time
async def test_there_is_room_for_so_many_games(monkeypatch, limit, reason):
    monkeypatch.setattr("speed_play.web.lobby.is_this_computer", lambda address: False)
    async with serving(out=None, **{limit: 2}) as site:
        first, _ = [await site.against() for _ in range(2)]
        assert reason in await (await site.open(start())).ended()
        first.send(type="leave")
        await first.ended()
        await site.against()


@pytest.mark.parametrize("limit", ["games", "games_an_address"])
@in_skipped_time
async def test_at_a_limit_the_lone_player_who_has_been_away_longest_gives_way(monkeypatch, limit):
    monkeypatch.setattr("speed_play.web.lobby.is_this_computer", lambda address: False)
    async with serving(**{limit: 2}) as site:
        pages = [await site.against(name=name) for name in ("Ann", "Bo")]
        for page in pages[::-1]:
            await page.close()
            await asyncio.sleep(31)
        await site.against(name="Cy")
        states = [(await site.look(**page.keys))["state"] for page in pages]
        assert states == ["yours", "ended"]
    assert [(row["player"], row["result"]) for row in kept_rows()] == [
        ("Ann", "left"),
        ("Bo", "left"),
        ("Cy", "unfinished"),
    ]


@pytest.mark.parametrize("limit", ["connections", "connections_an_address"])
@in_skipped_time
async def test_connections_are_limited_and_those_that_take_no_seat_are_ended(monkeypatch, limit):
    monkeypatch.setattr("speed_play.web.access.is_our_name", lambda *_: True)
    monkeypatch.setattr(network, "is_this_computer", lambda address: False)
    request = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
    async with serving(out=None, **{limit: 3}) as site:
        playing, unseated = await site.open(start("device")), await site.open()
        dawdling = asyncio.create_task(raw(site, request[:10]))
        await asyncio.sleep(1)
        assert (b" 503 " if limit == "connections_an_address" else b" 200 ") in await raw(
            site, request * (limit == "connections")
        )
        await asyncio.sleep(31)
        assert (dawdling.done(), unseated.is_open, playing.is_open) == (True, False, True)
        assert b" 200 " in await raw(site, request)


@in_skipped_time
async def test_a_connection_that_is_in_use_is_kept_and_a_ping_gets_its_pong():
    async with serving(out=None) as site:
        reader, writer = await asyncio.open_connection(*site.url.removeprefix("http://").split(":"))
        for _ in range(4):
            writer.write(b"HEAD /none HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert b" 404 " in await reader.readuntil(b"\r\n\r\n")
            await asyncio.sleep(20)
        writer.close()
        async with site.session.ws_connect(f"{site.url}/socket", origin=site.url, autoping=False) as page:
            await page.ping(b"there?")
            frames = [await page.receive() for _ in range(2)]
        assert (aiohttp.WSMsgType.PONG, b"there?") in [(each.type, each.data) for each in frames]


@pytest.mark.skipif(sys.platform == "win32", reason="it sets a POSIX limit")
@pytest.mark.long
def test_with_256_open_files_a_crowd_and_pages_that_gave_up_during_the_start_leave_the_terminal_quiet():
    import resource

    async def crowd(url):
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            pages = await asyncio.gather(
                *(Page.open(session, url) for _ in range(300)), return_exceptions=True
            )
            return sum(isinstance(page, Page) for page in pages)

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    with started("-m", "speed_play", "serve", "--port", 0, preexec_fn=limit) as server:
        url = server.stdout.readline().split()[-1].rstrip("/")
        host = url.removeprefix("http://")
        upgrade = (
            f"GET /socket HTTP/1.1\r\nHost: {host}\r\nOrigin: {url}\r\nUpgrade: websocket\r\n"
            f"Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n\r\n"
        )
        for _ in range(5):
            with socket.create_connection(host.split(":")) as page:
                page.sendall(upgrade.encode())
                page.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        assert 90 <= asyncio.run(crowd(url)) < 300
        server.terminate()
        out, err = server.stdout.read(), server.communicate()[1]
    assert (err, "leaves room for 96 connections" in out) == ("", True)


def damaged(message, rng):
    values = [
        None,
        True,
        -1,
        0,
        1,
        4,
        2**31,
        10**30,
        0.5,
        1e308,
        "",
        "new",
        "Hard",
        "\x1b[2J\ud800",
        [],
        {},
        [[0]],
    ]
    text = json.dumps(message | {rng.choice([*message]): rng.choice(values)})
    place = rng.randrange(len(text))
    return rng.choice(
        [text] * 6 + [text[:place], text[:place] + rng.choice('"{[\\\0') + text[place:], "[" * 500]
    )


@in_skipped_time
async def test_fuzzed_messages_end_only_their_own_connection():
    async def fuzz(seed):
        rng = random.Random(seed)
        hello = start(rng.choice(["bot", "bot", "device", "friend"]), "Hard", strict=rng.random() < 0.3)
        page = await site.open(
            hello if seed % 5 else None, round_trip_ms=rng.choice([0, 80]), jitter=0.9, seed=seed
        )
        while page.is_open and page.loop.time() < 15:
            await asyncio.sleep(rng.uniform(0.03, 0.1))
            number = (page.table or {"number": 1})["number"] + rng.choice([0, 0, 0, 0, -1, -3, 1])
            slot, pile = rng.choice([*(page.moves if page.table else ()), (rng.randrange(5), None)])
            press = PRESS | {
                "slot": slot,
                "pile": pile,
                "table": max(number, 0),
                "at": rng.uniform(0, 15_000),
            }
            wish = {"type": "want", "wish": rng.choice(["play"] * 60 + ["wait", "new"])}
            message = rng.choice([press] * 5 + [wish])
            if rng.random() < 0.0005:
                await page.socket.send_bytes(rng.randbytes(9))
            page.up.put(
                damaged(rng.choice([message, hello]), rng) if rng.random() < 0.007 else json.dumps(message)
            )
        return page.reason

    async with serving() as site:
        honest = await site.against(name="Honest")
        Player(honest)
        reasons = await asyncio.gather(*map(fuzz, range(100)))
        assert (await honest.result())["winner"] == 0
    assert len(set(reasons)) > 12
    assert [row["pauses"] for row in kept_rows() if row["player"] == "Honest"] == ["0"]
    assert sum(len(replay.throws) for replay in kept_replays()) > 500  # Each is played through as it loads.
