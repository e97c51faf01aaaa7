"""Where the server listens, which names it answers to, and how many connections it lets in."""

import asyncio
import errno
import ipaddress
import re
import socket
from collections.abc import Callable
from typing import cast

import ifaddr

from speed_env.errors import InputError
from speed_play.web.limits import Limits

THIS_COMPUTER, EVERY_INTERFACE = "127.0.0.1", "0.0.0.0"
_ACCEPTED_AT_ONCE = 8
_BUSY = (
    b"HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\nToo many connections. Try again soon.\n"
)


def listen(port: int, is_open_to_lan: bool) -> socket.socket:
    try:
        return socket.create_server((EVERY_INTERFACE if is_open_to_lan else THIS_COMPUTER, port))
    except OSError as error:
        cause = "is in use by another program" if error.errno == errno.EADDRINUSE else "is not open to you"
        raise InputError(
            f"port {port} {cause}: pick another with --port, or --port 0 for any that is free"
        ) from None


def lan_addresses() -> list[str]:
    """This computer's, with the likeliest for a home network first. Virtual machines tend to take 172."""
    found = [
        ipaddress.ip_address(str(ip.ip))
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if ip.is_IPv4
    ]
    usable = [str(each) for each in found if not (each.is_loopback or each.is_link_local)]
    return sorted(usable, key=lambda text: (not text.startswith("192.168."), not text.startswith("10.")))


def host_name(host: str) -> str:
    """From a Host header; empty for a malformed one. The port may be any, as through an SSH tunnel."""
    found = re.fullmatch(r"([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?", host.lower())
    return found[1].strip("[]") if found else ""


def is_this_computer(name: str) -> bool:
    return name in (THIS_COMPUTER, "localhost", "::1")


def is_our_name(host: str, is_open_to_lan: bool) -> bool:
    """Any other name could be a stranger's site, pointed at this computer to get past the browser's guard."""
    name, own = host_name(host), socket.gethostname().lower()
    if is_this_computer(name) or not is_open_to_lan:
        return is_this_computer(name)
    try:
        return bool(ipaddress.ip_address(name))
    except ValueError:
        return name in (own, f"{own}.local")


class Gate:
    """Counts connections before anything is read from them, and ends those that lie idle."""

    def __init__(self, make_handler: Callable[[], asyncio.Protocol], limits: Limits) -> None:
        self._make_handler, self._limits = make_handler, limits
        self._addresses: dict[asyncio.Transport, str] = {}
        self._deadlines: dict[asyncio.Transport, float] = {}

    def __call__(self) -> asyncio.Protocol:
        return _Arrival(self._admit)

    async def open(self, listener: socket.socket) -> asyncio.Server:
        """Asyncio accepts a whole backlog before any is counted, so only the system's is a long one."""
        server = await asyncio.get_running_loop().create_server(
            self, sock=listener, backlog=_ACCEPTED_AT_ONCE
        )
        listener.listen(socket.SOMAXCONN)
        return server

    def note_use(self, transport: asyncio.Transport | None) -> None:
        if transport is not None:
            self._deadlines.pop(transport, None)  # So that they stay in order.
            self._deadlines[transport] = asyncio.get_running_loop().time() + self._limits.request_s

    def keep_open(self, transport: asyncio.Transport) -> None:
        self._deadlines.pop(transport, None)

    def check_time(self) -> None:
        now = asyncio.get_running_loop().time()
        for transport, deadline in list(self._deadlines.items()):
            if now > deadline or (transport.is_closing() and not transport.get_write_buffer_size()):
                transport.abort()
                del self._deadlines[transport]

    def _admit(self, transport: asyncio.Transport) -> None:
        address, limits = (transport.get_extra_info("peername") or [""])[0], self._limits
        self._addresses = {each: its for each, its in self._addresses.items() if not each.is_closing()}
        own = 0 if is_this_computer(address) else [*self._addresses.values()].count(address)
        is_full = len(self._addresses) >= limits.connections
        if own >= limits.connections_an_address or (is_full and not self._end_an_idle_one()):
            transport.write(_BUSY)
            return transport.close()
        self._addresses[transport] = address
        self.note_use(transport)
        handler = self._make_handler()
        transport.set_protocol(handler)
        return handler.connection_made(transport)

    def _end_an_idle_one(self) -> bool:
        """So that connections which play no game can keep nobody out."""
        if oldest := next((each for each in self._deadlines if not each.is_closing()), None):
            oldest.abort()
        return oldest is not None


class _Arrival(asyncio.Protocol):
    def __init__(self, admit: Callable[[asyncio.Transport], None]) -> None:
        self._admit = admit

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._admit(cast(asyncio.Transport, transport))
