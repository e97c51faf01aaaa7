"""The people at one table, from game to game. Its clock runs while all of them are there and want it to."""

import asyncio
import itertools
import secrets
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
from speed_play.web.people import RoomSettings, Visitor, names_of
from speed_play.web.played_game import new_name, played_game
from speed_play.web.protocol import Message, Press, Wish
from speed_play.web.race import Delay, Race, SentTable, common_delay
from speed_play.web.sight import as_meant_by, progress_of, table_message

LEAD_IN_S = 1.2
"""To get ready in, when a game goes on or a friend has started it."""
KEEP_GAP_S = 2.0
"""How often a game that is under way is saved."""


@dataclass(frozen=True)
class Services:
    """What all rooms share."""

    limits: Limits
    games_folder: GamesFolder
    engine: asyncio.Future[None]
    """Done once it is compiled."""
    invitation_for: Callable[[str, str], Message]
    """From the game's key and the host that its page was opened at."""


class Room:
    def __init__(self, key: str, settings: RoomSettings, host: Visitor, services: Services) -> None:
        self.settings, self.visitors = settings, [host]
        self.ending = ""
        """Why it was closed, once it is."""
        self._key, self._game_name = key, ""
        self._keeping: asyncio.TimerHandle | None = None
        self._services, self._loop = services, asyncio.get_running_loop()
        self._race: Race | None = None
        self._was_dealt = False
        self._first_to_ask = host
        """For a new game. Whoever only agrees has not given up."""
        self._numbers = itertools.count(1)
        self._stage: Literal["waiting", "starting", "running"] = "waiting"
        self._next: asyncio.TimerHandle | asyncio.Task[None] | None = None
        self._preparing: list[asyncio.Future[None]] = []
        self._began_at, self._active_at = 0.0, self._loop.time()
        """On the loop's clock: the game's time 0, and the last card, start, pause or newcomer."""

    @property
    def has_a_free_seat(self) -> bool:
        return self.settings.mode == "friend" and len(self.visitors) == 1

    def visitor_of(self, person: str) -> Visitor | None:
        seated = (
            each for each in self.visitors if person.isascii() and secrets.compare_digest(each.person, person)
        )
        return next(seated, None)

    def _name_of(self, visitor: Visitor) -> str:
        return set_apart(names_of(self.settings, self.visitors)[visitor.seats[0]])

    def attach(self, visitor: Visitor, connection: Connection) -> None:
        if visitor not in self.visitors:
            self.visitors.append(visitor)
            self.visitors[0].news, self._active_at = "", self._loop.time()
        elif visitor.connection:
            visitor.connection.refuse("This game has been opened in another tab.", is_elsewhere=True)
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
                other.wish, other.news = "wait", f"{self._name_of(visitor)} wants to finish this game."
        if all(each.wish != "new" for each in self.visitors):
            self._first_to_ask = visitor
        visitor.wish, visitor.news = wish, ""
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
        """A friend who leaves before the first deal only frees the seat."""
        words = f"{self._name_of(visitor)} has left."
        if visitor is self.visitors[0] or self._was_dealt:
            return self.close(words, [visitor])
        self._pause()
        self._put_away(())
        self.visitors.remove(visitor)
        self.visitors[0].wish, self.visitors[0].news = "wait", words
        connection, visitor.connection = visitor.connection, None
        if connection:
            connection.refuse(words)
        return self._update()

    def check_time(self) -> None:
        if self._seconds_left > 0:
            return
        minutes = f"{self._patience_s / 60:g} minutes"
        gone = [each for each in self.visitors if each.connection is None]
        reason = f"Nobody played a card for {minutes}."
        if gone and len(gone) < len(self.visitors):
            reason = f"{self._name_of(gone[0])} was away, and nobody played a card for {minutes}."
        self.close(reason, gone or [each for each in self.visitors if each.wish == "wait"] or self.visitors)

    def long_gone(self) -> list[Visitor]:
        since = self._loop.time() - self._services.limits.away_s
        return [each for each in self.visitors if each.connection is None and each.gone_at <= since]

    def close(self, reason: str, leavers: Collection[Visitor] = ()) -> None:
        """Whoever has long been gone left first."""
        self._catch_up()
        self._halt()
        self._put_away(self.long_gone() or leavers)
        self.ending = reason
        for visitor in self.visitors:
            connection, visitor.connection = visitor.connection, None
            if connection:
                connection.refuse(reason)

    @property
    def _is_under_way(self) -> bool:
        return self._race is not None and self._race.table.phase != "over"

    @property
    def _patience_s(self) -> float:
        limits = self._services.limits
        return limits.idle_s if self._was_dealt and len(self.visitors) == 2 else limits.alone_s

    @property
    def _seconds_left(self) -> float:
        return self._active_at + self._patience_s - self._loop.time()

    def _update(self) -> None:
        wishes = {"wait"} if self.has_a_free_seat else {visitor.present_wish for visitor in self.visitors}
        if wishes != {"play"} and self._stage != "waiting":
            self._pause()
        if wishes == {"new"} or ("wait" not in wishes and not self._is_under_way):
            self._put_away([self._first_to_ask])
            wishes = {"play"}
            for visitor in self.visitors:
                visitor.wish = "play"
        if wishes == {"play"} and self._stage == "waiting":
            self._stage, self._next = "starting", asyncio.create_task(self._start())
            self._active_at = self._loop.time()
        self._tell_state()

    def _pause(self) -> None:
        """Going on takes everyone's word afresh, so that nobody is caught looking away."""
        self._halt()
        self._active_at = self._loop.time()
        for visitor in self.visitors:
            visitor.wish = "wait" if visitor.wish == "play" else visitor.wish

    def _halt(self) -> None:
        if self._next is not None:
            self._next.cancel()
        self._stage, self._next = "waiting", None

    async def _start(self) -> None:
        if not self._services.engine.done():
            await asyncio.shield(self._services.engine)
            self._tell_state()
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
        shown = race.go_on()
        self._stage, self._next, self._was_dealt = "running", None, True
        self._began_at = self._loop.time() - race.match.now_ms / 1_000
        self._tell_state()
        self._tell_table(shown)
        if not self._game_name:
            self._game_name = new_name()
            self._keep_so_far(race, None)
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

    def _keep_so_far(self, race: Race, kept: object) -> None:
        """On a timer of its own, so that the rooms do not all save at once."""
        if self._services.games_folder.folder is None:
            return
        leavers = self.long_gone()
        state = (race.shown[-1].number, leavers, [each.connection is None for each in self.visitors])
        if state != kept:
            game = played_game(self._game_name, race, self.settings, self.visitors, leavers)
            self._services.games_folder.keep(game, False)
        self._keeping = self._loop.call_later(KEEP_GAP_S, self._keep_so_far, race, state)

    def _finish(self, race: Race, leavers: Collection[Visitor]) -> None:
        if self._keeping is not None:
            self._keeping.cancel()
        if name := self._game_name:
            self._services.games_folder.keep(
                played_game(name, race, self.settings, self.visitors, leavers), True
            )
        self._game_name = ""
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
            "secondsLeft": round(self._patience_s if self._stage != "waiting" else self._seconds_left),
            "invitation": self._services.invitation_for(self._key, connection.host)
            if self.has_a_free_seat
            else None,
            "news": visitor.news,
            "isCompiling": not self._services.engine.done(),
            "game": progress_of(race, visitor) if race and race.shown else None,
        }
