"""Taps, drags, flicks and keys, turned into intents. What fits is always the engine's word."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from pygame import Rect, Vector2

from speed_env.painter.layout import Layout
from speed_env.painter.scene import SeatKeys
from speed_env.painter.table_painter import RISE
from speed_env.painter.theme import Point
from speed_env.table import Move
from speed_env.view import View
from speed_play.common.gestures import GESTURES, PILE_KEYS, SLOT_KEYS
from speed_play.common.hints import best_move
from speed_play.window.ui.input import Pointer

ONE_PLAYER_KEYS = {0: SeatKeys(SLOT_KEYS[0], PILE_KEYS[1])}
TWO_PLAYER_KEYS = {seat: SeatKeys(SLOT_KEYS[seat], PILE_KEYS[seat]) for seat in range(2)}
_KEY_NAMES = {"←": "left", "→": "right"}
_PILE_OF_KEY = {
    _KEY_NAMES.get(key, key.lower()): (seat, pile)
    for seat in range(2)
    for pile, key in enumerate(PILE_KEYS[seat])
}


class Intent(NamedTuple):
    """A card to play on a pile. With no pile, it has nowhere to go."""

    seat: int
    slot: int
    pile: int | None
    dropped: Rect | None = None
    """Where a dragged card was let go."""
    was_put_back: bool = False
    """It was let go away from the piles, so no play was meant."""
    held_ms: float = 0
    """Since it was picked up or chosen."""


@dataclass
class _Grip:
    seat: int
    slot: int
    start: Vector2
    began_ms: float
    trail: list[tuple[float, Vector2]] = field(default_factory=list)
    farthest: float = 0

    @property
    def offset(self) -> Vector2:
        return self.trail[-1][1] - self.start

    def follow(self, at: Point, now_ms: float) -> None:
        self.trail.append((now_ms, Vector2(at)))
        self.farthest = max(self.farthest, self.offset.length())
        while len(self.trail) > 1 and self.trail[1][0] <= now_ms - GESTURES.flick_window_ms:
            del self.trail[0]

    def pixels_per_second(self) -> Vector2:
        """Events carry no times, so this is measured over the last few frames."""
        (first_ms, first), (last_ms, last) = self.trail[0], self.trail[-1]
        return (
            (last - first) * 1_000 / min(max(last_ms - first_ms, GESTURES.frame_ms), GESTURES.flick_window_ms)
        )


class Hands:
    """The people's hands on the table: what each has chosen, and what each finger holds."""

    def __init__(
        self, seats: tuple[int, ...], view_of: Callable[[int], View], is_one_tap: Callable[[], bool]
    ) -> None:
        self.keys = TWO_PLAYER_KEYS if len(seats) == 2 else ONE_PLAYER_KEYS
        self.selected: dict[int, int] = {}
        self._seats, self._view_of, self._is_one_tap = seats, view_of, is_one_tap
        self._grips: dict[Hashable, _Grip] = {}
        self._now_ms, self._selected_ms = 0.0, [0.0, 0.0]

    def held(self, layout: Layout) -> dict[tuple[int, int], Point]:
        return {(grip.seat, grip.slot): _held_rect(grip, layout).center for grip in self._grips.values()}

    def is_holding(self, pointer: Pointer) -> bool:
        return pointer.id in self._grips

    def let_go(self) -> None:
        self._grips.clear()
        self.selected.clear()

    def card_at(self, point: Point, layout: Layout) -> tuple[int, int] | None:
        """A card's reach includes the gap beside it and the height to which it rises."""
        gap = layout.hands[0][1].left - layout.hands[0][0].right
        for seat in self._seats:
            for slot, rect in enumerate(layout.hands[seat]):
                if rect.inflate(gap + 1, 2 * GESTURES.card_margin_y * rect.width).collidepoint(point):
                    return seat, slot
        return None

    def key(self, key: str, now_ms: float) -> Intent | None:
        self._now_ms = now_ms
        for seat, keys in self.keys.items():
            if key in tuple(keys.slots):
                return self._slot_key(seat, keys.slots.index(key))
        if key in _PILE_OF_KEY:
            seat, pile = _PILE_OF_KEY[key]
            return self._selected_to(min(seat, self._seats[-1]), pile)  # Alone, both pairs of keys are yours.
        return None

    def point(self, pointer: Pointer, now_ms: float, layout: Layout) -> Intent | None:
        self._now_ms = now_ms
        if pointer.phase == "down":
            return self._press(pointer, now_ms, layout)
        grip = self._grips.get(pointer.id)
        if grip is None:
            return None
        grip.follow(pointer.at, now_ms)
        if pointer.phase == "move":
            return None
        del self._grips[pointer.id]
        return self._release(grip, now_ms, layout)

    def _press(self, pointer: Pointer, now_ms: float, layout: Layout) -> Intent | None:
        self._grips.pop(pointer.id, None)
        if card := self.card_at(pointer.at, layout):
            seat, slot = card
            if self._view_of(seat).hand[slot] is not None and card not in self.held(layout):
                self._grips[pointer.id] = _Grip(seat, slot, Vector2(pointer.at), now_ms)
                self._grips[pointer.id].follow(pointer.at, now_ms)
            return None
        for pile, rect in enumerate(layout.piles):
            growth = 2 * GESTURES.pile_margin * rect.width
            if self.selected and rect.inflate(growth, growth).collidepoint(pointer.at):
                nearer = int(pointer.at[1] < rect.centery)  # Each of two has their own half of a pile.
                return self._selected_to(min(nearer, self._seats[-1]), pile)
        return None

    def _release(self, grip: _Grip, now_ms: float, layout: Layout) -> Intent | None:
        seat, slot, width = grip.seat, grip.slot, layout.card_width
        card, finger = _held_rect(grip, layout), grip.trail[-1][1]
        if grip.farthest < GESTURES.tap_slop * width:
            return self._tap(seat, slot)
        under = [pile for pile, rect in enumerate(layout.piles) if rect.collidepoint(finger)]
        under += [pile for pile, rect in enumerate(layout.piles) if rect.collidepoint(card.center)]
        inward, speed = (-1, 1)[seat], grip.pixels_per_second()

        def dropped_on(pile: int | None) -> Intent:
            return self._intent(seat, slot, pile, card)._replace(held_ms=now_ms - grip.began_ms)

        is_far_enough = grip.offset.y * inward > GESTURES.flick_reach * width
        if is_far_enough and speed.y * inward > GESTURES.flick_per_second * width:
            ahead = card.centerx + speed.x * (layout.middle.centery - card.centery) / speed.y
            aim = layout.piles[under[0]].centerx if under else ahead
            fitting = [move.pile for move in self._moves(seat, slot)] or under[:1]
            return dropped_on(
                min(fitting, key=lambda pile: abs(layout.piles[pile].centerx - aim), default=None)
            )
        if under:
            return dropped_on(under[0])
        growth = 2 * width * Vector2(GESTURES.middle_margin_x, GESTURES.middle_margin_y)
        if layout.middle.inflate(growth).collidepoint(card.center):
            return dropped_on(int(card.centerx > layout.middle.centerx))
        is_hurried = now_ms - grip.began_ms < GESTURES.hurried_tap_ms
        if is_hurried and grip.farthest < GESTURES.hurried_tap_slop * width:
            return self._tap(seat, slot)
        return Intent(seat, slot, None, card, was_put_back=True)

    def _tap(self, seat: int, slot: int) -> Intent | None:
        if self._is_one_tap() or self.selected.get(seat) == slot:
            return self._to_best_pile(seat, slot)
        self.selected[seat] = slot  # Even one that does not fit yet: it can be lined up for the flip.
        self._selected_ms[seat] = self._now_ms
        return None

    def _slot_key(self, seat: int, slot: int) -> Intent | None:
        if self._view_of(seat).hand[slot] is None:
            return None
        return self._tap(seat, slot) if len(self._moves(seat, slot)) == 2 else self._to_best_pile(seat, slot)

    def _selected_to(self, seat: int, pile: int) -> Intent | None:
        return self._intent(seat, self.selected[seat], pile) if seat in self.selected else None

    def _to_best_pile(self, seat: int, slot: int) -> Intent:
        move = best_move(self._view_of(seat), self._moves(seat, slot))
        return self._intent(seat, slot, move.pile if move else None)

    def _moves(self, seat: int, slot: int) -> list[Move]:
        return [move for move in self._view_of(seat).moves if move.slot == slot]

    def _intent(self, seat: int, slot: int, pile: int | None, dropped: Rect | None = None) -> Intent:
        held_ms = self._now_ms - self._selected_ms[seat] if self.selected.get(seat) == slot else 0
        if pile is not None or self.selected.get(seat) == slot:
            self.selected.pop(seat, None)
        # A finger still on this slot must not go on to drag the card that replaces it.
        self._grips = {
            key: grip for key, grip in self._grips.items() if (grip.seat, grip.slot) != (seat, slot)
        }
        return Intent(seat, slot, pile, dropped, held_ms=held_ms)


def _held_rect(grip: _Grip, layout: Layout) -> Rect:
    lift = 2 * RISE * layout.card_width * (-1, 1)[grip.seat]
    return layout.hands[grip.seat][grip.slot].move(grip.offset + Vector2(0, lift))
