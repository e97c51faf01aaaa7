"""Seeded random sequences of what people do with phones, against the states in docs/architecture.md."""

import asyncio
import random

import pytest

from tests.games import TWO_RUNS
from tests.play.web.pages import Player, join, new_key, resume, start
from tests.play.web.serving import deal, in_skipped_time, kept_rows, serving


class Phone:
    """One person. A reload, a hidden or closed tab and a lost link differ only in how the socket ends."""

    def __init__(self, site, name, hello):
        self.site, self.name, self.hello = site, name, hello
        self.page, self.gone_at, self.has_seat = None, None, False

    async def open(self):
        old, self.page = self.page, await self.site.open(self.hello)
        await asyncio.sleep(0.2)
        if self.page.room:
            self.hello, self.gone_at, self.has_seat = resume(self.page) | {"name": self.name}, None, True
            Player(self.page, 2_500, 2_500)
        if old and self.page.room:
            assert "another tab" in old.reason

    async def go(self, is_silent):
        page, self.page = self.page, None
        page.is_mute = True
        await asyncio.sleep(3) if is_silent else await page.close()
        self.gone_at = page.loop.time()


async def follow_a_sequence(site, seed):
    """Gives the results that games.csv must have for a game that was under way at the end."""
    rng, loop = random.Random(seed), asyncio.get_running_loop()
    host = Phone(site, f"Ann {seed}", start("friend", name=f"Ann {seed}", rules="classic"))
    await host.open()
    guest = Phone(site, f"Bo {seed}", join(host.page, f"Bo {seed}"))
    game, began, was_dealt = host.hello["game"], loop.time(), False
    while loop.time() < began + 400:  # Less than any wait, so only Leave may end it.
        phone, other = rng.sample([host, guest], 2)
        act = rng.choices(
            ["open", "hang up", "drop", "play", "pause", "wait", "leave"], [5, 2, 1, 12, 1, 2, 0.5]
        )[0]
        if act == "wait":
            await asyncio.sleep(rng.choice([5, 45]))
        elif act == "open" or phone.page is None:
            await phone.open()
        elif act in ("hang up", "drop"):
            await phone.go(act == "drop")
        elif act == "leave" and (phone is host or was_dealt):
            return await leave(site, phone, other, game)
        elif act == "leave":
            phone.page.send(type="leave")
            await phone.page.ended()
            phone.page, phone.has_seat = None, False
        else:
            phone.page.want("play" if act == "play" else "wait")
        await asyncio.sleep(1.5)
        was_dealt |= any(each.page and each.page.table for each in (host, guest))
        await check(site, host, guest, game)
    return {}


async def check(site, host, guest, game):
    for phone, other in ((host, guest), (guest, host)):
        assert (await site.look(game, phone.hello["person"]))["state"] == (
            "yours" if phone.has_seat else "open"
        )
        if page := phone.page:
            assert (page.is_open, bool(page.room["invitation"])) == (True, not guest.has_seat)
            assert (page.room["friend"] or {}).get("isHere") == (bool(other.page) if other.has_seat else None)
            assert page.room["stage"] == "waiting" or other.page
    assert (await site.look(game, new_key()))["state"] == ("taken" if guest.has_seat else "open")
    if host.page and guest.page and host.page.room["game"]:
        assert host.page.frame["tops"] == guest.page.frame["tops"][::-1]


async def leave(site, phone, other, game):
    progress, away_s = phone.page.room["game"], phone.page.loop.time() - (other.gone_at or 0)
    phone.page.send(type="leave")
    await phone.page.ended()
    was_here = other.page is not None
    if not was_here:
        await other.open()
    assert f"{phone.name} has left." in await other.page.ended()
    assert f"{phone.name} has left." in (await site.look(game, new_key()))["text"]
    if not progress or progress["phase"] == "over" or (not was_here and 27 < away_s < 33):
        return {}
    if was_here or away_s < 30:
        return {phone.name: "left", other.name: "unfinished" if was_here else "away"}
    return {phone.name: "unfinished", other.name: "left"}


@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(100, 160), marks=pytest.mark.long)])
@in_skipped_time
async def test_a_seat_stays_its_persons_and_everyone_is_told_the_truth(monkeypatch, seeds):
    deal(monkeypatch, TWO_RUNS)
    async with serving() as site:
        endings = await asyncio.gather(*(follow_a_sequence(site, seed) for seed in seeds))
    last = {row["player"]: row["result"] for row in kept_rows()}
    expected = {name: result for ending in endings for name, result in ending.items()}
    assert {name: last[name] for name in expected} == expected
    assert {"left", "unfinished"} <= set(expected.values())
