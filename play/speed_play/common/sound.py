"""The game's sounds, all synthesized."""

import zlib
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

RATE = 44_100
PEAK = 0.3
"""Low enough that the three sounds that can begin together do not clip."""
_RUN_HERTZ = (523.3, 587.3, 659.3, 784, 880, 1_046.5, 1_174.7, 1_318.5)  # A pentatonic scale never clashes.
LONGEST_RUN = len(_RUN_HERTZ) + 1

Wave = NDArray[np.float64]


def _times(seconds: float) -> Wave:
    return np.arange(round(seconds * RATE), dtype=np.float64) / RATE


def _softened(wave: Wave) -> Wave:
    """Fade both ends, since a jump from or to silence is heard as a click."""
    times = np.arange(len(wave)) / RATE
    faded: Wave = wave * np.minimum(times / 0.002, 1) * np.minimum(times[::-1] / 0.012, 1)
    return faded


def _bell(hertz: float, seconds: float) -> Wave:
    times = _times(seconds)
    partials = [(1, 1.0), (2, 0.25), (3, 0.07)]
    waves = [
        loud * np.sin(2 * np.pi * hertz * n * times) * np.exp(-times * 4.5 * n / seconds)
        for n, loud in partials
    ]
    return _softened(np.sum(waves, axis=0))


def _snap(hertz: float, seconds: float = 0.09, thump: float = 0.6) -> Wave:
    """A card on cloth: a burst of noise around `hertz`, over a low thump."""
    times = _times(seconds)
    noise = np.random.default_rng(zlib.crc32(str(hertz).encode())).standard_normal(len(times))
    octaves_off = np.log2(np.maximum(np.fft.rfftfreq(len(times), 1 / RATE), 1) / hertz)
    rustle = np.fft.irfft(np.fft.rfft(noise) * np.exp(-(octaves_off**2)), len(times))
    body = thump * np.sin(2 * np.pi * 170 * times) * np.exp(-times / 0.018)
    return _softened(rustle / np.abs(rustle).max() * np.exp(-times * 7 / seconds) + body * 0.5)


def _in_turn(gap_seconds: float, *waves: Wave) -> Wave:
    gap = round(gap_seconds * RATE)
    mix = np.zeros(max(gap * place + len(wave) for place, wave in enumerate(waves)))
    for place, wave in enumerate(waves):
        mix[gap * place : gap * place + len(wave)] += wave
    return mix


def _run_note(hertz: float) -> Callable[[], Wave]:
    return lambda: _in_turn(0, _snap(2_400), 0.55 * _bell(hertz, 0.3))


def _fanfare() -> Wave:
    """It waits for the notes of the win to pass."""
    notes = _in_turn(0.08, *(_bell(hertz, 0.7) for hertz in (784, 1_046.5, 1_318.5, 1_568, 1_318.5, 2_093)))
    return _in_turn(0.45, np.zeros(1), notes)


# Each sound's loudness, as a share of the peak, and its recipe.
SOUNDS: dict[str, tuple[float, Callable[[], Wave]]] = {
    "snap": (1.0, lambda: _snap(2_400)),
    "far_snap": (0.7, lambda: _snap(1_500)),
    "back": (0.45, lambda: _bell(196, 0.12)),
    **{f"run_{length}": (1.0, _run_note(hertz)) for length, hertz in enumerate(_RUN_HERTZ, 2)},
    "race_won": (0.45, lambda: _in_turn(0.05, _bell(987.8, 0.1), _bell(1_318.5, 0.16))),
    "race_lost": (0.5, lambda: _in_turn(0.06, _bell(311.1, 0.1), _bell(233.1, 0.16))),
    "last_cards": (0.4, lambda: _in_turn(0.06, _bell(1_568, 0.12), _bell(1_568, 0.2))),
    "their_last_cards": (0.55, lambda: _in_turn(0.14, _bell(146.8, 0.14), _bell(146.8, 0.2))),
    "lock": (0.6, lambda: _in_turn(0.02, _bell(130.8, 0.22), _bell(138.6, 0.22))),
    "best": (0.8, _fanfare),
    "count": (0.6, lambda: _bell(587.3, 0.18)),
    "go": (0.75, lambda: _bell(880, 0.35)),
    "flip": (0.8, lambda: _in_turn(0.025, _snap(1_900), _snap(2_200))),
    "shuffle": (0.6, lambda: _in_turn(0.035, *(_snap(1_800 + 90 * n, 0.06, 0.1) for n in range(10)))),
    "nudge": (0.45, lambda: _in_turn(0.13, _bell(784, 0.2), _bell(784, 0.25))),
    "win": (0.9, lambda: _in_turn(0.09, *(_bell(hertz, 0.6) for hertz in (523.3, 659.3, 784, 1_046.5)))),
    "lose": (0.7, lambda: _in_turn(0.16, *(_bell(hertz, 0.55) for hertz in (392, 329.6, 261.6)))),
    "draw": (0.7, lambda: _in_turn(0.18, _bell(440, 0.4), _bell(440, 0.5))),
}


def samples(name: str) -> NDArray[np.int16]:
    loudness, recipe = SOUNDS[name]
    wave = recipe()
    scaled: Wave = wave * (loudness * PEAK * 32_767 / np.abs(wave).max())
    return scaled.round().astype(np.int16)
