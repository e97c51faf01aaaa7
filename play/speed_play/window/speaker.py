"""Plays the game's sounds on the computer's audio device."""

import contextlib
import os
import sys
from collections.abc import Iterator

import pygame

from speed_play.common import sound

BUFFER = 512
_FORMAT = (sound.RATE, -16, 1)


@contextlib.contextmanager
def _without_driver_chatter() -> Iterator[None]:
    """ALSA writes a page of complaints to standard error when there is no sound card."""
    if sys.platform != "linux" or sys.__stderr__ is None:
        yield
        return
    kept = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


class Speaker:
    """Plays sounds by name. With no audio device it is silent."""

    def __init__(self) -> None:
        self._sounds: dict[str, pygame.mixer.Sound] = {}
        try:
            with _without_driver_chatter():
                pygame.mixer.init(*_FORMAT, BUFFER, allowedchanges=0)
        except (pygame.error, NotImplementedError):
            return
        if pygame.mixer.get_init() == _FORMAT:  # A host program may have opened it in another.
            self._sounds = {
                name: pygame.mixer.Sound(buffer=sound.samples(name).tobytes()) for name in sound.SOUNDS
            }

    def play(self, name: str) -> None:
        if name in self._sounds:
            self._sounds[name].play()

    def close(self) -> None:
        if self._sounds:
            self._sounds = {}
            pygame.mixer.quit()
