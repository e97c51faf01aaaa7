"""Runs the real app on SDL's dummy driver, sending it pygame events and frames of a chosen length."""

import time
from collections.abc import Iterable

import pygame

from speed_env.painter import cards, fonts
from speed_env.painter.window import open_window
from speed_env.table import rank_of
from speed_play.window.app import App
from speed_play.window.launch import Request, set_up_game
from speed_play.window.screens.table import TableScreen

FRAME_MS = 16
SIZES = [(1280, 720), (1920, 1080), (800, 600), (420, 860)]

_NAMED = [
    "escape",
    "space",
    "tab",
    "left",
    "right",
    "up",
    "down",
    "home",
    "end",
    "pageup",
    "pagedown",
    "f1",
    "f11",
    "backspace",
]
_KEYS = {
    "enter": (pygame.K_RETURN, pygame.KSCAN_RETURN),
    **{
        name: (getattr(pygame, f"K_{name.upper()}"), getattr(pygame, f"KSCAN_{name.upper()}"))
        for name in _NAMED
    },
    **{name: (ord(name), getattr(pygame, f"KSCAN_{name.upper()}")) for name in "1234567890adhlmnprw"},
}
KEY_NAMES = list(_KEYS)


def key(name, mod=0):
    code, scancode = _KEYS[name]
    return pygame.Event(pygame.KEYDOWN, key=code, scancode=scancode, mod=mod)


def mouse(phase, at, touch=False):
    at = (round(at[0]), round(at[1]))
    if phase == "move":
        return pygame.Event(pygame.MOUSEMOTION, pos=at, rel=(0, 0), buttons=(0, 0, 0), touch=touch)
    kind = pygame.MOUSEBUTTONDOWN if phase == "down" else pygame.MOUSEBUTTONUP
    return pygame.Event(kind, pos=at, button=1, touch=touch)


class Driver:
    def __init__(self, size=(800, 600), settings=None, **launch):
        pygame.display.init()
        self.app = App(open_window(size))
        self._is_open = True
        self.sounds = []
        self.app.speaker.play = self.sounds.append
        self.app.change(**(settings or {}))
        set_up_game(self.app, Request(**launch))
        self.settle()
        self.count_in()

    def close(self):
        if self._is_open:
            self._is_open = False
            self.app.shut_down()
            self.app.window.destroy()

    # Time

    def frame(self, *events, ms=FRAME_MS):
        self.app.frame(ms, events)

    def wait(self, ms, frame_ms=100):
        for _ in range(ms // frame_ms):
            self.frame(ms=frame_ms)
        if ms % frame_ms:
            self.frame(ms=ms % frame_ms)

    def wait_until(self, condition, frame_ms=100, limit_ms=600_000):
        for _ in range(limit_ms // frame_ms):
            if condition():
                return
            self.frame(ms=frame_ms)
        raise AssertionError(f"it never happened; the screen says {self.words}")

    def settle(self):
        """Let background work finish, with no game time passing."""
        self.frame(ms=0)
        while self.app.screens and self.app.jobs:
            time.sleep(0.001)
            self.frame(ms=0)

    def count_in(self):
        """Wait out two players' countdown, and no longer."""
        while left_ms := getattr(self.screen, "_count_ms", 0):
            self.frame(ms=min(left_ms, 400))

    # Input

    def send(self, *events):
        self.frame(*events)
        if self.app.screens and self.app.jobs:
            self.settle()

    def press(self, *names):
        for name in names:
            self.send(key(name))

    def finger(self, phase, at, number=0) -> list[pygame.Event]:
        """What SDL sends for a touch: the finger, and for the first finger a mouse event as well."""
        kind = {"down": pygame.FINGERDOWN, "move": pygame.FINGERMOTION, "up": pygame.FINGERUP}[phase]
        width, height = self.app.window.size
        event = pygame.Event(kind, touch_id=7, finger_id=number, x=at[0] / width, y=at[1] / height)
        return [event] if number else [mouse(phase, at, touch=True), event]

    def pointer(self, phase, at, by="mouse"):
        self.send(*(self.finger(phase, at) if by == "touch" else [mouse(phase, at)]))

    def tap(self, at, by="mouse"):
        self.pointer("down", at, by)
        self.pointer("up", at, by)

    def drag(self, start, end, by="mouse", flick=False):
        """Unless it is a flick, the pointer comes to rest before it lets go."""
        self.pointer("down", start, by)
        for share in (0.4, 0.8, 1):
            self.pointer("move", pygame.Vector2(start).lerp(end, share), by)
        if not flick:
            self.frame(ms=200)
        self.pointer("up", end, by)

    def click(self, name, by="mouse"):
        """Press the widget of that name, first scrolling to it with the wheel."""
        for _ in range(60):
            control, view = self.controls[name], self.screen.controls.scroll.viewport
            if not control.scrolls or view.contains(control.rect):
                break
            self.send(pygame.Event(pygame.MOUSEWHEEL, x=0, y=1 if control.rect.top < view.top else -1))
        self.tap(control.rect.center, by)

    def type(self, text):
        self.send(pygame.Event(pygame.TEXTINPUT, text=text))

    def resize(self, size):
        self.app.window.size = size
        self.send(
            *pygame.event.get(pygame.WINDOWSIZECHANGED),
            pygame.Event(pygame.WINDOWRESIZED, x=size[0], y=size[1]),
        )

    def drop(self, path):
        self.send(pygame.Event(pygame.DROPFILE, file=str(path)))

    # What is there

    @property
    def screen(self):
        return self.app.top

    @property
    def controls(self):
        return self.screen.controls.drawn

    @property
    def words(self) -> list[str]:
        return [text for text, _ in self.app.ui.words]

    def says(self, text) -> bool:
        return text in " ".join(self.words)

    @property
    def picture(self) -> pygame.Surface:
        return self.app.window.get_surface()

    @property
    def table_screen(self) -> TableScreen:
        return next(screen for screen in self.app.screens if isinstance(screen, TableScreen))

    @property
    def game(self):
        return self.table_screen.game

    @property
    def table(self):
        return self.game.table

    @property
    def layout(self):
        return self.table_screen.area.layout

    def card(self, slot, seat=0):
        return self.layout.hands[seat][slot].center

    def pile(self, pile):
        return self.layout.piles[pile].center

    def rank_on(self, pile):
        return rank_of(self.table.tops[pile])

    def shows(self, picture, rect) -> bool:
        """Whether that card lies there, judged by its pixels away from the corners and edges."""
        inside = picture.get_rect().inflate(-rect.width // 6, -rect.width // 3)
        drawn = pygame.surfarray.array3d(self.picture.subsurface(inside.move(rect.topleft))).astype(int)
        return bool(abs(drawn - pygame.surfarray.array3d(picture.subsurface(inside))).max() <= 2)

    def shows_face(self, card, rect, **look) -> bool:
        return self.shows(cards.face(card, rect.width, **look), rect)

    def has_colour(self, colour, rect) -> bool:
        pixels = pygame.surfarray.array3d(self.picture.subsurface(rect.clip(self.picture.get_rect())))
        return bool((pixels == colour).all(axis=2).sum() > rect.width)

    def shows_upside_down(self, text, style, colour) -> bool:
        """Whether some line of that text is turned round, judged by its letters' solid pixels."""
        turned = fonts.lettering(text, self.app.ui.px(style.size), style.weight, colour, True)
        solid = pygame.surfarray.array_alpha(turned) == 255
        places = [turned.get_rect(center=rect.center) for said, rect in self.app.ui.words if said == text]
        shifted = [place.move(0, dy) for place in places for dy in (-1, 0, 1)]
        areas = [
            self.picture.subsurface(place) for place in shifted if self.picture.get_rect().contains(place)
        ]
        return any((pygame.surfarray.array3d(area)[solid] == colour).all() for area in areas)

    def run_out_the_stock(self):
        """Win from `decks.SURE_WIN`, dropping each card on the left pile within one frame."""
        for play in range(20):
            card, pile = self.card(play % 5), self.pile(0)
            self.frame(mouse("down", card), mouse("move", pile), mouse("up", pile), ms=10)
        self.wait(400)

    def play_round(self, seats: Iterable[int] = (0,), frame_ms=100):
        """Play every card that fits, by keyboard, until a result is up."""
        while self.table_screen.result is None:
            moves = [(seat, move) for seat in seats for move in self.table.seats[seat].moves]
            if moves:
                seat, move = moves[0]
                self.frame(
                    key("1234567890"[5 * seat + move.slot]),
                    key((("a", "d"), ("left", "right"))[seat][move.pile]),
                )
            else:
                self.frame(ms=frame_ms)
