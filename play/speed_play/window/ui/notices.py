"""Short messages that pass over any screen without stopping it."""

from pygame import Rect

from speed_env.painter.canvas import Canvas
from speed_env.painter.theme import INK, PAPER, SMALL, Point

_BASE_MS, _MS_PER_CHARACTER = 2_500, 50


class Notices:
    """Shown one at a time, each for long enough to be read."""

    def __init__(self) -> None:
        self.waiting: list[str] = []
        self._shown_ms = 0.0
        self._rect = Rect()

    def show(self, text: str) -> None:
        if text not in self.waiting:
            self.waiting.append(text)

    def update(self, elapsed_ms: float) -> bool:
        """Say whether the picture has to change."""
        if not self.waiting:
            return False
        self._shown_ms += elapsed_ms
        if self._shown_ms > _BASE_MS + _MS_PER_CHARACTER * len(self.waiting[0]):
            self._next()
        return not self._rect

    def dismiss_at(self, point: Point) -> None:
        if self._rect.collidepoint(point):
            self._next()

    def _next(self) -> None:
        del self.waiting[0]
        self._shown_ms, self._rect = 0, Rect()

    def draw(self, canvas: Canvas) -> None:
        if not self.waiting:
            return
        text, padding = self.waiting[0], canvas.px(14)
        width = min(canvas.text_width(text, SMALL) + 2, canvas.px(560), canvas.rect.width - 4 * padding)
        area = Rect(0, canvas.px(80), width, canvas.paragraph_height(text, width, SMALL))
        area.centerx = canvas.rect.centerx
        self._rect = area.inflate(2 * padding, 1.4 * padding)
        canvas.shadow(self._rect, 12, 12, 0.5)
        canvas.box(self._rect, PAPER, 12)
        canvas.paragraph(text, area, SMALL, INK, "centre")
