"""What is drawn over the cards to mark a moment. None of it hides a card that can be played."""

import functools
import math
import random

from pygame import Rect

from speed_env.painter.cards import corner_radius
from speed_env.painter.layout import Layout
from speed_env.painter.motion import Motion, ease_out
from speed_env.painter.scene import Scene
from speed_env.painter.theme import BLUE, CAPTION, CORAL, GOLD, INK, LABEL, NIGHT, PAPER, TITLE, faded
from speed_env.table import Table
from speed_play.common import animals
from speed_play.common.cues import LAST_CARDS, Callout
from speed_play.window.ui.widgets import Ui

CALLOUT_MS, CONFETTI_MS = 700, 2_400
ANIMAL_WIDTH = 1.15
_CONFETTI_PIECES = 90


class Callouts:
    def __init__(self, motion: Motion) -> None:
        self._motion = motion
        self._latest: dict[int, tuple[Callout, float]] = {}

    def show(self, callout: Callout) -> None:
        self._latest[callout.seat] = (callout, self._motion.now_ms)
        self._motion.keep_busy(CALLOUT_MS)

    def draw(self, ui: Ui, layout: Layout, scene: Scene) -> None:
        for seat, (callout, since_ms) in self._latest.items():
            age = (self._motion.now_ms - since_ms) / CALLOUT_MS
            if age < 1 and seat not in scene.messages and not scene.paused:
                to_rise = 0 if scene.reduced_motion else (1 - ease_out(3 * age)) * ui.px(10) * (1 - 2 * seat)
                at = (layout.piles[callout.pile].centerx, layout.messages[seat][1] + to_rise)
                ui.pill(
                    callout.text, at, callout.colour, INK, LABEL, seat == 1 and scene.far_seat_upside_down
                )


def draw_last_cards(ui: Ui, layout: Layout, table: Table, scene: Scene) -> None:
    """Counted down in an empty slot of the hand."""
    for seat, held in enumerate(table.seats):
        if 0 < held.cards_left <= LAST_CARDS and table.phase in ("playing", "pause"):
            slot, colour = layout.hands[seat][held.hand.index(None)], GOLD if scene.face_up[seat] else CORAL
            is_turned = seat == 1 and scene.far_seat_upside_down
            for text, style, down in ((str(held.cards_left), TITLE, -9), ("to go", CAPTION, 16)):
                at = (slot.centerx, slot.centery + down * ui.scale * (-1 if is_turned else 1))
                ui.text(text, at, style, colour, "centre", upside_down=is_turned)


def draw_animal(ui: Ui, layout: Layout, name: str, table: Table) -> None:
    plate, side = layout.plates[1], round(layout.card_width * ANIMAL_WIDTH)
    beside_the_piles = (plate.centerx, plate.centery + side * 0.78)
    at = (layout.middle.centerx, plate.centery) if layout.is_upright else beside_the_piles
    ui.place(animals.face(name, animals.mood_at(table), side), at)


def draw_lock(ui: Ui, layout: Layout, table: Table, seat: int) -> None:
    for card, slot in zip(table.seats[seat].hand, layout.hands[seat], strict=True):
        if card is not None:
            ui.box(slot, faded(NIGHT, 0.5), corner_radius(slot.width) / ui.scale)
            ui.icon("lock", slot.center, slot.width * 0.4 / ui.scale, CORAL)


@functools.cache
def _pieces() -> list[tuple[float, float, float]]:
    rng = random.Random(0)
    return [(rng.random(), rng.random(), rng.uniform(0, math.tau)) for _ in range(_CONFETTI_PIECES)]


def draw_confetti(ui: Ui, area: Rect, age_ms: float) -> None:
    for place, (across, delay, phase) in enumerate(_pieces()):
        fallen = (age_ms / CONFETTI_MS - 0.4 * delay) / 0.6
        if 0 < fallen < 1:
            x = area.left + area.width * across + ui.px(18) * math.sin(phase + 7 * fallen)
            piece = Rect(
                x,
                area.top + area.height * fallen,
                ui.px(9),
                ui.px(3 + 9 * abs(math.sin(phase + 12 * fallen))),
            )
            ui.surface.fill((GOLD, BLUE, CORAL, PAPER)[place % 4], piece.clip(area))
