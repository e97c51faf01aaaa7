"""What a screen's widgets do when they are pointed at, pressed, dragged or reached by keyboard."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from pygame import Rect

from speed_env.painter.theme import Point
from speed_play.window.ui.input import MOUSE, Pointer

Action = Callable[[], object]


@dataclass
class Control:
    name: str
    """Unique on its screen. Focus and presses follow the name from frame to frame."""
    rect: Rect
    activate: Action | None = None
    adjust: Callable[[int], object] | None = None
    """Takes -1 or 1, from the left and right keys."""
    slide: Callable[[float], object] | None = None
    """Takes the pointer's x, while it is down."""
    takes_focus: bool = True
    scrolls: bool = False


@dataclass
class Scroll:
    viewport: Rect
    content_height: int = 0
    offset: int = 0

    @property
    def limit(self) -> int:
        return max(0, self.content_height - self.viewport.height)

    def move(self, pixels: float) -> None:
        self.offset = round(min(max(self.offset + pixels, 0), self.limit))


@dataclass
class _Press:
    name: str | None
    start: Point
    last_y: float
    is_scrolling: bool = False


class Controls:
    def __init__(self) -> None:
        self.drawn: dict[str, Control] = {}
        self.focus: str | None = None
        self.shows_focus = False
        """The ring appears once the keyboard is used, and goes when a pointer is."""
        self.scroll = Scroll(Rect())
        self.mouse: Point | None = None
        self._presses: dict[Hashable, _Press] = {}

    def at(self, point: Point | None) -> Control | None:
        usable = (each for each in reversed(self.drawn.values()) if each.activate or each.slide)
        return next((control for control in usable if self._is_under(control, point)), None)

    def is_hovered(self, control: Control) -> bool:
        return self._is_under(control, self.mouse)

    def _is_under(self, control: Control, point: Point | None) -> bool:
        in_view = control.rect.clip(self.scroll.viewport) if control.scrolls else control.rect
        return point is not None and in_view.collidepoint(point)

    def is_pressed(self, control: Control) -> bool:
        return any(press.name == control.name for press in self._presses.values())

    @property
    def is_dragging(self) -> bool:
        """A slider is held."""
        return any(control.slide and self.is_pressed(control) for control in self.drawn.values())

    def let_go(self) -> None:
        self._presses.clear()
        self.mouse = None

    def point(self, pointer: Pointer) -> bool:
        """Follow a pointer, and say whether it belongs to the widgets."""
        self.mouse = pointer.at if pointer.id == MOUSE else None
        under = self.at(pointer.at)
        if pointer.phase == "down":
            self.shows_focus = False
            self._presses.pop(pointer.id, None)
            if under or self.scroll.viewport.collidepoint(pointer.at):
                self._presses[pointer.id] = _Press(under.name if under else None, pointer.at, pointer.at[1])
        press = self._presses.get(pointer.id)
        if press is None:
            return False
        pressed = self.drawn.get(press.name or "")
        if pressed and pressed.slide:
            pressed.slide(pointer.at[0])
        elif pointer.phase == "move":
            self._drag(press, pointer.at[1])
        if pointer.phase == "up":
            self._presses.pop(pointer.id, None)
            if pressed and pressed is under and pressed.activate:
                pressed.activate()
        return True

    def _drag(self, press: _Press, y: float) -> None:
        can_scroll = self.scroll.limit and self.scroll.viewport.collidepoint(press.start)
        if can_scroll and (press.is_scrolling or abs(y - press.start[1]) > self.scroll.viewport.height / 50):
            self.scroll.move(press.last_y - y)
            press.name, press.last_y, press.is_scrolling = None, y, True

    def key(self, key: str) -> None:
        focused, page = self.drawn.get(self.focus or ""), self.scroll.viewport.height * 0.85
        jumps = {"page up": -page, "page down": page, "home": -self.scroll.limit, "end": self.scroll.limit}
        if key in jumps:
            self.scroll.move(jumps[key])
        elif key in ("enter", "space"):
            if focused and focused.activate:
                focused.activate()
        elif key in ("left", "right") and focused and focused.adjust:
            self.shows_focus = True
            focused.adjust(1 if key == "right" else -1)
        elif key in ("up", "down") and self._reads_on(focused, 1 if key == "down" else -1):
            self.scroll.move(page / 6 if key == "down" else -page / 6)
        elif key in ("tab", "down", "right", "shift tab", "up", "left"):
            self._move_focus(1 if key in ("tab", "down", "right") else -1)

    def _order(self) -> list[Control]:
        return [control for control in self.drawn.values() if control.takes_focus]

    def _reads_on(self, focused: Control | None, step: int) -> bool:
        """Whether an arrow should scroll text, because no widget lies that way in the scrolling part."""
        order = self._order()
        place = order.index(focused) if focused in order else 0
        ahead = order[place + 1 :] if step > 0 else order[:place]
        has_room = self.scroll.offset < self.scroll.limit if step > 0 else self.scroll.offset > 0
        is_in_list = step < 0 and focused is not None and focused.scrolls
        has_only_text = not any(control.scrolls for control in order)
        return has_room and (has_only_text or not (is_in_list or any(control.scrolls for control in ahead)))

    def _move_focus(self, step: int) -> None:
        order = self._order()
        names = [control.name for control in order]
        if not order:
            return
        place = names.index(self.focus) + step if self.focus in names else min(step, 0)
        control = order[place % len(order)]
        self.focus, self.shows_focus = control.name, True
        if control.scrolls:
            view = self.scroll.viewport.inflate(0, -self.scroll.viewport.height // 4)
            self.scroll.move(max(control.rect.bottom - view.bottom, 0) + min(control.rect.top - view.top, 0))
