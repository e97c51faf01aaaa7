"""All the rooms of a server, and the way from a new connection to a seat."""

import asyncio
import secrets
from collections.abc import Mapping

from speed_agents.hosting.policy import HostedPolicy
from speed_env.errors import InputError
from speed_env.rules import Rules
from speed_play.page.menu import Menu
from speed_play.web.connection import Connection
from speed_play.web.network import is_this_computer
from speed_play.web.people import RoomSettings, Visitor
from speed_play.web.protocol import Join, Leave, Press, Request, Resume, Start, Want
from speed_play.web.room import Room, Services


class _RefusedError(Exception):
    """For a player to read."""


class Lobby:
    def __init__(self, menu: Menu, rule_sets: Mapping[str, Rules], services: Services) -> None:
        self.rooms: list[Room] = []
        self._menu, self._rule_sets, self._services = menu, rule_sets, services

    async def serve(self, connection: Connection) -> None:
        seated: list[tuple[Room, Visitor]] = []
        deadline = asyncio.get_running_loop().call_later(self._services.limits.request_s, connection.close)

        def handle(request: Request) -> None:
            if seated:
                return _pass_on(request, *seated[0])
            try:
                room, visitor = self._seat(request, connection.address)
            except _RefusedError as error:
                return connection.refuse(str(error))
            deadline.cancel()
            seated.append((room, visitor))
            return room.attach(visitor, connection)

        def on_gone() -> None:
            deadline.cancel()
            for room, visitor in seated:
                room.detach(visitor, connection)

        await connection.serve(handle, on_gone)

    def check_time(self) -> None:
        for room in self._open_rooms():
            room.check_time()

    def close(self) -> None:
        for room in self._open_rooms():
            room.close("The server was stopped.", room.long_gone())

    def _open_rooms(self) -> list[Room]:
        self.rooms = [room for room in self.rooms if not room.is_closed]
        return self.rooms

    def _seat(self, request: Request, address: str) -> tuple[Room, Visitor]:
        rooms = self._open_rooms()
        match request:
            case Start():
                settings = self._settings(request)
                self._check_room_for(settings, address)
                seats = (0, 1) if settings.mode == "device" else (0,)
                visitor = Visitor(request.name, seats, address, wish="play", second_name=request.second_name)
                if settings.mode == "friend":
                    visitor.wish = "wait"  # Until the friend is there.
                self._open_rooms().append(room := Room(settings, visitor, self._services))
                return room, visitor
            case Join():
                for room in rooms:
                    if room.invitation and _is_same(room.invitation, request.invitation):
                        return room, Visitor(request.name, (1,), address, wish="play")
                raise _RefusedError("This invitation has been used, or has run out. Ask for a new one.")
            case Resume():
                for room in rooms:
                    for visitor in room.visitors:
                        if _is_same(visitor.key, request.key):
                            return room, visitor
                raise _RefusedError("That game could wait no longer, or the server was stopped.")
        raise InputError("take a seat first")

    def _settings(self, start: Start) -> RoomSettings:
        house_rules = start.house_rules.model_dump(exclude_none=True)
        if house_rules and self._services.games_folder.folder:
            raise _RefusedError("This server sets the rules itself. Load the page again.")
        rules = Rules.preset(self._rule_sets[start.rules], **house_rules)
        if start.mode != "bot":
            return RoomSettings(start.mode, start.rules, rules, start.strict)
        if start.opponent not in self._menu:
            raise _RefusedError("This server has no such opponent. Load the page again.")
        opponent = self._menu[start.opponent].opponent.player(start.rules)
        return RoomSettings("bot", start.rules, rules, start.strict, opponent, start.opponent)

    def _check_room_for(self, settings: RoomSettings, address: str) -> None:
        limits = self._services.limits
        own = [room for room in self.rooms if room.visitors[0].address == address]
        if not (is_this_computer(address) or _make_room(own, limits.games_an_address)):
            raise _RefusedError(f"One device may have {limits.games_an_address} games open at once.")
        hosted = [room for room in self._open_rooms() if _is_hosted(room.settings)]
        if _is_hosted(settings) and not _make_room(hosted, limits.hosted_games):
            raise _RefusedError(
                f"That opponent is busy: bots of its kind take {limits.hosted_games} games at once."
            )
        if not _make_room(self._open_rooms(), limits.games):
            raise _RefusedError(f"The server is full: it takes {limits.games} games at once.")


def _make_room(rooms: list[Room], limit: int) -> bool:
    """At the limit, the lone player who has been away for longest gives way."""
    if len(rooms) < limit:
        return True
    deserted = [room for room in rooms if room.settings.mode != "friend" and room.long_gone()]
    if room := min(deserted, key=lambda room: room.visitors[0].gone_at, default=None):
        room.close("The server needed room for another game.", room.visitors)
    return room is not None


def _pass_on(request: Request, room: Room, visitor: Visitor) -> None:
    match request:
        case Press():
            room.press(visitor, request)
        case Want():
            room.want(visitor, request.wish)
        case Leave():
            room.leave(visitor)
        case _:
            raise InputError("you have a seat already")


def _is_hosted(settings: RoomSettings) -> bool:
    return settings.opponent is not None and isinstance(settings.opponent.policy, HostedPolicy)


def _is_same(key: str, given: str) -> bool:
    return given.isascii() and secrets.compare_digest(key, given)
