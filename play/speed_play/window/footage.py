"""A game as the viewer sees it: its moments in order, from a replay or from a match that is still running."""

import bisect
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from speed_agents.driver.live import LiveMatch
from speed_env.replay import Moment, Replay
from speed_env.replay.contents import Deal
from speed_env.table import Event, Table
from speed_play.storage.ladder import rung_of
from speed_play.storage.opponents import short_name, speed_text


class _Filmed(NamedTuple):
    at_ms: int
    table: Table
    events: Sequence[Event]


def names_of(replay: Replay) -> tuple[str, str]:
    first, second = (short_name(each.name) if each.reflexes else each.name for each in replay.players)
    return (first, second) if first != second else (f"{first} 1", f"{second} 2")


@dataclass
class Footage:
    names: tuple[str, str]
    notes: tuple[str, str]
    moments: list[Moment | _Filmed]
    end_ms: int
    seed: int | None
    """With which a person could play the same deal."""
    is_complete: bool = True
    failure: str = ""

    @classmethod
    def of(cls, replay: Replay) -> "Footage":
        first, second = ("" if rung_of(each.name) else speed_text(each.reflexes) for each in replay.players)
        seed = replay.deal.seed if replay.deal == Deal(replay.deal.seed) else None
        return cls(names_of(replay), (first, second), [*replay.timeline().moments], replay.end_ms, seed)

    @classmethod
    def starting(cls, match: LiveMatch) -> "Footage":
        """A match's first moment. `film` adds the rest."""
        footage, events = cls.of(match.replay()), match.advance_to(match.now_ms)
        return replace(footage, moments=[_Filmed(match.now_ms, match.table, events)], is_complete=False)

    def film(self, match: LiveMatch, stop: threading.Event) -> None:
        """Play the match as fast as its policies answer. It runs on a thread, ahead of the viewer."""
        try:
            while self.moments[-1].table.phase != "over" and not stop.is_set():
                if events := match.advance_to(match.now_ms + match.tick_ms):
                    self.moments.append(_Filmed(match.now_ms, match.table, events))
                self.end_ms = match.now_ms
            self.failure = match.failure or ""
        finally:
            self.is_complete = True

    def index_at(self, time_ms: float) -> int:
        return max(0, bisect.bisect_right(self.moments, time_ms, key=lambda moment: moment.at_ms) - 1)

    def table_at(self, time_ms: float) -> Table:
        return self.moments[self.index_at(time_ms)].table

    def happening_at(self, index: int) -> Event | None:
        """The last thing that changed the table on that moment, or else a throw ahead."""
        told = [event for event in reversed(self.moments[index].events) if event.is_told]
        return min(told, key=lambda event: event.kind == "throw", default=None)

    def step_from(self, time_ms: float, step: int) -> int:
        """The time of the next happening in that direction, or else of the start or the end."""
        index = self.index_at(time_ms)
        if step > 0 or self.moments[index].at_ms == time_ms:
            index += step
        while 0 <= index < len(self.moments):
            if self.happening_at(index):
                return self.moments[index].at_ms
            index += step
        return self.end_ms if step > 0 else 0
