"""The web server: the page, what a link leads to, and a socket for each game that is played here."""

import asyncio
import contextlib
import functools
import gzip
import logging
import socket
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping

from aiohttp import web
from aiohttp.http import HttpProcessingError

from speed_agents.players import load
from speed_env.rules import PRESETS, Rules
from speed_env.support.background import in_background
from speed_env.user_text import printable
from speed_play.coach.warm_up import play_briefly, rehearse, warm_up
from speed_play.page.document import page_of
from speed_play.page.facts import Home
from speed_play.page.menu import Menu
from speed_play.web import network
from speed_play.web.access import UNKNOWN_DEVICE, Access
from speed_play.web.connection import Connection
from speed_play.web.games_folder import GamesFolder
from speed_play.web.limits import Limits
from speed_play.web.lobby import Lobby
from speed_play.web.protocol import KEY_LENGTH
from speed_play.web.room import Services

_SOCKET_POLICY = "; connect-src 'self' ws{origin}; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "private, no-cache",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Vary": "Accept-Encoding",
    "X-Content-Type-Options": "nosniff",
}
_MOST_COMPLAINTS = 10
_WRONG_ADDRESS = "This Speed server does not expect to be reached at this address."
_NO_KEY = (
    "This link is incomplete, or the server has been started again since it was made. Ask for a new one."
)


class Server:
    def __init__(
        self,
        menu: Menu,
        games_folder: GamesFolder,
        limits: Limits,
        access: Access,
        say: Callable[[str], None],
        rule_sets: Mapping[str, Rules] = PRESETS,
    ) -> None:
        self._limits, self._games_folder, self._access, self._say = limits, games_folder, access, say
        home: Home = "study" if games_folder.folder else "server"
        html, self._policy, self._stamp = page_of(menu, rule_sets, home, needs_key=bool(access.secret))
        self._page = html.encode()
        self._packed_page = gzip.compress(self._page, compresslevel=1)
        self.engine = asyncio.wrap_future(in_background(lambda: _warm_up(menu, say)))
        self.lobby = Lobby(menu, rule_sets, Services(limits, games_folder, self.engine, access.invitation_to))
        self._http = web.Server(self._answer, access_log=None, logger=_logger())
        self._gate = network.Gate(self._http, limits)
        self._sockets: Counter[str] = Counter()
        self._complaints: set[str] = set()

    @contextlib.asynccontextmanager
    async def running(self, listener: socket.socket) -> AsyncIterator[None]:
        accepting = await self._gate.open(listener)
        watching = asyncio.create_task(self._watch_the_time())
        try:
            yield
        finally:
            accepting.close()
            watching.cancel()
            self.lobby.close()
            self._http.pre_shutdown()
            await self._http.shutdown(0.5)

    async def _watch_the_time(self) -> None:
        while True:
            await asyncio.sleep(1)
            self.lobby.check_time()
            self._gate.check_time()
            self._games_folder.catch_up()

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        host, access = request.headers.get("Host", ""), self._access
        # Without what a chat program may have hung on to its end.
        key = (request.query.get("key") or request.query.get("game", ""))[:KEY_LENGTH]
        if not access.is_the_secret(key) and not self.lobby.is_open(key):
            if not request.query:
                self._complain("A request came with no key: a stranger's, or your proxy drops the query.")
            return _refusal(self.lobby.ending_of(key) or _NO_KEY)
        if not access.answers_to(host, "X-Forwarded-For" in request.headers):
            return self._misdirected(host)
        if request.method not in ("GET", "HEAD") and (request.method, request.path) != ("DELETE", "/look"):
            return web.Response(status=405, headers={"Allow": "GET, HEAD"})
        self._gate.note_use(request.transport)
        if request.path == "/socket":
            return await self._serve_socket(request, host, may_start=access.is_the_secret(key))
        if request.path == "/look":
            return self._look(request.headers, host, is_leaving=request.method == "DELETE")
        if request.path != "/":
            if access.secret:
                self._complain(f"Your proxy asked for {printable(request.path[:100])}. It must add no path.")
            return web.Response(status=404, text="There is no such page.")
        policy = self._policy + _SOCKET_POLICY.format(origin=access.origin_for(host).removeprefix("http"))
        headers = _HEADERS | {"Content-Security-Policy": policy, "ETag": f'"{self._stamp}"'}
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        headers["Content-Type"] = "text/html; charset=utf-8"
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            return web.Response(body=self._packed_page, headers=headers | {"Content-Encoding": "gzip"})
        return web.Response(body=self._page, headers=headers)

    def _look(self, headers: Mapping[str, str], host: str, is_leaving: bool) -> web.Response:
        """A page asks this before it opens a socket, whose failure would tell it nothing."""
        if (origin := headers.get("Speed-Origin", "")) != self._access.origin_for(host):
            return self._misdirected(origin)
        game, person = headers.get("Speed-Game", ""), headers.get("Speed-Person", "")
        if is_leaving:
            self.lobby.leave(game, person)
        found = self.lobby.look(game, person)
        return web.json_response(found | {"stamp": self._stamp}, headers={"Cache-Control": "no-store"})

    async def _serve_socket(self, request: web.BaseRequest, host: str, may_start: bool) -> web.StreamResponse:
        transport, limits = request.transport, self._limits
        if request.headers.get("Origin") != self._access.origin_for(host) or transport is None:
            return _refusal("Only this server's own page may connect.")
        page = web.WebSocketResponse(max_msg_size=limits.message_bytes + 1, compress=False, autoping=False)
        if not page.can_prepare(request):
            self._complain(
                "A page's WebSocket did not get through. Have your proxy pass on Upgrade and Connection."
            )
            return _refusal("This is a WebSocket.")
        device = self._access.device_of(request.remote or "", request.headers.getall("X-Forwarded-For", []))
        if device == UNKNOWN_DEVICE:
            self._complain(
                "Your proxy sends no readable X-Forwarded-For, so all visitors count as one device."
            )
        if self._sockets[device] >= limits.connections_an_address and not network.is_this_computer(device):
            return _refusal("Too many connections. Try again soon.", 503)
        self._sockets[device] += 1
        try:
            await page.prepare(request)
            self._gate.keep_open(transport)
            await self.lobby.serve(Connection(page, device, host, limits), may_start)
        except ConnectionError:  # The page gave up while it waited, as when the server was starting.
            return web.Response()
        finally:
            self._sockets -= {device: 1}
            transport.abort()
        return page

    def _misdirected(self, origin: str) -> web.Response:
        self._complain(
            f"A request through {printable(origin[:100])} was refused. If that is your proxy, "
            "start the server with --url and the address that your browser shows."
        )
        return _refusal(_WRONG_ADDRESS)

    def _complain(self, text: str) -> None:
        if text not in self._complaints and len(self._complaints) < _MOST_COMPLAINTS:
            self._complaints.add(text)
            self._say(text)


def _refusal(text: str, status: int = 403) -> web.Response:
    """It ends the connection, so that whoever is refused holds none."""
    response = web.Response(status=status, text=text, headers={"Cache-Control": "no-store"})
    response.force_close()
    return response


def _warm_up(menu: Menu, say: Callable[[str], None]) -> None:
    notice = "Compiling the rules, the first time only. Games on the server wait for that, some seconds."
    had_to_compile = warm_up(lambda: say(notice))
    for entry in menu.values():
        rehearse(player := entry.opponent.player("quick"))
        if player.reflexes.lag_ms:
            play_briefly(load("hard", reflexes=player.reflexes))
    if had_to_compile:
        say("The rules are compiled.")


@functools.cache
def _logger() -> logging.Logger:
    """A phone that tries https first is no cause for a traceback."""
    logger = logging.getLogger(__name__)
    logger.addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
    )
    return logger
