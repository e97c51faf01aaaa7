"""Dragging, tapping, keys, pause, hint and sound."""

import pygame
import pytest

from speed_env.painter.theme import BLUE, GOLD
from tests.games import COLLISION
from tests.play.window import decks
from tests.play.window.driver import key, mouse

either_pointer = pytest.mark.parametrize("by", ["mouse", "touch"])
CHOOSE = {"tap_style": "choose"}


def tops(game):
    return game.rank_on(0), game.rank_on(1)


@either_pointer
@pytest.mark.parametrize(("pile", "after"), [(0, (7, 8)), (1, (6, 7))])
def test_a_drop_on_a_pile_plays_there(launch, by, pile, after):
    game = launch(decks.BOTH_FIT, rules="quick")
    game.drag(game.card(0), game.pile(pile), by)
    assert tops(game) == after
    assert game.table.seats[0].cards_left == 19


def test_a_drop_on_a_pile_that_does_not_fit_comes_back_though_the_other_fits(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    game.drag(game.card(0), game.pile(1))
    assert (tops(game), game.table.seats[0].cards_left) == ((6, 10), 20)


@pytest.mark.parametrize(("shift", "after"), [(-8, (7, 8)), (8, (6, 7))])
def test_a_loose_drop_in_the_middle_picks_the_nearer_pile(launch, shift, after):
    game = launch(decks.BOTH_FIT, rules="quick")
    game.drag(game.card(0), game.layout.middle.move(shift, 0).center)
    assert tops(game) == after


@either_pointer
def test_a_flick_picks_the_pile_that_fits_but_the_same_drag_done_slowly_plays_nothing(launch, by):
    game = launch(decks.ONE_EACH, rules="quick")
    start = game.card(1)  # Under the left pile, and it fits only the right.
    end = (start[0], start[1] - game.layout.card_width * 0.55)
    game.drag(start, end, by)
    assert tops(game) == (6, 10)
    game.drag(start, end, by, flick=True)
    assert tops(game) == (6, 11)


def test_a_dragged_card_follows_the_pointer_in_the_same_frame(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    game.frame(mouse("down", game.card(2)), mouse("move", (60, 300)))
    carried = game.layout.hands[0][2].move_to(center=game.table_screen.area.hands.held(game.layout)[0, 2])
    assert carried.collidepoint(60, 300)
    assert game.shows_face(game.table.seats[0].hand[2], carried)


@either_pointer
def test_choose_takes_a_card_and_then_a_pile(launch, by):
    game = launch(decks.BOTH_FIT, rules="quick", settings=CHOOSE)
    game.tap(game.card(0), by)
    assert tops(game) == (6, 8)
    assert all(game.has_colour(GOLD, pile.inflate(12, 12)) for pile in game.layout.piles)
    game.tap(game.pile(0), by)
    assert tops(game) == (7, 8)


def test_in_choose_the_same_card_twice_picks_a_pile_that_fits_and_another_card_changes_the_choice(launch):
    game = launch(decks.ONE_EACH, rules="quick", settings=CHOOSE)
    for slot in (0, 1):
        game.tap(game.card(slot))
    assert tops(game) == (6, 10)
    game.tap(game.card(1))
    assert tops(game) == (6, 11)


@either_pointer
@pytest.mark.parametrize(("deck", "after"), [(decks.BOTH_FIT, (6, 7)), (decks.BOTH_FIT_LEFT, (7, 8))])
def test_one_tap_plays_at_once_and_keeps_another_card_playable(launch, by, deck, after):
    game = launch(deck, rules="quick")
    game.tap(game.card(0), by)
    assert tops(game) == after
    assert game.table.seats[0].cards_left == 19


def test_a_tap_made_on_the_move_is_still_a_tap(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    x, y = game.card(0)
    game.send(mouse("down", (x, y)))
    game.send(mouse("move", (x + 25, y)), mouse("up", (x + 25, y)))
    assert tops(game) == (5, 10)


def test_classic_rules_default_to_choose_and_the_setting_overrides_that(launch):
    game = launch(decks.ONE_EACH, rules="classic")
    game.wait(1_500)
    game.tap(game.card(0))
    assert tops(game) == (6, 10)
    for name in ("Menu", "Settings", "Tap style: One tap", "Back", "Resume"):
        game.click(name)
    game.tap(game.card(1))
    assert tops(game) == (6, 11)


@pytest.mark.parametrize(("arrow", "after"), [("left", (7, 8)), ("right", (6, 7))])
def test_in_choose_a_key_needs_an_arrow_only_when_both_piles_fit(launch, arrow, after):
    game = launch(decks.BOTH_FIT, rules="quick", settings=CHOOSE)
    game.press("1")
    assert tops(game) == (6, 8)
    game.press(arrow)
    assert tops(game) == after
    single = launch(decks.ONE_EACH, rules="quick", settings=CHOOSE)
    single.press("2")
    assert tops(single) == (6, 11)


def test_in_one_tap_a_key_never_needs_an_arrow(launch):
    game = launch(decks.BOTH_FIT, rules="quick")
    game.press("1")
    assert tops(game) == (6, 7)


def test_slot_keys_go_by_their_place_so_a_french_keyboard_needs_no_shift(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    game.send(pygame.Event(pygame.KEYDOWN, key=pygame.K_AMPERSAND, scancode=pygame.KSCAN_1, mod=0))
    assert tops(game) == (5, 10)


def test_a_tap_or_key_on_a_card_that_does_not_fit_costs_nothing(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    wrong = game.card(3)
    game.frame(key("3"), mouse("down", wrong), mouse("up", wrong), key("1"), ms=0)
    assert (tops(game), game.table.now_ms) == ((5, 10), 10)


def test_a_press_just_too_late_is_kept_in_the_replay_as_a_card_that_came_back(launch):
    game = launch(COLLISION, rules="quick")
    game.wait_until(lambda: game.table.seats[1].cards_left == 19)
    game.press("1")
    mine = [event.kind for event in game.game.match.replay().timeline().events if event.seat == 0]
    assert (mine, game.table.seats[0].cards_left) == (["throw", "misplay"], 20)


@pytest.mark.parametrize("switch", [lambda game: game.press("p"), lambda game: game.click("Pause")])
def test_pause_stops_the_clock_the_opponent_and_the_cards_but_leaves_them_in_sight(launch, switch):
    game = launch(COLLISION, rules="quick")
    game.wait(400)
    switch(game)
    stopped = game.table
    game.wait(3_000, 300)
    game.press("1")
    game.tap(game.card(0))
    game.drag(game.card(0), game.pile(0))
    assert game.table == stopped
    assert game.says("Paused")
    assert game.shows_face(stopped.tops[0], game.layout.piles[0])
    assert game.shows_face(stopped.seats[0].hand[2], game.layout.hands[0][2])
    switch(game)
    game.press("1")
    assert game.table.seats[0].cards_left == 19
    assert game.table.now_ms - stopped.now_ms <= 30


@pytest.mark.parametrize("button", ["Menu", "Help", "Level"])
def test_opening_the_menu_or_the_help_pauses_and_closing_it_goes_on(launch, button):
    game = launch(COLLISION, rules="quick")
    game.click(button)
    stopped = game.table
    game.wait(3_000, 300)
    game.press("1", "escape")
    assert game.table == stopped
    game.wait(200)
    assert game.table.now_ms == stopped.now_ms + 200


@pytest.mark.parametrize("ask", [lambda game: game.press("h"), lambda game: game.click("Hint")])
def test_a_hint_shows_one_blue_card_and_labels_its_pile_without_stopping_the_clock(launch, ask):
    game = launch(decks.BOTH_FIT, rules="quick")
    ask(game)
    game.wait(500)
    blue = [
        slot for slot, rect in enumerate(game.layout.hands[0]) if game.has_colour(BLUE, rect.move(0, -20))
    ]
    label = next(rect for text, rect in game.app.ui.words if text == "Play here")
    assert (blue, label.collidelist(game.layout.piles)) == ([0], 1)
    assert game.table.now_ms >= 500
    game.press("1")
    assert not game.says("Play here")


@pytest.mark.parametrize(
    ("deck", "saying"),
    [(decks.STUCK, "a flip must come first"), (decks.ONLY_THEIRS, "your opponent or a flip must come first")],
)
def test_with_no_move_a_hint_says_what_must_come_first(launch, deck, saying):
    game = launch(deck, rules="quick")
    game.press("h")
    assert game.says(f"No move: {saying}")


def test_a_hint_works_while_paused(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    game.press("p", "h")
    assert game.says("Play here")
    assert game.table_screen.is_paused


def test_m_and_a_button_switch_the_sound(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    game.press("m")
    game.sounds.clear()
    game.press("1")
    assert (game.sounds, game.says("Muted")) == ([], True)
    game.click("Sound")
    game.sounds.clear()
    game.press("2")
    assert game.sounds == ["run_2"]


def test_the_tables_buttons_can_be_reached_by_keyboard(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    while game.screen.controls.focus != "Hint":
        game.press("tab")
    game.press("enter")
    assert game.says("Play here")
    game.press("1")
    assert tops(game) == (5, 10)


def test_a_flick_goes_to_the_pile_that_fits_even_when_it_is_let_go_over_the_other(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    game.drag(game.card(1), game.pile(0), flick=True)
    assert (game.rank_on(0), game.rank_on(1)) == (6, 11)


def test_a_second_finger_down_for_a_held_finger_keeps_its_card(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    halfway = pygame.Vector2(game.card(0)).lerp(game.pile(0), 0.6)
    for phase, at in (("down", game.card(0)), ("move", halfway), ("down", halfway), ("up", game.pile(0))):
        game.pointer(phase, at, "touch")
    assert game.rank_on(0) == 5
