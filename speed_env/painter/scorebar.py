"""The bar: both players' cards left, the time so far and the rounds won."""

from pygame import Rect

from speed_env.painter.canvas import Align, Canvas
from speed_env.painter.scene import Scene
from speed_env.painter.theme import CAPTION, GOLD, HEADING, LABEL, MUTED, NIGHT, TEXT, WHITE, faded
from speed_env.support.clock_text import clock_text
from speed_env.table import Table

HEIGHT = 58
WIDTH = 400
_CARDS_AT_DEAL = 20


def draw_bar(canvas: Canvas, rect: Rect) -> None:
    canvas.surface.fill(NIGHT, rect)


def draw_score(canvas: Canvas, bar: Rect, table: Table, scene: Scene) -> None:
    px = canvas.px
    now_ms = table.now_ms if scene.now_ms is None else scene.now_ms
    is_match = table.rules.rounds_to_win > 1
    canvas.text(clock_text(now_ms), (bar.centerx, bar.centery - px(8) * is_match), HEADING, TEXT, "centre")
    if is_match:
        rounds = f"Rounds {table.seats[0].rounds_won} – {table.seats[1].rounds_won}"
        canvas.text(rounds, (bar.centerx, bar.centery + px(14)), CAPTION, GOLD, "centre")
    half = min(bar.width // 2 - px(14), px(WIDTH / 2))
    for seat, side in enumerate((-1, 1)):
        left = table.seats[seat].cards_left
        inner, outer = bar.centerx + side * px(54), bar.centerx + side * half
        inward: Align = "right" if seat == 0 else "left"
        outward: Align = "left" if seat == 0 else "right"
        y, room = bar.centery - px(7), abs(outer - inner)
        canvas.text(str(left), (inner, y), HEADING, TEXT, inward)
        canvas.text(scene.names[seat], (outer, y), LABEL, MUTED, outward, room - px(30))
        track = Rect(min(inner, outer), bar.centery + px(11), room, px(6))
        canvas.box(track, faded(WHITE, 0.14), 3)
        filled = Rect(track.topleft, (room * left // _CARDS_AT_DEAL, track.height))
        if seat == 0:
            filled.right = track.right
        canvas.box(filled, GOLD if seat == 0 else MUTED, 3)
