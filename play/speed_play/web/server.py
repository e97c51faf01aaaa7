"""The web server: the page, and a socket for each game that is played here."""

import asyncio
import contextlib
import functools
import gzip
import hashlib
import logging
import socket
from collections.abc import AsyncIterator, Mapping, Sequence

import segno
from aiohttp import web
from aiohttp.http import HttpProcessingError

from speed_env.rules import PRESETS, Rules
from speed_env.support.background import in_background
from speed_play.common.warm_up import rehearse, warm_up
from speed_play.page.document import page_of
from speed_play.page.menu import Menu
from speed_play.web import network
from speed_play.web.connection import Connection
from speed_play.web.games_folder import GamesFolder
from speed_play.web.limits import Limits
from speed_play.web.lobby import Lobby
from speed_play.web.protocol import Message
from speed_play.web.room import Services

_SOCKET_POLICY = "; connect-src 'self' ws://{host}; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "no-cache",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Vary": "Accept-Encoding",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    """`lan_addresses` is empty unless it is open to the local network."""

    def __init__(
        self,
        menu: Menu,
        games_folder: GamesFolder,
        limits: Limits,
        lan_addresses: Sequence[str] = (),
        rule_sets: Mapping[str, Rules] = PRESETS,
    ) -> None:
        self._limits, self._games_folder, self._lan_addresses = limits, games_folder, lan_addresses
        html, self._policy = page_of(menu, rule_sets, "study" if games_folder.folder else "server")
        self._page = html.encode()
        self._packed_page = gzip.compress(self._page, compresslevel=1)
        self._tag = f'"{hashlib.sha256(self._page).hexdigest()[:16]}"'
        self.engine = asyncio.wrap_future(in_background(lambda: _warm_up(menu)))
        self.lobby = Lobby(menu, rule_sets, Services(limits, games_folder, self.engine, self._invitation_for))
        self._http = web.Server(self._answer, access_log=None, logger=_logger())
        self._gate = network.Gate(self._http, limits)

    @contextlib.asynccontextmanager
    async def running(self, listener: socket.socket) -> AsyncIterator[None]:
        self._port = listener.getsockname()[1]
        accepting = await asyncio.get_running_loop().create_server(self._gate, sock=listener)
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
            self._games_folder.try_again()

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if not network.is_our_name(host, bool(self._lan_addresses)):
            return web.Response(status=403, text="Use the address that speed serve printed.")
        if request.method not in ("GET", "HEAD"):
            return web.Response(status=405, headers={"Allow": "GET, HEAD"})
        if request.path == "/socket":
            return await self._serve_socket(request, host)
        if request.path != "/":
            return web.Response(status=404, text="There is no such page.")
        policy = self._policy + _SOCKET_POLICY.format(host=host)
        headers = _HEADERS | {"Content-Security-Policy": policy, "ETag": self._tag}
        if request.headers.get("If-None-Match") == self._tag:
            return web.Response(status=304, headers=headers)
        headers["Content-Type"] = "text/html; charset=utf-8"
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            return web.Response(body=self._packed_page, headers=headers | {"Content-Encoding": "gzip"})
        return web.Response(body=self._page, headers=headers)

    async def _serve_socket(self, request: web.BaseRequest, host: str) -> web.StreamResponse:
        transport, limits = request.transport, self._limits
        if request.headers.get("Origin") != f"http://{host}" or transport is None:
            return web.Response(status=403, text="Only this server's own page may connect.")
        page = web.WebSocketResponse(max_msg_size=limits.message_bytes + 1, compress=False, autoping=False)
        await page.prepare(request)
        self._gate.keep_open(transport)
        try:
            await self.lobby.serve(Connection(page, request.remote or "", host, limits))
        finally:
            transport.abort()
        return page

    def _invitation_for(self, key: str, connection: Connection) -> Message:
        """A link to 127.0.0.1 is of no use on a friend's phone."""
        is_local = network.is_this_computer(network.host_name(connection.host))
        host = (
            f"{self._lan_addresses[0]}:{self._port}" if is_local and self._lan_addresses else connection.host
        )
        link = f"http://{host}/#{key}"
        return {"link": link, "code": _qr_code(link), "isLocal": is_local and not self._lan_addresses}


@functools.lru_cache(maxsize=64)
def _qr_code(link: str) -> str:
    """With a given mask, since choosing the best would hold up the games."""
    return segno.make_qr(link, mask=2).svg_data_uri(light="white", omitsize=True)


def _warm_up(menu: Menu) -> None:
    warm_up()
    for entry in menu.values():
        if (player := entry.opponent.player("quick")).policy.is_ours:
            rehearse(player)


@functools.cache
def _logger() -> logging.Logger:
    """A phone that tries https first is no cause for a traceback."""
    logger = logging.getLogger(__name__)
    logger.addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
    )
    return logger
