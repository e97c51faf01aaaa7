"""Which sounds a game's events make."""

from collections.abc import Iterable

from speed_env.painter.table_painter import THREE_MS, count_of
from speed_env.table import Event, Table


class Cues:
    def __init__(self, listeners: tuple[int, ...]) -> None:
        """`listeners` are the seats whose wins sound like wins."""
        self._listeners = listeners
        self._counted: tuple[int | None, int | None] = (None, None)
        self._went_ms = float(-THREE_MS)

    def sounds(self, events: Iterable[Event], table: Table, now_ms: float) -> list[str]:
        """Each sound at most once, so that a slow frame is no louder than a quick one."""
        names = [name for event in events for name in self._sounds_of(event, table)]
        counted = (table.flip_ms, count_of(table, now_ms))
        if "go" in names:
            self._went_ms = now_ms
        if counted != self._counted and not 0 <= now_ms - self._went_ms < THREE_MS:
            self._counted = counted
            names += ["count"] if counted[1] else []
        return list(dict.fromkeys(names))

    def _sounds_of(self, event: Event, table: Table) -> list[str]:
        match event.kind:
            case "land" | "forced":
                return ["snap" if event.seat == 0 else "far_snap"]
            case "race_lost" | "misplay" if event.seat in self._listeners:
                return ["back"]
            case "flip" | "stock_flip":
                return ["flip", "go"] if table.rules.countdown else ["flip"]
            case "reshuffle" | "deal":
                return ["shuffle"]
            case "round_over":
                return ["draw" if event.seat is None else "win" if event.seat in self._listeners else "lose"]
        return []
