"""All the rooms of a server, and the way from a new connection to a seat."""

import asyncio
from collections.abc import Mapping

from speed_agents.hosting.policy import HostedPolicy
from speed_env.errors import InputError
from speed_env.rules import Rules
from speed_env.user_text import set_apart
from speed_play.page.menu import Menu
from speed_play.web.connection import Connection
from speed_play.web.network import is_this_computer
from speed_play.web.people import RoomSettings, Visitor
from speed_play.web.protocol import Join, Leave, Message, Press, Request, Start, Want, Wish
from speed_play.web.room import Room, Services

_UNKNOWN = "This server knows no such game. It has been started again since, or the link is not whole."
_TAKEN = "Somebody else has that seat. If it is yours, open the link in the browser that you joined with."


class _RefusedError(Exception):
    """For a player to read."""


class Lobby:
    def __init__(self, menu: Menu, rule_sets: Mapping[str, Rules], services: Services) -> None:
        self._rooms: dict[str, Room] = {}
        self._endings: dict[str, str] = {}
        self._menu, self._rule_sets, self._services = menu, rule_sets, services

    async def serve(self, connection: Connection, may_start: bool) -> None:
        """Whoever came with an invitation in place of the server's secret may only join a game."""
        seated: list[tuple[Room, Visitor]] = []
        deadline = asyncio.get_running_loop().call_later(self._services.limits.request_s, connection.close)

        def handle(request: Request) -> None:
            if seated:
                return _pass_on(request, *seated[0])
            if not isinstance(request, Start | Join):
                raise InputError("take a seat first")
            try:
                room, visitor = self._seat(request, connection.address, may_start)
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

    def is_open(self, game: str) -> bool:
        return game in self._rooms and not self._rooms[game].ending

    def ending_of(self, game: str) -> str:
        """Empty for a game that is open, or unknown."""
        ending = self._rooms[game].ending if game in self._rooms else self._endings.get(game)
        return f"That game has ended. {ending}" if ending else ""

    def look(self, game: str, person: str) -> Message:
        """What a link leads to, for that person."""
        if not self.is_open(game):
            return {"state": "ended", "text": self.ending_of(game) or _UNKNOWN}
        room = self._rooms[game]
        if room.visitor_of(person):
            return {"state": "yours", "text": ""}
        if room.has_a_free_seat:
            return {
                "state": "open",
                "text": f"{set_apart(room.visitors[0].name) or 'A friend'} has invited you to a game.",
            }
        return {"state": "taken", "text": _TAKEN}

    def leave(self, game: str, person: str) -> None:
        if self.is_open(game) and (visitor := self._rooms[game].visitor_of(person)):
            self._rooms[game].leave(visitor)

    def check_time(self) -> None:
        for room in self._open_rooms():
            room.check_time()

    def close(self) -> None:
        for room in self._open_rooms():
            room.close("The server was stopped.")

    def _open_rooms(self) -> list[Room]:
        for game in [game for game, room in self._rooms.items() if room.ending]:
            self._endings[game] = self._rooms.pop(game).ending
            if len(self._endings) > self._services.limits.endings:
                del self._endings[next(iter(self._endings))]
        return list(self._rooms.values())

    def _seat(self, request: Start | Join, address: str, may_start: bool) -> tuple[Room, Visitor]:
        room = self._rooms[request.game] if self.is_open(request.game) else None
        if room and (visitor := room.visitor_of(request.person)):
            return room, visitor
        if room and room.has_a_free_seat and isinstance(request, Join):
            return room, Visitor(request.name, (1,), address, request.person, wish="play")
        if isinstance(request, Join) or room or self.ending_of(request.game):
            raise _RefusedError(self.look(request.game, request.person)["text"])
        if not may_start:
            raise _RefusedError(
                "An invitation is for one game. To start others, ask for the server’s own link."
            )
        settings = self._settings(request)
        self._check_room_for(settings, address)
        seats = (0, 1) if settings.mode == "device" else (0,)
        wish: Wish = "wait" if settings.mode == "friend" else "play"
        host = Visitor(
            request.name, seats, address, request.person, wish=wish, second_name=request.second_name
        )
        room = self._rooms[request.game] = Room(request.game, settings, host, self._services)
        return room, host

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
        own = [room for room in self._open_rooms() if room.visitors[0].address == address]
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
    """At the limit, a lone player who has long been away gives way."""
    if len(rooms) < limit:
        return True
    deserted = [room for room in rooms if len(room.visitors) == 1 and room.long_gone()]
    if room := min(deserted, key=lambda room: room.visitors[0].gone_at, default=None):
        room.close("The server needed room for another game.")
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
