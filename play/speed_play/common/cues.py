"""What a game's events sound like, and what is called out over them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from speed_env.painter.table_painter import THREE_MS, count_of
from speed_env.painter.theme import CORAL, GOLD, PAPER, Colour
from speed_env.table import Event, Table
from speed_play.coach.wording import PHRASES
from speed_play.common.sound import LONGEST_RUN

RUN_GAP_MS = 1_500
LAST_CARDS = 3


class Callout(NamedTuple):
    """A word that shows for a moment between a hand and a pile."""

    seat: int
    pile: int
    text: str
    colour: Colour


class Cues:
    def __init__(self, listeners: tuple[int, ...], cry: str = "") -> None:
        """`listeners` are the seats whose wins sound like wins. An animal in the far seat has a `cry`."""
        self.callouts: list[Callout] = []
        """For the events last given to `sounds`."""
        self._listeners, self._cry = listeners, cry
        self._counted: tuple[int | None, int | None] = (None, None)
        self._went_ms = float(-THREE_MS)
        self._run: list[Event] = []

    def sounds(
        self, events: Iterable[Event], table: Table, now_ms: float, late: Collection[int] = ()
    ) -> list[str]:
        """Each at most once, so that a slow frame is no louder. `late` seats' misplays are lost races."""
        self.callouts = []
        names = [name for event in events for name in self._sounds_of(event, table, late)]
        counted = (table.flip_ms, count_of(table, now_ms))
        if "go" in names:
            self._went_ms = now_ms
        if counted != self._counted and not 0 <= now_ms - self._went_ms < THREE_MS:
            self._counted = counted
            names += ["count"] if counted[1] else []
        return list(dict.fromkeys(names))

    def _sounds_of(self, event: Event, table: Table, late: Collection[int]) -> list[str]:
        if event.seat is not None and event.move:
            if event.kind in ("land", "forced"):
                return self._landing(event, event.seat, event.move.pile, table)
            if event.kind == "race_lost" or (event.kind == "misplay" and event.seat in late):
                return self._race(event.seat, event.move.pile)
        match event.kind:
            case "misplay" if event.seat in self._listeners:
                return ["back"]
            case "flip" | "stock_flip":
                self._run = []
                return ["flip", "go"] if table.rules.countdown else ["flip"]
            case "reshuffle" | "deal":
                self._run = []
                return ["shuffle"]
            case "round_over":
                return ["draw" if event.seat is None else "win" if event.seat in self._listeners else "lose"]
        return []

    def _landing(self, event: Event, seat: int, pile: int, table: Table) -> list[str]:
        last = self._run[-1] if self._run else None
        goes_on = last and last.seat == seat and 0 <= event.at_ms - last.at_ms <= RUN_GAP_MS
        self._run = [*self._run, event] if goes_on else [event]
        length, is_listener = len(self._run), seat in self._listeners
        names = ["snap" if seat == 0 else "far_snap"]
        if is_listener and length > 1:
            names = [f"run_{min(length, LONGEST_RUN)}"]
        if is_listener and length > 2:
            self.callouts.append(Callout(seat, pile, PHRASES.run.format(length=length), GOLD))
        elif self._cry and length > 2:
            self.callouts.append(Callout(seat, pile, self._cry, PAPER))
        if 0 < table.seats[seat].cards_left <= LAST_CARDS:
            names.append("last_cards" if is_listener else "their_last_cards")
        return names

    def _race(self, loser: int, pile: int) -> list[str]:
        names = []
        if loser in self._listeners:
            self.callouts.append(Callout(loser, pile, PHRASES.race_lost, CORAL))
            names.append("race_lost")
        if 1 - loser in self._listeners:
            self.callouts.append(Callout(1 - loser, pile, PHRASES.race_won, GOLD))
            names.append("race_won")
        elif self._cry:
            self.callouts.append(Callout(1 - loser, pile, self._cry, PAPER))
        return names
