"""One game whose people are at a distance, made fair by a common delay. It knows no socket and no timer."""

import dataclasses
import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from speed_agents.driver.live import LiveMatch, Snapshot
from speed_agents.policy import Player
from speed_env.rules import Rules
from speed_env.table import Event, Table
from speed_play.coach.analysis import Analyst
from speed_play.coach.presses import PressJudge, Verdict
from speed_play.web.protocol import Press

TICK_MS = 10
SLACK_MS = 10
"""Allowed for on top of a page's round trip."""
_KEPT_MS = 2_500
"""A page further behind counts as away. More old tables would lengthen the garbage collector's pauses."""


class Delay(NamedTuple):
    ms: int
    is_uneven: bool
    """Somebody's round trip needs more than the cap."""


def common_delay(round_trips_ms: Sequence[float], cap_ms: int) -> Delay:
    """A card lands no sooner than the tick after its press arrives, so a tick is added."""
    needed_ms = math.ceil((max(round_trips_ms) + SLACK_MS) / TICK_MS + 1) * TICK_MS
    return Delay(min(needed_ms, cap_ms), needed_ms > cap_ms)


class SentTable(NamedTuple):
    """A table as it went out to the pages. A press names it by its number."""

    number: int
    table: Table
    events: Sequence[Event]
    delay: Delay
    snapshot: Snapshot


@dataclasses.dataclass
class Tally:
    """How one person and their link have done."""

    analyst: Analyst
    round_trips_ms: list[float] = dataclasses.field(default_factory=list)
    delays_ms: list[float] = dataclasses.field(default_factory=list)
    races_lost: int = 0
    late_cards: int = 0


class Race:
    """The delay becomes `delay_now` at each deal and flip, and after a pause. `numbers` are the tables'."""

    def __init__(
        self,
        opponent: Player | None,
        rules: str | Rules,
        is_strict: bool,
        delay_now: Callable[[], Delay],
        numbers: Iterator[int],
    ) -> None:
        self._delay_now, self._delay_ms, self._numbers = delay_now, delay_now().ms, numbers
        self.match = LiveMatch(
            [None, opponent], rules, tick_ms=TICK_MS, patience_s=0, policy_delay_ms=self._delay_ms
        )
        self.table = self.match.table
        self.judge, self._is_strict = PressJudge(), is_strict
        self.tallies = {seat: Tally(Analyst(seat)) for seat in ((0,) if opponent else (0, 1))}
        self.shown: deque[SentTable] = deque()
        self.pauses = self.forced_cards = 0
        self.was_uneven = False
        self._free_from = [0.0, 0.0]
        """The number of each seat's first table since its last card came down."""

    @property
    def is_running(self) -> bool:
        return self.table.phase in ("playing", "pause")

    def go_on(self) -> SentTable:
        """The table to play on: the first, the next round's, or the one at which the game was paused."""
        self.pauses += bool(self.shown) and self.is_running  # Only now: some pause in order to leave.
        if self.shown or not self.match.players[1]:  # A bot may have thrown a card at the deal already.
            self._set_delay()
        events = self.match.advance_to(self.match.now_ms + TICK_MS * (self.table.phase == "round_over"))
        shown = self._show(events)
        for tally in self.tallies.values():
            tally.analyst.note_aid(self.table.now_ms)
        return shown

    def run_to(self, time_ms: float) -> Iterator[SentTable]:
        """Each table on the way. A throw makes none, so nobody hears of a card before it lands."""
        target = int(time_ms) // TICK_MS * TICK_MS
        while self.is_running and self.match.now_ms < target:
            next_ms = min(target, self.due_ms or target)
            if next_ms == self.table.flip_ms:
                self._set_delay()
            events = self.match.advance_to(next_ms)
            if any(event.kind != "throw" for event in events):
                yield self._show(events)

    @property
    def due_ms(self) -> int | None:
        next_ms = self.match.next_ms
        return None if next_ms is None else max(next_ms, self.match.now_ms + TICK_MS)

    def press(self, press: Press, now_ms: float, round_trip_ms: float) -> Verdict | Literal["void"]:
        """Judge it on the table that it names. Only a card that fitted there is thrown."""
        seat, place = press.seat, press.table - self.shown[0].number
        if not (self.is_running and 0 <= place < len(self.shown) and press.table >= self._free_from[seat]):
            return "void"
        seen, tally = self.shown[place], self.tallies[seat]
        # The stamp is believed only as far as the round trip allows.
        at_ms = min(max(press.at_ms, now_ms - round_trip_ms - SLACK_MS, seen.table.now_ms), now_ms)
        stamp = max(int(at_ms) // TICK_MS * TICK_MS, seen.table.now_ms)
        table = dataclasses.replace(seen.table, now_ms=stamp)
        if self.judge.is_locked(table, seat) or table.seats[seat].hand[press.slot] is None:
            return "void"
        verdict, move = self.judge.judge(table, seat, press.slot, press.pile, press.held_ms)
        if verdict == "wrong" and self._is_strict:
            self.judge.lock(table, seat)
        tally.races_lost += verdict == "late"
        if verdict != "right" or move is None:
            return verdict
        # A replay judges a throw by its time, so that must fall before the next change.
        last_ms = self.shown[place + 1].table.now_ms - TICK_MS if place + 1 < len(self.shown) else stamp
        chosen_ms, due_ms = max(min(stamp, last_ms), seen.table.now_ms), stamp + seen.delay.ms
        lands_ms = self.match.play_late(seat, move, seen.snapshot, chosen_ms, due_ms)
        if lands_ms is None:  # A flip or the hold limit came first.
            tally.races_lost += 1
            return "late"
        self._free_from[seat] = math.inf
        tally.analyst.pressed_ms = round(max(at_ms, seen.table.now_ms))
        tally.delays_ms.append(seen.delay.ms)
        tally.late_cards += lands_ms > press.at_ms + seen.delay.ms + TICK_MS
        return "right"

    def _set_delay(self) -> None:
        self._delay_ms = self._delay_now().ms
        self.match.delay_policies(self._delay_ms)

    def _show(self, events: Sequence[Event]) -> SentTable:
        number, events = next(self._numbers), [event for event in events if event.kind != "throw"]
        self.judge.follow(self.table, events)
        self.table = self.match.table
        delay = Delay(self._delay_ms, self._delay_now().is_uneven)
        self.was_uneven |= delay.is_uneven
        for event in events:
            self.forced_cards += event.kind == "forced"
            if event.seat is not None and event.move:
                self._free_from[event.seat] = number
        for seat, tally in self.tallies.items():
            tally.analyst.follow(self.table, events)
            tally.races_lost += any((event.kind, event.seat) == ("race_lost", seat) for event in events)
        self.shown.append(SentTable(number, self.table, events, delay, self.match.snapshot()))
        while len(self.shown) > 1 and self.shown[1].table.now_ms < self.table.now_ms - _KEPT_MS:
            self.shown.popleft()
        return self.shown[-1]
