"""How it feels: what frames, stalls and pauses may change, and how a game's moments are marked."""

import threading
from pathlib import Path

import numpy as np
import pygame
import pytest

from speed_play.common import sound
from speed_play.common.sound import samples
from speed_play.window.launch import running_app
from speed_play.window.screens import table as screen
from speed_play.window.screens.menu import MenuScreen
from tests import ROOT
from tests.games import COLLISION
from tests.play.window import decks
from tests.play.window.driver import key, mouse
from tests.processes import python

FOCUS_LOST = pygame.Event(pygame.WINDOWFOCUSLOST)


def test_a_press_lands_and_is_drawn_in_the_frame_that_reads_it(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    game.frame(key("1"), ms=1)
    assert game.rank_on(0) == 5
    assert game.says("19 You")


def test_the_opponents_timing_is_the_same_at_any_frame_rate(launch):
    throws = []
    for frame_ms in (7, 33, 250):
        game = launch(decks.SURE_LOSS, opponent="hard", rules="quick", seed=4, size=(360, 360))
        game.wait(1_500, frame_ms)
        throws.append(game.game.match.replay().throws)
    assert len(throws[0]) > 4
    assert throws[0] == throws[1] == throws[2]


def test_pressing_never_winds_the_clock_on(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    game.frame(key("1"), key("2"), ms=0)
    game.wait(500)
    assert game.table.now_ms == 500


@pytest.mark.parametrize("interrupt", [lambda game: game.send(FOCUS_LOST), lambda game: game.frame(ms=3_000)])
def test_losing_focus_or_a_stall_pauses_and_the_opponent_does_not_catch_up(launch, interrupt):
    game = launch(COLLISION, rules="quick")
    interrupt(game)
    game.send(pygame.Event(pygame.WINDOWFOCUSGAINED))
    game.wait(2_000, 200)
    assert game.says("Paused")
    game.press("space")
    game.wait(100)
    assert 100 <= game.table.now_ms <= 120
    assert game.table.seats[1].cards_left == 20


def test_a_pause_in_mid_drag_puts_the_card_back_and_the_late_release_plays_nothing(launch):
    game = launch(decks.ONE_EACH, rules="quick", settings={"highlights": False})
    game.send(mouse("down", game.card(0)), mouse("move", game.pile(0)))
    game.press("p")
    game.wait(400)
    assert game.shows_face(game.table.seats[0].hand[0], game.layout.hands[0][0])
    game.press("p")
    game.send(mouse("up", game.pile(0)))
    assert game.rank_on(0) == 6
    game.drag(game.card(0), game.pile(0))
    assert game.rank_on(0) == 5


def test_a_pause_in_mid_countdown_goes_on_where_it_stopped(launch):
    game = launch(decks.ONE_EACH, rules="classic")
    game.wait(1_000)
    game.frame(key("p"), ms=0)
    game.wait(5_000, 250)
    game.frame(key("p"))
    game.wait(490)
    assert game.table.tops == (None, None)
    game.wait(10)
    assert game.rank_on(0) == 6
    assert game.sounds.count("count") == 2


@pytest.mark.parametrize("options", [{}, {"rules": "quick"}])
def test_a_menu_or_a_paused_game_draws_nothing_until_there_is_input(launch, options):
    game = launch(**options)
    game.press("p")
    game.wait(1_000)
    last = game.app.ui
    game.wait(1_000)
    assert game.app.ui is last
    game.send(mouse("move", (9, 9)))
    assert game.app.ui is not last


def test_a_game_that_takes_a_while_to_set_up_says_so_and_starts_paused_if_you_left(launch, monkeypatch):
    game, compiled = launch(), threading.Event()
    monkeypatch.setattr(screen, "load_engine", compiled.wait)
    game.frame(key("enter"))
    game.wait(800)
    assert game.says("takes a little while")
    game.frame(key("1"), key("h"), key("p"), FOCUS_LOST)
    compiled.set()
    game.settle()
    assert game.says("Paused")
    assert game.table.now_ms == 0


def pitch_of(name):
    wave = samples(name)[sound.RATE // 10 :]
    return np.fft.rfftfreq(len(wave), 1 / sound.RATE)[np.abs(np.fft.rfft(wave)).argmax()]


def test_a_run_rises_in_pitch_and_is_called_out_until_it_is_broken(launch):
    game = launch(decks.SURE_WIN, rules="quick")
    game.press(*"1234")
    assert game.says("Run of 4")
    pitches = [pitch_of(name) for name in game.sounds[-3:]]
    assert pitches[0] < pitches[1] < pitches[2]
    game.wait(1_600)
    game.press("5")
    assert (game.says("Run of"), "snap" in game.sounds[-2:]) == (False, True)


@pytest.mark.parametrize("reduced_motion", [False, True])
def test_the_last_cards_and_a_new_best_are_marked_and_move_only_if_they_may(launch, reduced_motion):
    game = launch(decks.SURE_WIN, rules="quick", settings={"reduced_motion": reduced_motion})
    game.press(*"12345" * 3, "1", "2")
    assert (game.says("3 to go"), game.sounds[-1]) == (True, "last_cards")
    game.press("3", "4", "5")
    pictures = set()
    for _ in range(2):
        game.wait(800)
        pictures.add(pygame.image.tobytes(game.picture, "RGB"))
    assert (game.sounds[-1], len(pictures)) == ("best", 1 if reduced_motion else 2)


def test_text_input_is_on_only_while_a_name_is_typed(launch, monkeypatch):
    calls = []
    monkeypatch.setattr(pygame.key, "start_text_input", lambda: calls.append("on"))
    monkeypatch.setattr(pygame.key, "stop_text_input", lambda: calls.append("off"))
    game = launch()
    game.click("Profiles")
    game.click("Rename")
    game.press("escape")
    assert calls == ["off", "on", "off"]


def test_the_window_opens_at_its_last_size_unless_the_desktop_has_no_room():
    sizes = []
    for size in ((700, 500), (9_000, 400), (500, 500)):
        with running_app() as app:
            sizes.append(app.window.size)
            desktop_width = pygame.display.get_desktop_sizes()[0][0]
            app.open(MenuScreen(app))
            app.frame(0, [pygame.Event(pygame.WINDOWRESIZED, x=size[0], y=size[1])])
    assert sizes[1:] == [(700, 500), (round(0.88 * desktop_width), 400)]


def test_the_first_launch_plays_and_reviews_a_game_with_no_compiled_code_as_later_ones_do(launch):
    script = """
from numba.core import event
from speed_env.support.background import in_background
from speed_play.coach import warm_up
from tests.play.window.driver import Driver
warm_up._compiling.acquire()  # The compiler is still at work.
with event.install_recorder("numba:run_pass") as compiled:
    game = Driver((360, 360), opponent="champion-2@900ms", rules="quick", seed=5)
    game.app.coach.learn = lambda rules: in_background(list)
    game.play_round()
    game.press("r")
print("passes:", len(compiled.buffer), game.screen.review.replay.to_json())
"""
    printed = python(
        "-c",
        script,
        cwd=ROOT,
        SDL_VIDEODRIVER="dummy",
        SDL_AUDIODRIVER="dummy",
        NUMBA_CACHE_DIR=str(Path("empty").resolve()),
    )
    game = launch(size=(360, 360), opponent="champion-2@900ms", rules="quick", seed=5)
    game.play_round()
    assert printed.strip().endswith(f"passes: 0 {game.game.replay().to_json()}".strip())
