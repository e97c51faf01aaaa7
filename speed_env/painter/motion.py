"""What is moving on the table. It follows the engine's events and never holds them up."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from pygame import Rect

from speed_env.painter.layout import Place
from speed_env.table import Event, Move, Table

FLY_MS = 150
DRAW_MS = 170
RETURN_MS = 240
SHAKE_MS = 260
RIPPLE_MS = 320
NEWS_MS = 1_600
AHEAD_MS = 700
_SETTLE_MS = 35
_NEWS = {"reshuffle": "Reshuffle: fresh side piles", "stock_flip": "Dead table: a flip from the stocks"}


def ease_out(share: float) -> float:
    return 1 - (1 - min(max(share, 0), 1)) ** 3


@dataclass(frozen=True)
class Trip:
    source: Place | Rect
    target: Place
    starts_ms: float
    lasts_ms: float
    card: int | None = None
    """The face that shows, for a card that is in no hand; None for a back."""


class Motion:
    """Runs on a clock of its own, so cards come to rest while the game is paused."""

    def __init__(self) -> None:
        self.now_ms = 0.0
        self.arrivals: dict[Place, Trip] = {}
        """Hand cards on their way to their slots."""
        self.trips: list[Trip] = []
        self.news = ""
        self._began: dict[Hashable, float] = {}
        self._levels: dict[Hashable, float] = {}
        self._targets: dict[Hashable, float] = {}
        self._thrown_ms: dict[int, int] = {}
        self._let_go: dict[int, Rect] = {}
        self._busy_until_ms = 0.0

    @property
    def is_moving(self) -> bool:
        return self.now_ms < self._busy_until_ms or self._levels != self._targets

    def advance(self, elapsed_ms: float) -> None:
        self.now_ms += elapsed_ms
        self.trips = [trip for trip in self.trips if self.progress(trip) < 1]
        self.arrivals = {place: trip for place, trip in self.arrivals.items() if self.progress(trip) < 1}
        for key, target in self._targets.items():
            gap = (self._levels[key] - target) * math.exp(-elapsed_ms / _SETTLE_MS)
            self._levels[key] = target + gap if abs(gap) > 0.01 else target

    def progress(self, trip: Trip) -> float:
        return (self.now_ms - trip.starts_ms) / trip.lasts_ms

    def since(self, what: Hashable, lasts_ms: float) -> float | None:
        """How far along a passing effect is, from 0 to 1, or None if it is not running."""
        share = (self.now_ms - self._began.get(what, -math.inf)) / lasts_ms
        return share if share < 1 else None

    def toward(self, key: Hashable, target: float) -> float:
        """A value that glides after its target."""
        self._targets[key] = target
        return self._levels.setdefault(key, target)

    def shake(self, seat: int, slot: int) -> None:
        self._begin(("shake", seat, slot), SHAKE_MS)

    def let_go(self, seat: int, rect: Rect) -> None:
        """The seat's next card leaves from here, where it was dropped, and not from its slot."""
        self._let_go[seat] = rect

    def put_back(self, seat: int, slot: int, source: Place | Rect) -> None:
        self._arrive(Place("hand", seat, slot), source, RETURN_MS)

    def follow(self, events: Iterable[Event], table: Table) -> None:
        """Start what these events set moving; `table` is the table after them."""
        for event in events:
            if event.seat is not None and event.move is not None:
                self._follow_card(event, event.seat, event.move)
            elif event.kind == "deal":
                self._deal()
            elif event.kind in ("flip", "stock_flip", "reshuffle"):
                self._follow_middle(event, table)

    def _follow_card(self, event: Event, seat: int, move: Move) -> None:
        if event.kind == "throw":
            self._thrown_ms[seat] = event.at_ms
            return
        slot, pile = Place("hand", seat, move.slot), Place("pile", move.pile)
        dropped = self._let_go.pop(seat, None)
        was_seen_flying = event.at_ms - self._thrown_ms.pop(seat, event.at_ms) >= FLY_MS / 3
        if event.kind in ("land", "forced"):
            if not was_seen_flying:  # A person's card counts at once, and its picture catches up.
                self._travel(Trip(dropped or slot, pile, self.now_ms - 16, FLY_MS, event.card))
            self._arrive(slot, Place("stock", seat), DRAW_MS)
            self._begin(("ripple", move.pile), RIPPLE_MS)
            if event.is_ahead:
                self._begin(("ahead", seat), AHEAD_MS)
        elif event.kind in ("race_lost", "misplay", "missed"):
            self.put_back(seat, move.slot, dropped or pile)

    def _follow_middle(self, event: Event, table: Table) -> None:
        if event.kind in _NEWS:
            self.news = _NEWS[event.kind]
            self._begin("news", NEWS_MS)
        for side in range(2):
            pile = Place("pile", side)
            if event.kind == "reshuffle":
                for card in range(6):
                    self._travel(Trip(pile, Place("side_pile", side), self.now_ms + 55 * card, 300))
                continue
            if event.kind == "stock_flip" and table.seats[side].stock:
                self._travel(Trip(Place("stock", side), pile, self.now_ms, 2 * FLY_MS, table.tops[side]))
            self._begin(("ripple", side), RIPPLE_MS)
            self._begin("flip", NEWS_MS / 3)

    def _deal(self) -> None:
        self.trips.clear()
        for seat in range(2):
            for slot in range(5):
                self._arrive(Place("hand", seat, slot), Place("stock", seat), 200 + 30 * slot)

    def _arrive(self, slot: Place, source: Place | Rect, lasts_ms: float) -> None:
        self.arrivals[slot] = Trip(source, slot, self.now_ms, lasts_ms)
        self.keep_busy(lasts_ms)

    def _travel(self, trip: Trip) -> None:
        self.trips.append(trip)
        self.keep_busy(trip.starts_ms + trip.lasts_ms - self.now_ms)

    def _begin(self, what: Hashable, lasts_ms: float) -> None:
        self._began[what] = self.now_ms
        self.keep_busy(lasts_ms)

    def keep_busy(self, lasts_ms: float) -> None:
        self._busy_until_ms = max(self._busy_until_ms, self.now_ms + lasts_ms)
