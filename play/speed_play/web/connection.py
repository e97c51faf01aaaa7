"""One page's socket: its requests, its messages, and how far away it is."""

import asyncio
import contextlib
import json
import secrets
from collections import deque
from collections.abc import Callable

from aiohttp import WSMsgType, web

from speed_env.errors import InputError
from speed_play.web.limits import Limits
from speed_play.web.protocol import Message, Pong, Request, parse

PING_GAP_S = 0.5
WARM_UP_PINGS = 4
"""Not counted: they wait for a new page to draw itself, which can take a slow device a second."""
FIRST_PINGS, KEPT_PINGS = 4, 16
_MOST_UNSENT = 200


class Connection:
    """Sending never waits, so a page that has stalled holds up nobody."""

    def __init__(self, socket: web.WebSocketResponse, address: str, host: str, limits: Limits) -> None:
        self.address, self.host = address, host
        self.on_measured: Callable[[], None] = lambda: None
        self._socket, self._limits, self._loop = socket, limits, asyncio.get_running_loop()
        self._unsent: asyncio.Queue[Message | None] = asyncio.Queue()
        self._round_trips_ms: deque[float] = deque(maxlen=KEPT_PINGS)
        self._ping_number, self._ping_sent_at, self._pongs = -1, 0.0, 0
        self._timer = self._loop.call_later(0, self._ping)
        self._credit, self._credited_at = 2.0 * limits.messages_a_second, self._loop.time()
        self._reader: asyncio.Task[None] | None = None
        self._is_closed = False

    @property
    def is_measured(self) -> bool:
        return len(self._round_trips_ms) >= FIRST_PINGS

    @property
    def round_trip_ms(self) -> float:
        return self._round_trips_ms[-1]

    @property
    def long_trip_ms(self) -> float:
        """The second longest of late: one hiccup should not slow everyone's cards."""
        return sorted(self._round_trips_ms)[-2]

    async def serve(self, handle: Callable[[Request], None], on_gone: Callable[[], None]) -> None:
        """Until it is closed. A request that raises `InputError` closes it."""
        writer = asyncio.create_task(self._write())
        self._reader = asyncio.create_task(self._read(handle))
        try:
            await asyncio.wait([self._reader])
        finally:
            self.close()
            on_gone()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(writer, self._limits.silence_s)
        if not self._reader.cancelled():
            self._reader.result()

    def send(self, message: Message) -> None:
        if self._unsent.qsize() >= _MOST_UNSENT:
            self.close()
        elif not self._is_closed:
            self._unsent.put_nowait(message)

    def close(self, last_words: Message | None = None) -> None:
        """Without last words, the page takes it for a lost link and comes back."""
        if self._is_closed:
            return
        self._is_closed = True
        self._timer.cancel()
        for message in (last_words, None):
            self._unsent.put_nowait(message)
        if self._reader is not None:
            self._reader.cancel()

    def refuse(self, reason: str, is_elsewhere: bool = False) -> None:
        self.close({"type": "closed", "reason": reason, "isElsewhere": is_elsewhere})

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionError):
            while message := await self._unsent.get():
                await self._socket.send_str(json.dumps(message, separators=(",", ":")))
            await self._socket.close()

    async def _read(self, handle: Callable[[Request], None]) -> None:
        try:
            while not self._is_closed:
                frame = await self._socket.receive()
                if frame.type not in (WSMsgType.TEXT, WSMsgType.BINARY, WSMsgType.PING, WSMsgType.PONG):
                    return
                self._spend_credit()
                if frame.type is WSMsgType.PING:
                    await self._socket.pong(frame.data)
                if frame.type is WSMsgType.BINARY:
                    raise InputError("a message must be text")
                if frame.type is WSMsgType.TEXT:
                    request = parse(frame.data)
                    self._take_pong(request) if isinstance(request, Pong) else handle(request)
        except ConnectionError:
            return
        except InputError as error:
            self.refuse(f"The server refused a message: {error}.")

    def _spend_credit(self) -> None:
        now, rate = self._loop.time(), self._limits.messages_a_second
        self._credit = min(2 * rate, self._credit + rate * (now - self._credited_at)) - 1
        self._credited_at = now
        if self._credit < 0:
            raise InputError(f"the limit is {rate} messages a second")

    def _ping(self) -> None:
        self._ping_number, self._ping_sent_at = secrets.randbits(31), self._loop.time()
        self._timer = self._loop.call_later(self._limits.silence_s, self.close)
        self.send({"type": "ping", "number": self._ping_number})

    def _take_pong(self, pong: Pong) -> None:
        if pong.number != self._ping_number:
            raise InputError("it answers no ping")
        self._ping_number, self._pongs = -1, self._pongs + 1
        if self._pongs > WARM_UP_PINGS:
            self._round_trips_ms.append(1_000 * (self._loop.time() - self._ping_sent_at))
        self._timer.cancel()
        self._timer = self._loop.call_later(PING_GAP_S * self.is_measured, self._ping)
        if len(self._round_trips_ms) == FIRST_PINGS:
            self.on_measured()
