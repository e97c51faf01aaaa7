"""A real server on 127.0.0.1, for a test."""

import asyncio
import contextlib
import csv
import functools
import itertools
from pathlib import Path

import aiohttp

from speed_agents.driver.live import LiveMatch
from speed_env import Replay
from speed_play.page.menu import menu_with, rule_sets_with
from speed_play.web import network, race
from speed_play.web.access import Access
from speed_play.web.games_folder import GamesFolder
from speed_play.web.limits import Limits
from speed_play.web.server import Server
from tests.play.web import pages

KEPT = Path("kept")


def deal(monkeypatch, deck=None, first_seed=1_000):
    """Every game's first round from that deck, and the same seeds on every run."""
    seeds = itertools.count(first_seed)
    monkeypatch.setattr(
        race, "LiveMatch", lambda *given, **more: LiveMatch(*given, next(seeds), deck, **more)
    )


class Site:
    def __init__(self, server, access, url, session, said):
        self.access = access
        self.server, self.url, self.session, self.said = server, url, session, said

    def open(self, hello=None, **link):
        return pages.Page.open(self.session, self.url, hello, **link)

    async def look(self, game, person):
        headers = {"Speed-Game": game, "Speed-Person": person, "Speed-Origin": self.url}
        async with self.session.get(f"{self.url}/look", headers=headers) as answer:
            return await answer.json()

    async def against(self, opponent="Easy", link=None, **terms):
        page = await self.open(pages.start(opponent=opponent, **terms), **link or {})
        await page.until(lambda: page.table)
        return page

    def two_friends(self, *links, **terms):
        return pages.two_friends(self.session, self.url, links or ({}, {}), **terms)


@contextlib.asynccontextmanager
async def serving(*players, out=KEPT, lan_addresses=(), house_rules=None, origin="", port=0, **limits):
    """Whatever went wrong inside the server fails the test."""
    said, troubles = [], []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: troubles.append(context))
    with (
        network.listen(port, False) as listener,
        contextlib.closing(GamesFolder(out, said.append, 100)) as games_folder,
    ):
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        rule_sets = rule_sets_with(house_rules or {})
        access = Access(listener.getsockname()[1], lan_addresses, origin)
        server = Server(menu_with(players), games_folder, Limits(**limits), access, said.append, rule_sets)
        await server.engine
        said[:] = games_folder.opening_news
        async with (
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session,
            server.running(listener),
        ):
            yield Site(server, access, url, session, said)
    assert not troubles, troubles


def in_skipped_time(test):
    """Runs an async test on a loop that does not wait."""

    @functools.wraps(test)
    def run(**arguments):
        with asyncio.Runner(loop_factory=pages.SkippingLoop) as runner:
            runner.run(test(**arguments))

    return run


def kept_rows(folder=KEPT):
    with (folder / "games.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def kept_replays(folder=KEPT):
    names = dict.fromkeys(row["game"] for row in kept_rows(folder))
    return [Replay.load(folder / "replays" / f"{name}.json") for name in names]
