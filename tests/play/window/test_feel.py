"""Timing: what frames, stalls and pauses may and may not change."""

import threading

import pygame
import pytest

from speed_play.window.screens import table as screen
from tests.games import COLLISION
from tests.play.window import decks
from tests.play.window.driver import key, mouse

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


def test_a_game_that_must_wait_for_the_compiler_says_so_and_starts_paused_if_you_left(launch, monkeypatch):
    game, compiled = launch(), threading.Event()
    monkeypatch.setattr(screen, "warm_up", compiled.wait)
    game.frame(key("enter"))
    game.wait(500)
    assert game.says("The first launch compiles")
    game.frame(key("1"), key("h"), key("p"), FOCUS_LOST)
    compiled.set()
    game.settle()
    assert game.says("Paused")
    assert game.table.now_ms == 0
