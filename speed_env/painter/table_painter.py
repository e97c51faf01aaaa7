"""Draws a table: the one picture that the game, the viewer, GIFs and `rgb_array` share."""

import math

import pygame
from pygame import Rect, Surface

from speed_env.painter import cards, icons, shapes
from speed_env.painter.canvas import Align, Canvas
from speed_env.painter.layout import Layout, Place
from speed_env.painter.motion import AHEAD_MS, FLY_MS, NEWS_MS, RIPPLE_MS, SHAKE_MS, Motion, Trip, ease_out
from speed_env.painter.scene import Scene
from speed_env.painter.theme import (
    BLACK,
    BLUE,
    CAPTION,
    GOLD,
    HEADING,
    INK,
    LABEL,
    MUTED,
    NIGHT,
    SMALL,
    TEXT,
    WHITE,
    Colour,
    Point,
    Style,
    blend,
    faded,
)
from speed_env.table import Table

RISE = 0.085
"""How far a card that fits rises, in card widths."""
THREE_MS = 400
"""How long the count stays on three, even if the next one has begun."""


def draw_table(
    canvas: Canvas, layout: Layout, table: Table, scene: Scene, motion: Motion | None = None
) -> None:
    """Draw the cards and their labels over the felt. Without `motion`, everything is at rest."""
    _Painter(canvas, layout, table, scene, motion or Motion()).draw()


def count_of(table: Table, now_ms: float) -> int | None:
    """One or two, while a countdown runs. Three is the flip itself."""
    if table.flip_ms is None or not table.rules.countdown:
        return None
    return 1 if table.flip_ms - now_ms > table.rules.flip_pause_ms / 2 else 2


def _between(start: Rect, end: Rect, share: float) -> Rect:
    return Rect([round(a + (b - a) * share) for a, b in zip(start, end, strict=True)])


class _Painter:
    def __init__(self, canvas: Canvas, layout: Layout, table: Table, scene: Scene, motion: Motion) -> None:
        self.canvas, self.layout, self.table, self.scene, self.motion = canvas, layout, table, scene, motion
        self.now_ms = table.now_ms if scene.now_ms is None else scene.now_ms
        self.moves = not scene.reduced_motion

    def draw(self) -> None:
        for seat in range(2):
            self._furniture(seat)
        slots = [Place("hand", seat, slot) for seat in range(2) for slot in range(5)]
        carried = [place for place in slots if self._carried_to(place)]
        for place in sorted(slots, key=lambda place: place in self.motion.arrivals):
            if place not in carried:
                self._hand_card(place)
        # Cards coming back and cards being reshuffled pass under the tops, so the top that counts shows.
        self._trips(face_up=False)
        for pile in range(2):
            self._pile(pile)
        self._trips(face_up=True)
        self._cards_about_to_flip()
        self._count()
        self._labels()
        for place in carried:
            self._hand_card(place)

    def _is_turned(self, seat: int) -> bool:
        return seat == 1 and self.scene.far_seat_upside_down

    def _furniture(self, seat: int) -> None:
        held = self.table.seats[seat]
        for slot, rect in enumerate(self.layout.hands[seat]):
            place = Place("hand", seat, slot)
            if held.hand[slot] is None or place in self.motion.arrivals or self._carried_to(place):
                self._well(rect)
        self._stack(self.layout.stocks[seat], held.stock, seat)
        self._stack(self.layout.side_piles[seat], held.side_pile, seat, is_stock=False)
        self._plate(seat)
        if keys := self.scene.keys.get(seat):
            side = 1 - 2 * seat
            for name, rect in zip(keys.slots, self.layout.hands[seat], strict=True):
                self._key(name, (rect.centerx, rect.centery + side * (rect.height / 2 + rect.width * 0.16)))

    def _key(self, name: str, centre: Point) -> None:
        """Never turned: the keyboard is at one end of the table."""
        side = min(self.canvas.px(22), round(self.layout.card_width * 0.26))
        cap = Rect(0, 0, side, side).move_to(center=centre)
        self.canvas.box(cap, NIGHT, 5)
        self.canvas.box(cap, faded(WHITE, 0.25), 5, 1)
        style = Style(side * 0.66 / self.canvas.scale, "Semibold")
        self.canvas.text(name, cap.center, style, TEXT, "centre")

    def _plate(self, seat: int) -> None:
        canvas, plate, turned = self.canvas, self.layout.plates[seat], self._is_turned(seat)
        name, note = self.scene.names[seat], self.scene.notes[seat]
        align: Align = ("left", "right")[seat] if self.layout.is_upright else "centre"
        x = {"left": plate.left, "right": plate.right, "centre": plate.centerx}[align]
        style = HEADING if canvas.text_width(name, HEADING) <= plate.width else LABEL
        step = canvas.px(12) * (-1 if turned else 1) * bool(note)
        canvas.text(name, (x, plate.centery - step), style, TEXT, align, plate.width, turned)
        canvas.text(note, (x, plate.centery + step), SMALL, MUTED, align, plate.width, turned)

    def _well(self, rect: Rect) -> None:
        radius = cards.corner_radius(rect.width)
        self.canvas.surface.blit(shapes.rounded(rect.size, radius, faded(BLACK, 0.13)), rect)
        self.canvas.surface.blit(
            shapes.rounded(rect.size, radius, faded(WHITE, 0.16), self.canvas.px(1.5)), rect
        )

    def _stack(self, rect: Rect, count: int, seat: int, is_stock: bool = True) -> None:
        if count:
            step = max(1, round(rect.width / 70))
            self._shadow(rect)
            for _ in range(min(count - 1, (count + 2) // 4, 4)):
                self.canvas.surface.blit(cards.blank(rect.width), rect)
                rect = rect.move(0, -step)
            self.canvas.surface.blit(self._picture(None, rect.width), rect)
        else:
            self._well(rect)
        style = HEADING if is_stock and not self.layout.is_upright else LABEL if is_stock else CAPTION
        turned = self._is_turned(seat)
        offset = 0 if is_stock else rect.height * (-0.34 if turned else 0.34)
        centre = (rect.centerx, rect.centery + offset)
        self.canvas.pill(str(count), centre, faded(NIGHT, 1 if count else 0.4), TEXT, style, turned)

    def _shadow(self, rect: Rect, lifted: bool = False) -> None:
        blur = max(2, round(rect.width * (0.11 if lifted else 0.05)))
        picture = shapes.glow(
            rect.size, cards.corner_radius(rect.width) + blur // 2, blur, faded(BLACK, 0.42)
        )
        self.canvas.surface.blit(picture, (rect.x - blur, int(rect.y - blur + blur * 0.55)))

    def _outline(self, rect: Rect, colour: Colour, width: float = 0.04) -> None:
        line = max(2, round(rect.width * width))
        outer = rect.inflate(2 * line, 2 * line)
        radius = cards.corner_radius(rect.width) + line
        self.canvas.surface.blit(shapes.rounded(outer.size, radius, colour, line + 1), outer)

    def _picture(self, card: int | None, width: int, turned: bool = False) -> Surface:
        if card is None or self.scene.veiled:
            return cards.back(width, self.scene.back)
        return cards.face(card, width, self.scene.four_colour, turned)

    def _card(
        self, card: int | None, rect: Rect, width: int, turned: bool = False, lifted: bool = False
    ) -> None:
        """A card drawn `width` wide, stretched to `rect` if it is turning or between two sizes."""
        picture = self._picture(card, width, turned)
        if picture.size == rect.size:
            self._shadow(rect, lifted)
        else:
            picture = pygame.transform.smoothscale(picture, rect.size)
        self.canvas.surface.blit(picture, rect)

    def _flight_share(self, place: Place) -> float:
        """A thrown card crosses the table in the last moments of its delay, and arrives as it counts."""
        flight = self.table.seats[place.owner].flight
        if not flight or flight.move.slot != place.slot or self.scene.paused or not self.moves:
            return 0
        lasts_ms = min(FLY_MS, flight.lands_ms - flight.chosen_ms)
        return min(max(1 - (flight.lands_ms - self.now_ms) / lasts_ms, 0), 1) ** 2

    def _carried_to(self, place: Place) -> Rect | None:
        """Where a hand card is, if a pointer holds it or it is flying to a pile."""
        home = self.layout.rect(place)
        if centre := self.scene.held.get((place.owner, place.slot)):
            return home.move_to(center=centre)
        flight = self.table.seats[place.owner].flight
        if flight and (share := self._flight_share(place)):
            return _between(home, self.layout.piles[flight.move.pile], share)
        return None

    def _hand_card(self, place: Place) -> None:
        seat, slot, scene = place.owner, place.slot, self.scene
        card = self.table.seats[seat].hand[slot]
        if card is None:
            return
        fits = scene.highlighted[seat] and any(move.slot == slot for move in self.table.seats[seat].moves)
        mark = next((mark for mark in scene.marks if (mark.seat, mark.slot) == (seat, slot)), None)
        flight = self.table.seats[seat].flight if scene.shows_thrown else None
        selected = slot in (scene.selected.get(seat), flight and flight.move.slot)
        height = 2.2 if selected else float(fits or mark is not None) + 0.35 * (scene.hovered == (seat, slot))
        carried = self._carried_to(place)
        rect = carried or self._resting(place, self.motion.toward(place, height) if self.moves else height)
        shows_face = scene.face_up[seat]
        if not shows_face and (share := self._flight_share(place)):  # It turns over on the way.
            shows_face = share > 0.5
            rect = rect.inflate(-rect.width * (1 - max(abs(1 - 2 * share), 0.05)), 0)
        width = self.layout.card_width
        self._card(
            card if shows_face else None, rect, width, self._is_turned(seat), selected or bool(carried)
        )
        if rect.width != width:
            return
        if mark:
            # Multiplied, so that the ink stays dark; the outline hides the square corners.
            self.canvas.surface.fill(blend(WHITE, mark.colour, 0.42), rect, pygame.BLEND_RGB_MULT)
            self._outline(rect, mark.colour, 0.05)
        elif selected:
            self._outline(rect, GOLD if fits else WHITE, 0.06)
        elif fits:
            self._outline(rect, GOLD)

    def _resting(self, place: Place, height: float) -> Rect:
        rect = self.layout.rect(place)
        rect = rect.move(0, round((2 * place.owner - 1) * height * RISE * rect.width))
        if not self.moves:
            return rect
        if trip := self.motion.arrivals.get(place):
            return _between(self._source(trip), rect, ease_out(self.motion.progress(trip)))
        if (share := self.motion.since(("shake", place.owner, place.slot), SHAKE_MS)) is not None:
            return rect.move(math.cos(share * 5 * math.pi) * (1 - share) * rect.width * 0.05, 0)
        return rect

    def _source(self, trip: Trip) -> Rect:
        return trip.source if isinstance(trip.source, Rect) else self.layout.rect(trip.source)

    def _trips(self, face_up: bool) -> None:
        for trip in self.motion.trips if self.moves else ():
            share, target = self.motion.progress(trip), self.layout.rect(trip.target)
            is_shown = trip.card == self.table.tops[trip.target.owner] if face_up else trip.card is None
            if is_shown and (trip.card is not None) == face_up and 0 <= share < 1:
                self._card(trip.card, _between(self._source(trip), target, ease_out(share)), target.width)

    def _pile(self, pile: int) -> None:
        rect, top = self.layout.piles[pile], self.table.tops[pile]
        if top is None:
            self._well(rect)
            return
        self._shadow(rect)
        for degrees in (-3.5, 5)[: self.table.pile_sizes[pile] - 1]:
            self.canvas.place(cards.blank(rect.width, degrees * (1 - 2 * pile)), rect.center)
        self.canvas.surface.blit(self._picture(top, rect.width), rect)
        in_hand = [*self.scene.selected.items(), *self.scene.held]
        if any(
            self.scene.highlighted[seat] and (slot, pile) in self.table.seats[seat].moves
            for seat, slot in in_hand
        ):
            self._outline(rect, GOLD)
        for seat in self.scene.selected if all(self.scene.face_up) else ():  # Each taps their own half.
            self._outline(rect.move_to(height=rect.height // 2, top=rect.top if seat else rect.centery), BLUE)
        share = self.motion.since(("ripple", pile), RIPPLE_MS)
        if share is not None and self.moves:
            share = round(share * 8) / 8  # A few steps, so that each is drawn only once.
            spread = 2 * round(rect.width * 0.09 * ease_out(share))
            self._outline(rect.inflate(spread, spread), faded(WHITE, 0.6 * (1 - share)), 0.02)

    def _cards_about_to_flip(self) -> None:
        if self.table.flip_ms is None or self.scene.paused or not self.moves:
            return
        share = min(1 - (self.table.flip_ms - self.now_ms) / FLY_MS, 1)
        for seat in range(2):
            if share > 0 and self.table.seats[seat].side_pile:
                start = self.layout.side_piles[seat]
                rect = _between(start, self.layout.piles[seat], share * share)
                self._card(None, rect.inflate(-rect.width * 0.9 * share**3, 0), start.width)

    def _count(self) -> None:
        """The disc between the piles: the countdown, the wait for a flip, or the sign of a pause."""
        canvas, table = self.canvas, self.table
        side = round((self.layout.piles[1].left - self.layout.piles[0].right) * 0.82)
        disc = Rect(0, 0, side, side).move_to(center=self.layout.middle.center)
        points = side / canvas.scale
        just_flipped = table.rules.countdown and self.motion.since("flip", THREE_MS) is not None
        count = self.scene.count or (3 if just_flipped else count_of(table, self.now_ms))
        if not (count or self.scene.paused or table.flip_ms is not None):
            return
        canvas.box(disc, GOLD if just_flipped else faded(NIGHT, 0.85), points)
        if table.flip_ms is not None and not just_flipped:
            waited = 1 - (table.flip_ms - self.now_ms) / max(table.rules.flip_pause_ms, 1)
            degrees = 360 if not self.moves else 6 * round(60 * min(max(waited, 0), 1))
            canvas.place(icons.ring(side, degrees, GOLD), disc.center)
        if self.scene.paused and not self.scene.count:
            canvas.icon("pause", disc.center, points * 0.5, INK if just_flipped else TEXT)
        elif count:
            canvas.text(
                str(count),
                disc.center,
                Style(points * 0.62, "Black"),
                INK if just_flipped else TEXT,
                "centre",
            )
        else:
            canvas.icon("flip", disc.center, points * 0.5)

    def _labels(self) -> None:
        canvas, layout, scene = self.canvas, self.layout, self.scene
        taken: list[Rect] = []
        for mark in scene.marks:
            rect = layout.hands[mark.seat][mark.slot] if mark.pile is None else layout.piles[mark.pile]
            if mark.pile is not None:
                self._outline(rect, mark.colour, 0.05)
            if mark.label:
                y = rect.centery + canvas.px(32) * taken.count(rect) * (-1 if mark.seat else 1)
                canvas.pill(
                    mark.label, (rect.centerx, y), mark.colour, INK, LABEL, self._is_turned(mark.seat)
                )
                taken.append(rect)
        for seat, keys in scene.keys.items():
            for pile, name in enumerate(keys.piles):
                rect = layout.piles[pile]
                self._key(name, (rect.centerx, rect.centery + (1 - 2 * seat) * rect.height / 2))
        messages = dict(scene.messages)
        if self.motion.since("news", NEWS_MS) is not None and not self.scene.paused:
            messages.setdefault(1, self.motion.news)
            if scene.far_seat_upside_down:
                messages.setdefault(0, self.motion.news)
        for seat in range(2):
            if self.motion.since(("ahead", seat), AHEAD_MS) is not None and not scene.paused:
                messages.setdefault(seat, "Thrown ahead, and it fits")
        for seat, text in messages.items():
            canvas.pill(text, layout.messages[seat], faded(NIGHT, 0.92), TEXT, LABEL, self._is_turned(seat))
