"""Paints only what differs from the last frame, which is mostly a card or two of a whole screen."""

from collections.abc import Sequence

from pygame import Rect, Surface

from speed_env.painter.theme import Colour, Point

_Box = tuple[int, int, int, int]
_Stroke = tuple[Surface | Colour, _Box, int, _Box]
"""A picture or a colour, its place, how it blends, and the clip."""


class Repainter:
    """Takes a frame's calls in place of a surface. A picture must not change once it has been given."""

    def __init__(self, surface: Surface) -> None:
        self.surface, self.size = surface, surface.size
        self._strokes: list[_Stroke] = []
        self._painted: list[_Stroke] = []
        self.set_clip(None)

    def get_rect(self) -> Rect:
        return Rect((0, 0), self.size)

    def get_clip(self) -> Rect:
        return Rect(self._clip)

    def set_clip(self, clip: Rect | None) -> None:
        self._clip = _box(self.get_rect().clip(clip or self.get_rect()))

    def blit(self, picture: Surface, at: Rect | Point = (0, 0)) -> None:
        self._strokes.append((picture, (int(at[0]), int(at[1]), *picture.size), 0, self._clip))

    def fill(self, colour: Colour, rect: Rect, flags: int = 0) -> None:
        self._strokes.append((colour, _box(rect), flags, self._clip))

    def finish(self) -> None:
        strokes, self._strokes = self._strokes, []
        changed, self._painted = _changed(self._painted, strokes), strokes
        boxes = [at for _, at, _, _ in strokes]
        for patch in _merged([Rect(at).clip(clip) for _, at, _, clip in changed]):
            for place in patch.collidelistall(boxes):
                source, at, flags, clip = strokes[place]
                self.surface.set_clip(patch.clip(clip))
                if isinstance(source, Surface):
                    self.surface.blit(source, at)
                else:
                    self.surface.fill(source, patch.clip(at), flags)
        self.surface.set_clip(None)


def _changed(before: Sequence[_Stroke], now: Sequence[_Stroke]) -> list[_Stroke]:
    """Those that came or went, and those that no longer lie in the same order."""
    places = {stroke: place for place, stroke in enumerate(before)}
    kept, changed, last = set(), [], -1
    for stroke in now:
        if places.get(stroke, -1) > last:
            kept.add(last := places[stroke])
        else:
            changed.append(stroke)
    return changed + [stroke for place, stroke in enumerate(before) if place not in kept]


def _box(rect: Rect) -> _Box:
    return rect.x, rect.y, rect.width, rect.height


def _merged(rects: Sequence[Rect]) -> list[Rect]:
    """Two are joined only where that paints less. An overlap is painted twice, to the same effect."""
    patches: list[Rect] = []
    for rect in sorted(filter(None, rects), key=_area, reverse=True):
        for place in rect.collidelistall(patches):
            if _area(joined := rect.union(patches[place])) <= _area(rect) + _area(patches[place]):
                patches[place] = joined
                break
        else:
            patches.append(rect)
    whole = patches[0].unionall(patches) if patches else Rect()
    return [whole] if _area(whole) < 2 * sum(map(_area, patches)) else patches


def _area(rect: Rect) -> int:
    return rect.width * rect.height
