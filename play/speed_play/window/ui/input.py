"""pygame's mouse, finger and key events as two plain kinds: a pointer and a key."""

import sys
from collections.abc import Hashable
from typing import Literal, NamedTuple

import pygame

from speed_env.painter.theme import Point, Size

MOUSE = "mouse"
_MOUSE_AS_FINGER = -1
# A Mac has no touch screen, but its trackpad reports fingers.
_HAS_TOUCH_SCREEN = sys.platform != "darwin"

Phase = Literal["down", "move", "up"]
_MOUSE_PHASES: dict[int, Phase] = {
    pygame.MOUSEBUTTONDOWN: "down",
    pygame.MOUSEMOTION: "move",
    pygame.MOUSEBUTTONUP: "up",
}
_FINGER_PHASES: dict[int, Phase] = {
    pygame.FINGERDOWN: "down",
    pygame.FINGERMOTION: "move",
    pygame.FINGERUP: "up",
}

# Digits go by their place on the keyboard: on a French one they would need Shift.
_BY_PLACE = {
    **{getattr(pygame, f"KSCAN_{digit}"): digit for digit in "1234567890"},
    **{getattr(pygame, f"KSCAN_KP_{digit}"): digit for digit in "1234567890"},
}
_LETTERS_BY_PLACE = {pygame.KSCAN_A + index: chr(ord("a") + index) for index in range(26)}  # Any alphabet
_NAMED = {
    pygame.K_LEFT: "left",
    pygame.K_RIGHT: "right",
    pygame.K_UP: "up",
    pygame.K_DOWN: "down",
    pygame.K_RETURN: "enter",
    pygame.K_KP_ENTER: "enter",
    pygame.K_SPACE: "space",
    pygame.K_ESCAPE: "escape",
    pygame.K_TAB: "tab",
    pygame.K_BACKSPACE: "backspace",
    pygame.K_HOME: "home",
    pygame.K_END: "end",
    pygame.K_PAGEUP: "page up",
    pygame.K_PAGEDOWN: "page down",
    pygame.K_F1: "f1",
    pygame.K_F11: "f11",
}


_REPEAT_AFTER_MS, _REPEAT_EVERY_MS = 380, 70
_ARROWS = (pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP, pygame.K_DOWN)


class Pointer(NamedTuple):
    """The mouse or one finger, in the picture's pixels."""

    id: Hashable
    phase: Phase
    at: Point


class Pointers:
    def __init__(self) -> None:
        self._fingers_down: set[Hashable] = set()

    def let_go(self) -> None:
        self._fingers_down.clear()

    def of(self, event: pygame.Event, picture: Size, window: Size) -> Pointer | None:
        """A touch arrives both as a finger and as a mouse event, and counts once."""
        if event.type in _FINGER_PHASES and _HAS_TOUCH_SCREEN and event.touch_id != _MOUSE_AS_FINGER:
            finger, phase = (event.touch_id, event.finger_id), _FINGER_PHASES[event.type]
            if phase == "up":
                self._fingers_down.discard(finger)
            elif finger in self._fingers_down:  # SDL can put a held finger down again.
                phase = "move"
            elif phase == "down":
                self._fingers_down.add(finger)
            return Pointer(finger, phase, (event.x * picture[0], event.y * picture[1]))
        if event.type in _MOUSE_PHASES and getattr(event, "button", pygame.BUTTON_LEFT) == pygame.BUTTON_LEFT:
            if getattr(event, "touch", False) and _HAS_TOUCH_SCREEN:
                return None
            at = (event.pos[0] * picture[0] / window[0], event.pos[1] * picture[1] / window[1])
            return Pointer(MOUSE, _MOUSE_PHASES[event.type], at)
        return None


def key_of(event: pygame.Event) -> str | None:
    """A pressed key's name. Keys held with Ctrl, Alt or Command belong to the system."""
    if event.type != pygame.KEYDOWN or event.mod & (pygame.KMOD_CTRL | pygame.KMOD_ALT | pygame.KMOD_GUI):
        return None
    if event.scancode in _BY_PLACE:
        return _BY_PLACE[event.scancode]
    if event.key == pygame.K_TAB and event.mod & pygame.KMOD_SHIFT:
        return "shift tab"
    if pygame.K_a <= event.key <= pygame.K_z:
        return chr(event.key)
    return _NAMED.get(event.key) or _LETTERS_BY_PLACE.get(event.scancode)


class HeldArrow:
    """Repeats an arrow key that stays down. pygame's own repeat would also repeat Enter and the card keys."""

    def __init__(self) -> None:
        self._code: int | None = None
        self._due_in_ms = 0.0

    def pressed(self, event: pygame.Event) -> None:
        self._code, self._due_in_ms = event.key if event.key in _ARROWS else None, _REPEAT_AFTER_MS

    def repeat(self, elapsed_ms: float) -> str | None:
        if self._code is None or not pygame.key.get_pressed()[self._code]:
            self._code = None
            return None
        self._due_in_ms -= elapsed_ms
        if self._due_in_ms > 0:
            return None
        self._due_in_ms = _REPEAT_EVERY_MS
        return _NAMED[self._code]
