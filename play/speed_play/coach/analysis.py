"""One person's side of a game: how long each play took, and which chances got away."""

import statistics
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from speed_env.replay import Timeline
from speed_env.table import Event, Move, Table, rank_of
from speed_play.storage.saved_games import Chance, Cue

FAIR_CHANCE_MS = 250
"""A chance that closed sooner than this was not missed: nobody could have taken it."""
TOO_LATE_MS = 700
"""A card thrown this soon after it stopped fitting lost a race. Any later, and it is a plain mistake."""
SLOW_PLAY_RATIO, SLOW_PLAY_EXTRA_MS = 2, 500


class Play(NamedTuple):
    """A card that landed unaided, timed from when it fitted with the last card down, until its press."""

    ms: int
    cue: Cue
    pile: int
    is_king_ace: bool


class Slip(NamedTuple):
    """A costly moment."""

    kind: Literal["missed", "lost", "slow"]
    at_ms: int
    """When the chance opened."""
    ms: int
    """How long the card had fitted; for a lost race, how late it was."""
    move: Move
    card: int
    top: int
    cue: Cue


@dataclass
class Analysis:
    plays: list[Play] = field(default_factory=list)
    chances: list[Chance] = field(default_factory=list)
    slips: list[Slip] = field(default_factory=list)

    def median_ms(self, counts: Callable[[Play], bool] = lambda play: True) -> int | None:
        return whole_median([play.ms for play in self.plays if counts(play)])


def whole_median(values: Sequence[float]) -> int | None:
    return round(statistics.median(values)) if values else None


def analyse(timeline: Timeline, seat: int, aided_ms: Sequence[int] = ()) -> Analysis:
    """`aided_ms` holds the game's time at each pause and hint."""
    analyst, aids = Analyst(seat), deque(sorted(aided_ms))
    for table, events in timeline:
        while aids and aids[0] < table.now_ms:
            analyst.note_aid(aids.popleft())
        analyst.follow(table, events)
        flight = table.seats[seat].flight  # A handicap holds it up, and is no part of the reaction.
        analyst.pressed_ms = flight.chosen_ms + timeline.replay.tick_ms if flight else None
    return analyst.finish()


def _is_king_ace(card: int, top: int) -> bool:
    return {rank_of(card), rank_of(top)} == {1, 13}


def _covered_at(missed: Slip) -> int:
    return missed.at_ms + missed.ms


class _Opening(NamedTuple):
    """A move that fits, and since when the person has been free to make it."""

    since_ms: int
    cue: Cue
    card: int
    top: int


class _Wait(NamedTuple):
    since_ms: int
    moves: frozenset[Move]
    chance: Chance


class Analyst:
    """Follows a game table by table. It is the only place where a person is timed."""

    def __init__(self, seat: int) -> None:
        self.found = Analysis()
        self.pressed_ms: int | None = None
        """When the card in flight was pressed. With None, as it lands."""
        self._seat = seat
        self._open: dict[Move, _Opening] = {}
        self._covered: dict[Move, Slip] = {}
        """The moves that the opponent has taken away, which a card may yet be thrown after."""
        self._wait: _Wait | None = None
        self._is_ready = True
        """False while the person may still be reaching for a card that no longer fits."""
        self._is_untimed = False
        """The deal, a pause, a hint or a lost card's flight has let them look at the cards that fit."""
        self._played: list[Slip] = []

    def follow(self, table: Table, events: Sequence[Event]) -> None:
        now, kinds = table.now_ms, {event.kind for event in events}
        own = next((event for event in events if self._is_own_arrival(event)), None)
        cue: Cue | None = None
        if own and own.move:
            cue = self._take_own_card(own, own.move)
        if kinds & {"deal", "flip", "stock_flip"}:
            cue, self._is_untimed = "flip", "deal" in kinds
            self._covered.clear()
        moves = table.seats[self._seat].moves
        if cue:
            self._open, self._is_ready = {}, True
        elif self.pressed_ms is None:  # With a card in flight, no other could have been played.
            self._take_covered(moves, now)
        self._is_untimed &= bool(moves)
        self._open = {
            move: self._open.get(move) or self._opening(move, table, now, cue or "reply") for move in moves
        }
        if self._open and self._is_ready and not (self._wait or self._is_untimed):
            self._begin_wait(now, cue or "reply")

    def note_aid(self, at_ms: int) -> None:
        """A pause or a hint, on the table that was last followed."""
        if self._open:
            self._end_wait(at_ms, was_taken=False)
            self._is_untimed = True

    def finish(self) -> Analysis:
        usual_ms = self.found.median_ms() or 0
        slow_ms = max(SLOW_PLAY_RATIO * usual_ms, usual_ms + SLOW_PLAY_EXTRA_MS)
        self.found.slips += [play for play in self._played if play.ms > slow_ms]
        self.found.slips.sort(key=lambda slip: slip.at_ms)
        return self.found

    def _is_own_arrival(self, event: Event) -> bool:
        return event.seat == self._seat and event.kind in ("land", "race_lost", "misplay")

    def _take_own_card(self, event: Event, move: Move) -> Cue | None:
        """Says what cue the card is for the next wait, or None if the present one goes on."""
        now = event.at_ms if self.pressed_ms is None else self.pressed_ms
        if event.kind == "misplay":
            return self._take_late_card(move, now)
        self._end_wait(now, was_taken=self._wait is not None and move in self._wait.moves)
        if event.kind == "race_lost":
            if move in self._open:
                self.found.slips.append(self._slip(move, now)._replace(kind="lost", ms=0))
            self._is_untimed |= now < event.at_ms
            return "reply"
        opening = self._open.get(move)  # Its pile may have been covered, and fit again, while it flew.
        if opening and opening.since_ms <= now and not self._is_untimed:
            is_king_ace = _is_king_ace(opening.card, opening.top)
            self.found.plays.append(Play(now - opening.since_ms, opening.cue, move.pile, is_king_ace))
            self._played.append(self._slip(move, now)._replace(kind="slow"))
        self._is_untimed = False
        self._covered.clear()
        return "chain"

    def _take_late_card(self, move: Move, now: int) -> Cue | None:
        lost = self._covered.pop(move, None)
        if lost is None or now - _covered_at(lost) > TOO_LATE_MS:
            return None
        saved = [
            slip
            for slip in self.found.slips
            if slip.kind != "missed" or _covered_at(slip) != _covered_at(lost)
        ]
        self.found.slips = [*saved, lost._replace(kind="lost", ms=now - _covered_at(lost))]
        self._covered.clear()
        self._wait = None
        return "reply"

    def _take_covered(self, moves: Sequence[Move], now: int) -> None:
        covered = {move: self._slip(move, now) for move in self._open if move not in moves}
        if not covered:
            return
        self._end_wait(now, was_taken=False)
        self._is_ready = False
        self._covered |= covered
        longest = max(covered.values(), key=lambda slip: slip.ms)
        if len(covered) == len(self._open) and longest.ms >= FAIR_CHANCE_MS:
            self.found.slips.append(longest)

    def _slip(self, move: Move, now: int) -> Slip:
        since_ms, cue, card, top = self._open[move]
        return Slip("missed", since_ms, now - since_ms, move, card, top, cue)

    def _opening(self, move: Move, table: Table, now: int, cue: Cue) -> _Opening:
        card, top = table.seats[self._seat].hand[move.slot], table.tops[move.pile]
        assert card is not None
        assert top is not None
        return _Opening(now, cue, card, top)

    def _begin_wait(self, now: int, cue: Cue) -> None:
        piles = {move.pile for move in self._open}
        chance = Chance(
            ms=0,
            was_taken=False,
            cue=cue,
            pile=min(piles) if len(piles) == 1 else None,
            is_king_ace=all(_is_king_ace(each.card, each.top) for each in self._open.values()),
            has_one_card=len({move.slot for move in self._open}) == 1,
        )
        self._wait = _Wait(now, frozenset(self._open), chance)

    def _end_wait(self, now: int, was_taken: bool) -> None:
        wait, self._wait = self._wait, None
        if wait and now > wait.since_ms:
            self.found.chances.append(wait.chance._replace(ms=now - wait.since_ms, was_taken=was_taken))
