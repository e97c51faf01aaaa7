"""The addresses at which pages reach the server, and which device a request comes from."""

import functools
import ipaddress
import re
import secrets
from collections.abc import Sequence

import segno

from speed_env.errors import InputError, shown
from speed_play.web.network import THIS_COMPUTER, host_name, is_our_name, is_this_computer
from speed_play.web.protocol import Message

UNKNOWN_DEVICE = "any behind the proxy"


def public_origin(url: str) -> str:
    """What `--url` names, as a browser would write it."""
    found = re.fullmatch(r"https://([a-z0-9.-]+)(:[0-9]{1,5})?/?", url.strip().lower())
    if not found:
        raise InputError(
            f"--url must be https:// and a host with no path, as in https://example.org, not {shown(url)}"
        )
    return f"https://{found[1]}{'' if found[2] in (None, ':443') else found[2]}"


class Access:
    """For this computer alone, unless it has `lan_addresses`, or the `origin` of a proxy."""

    def __init__(self, port: int, lan_addresses: Sequence[str] = (), origin: str = "") -> None:
        self.origin, self.is_on_lan = origin, bool(lan_addresses)
        self.secret = secrets.token_urlsafe(16) if origin else ""
        self.links = [f"http://{each}:{port}/" for each in lan_addresses or [THIS_COMPUTER]]
        """To print. The first is the likeliest."""
        if origin:
            self.links = [f"{origin}/?key={self.secret}"]

    def answers_to(self, host: str, is_forwarded: bool) -> bool:
        """A proxy may give any name, since the secret guards. With no secret, none may pass the page on."""
        return bool(self.secret) or (is_our_name(host, self.is_on_lan) and not is_forwarded)

    def origin_for(self, host: str) -> str:
        """Of the one page that may open a socket."""
        return self.origin or f"http://{host}"

    def is_the_secret(self, key: str) -> bool:
        """With no proxy there is none, and anything will do."""
        return not self.secret or (key.isascii() and secrets.compare_digest(self.secret, key))

    def device_of(self, peer: str, forwarded: Sequence[str]) -> str:
        """The proxy adds the last forwarded address, and a visitor can write any before it."""
        if not (self.origin and is_this_computer(peer)):
            return peer
        try:
            last = ",".join(forwarded).rpartition(",")[2].strip()
            address = ipaddress.ip_address(host_name(last) or last)
        except ValueError:
            return UNKNOWN_DEVICE
        address = getattr(address, "ipv4_mapped", None) or address
        # One household has a whole /64. The mask also keeps a forwarded 127.0.0.1 from passing for ours.
        return str(ipaddress.ip_network((address.packed, 64 if address.version == 6 else 32), strict=False))

    def invitation_to(self, game: str, host: str) -> Message:
        """A link to 127.0.0.1 is of no use on a friend's phone."""
        is_local = not self.origin and is_this_computer(host_name(host))
        base = self.links[0] if is_local and self.is_on_lan else f"{self.origin_for(host)}/"
        link = f"{base}?game={game}"
        return {"link": link, "code": _qr_code(link), "isLocal": is_local and not self.is_on_lan}


@functools.lru_cache(maxsize=64)
def _qr_code(link: str) -> str:
    """With a given mask, since choosing the best would hold up the games."""
    return segno.make_qr(link, mask=2).svg_data_uri(light="white", omitsize=True)
