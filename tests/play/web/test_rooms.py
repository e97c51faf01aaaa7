"""Inviting, pausing, coming back, leaving and playing again."""

import asyncio
from pathlib import Path

import pytest

from speed_play.common.gestures import STALL_MS
from tests.agents.helpers import write_bot
from tests.games import DEAD_TABLE, TWO_RUNS
from tests.play.page.in_node import in_node
from tests.play.web.pages import Player, join, new_key, resume, start
from tests.play.web.serving import deal, in_skipped_time, kept_replays, kept_rows, serving


def panel(page):
    """In the page's words: the title, the text and the buttons."""
    words = in_node("return panelWords(given.room, given.table)", room=page.room, table=page.table)
    return words["title"], " ".join(words["remarks"]), [label for label, _ in words["wishes"]]


async def headline(page):
    await page.result()
    return panel(page)[0]


@in_skipped_time
async def test_friends_play_a_game_and_a_rematch_when_both_want_one():
    async with serving() as site:
        host, guest = await site.two_friends()
        assert (host.room["names"], guest.room["names"]) == (["Ann", "Bo"], ["Bo", "Ann"])
        Player(host, 100, 100), Player(guest, 3_000, 3_000)
        assert [await headline(page) for page in (host, guest)] == ["You win!", "Ann wins"]
        guest.want("play")
        await asyncio.sleep(60)
        assert panel(host)[1:] == ("Bo is ready.", ["Rematch"])
        assert panel(guest)[1:] == ("Waiting for Ann…", [])
        host.want("play")
        await host.until(lambda: host.is_running)
        await host.result()
    columns = ("player", "opponent", "seat", "result", "mode")
    assert [[row[name] for name in columns] for row in kept_rows()] == 2 * [
        ["Ann", "Bo", "0", "won", "friend"],
        ["Bo", "Ann", "1", "lost", "friend"],
    ]
    assert [(replay.names, replay.winner) for replay in kept_replays()] == 2 * [(("Ann", "Bo"), 0)]


@in_skipped_time
async def test_an_invitation_seats_one_friend_and_outlasts_the_hosts_trip_to_another_app():
    async with serving() as site:
        host = await site.open(start("friend", rules="classic", strict=True))
        await host.until(lambda: host.room)
        await host.close()
        await asyncio.sleep(3_600)
        guest = await site.open(join(host))
        await guest.until(lambda: guest.room)
        assert "Somebody else" in await (await site.open(join(host))).ended()
        back = await site.open(resume(host))
        await asyncio.sleep(1)
        assert panel(back)[1:] == ("Classic rules, Strict. Player 2 is ready.", ["Start"])
        assert "knows no such game" in await (await site.open(resume(host) | {"game": new_key()})).ended()


@pytest.mark.parametrize("how", ["hangs up", "falls silent"])
@in_skipped_time
async def test_a_page_that_goes_has_ten_minutes_to_come_back_to_a_paused_game(monkeypatch, how):
    deal(monkeypatch, TWO_RUNS)
    async with serving() as site:
        host, guest = await site.two_friends()
        guest.is_mute = True
        if how == "hangs up":
            await guest.close()
        await host.until(lambda: host.is_waiting)
        stopped_ms = host.clock_ms
        assert (panel(host)[1], host.room["secondsLeft"]) == (
            "Bo is away. You go on when you are both back and ready.",
            600,
        )
        assert stopped_ms <= 2_500
        host.press(0, 0)
        await asyncio.sleep(500)
        back = await site.open(resume(guest))
        await back.until(lambda: back.is_waiting)
        assert (back.frame["seats"], panel(back)[2]) == (guest.frame["seats"], ["Resume", "New game"])
        back.want("play")
        await asyncio.sleep(60)
        assert panel(host)[1:] == ("Bo is ready.", ["Resume", "New game"])
        host.want("play")
        await host.until(lambda: host.is_running)
        await asyncio.sleep(0.001)
        assert host.frame["now"] == pytest.approx(stopped_ms, abs=10)
        assert (host.verdicts(), host.events("land")) == (["void"], [])
        Player(back), Player(host, 9_000, 9_000)
        assert await headline(back) == "You win!"
    assert [row["pauses"] for row in kept_rows()] == ["1", "1"]


@in_skipped_time
async def test_who_stays_away_has_left_and_the_game_so_far_is_kept(monkeypatch):
    deal(monkeypatch, TWO_RUNS)
    async with serving() as site:
        host, guest = await site.two_friends()
        host.press(0, 0)
        await host.until(lambda: host.events("land"))
        await guest.close()
        began = host.loop.time()
        assert await host.ended() == "Bo was away, and nobody played a card for 10 minutes."
        assert 600 <= host.loop.time() - began <= 601.1
        assert "Bo was away" in await (await site.open(resume(guest))).ended()
    assert [(row["result"], row["cards_left"]) for row in kept_rows()] == [
        ("unfinished", "19"),
        ("left", "20"),
    ]
    assert kept_replays()[0].ending == "unfinished"


@pytest.mark.parametrize(("away_s", "results"), [(5, ["away", "left"]), (35, ["left", "unfinished"])])
@in_skipped_time
async def test_who_leaves_during_a_short_drop_has_left_but_not_who_gives_up_on_a_long_one(away_s, results):
    async with serving() as site:
        host, guest = await site.two_friends()
        await host.close()
        await guest.until(lambda: guest.is_waiting)
        await asyncio.sleep(away_s)
        guest.send(type="leave")
        await guest.ended()
        assert await (await site.open(resume(host))).ended() == "That game has ended. Bo has left."
    assert [row["result"] for row in kept_rows()] == results


@in_skipped_time
async def test_a_card_in_flight_at_a_pause_is_known_to_its_owner_when_the_game_goes_on(monkeypatch):
    deal(monkeypatch, TWO_RUNS)
    async with serving() as site:
        host, guest = await site.two_friends({"round_trip_ms": 200}, {})
        guest.press(0, 0)
        guest.want("wait")
        await host.until(lambda: host.is_waiting)
        host.want("play"), guest.want("play")
        for page in (guest, host):
            await page.until(lambda page=page: page.events("land"))
        assert [page.heard[-2]["flights"] for page in (host, guest)] == [[None], [[0, 0]]]


@in_skipped_time
async def test_a_game_that_goes_on_at_the_end_of_its_wait_has_the_whole_wait_again():
    async with serving() as site:
        host, guest = await site.two_friends()
        host.want("wait")
        await asyncio.sleep(599)
        host.want("play"), guest.want("play")
        await asyncio.sleep(60)
        assert (host.is_open, host.is_running) == (True, True)


@in_skipped_time
async def test_a_new_game_can_be_asked_for_between_rounds():
    async with serving() as site:
        host, guest = await site.two_friends(rules="classic")
        Player(host), Player(guest)
        await guest.result()
        guest.want("play")
        await asyncio.sleep(1)
        host.want("new")
        await asyncio.sleep(1)
        assert panel(guest)[::2] == ("Ann asks for a new game", ["New game", "Go on"])


@in_skipped_time
async def test_a_start_or_a_join_whose_answer_was_lost_can_be_said_again():
    async with serving() as site:
        (await site.open(hello := start("friend"))).is_mute = True
        await asyncio.sleep(5)
        host = await site.open(hello)
        await host.until(lambda: host.room)
        (await site.open(hello := join(host, "Bo"))).is_mute = True
        await asyncio.sleep(5)
        guest = await site.open(hello)
        assert (await guest.until(lambda: guest.room))["names"] == ["Bo", "Player 1"]


@in_skipped_time
async def test_a_page_is_told_while_the_engine_compiles():
    async with serving() as site:
        engine = site.server.lobby._services.__dict__["engine"] = asyncio.Future()
        page = await site.open(start())
        await page.until(lambda: page.room and page.room["stage"] == "starting")
        assert page.room["isCompiling"]
        engine.set_result(None)
        await page.until(lambda: page.is_running and not page.room["isCompiling"])


@in_skipped_time
async def test_a_seat_opened_twice_goes_to_the_newer_page():
    async with serving() as site:
        first = await site.against()
        second = await site.open(resume(first))
        assert "another tab" in await first.ended()
        second.want("play")
        await second.until(lambda: second.is_running)


@in_skipped_time
async def test_a_game_against_a_bot_waits_an_hour_for_its_player_and_keeps_its_time(monkeypatch):
    deal(monkeypatch, TWO_RUNS)
    async with serving() as site:
        page = await site.against()
        await asyncio.sleep(0.9)
        await page.close()
        await asyncio.sleep(3_600)
        back = await site.open(resume(page))
        assert (await back.until(lambda: back.room))["game"]["now"] == 900
        back.want("play")
        await back.until(lambda: back.events("land"))


@in_skipped_time
async def test_a_pause_stops_the_bot_and_an_idle_room_is_closed():
    async with serving(alone_s=120) as site:
        page = await site.against("Hard")
        page.want("wait")
        await page.until(lambda: page.is_waiting)
        heard = len(page.heard)
        assert await page.ended() == "Nobody played a card for 2 minutes."
        assert (len(page.heard), page.events("land")) == (heard + 1, [])
        assert 120 <= page.loop.time() <= 122
    assert [(row["result"], row["pauses"], row["presses"]) for row in kept_rows()] == [("left", "0", "0")]


@in_skipped_time
async def test_a_new_game_takes_both_friends_and_one_may_say_no():
    async with serving() as site:
        host, guest = await site.two_friends()
        for answer, deals in (("play", 1), ("new", 2)):
            host.want("new")
            await guest.until(lambda: guest.is_waiting)
            assert panel(guest)[::2] == ("Ann asks for a new game", ["New game", "Go on"])
            guest.want(answer)
            await asyncio.sleep(0.1)
            host.want("play")
            await asyncio.sleep(2)
            assert (guest.is_running, len(guest.events("deal"))) == (True, deals)
        guest.send(type="leave")
        assert await host.ended() == "Bo has left."
    assert [row["result"] for row in kept_rows()] == ["left", "unfinished", "unfinished", "left"]


@in_skipped_time
async def test_two_on_one_device_see_both_hands_and_a_dead_table_is_a_draw(monkeypatch):
    deal(monkeypatch, DEAD_TABLE)
    async with serving() as site:
        page = await site.open(start("device", name="Ann", second_name="Bo"))
        assert await headline(page) == "A draw"
        assert [seat["hand"] for seat in page.frame["seats"]] == [DEAD_TABLE[:5], DEAD_TABLE[26:31]]
    found = [(row["result"], row["mode"], row["accuracy"], row["player"]) for row in kept_rows()]
    assert found == [("draw", "device", "", name) for name in page.room["names"]]
    assert page.room["names"] == ["Ann", "Bo"]


@in_skipped_time
async def test_a_bot_does_not_catch_up_on_time_for_which_the_server_stood_still(monkeypatch):
    deal(monkeypatch, TWO_RUNS)
    async with serving(silence_s=60) as site:
        page = await site.against("Hard")
        page.loop.now += 20 * STALL_MS / 1_000
        await asyncio.sleep(0.1)
        assert len(page.events("land")) == 1


def test_users_bots_play_in_their_hosts_and_one_that_hangs_or_fails_holds_up_no_other_game(monkeypatch):
    deal(monkeypatch, TWO_RUNS)
    bodies = {
        "good": "return view.moves[0]",
        "hung": "time.sleep(600)",
        "bad": "raise KeyError('secret/path')",
    }
    bots = [f"{write_bot(Path(f'{name}.py'), body)}@20ms" for name, body in bodies.items()]

    async def play():
        async with serving(*bots, hosted_games=3, silence_s=60) as site:
            hung, bad, good = [await site.against(f"{name}.py") for name in ("hung", "bad", "good")]
            assert "busy" in await (await site.open(start(opponent="good.py"))).ended()
            await good.until(lambda: len(good.events("land")) >= 5)
            good.send(type="leave")
            await good.ended()
            assert await headline(bad) == "bad.py stopped"
            assert ("secret" in str(bad.heard), "secret" in site.said[0]) == (False, True)
            hung.press(0, 0)
            await hung.until(lambda: hung.events("land"))

    asyncio.run(play())
    assert sorted(row["result"] for row in kept_rows()) == ["bot failed", "left", "unfinished"]
