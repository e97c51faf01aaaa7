"""Art and sound, all made in code."""

from pathlib import Path

import numpy as np
import pygame
import pytest

import speed_env
import speed_play
from speed_play.common import sound
from speed_play.common.sound import SOUNDS, samples
from speed_play.window.speaker import Speaker
from tests.play.window import decks

FULL_SCALE = 32_767


@pytest.mark.parametrize("name", SOUNDS)
def test_a_sound_is_audible_and_neither_clips_nor_clicks(name):
    wave = samples(name) / FULL_SCALE
    assert 0.1 < np.abs(wave).max() <= 1 / 3
    assert wave[0] == wave[-1] == 0
    assert max(np.abs(wave[:4]).max(), np.abs(wave[-20:]).max()) < 0.01
    assert abs(wave.mean()) < 0.005
    # A click inside a sound is a jump, and a jump has energy up to the highest frequencies.
    power = np.abs(np.fft.rfft(wave)) ** 2
    assert power[np.fft.rfftfreq(len(wave), 1 / sound.RATE) > 16_000].sum() < 0.001 * power.sum()


def test_the_sounds_of_a_fast_match_do_not_clip_when_mixed(launch):
    game = launch(opponent="hard", rules="classic", seed=2, size=(360, 360), settings={"rounds_to_win": 1})
    mix = np.zeros(120 * sound.RATE)

    def add_to_the_mix(name):
        start, wave = round(game.table_screen.motion.now_ms * sound.RATE / 1_000), samples(name)
        mix[start : start + len(wave)] += wave

    game.app.speaker.play = add_to_the_mix
    game.play_round(frame_ms=60)
    assert 0.25 * FULL_SCALE < np.abs(mix).max() < FULL_SCALE


def test_a_card_and_the_countdown_reach_the_mixer_and_no_package_holds_an_image_or_sound_file(launch):
    game = launch(decks.ONE_EACH, rules="classic")
    game.wait(1_500)
    assert game.sounds == ["shuffle", "count", "count", "flip", "go"]
    del game.app.speaker.play
    game.press("1")
    assert pygame.mixer.Channel(0).get_sound().get_raw() == samples("snap").tobytes()
    suffixes = {
        path.suffix
        for package in (speed_env, speed_play)
        for path in Path(package.__file__).parent.rglob("*")
    }
    assert not suffixes & {".png", ".jpg", ".jpeg", ".gif", ".bmp", ".svg", ".wav", ".ogg", ".mp3", ".flac"}


def test_no_audio_device_means_silence(monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "none-such")
    speaker = Speaker()
    speaker.play("snap")
    assert pygame.mixer.get_init() is None
    speaker.close()
