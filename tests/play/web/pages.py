"""Simulated pages and players, which talk to a real server over its socket. The benchmark uses them too."""

import asyncio
import contextlib
import functools
import json
import random
import secrets
import selectors
from collections import deque

import aiohttp

PATIENCE_S = 3_600


class SkippingLoop(asyncio.SelectorEventLoop):
    """Its clock jumps to the next timer whenever no socket has anything, so that minutes take moments."""

    def __init__(self):
        self.now, loop = 0.0, self

        class Selector(selectors.DefaultSelector):
            def select(self, timeout=None):
                events = super().select(timeout and 0)
                loop.now += 0 if events else timeout or 0
                return events

        super().__init__(Selector())
        self._clock_resolution = 1e-9  # Or on Windows a timer may fire 16 ms early.

    def time(self):
        return self.now


class Line:
    """One direction of a link: each message takes its own time, and none overtakes another."""

    def __init__(self, one_way_ms, jitter, rng, deliver):
        self.one_way_ms, self._jitter, self._rng, self._deliver = one_way_ms, jitter, rng, deliver
        self._on_the_way, self._last_at = deque(), 0

    def put(self, message):
        if not self.one_way_ms:
            return self._deliver(message)
        self._on_the_way.append(message)
        seconds = self.one_way_ms / 1_000 * self._rng.uniform(1 - self._jitter, 1 + self._jitter)
        loop = asyncio.get_running_loop()
        self._last_at = max(self._last_at, loop.time() + seconds)
        return loop.call_at(self._last_at, lambda: self._deliver(self._on_the_way.popleft()))


class Page:
    """Keeps the page's clock and answers pings. `heard` has every other message, as it came.

    `busy_ms` is how long each of its first answers waits while it sets itself up.
    """

    def __init__(self, socket, round_trip_ms=0, jitter=0, seed=0, busy_ms=()):
        self.socket, self.rng, self.loop = socket, random.Random(seed), asyncio.get_running_loop()
        self.heard, self.room, self.table, self.reason = [], None, None, None
        self.is_open, self.is_mute, self.on_message = True, False, lambda message: None
        self._outbox, self._news, self._arrived_at = asyncio.Queue(), asyncio.Event(), 0
        self._busy_ms = deque(busy_ms)
        self.up = Line(round_trip_ms / 2, jitter, self.rng, self._outbox.put_nowait)
        self.down = Line(round_trip_ms / 2, jitter, self.rng, self._take)
        self._tasks = [asyncio.create_task(work) for work in (self._read(), self._write())]

    @classmethod
    async def open(cls, session, url, hello=None, origin=None, headers=None, **link):
        """`url` may end in the query of a link."""
        base, _, query = url.partition("/?")
        page = cls(
            await session.ws_connect(f"{base}/socket?{query}", origin=origin or base, headers=headers), **link
        )
        if hello:
            page.keys = {name: hello[name] for name in ("game", "person")}
            page.send(**hello)
        return page

    @property
    def frame(self):
        return self.table["frame"]

    @property
    def moves(self):
        return self.frame["seats"][0]["moves"]

    @property
    def is_waiting(self):
        return bool(self.room) and (self.room["stage"], self.room["wish"]) == ("waiting", "wait")

    @property
    def is_running(self):
        return bool(self.room and self.table) and self.room["stage"] == "running"

    @property
    def clock_ms(self):
        return self.frame["now"] + 1_000 * (self.loop.time() - self._arrived_at)

    def send(self, **message):
        self.up.put(json.dumps(message))

    def want(self, wish):
        self.send(type="want", wish=wish)

    def press(self, slot, pile, **changes):
        press = {"seat": 0, "slot": slot, "pile": pile, "table": self.table["number"], "at": self.clock_ms}
        self.send(type="press", **press | {"held": 0} | changes)

    def events(self, kind):
        """Each as its time and its seat."""
        frames = [message["frame"] for message in self.heard if message["type"] == "table"]
        return [
            (each["now"], event["seat"])
            for each in frames
            for event in each["events"]
            if event["kind"] == kind
        ]

    def verdicts(self):
        return [message["verdict"] for message in self.heard if message["type"] == "verdict"]

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE_S):
            while not (value := condition()):
                assert self.is_open, f"the server hung up: {self.reason}"
                self._news.clear()
                await self._news.wait()
        return value

    async def ended(self):
        await self.until(lambda: not self.is_open)
        return self.reason

    async def result(self):
        """Of a round or the game."""
        await self.until(
            lambda: self.is_waiting and (self.room["game"] or {}).get("phase", "").endswith("over")
        )
        return self.room["game"] | {"winner": self.table["winner"]}

    async def close(self):
        for task in self._tasks:
            task.cancel()
        await self.socket.close()

    async def _read(self):
        async for frame in self.socket:
            if frame.type is aiohttp.WSMsgType.TEXT:
                self.down.put(json.loads(frame.data))
        self.down.put(None)
        self._tasks[1].cancel()

    async def _write(self):
        with contextlib.suppress(ConnectionError):
            while True:
                await self.socket.send_str(await self._outbox.get())

    def _take(self, message):
        self._news.set()
        if message is None:
            self.is_open = False
        elif message["type"] == "ping":
            answer = functools.partial(self.send, type="pong", number=message["number"])
            if self._busy_ms:
                self.loop.call_later(self._busy_ms.popleft() / 1_000, answer)
            elif not self.is_mute:
                answer()
        else:
            self.heard.append(message)
            if message["type"] == "table":
                self.table, self._arrived_at = message, self.loop.time()
            self.room = message if message["type"] == "room" else self.room
            self.reason = message.get("reason")
            self.on_message(message)


class Player:
    """Picks any card that fits, presses it a reaction later, and waits for it to land."""

    def __init__(self, page, reaction_ms=250, chain_ms=150, jitter=0.2):
        self.page, self._times_ms, self._jitter = page, (reaction_ms, chain_ms), jitter
        self._plan, self._is_waiting = None, False
        page.on_message = self.follow
        if page.is_running:  # A near page has had the table for longer than a far one.
            self._think(False, (page.clock_ms - page.frame["now"]) / 1_000)

    def follow(self, message):
        if message["type"] == "table":
            own = [event["kind"] for event in message["frame"]["events"] if event["seat"] == 0]
            self._is_waiting &= not own
            self._think("land" in own)
        elif message["type"] == "verdict":
            self._is_waiting = False
            self._think(False)
        elif not self.page.is_running:
            if self._plan:
                self._plan.cancel()
            self._plan, self._is_waiting = None, False

    def _think(self, is_chain, thought_s=0):
        page = self.page
        if page.is_running and page.moves and not (self._plan or self._is_waiting):
            seconds = self._times_ms[is_chain] / 1_000 * page.rng.uniform(1 - self._jitter, 1 + self._jitter)
            self._plan = page.loop.call_later(seconds - thought_s, self._press, page.rng.choice(page.moves))

    def _press(self, move):
        self._plan, self._is_waiting = None, move in self.page.moves
        self.page.press(*move)
        self._think(False)


def new_key():
    return secrets.token_urlsafe(16)


def start(mode="bot", opponent="Easy", rules="quick", strict=False, name="", **more):
    return more | {
        "type": "start",
        "game": new_key(),
        "person": new_key(),
        "mode": mode,
        "opponent": opponent,
        "rules": rules,
        "strict": strict,
        "name": name,
    }


def join(host, name=""):
    game = host.room["invitation"]["link"].partition("?game=")[2]
    return {"type": "join", "game": game, "person": new_key(), "name": name}


def resume(page):
    return {"type": "join", "name": "", **page.keys}


async def two_friends(session, url, links=({}, {}), names=("Ann", "Bo"), **terms):
    """The host's page and the guest's, on a table that has just been dealt."""
    host = await Page.open(session, url, start("friend", name=names[0], **terms), **links[0])
    await host.until(lambda: host.room)
    hello = join(host, names[1])
    guest = await Page.open(session, f"{url.partition('/?')[0]}/?game={hello['game']}", hello, **links[1])
    await host.until(lambda: not host.room["invitation"])
    host.want("play")
    for page in (host, guest):
        await page.until(lambda page=page: page.is_running)
    return host, guest
