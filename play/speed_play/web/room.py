"""The people at one table, from game to game. Its clock runs while all of them are there and want it to."""

import asyncio
import itertools
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal

from speed_env.errors import InputError
from speed_env.rules import stored_form
from speed_env.support.background import in_background
from speed_env.user_text import set_apart
from speed_play.common.gestures import STALL_MS
from speed_play.web.connection import Connection
from speed_play.web.games_folder import GamesFolder
from speed_play.web.limits import Limits
from speed_play.web.people import RoomSettings, Visitor, names_of, new_key
from speed_play.web.played_game import played_game
from speed_play.web.protocol import Message, Press, Wish
from speed_play.web.race import Delay, Race, SentTable, common_delay
from speed_play.web.sight import as_meant_by, progress_of, table_message

LEAD_IN_S = 1.2
"""To get ready in, when a game goes on or a friend has started it."""


@dataclass(frozen=True)
class Services:
    """What all rooms share."""

    limits: Limits
    games_folder: GamesFolder
    engine: asyncio.Future[None]
    """Done once it is compiled."""
    invitation_for: Callable[[str, Connection], Message]


class Room:
    def __init__(self, settings: RoomSettings, host: Visitor, services: Services) -> None:
        self.settings, self.visitors = settings, [host]
        self.invitation = new_key() if settings.mode == "friend" else None
        self.is_closed = False
        self._services, self._loop = services, asyncio.get_running_loop()
        self._race: Race | None = None
        self._first_to_ask = host
        """For a new game. Whoever only agrees has not given up."""
        self._numbers = itertools.count(1)
        self._stage: Literal["waiting", "starting", "running"] = "waiting"
        self._next: asyncio.TimerHandle | asyncio.Task[None] | None = None
        self._preparing: list[asyncio.Future[None]] = []
        self._began_at, self._active_at = 0.0, self._loop.time()
        """On the loop's clock: the game's time 0, and the last card or deal."""

    def attach(self, visitor: Visitor, connection: Connection) -> None:
        if visitor not in self.visitors:
            self.visitors.append(visitor)
            self.invitation, self._active_at = None, self._loop.time()
        elif visitor.connection:
            visitor.connection.refuse("This game has been opened somewhere else.")
            self.detach(visitor, visitor.connection)
        visitor.connection, connection.on_measured = connection, self._update
        if self._race and self._race.shown:
            connection.send(table_message(self._race.shown[-1]._replace(events=()), visitor))
        self._update()

    def detach(self, visitor: Visitor, connection: Connection) -> None:
        if visitor.connection is connection:
            self._catch_up()
            visitor.connection, visitor.wish, visitor.gone_at = None, "wait", self._loop.time()
            self._update()

    def want(self, visitor: Visitor, wish: Wish) -> None:
        self._catch_up()
        for other in self.visitors:
            if wish == "play" and other.wish == "new" and self._is_under_way:
                other.wish = "wait"  # The answer was no.
        if all(each.wish != "new" for each in self.visitors):
            self._first_to_ask = visitor
        visitor.wish = wish
        self._update()

    def press(self, visitor: Visitor, press: Press) -> None:
        meant = as_meant_by(visitor, press)
        if meant.seat not in visitor.seats:
            raise InputError("that seat is not yours")
        now_ms, race, connection = self._catch_up(), self._race, visitor.connection
        assert connection is not None
        reply = {"type": "verdict", "seat": press.seat, "slot": press.slot, "table": press.table}
        if race is None or self._stage != "running":
            connection.send(reply | {"verdict": "void", "lockedUntil": 0})
        elif (verdict := race.press(meant, now_ms, connection.long_trip_ms)) == "right":
            race.tallies[meant.seat].round_trips_ms.append(connection.round_trip_ms)
            self._active_at = self._loop.time()
            self._set_timer(race)
        else:
            connection.send(reply | {"verdict": verdict, "lockedUntil": race.judge.locked_until[meant.seat]})

    def leave(self, visitor: Visitor) -> None:
        gone_first = [each for each in self.visitors if each.connection is None]
        self.close(f"{self._name_of(visitor)} has left.", gone_first or [visitor])

    def check_time(self) -> None:
        limits = self._services.limits
        idle_s = limits.idle_s if self.settings.mode == "friend" else limits.alone_s
        if gone := [each for each in self.visitors if self._seconds_left(each) == 0]:
            who = " and ".join(map(self._name_of, gone))
            self.close(f"{who} did not come back within {limits.away_s:g} seconds.", gone)
        elif self._loop.time() - self._active_at > idle_s:
            unready = [each for each in self.visitors if each.wish == "wait"]
            self.close(f"Nobody has played a card for {idle_s / 60:g} minutes.", unready or self.visitors)

    def long_gone(self) -> list[Visitor]:
        """Those who have been away for longer than a friend would wait."""
        since = self._loop.time() - self._services.limits.away_s
        return [each for each in self.visitors if each.connection is None and each.gone_at <= since]

    def close(self, reason: str, leavers: Collection[Visitor] = ()) -> None:
        self._catch_up()
        self._halt()
        self._put_away(leavers)
        self.is_closed = True
        for visitor in self.visitors:
            connection, visitor.connection = visitor.connection, None
            if connection:
                connection.refuse(reason)

    @property
    def _is_under_way(self) -> bool:
        return self._race is not None and self._race.table.phase != "over"

    def _name_of(self, visitor: Visitor) -> str:
        return set_apart(names_of(self.settings, self.visitors)[visitor.seats[0]])

    def _seconds_left(self, visitor: Visitor) -> float | None:
        """To come back in, while a friend waits in mid-game. Otherwise it is as long as the room lasts."""
        if visitor.connection or self.settings.mode != "friend" or not self._is_under_way:
            return None
        return max(0, visitor.gone_at + self._services.limits.away_s - self._loop.time())

    def _update(self) -> None:
        wishes = {"wait"} if self.invitation else {visitor.present_wish for visitor in self.visitors}
        if wishes != {"play"} and self._stage != "waiting":
            self._pause()
        if wishes == {"new"} or ("wait" not in wishes and not self._is_under_way):
            self._put_away([self._first_to_ask])
            wishes = {"play"}
            for visitor in self.visitors:
                visitor.wish = "play"
        if wishes == {"play"} and self._stage == "waiting":
            self._stage, self._next = "starting", asyncio.create_task(self._start())
        self._tell_state()

    def _pause(self) -> None:
        """Going on takes everyone's word afresh, so that nobody is caught looking away."""
        self._halt()
        for visitor in self.visitors:
            visitor.wish = "wait" if visitor.wish == "play" else visitor.wish

    def _halt(self) -> None:
        if self._next is not None:
            self._next.cancel()
        self._stage, self._next = "waiting", None

    async def _start(self) -> None:
        await asyncio.shield(self._services.engine)
        if self._race is None:
            if self._services.games_folder.is_overwhelmed:
                return self.close("The server cannot save any more games.")
            settings = self.settings
            self._race = Race(
                settings.opponent, settings.rules, settings.is_strict, self._delay, self._numbers
            )
            self._preparing = [asyncio.wrap_future(each) for each in self._race.match.prepare()]
        race = self._race
        if self._preparing:
            await asyncio.wait(self._preparing)
        if self.settings.mode == "friend" or (race.shown and race.is_running):
            await asyncio.sleep(LEAD_IN_S)
        if not (race.shown and race.is_running):
            self._active_at = self._loop.time()
        shown = race.go_on()
        self._stage, self._next = "running", None
        self._began_at = self._loop.time() - race.match.now_ms / 1_000
        self._tell_state()
        self._tell_table(shown)
        return self._go_on_or_end(race)

    def _delay(self) -> Delay:
        trips = [each.connection.long_trip_ms for each in self.visitors if each.connection]
        return common_delay(trips, self._services.limits.delay_ms)

    def _catch_up(self) -> float:
        """Bring the game up to the present, and give its time."""
        race = self._race
        if race is None or self._stage != "running":
            return 0
        now_ms = 1_000 * (self._loop.time() - self._began_at) + 0.001  # A timer may fire a hair early.
        if (due_ms := race.due_ms) is not None and now_ms > due_ms + STALL_MS:
            self._began_at, now_ms = self._loop.time() - due_ms / 1_000, due_ms
        for shown in race.run_to(now_ms):
            self._tell_table(shown)
        self._go_on_or_end(race)
        return now_ms

    def _go_on_or_end(self, race: Race) -> None:
        if race.is_running:
            return self._set_timer(race)
        for visitor in self.visitors:
            visitor.wish = "wait"
        if race.table.phase == "over":
            self._finish(race, ())
        return self._update()

    def _set_timer(self, race: Race) -> None:
        if self._next is not None:
            self._next.cancel()
        due_ms = race.due_ms
        self._next = (
            None if due_ms is None else self._loop.call_at(self._began_at + due_ms / 1_000, self._catch_up)
        )

    def _put_away(self, leavers: Collection[Visitor]) -> None:
        if self._race and self._is_under_way:
            self._finish(self._race, leavers)
        self._race = None

    def _finish(self, race: Race, leavers: Collection[Visitor]) -> None:
        if race.shown:
            self._services.games_folder.keep(played_game(race, self.settings, self.visitors, leavers))
        opponent = self.settings.opponent
        if opponent and not opponent.policy.is_ours:  # Ending a process takes a while.
            in_background(race.match.close)
        else:
            race.match.close()

    def _tell_table(self, shown: SentTable) -> None:
        for visitor in self.visitors:
            if visitor.connection:
                visitor.connection.send(table_message(shown, visitor))

    def _tell_state(self) -> None:
        for visitor in self.visitors:
            if visitor.connection:
                visitor.connection.send(self._state_for(visitor, visitor.connection))

    def _state_for(self, visitor: Visitor, connection: Connection) -> Message:
        """Facts only: the page puts them into words."""
        settings, race = self.settings, self._race
        other = next((each for each in self.visitors if each is not visitor), None)
        return {
            "type": "room",
            "key": visitor.key,
            "mode": settings.mode,
            "ruleSet": settings.rule_set,
            "rules": stored_form(settings.rules),
            "isStrict": settings.is_strict,
            "names": names_of(settings, self.visitors)[:: -1 if visitor.is_turned else 1],
            "reactionMs": settings.opponent and settings.opponent.reflexes.reaction_ms,
            "lagMs": settings.opponent.reflexes.lag_ms if settings.opponent else 0,
            "stage": self._stage,
            "wish": visitor.wish,
            "friend": other and {"wish": other.wish, "isHere": other.connection is not None},
            "secondsLeft": other and self._seconds_left(other),
            "invitation": self.invitation and self._services.invitation_for(self.invitation, connection),
            "game": progress_of(race, visitor) if race and race.shown else None,
        }
