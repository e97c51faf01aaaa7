"""What the table shows."""

import pygame
import pytest

from speed_env.painter import cards
from speed_env.painter.table_painter import RISE
from speed_env.painter.theme import GOLD, PAPER
from tests.games import COLLISION, DEAD_TABLE, ODD_CARD
from tests.play.window import decks
from tests.play.window.driver import SIZES, key


def golden_slots(game):
    """The slots with gold just above where a raised card ends."""
    tops = [
        pygame.Rect(r.left, r.top - r.width * (RISE + 0.05), r.width, r.width * 0.06)
        for r in game.layout.hands[0]
    ]
    return [slot for slot, top in enumerate(tops) if game.has_colour(GOLD, top)]


def test_there_are_three_rows_with_their_hand_face_down_and_each_stock_counted(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    game.press("1")
    game.wait(600)
    layout, table = game.layout, game.table
    middle = [layout.side_piles[0], *layout.piles, layout.side_piles[1]]
    assert sorted(middle, key=lambda rect: rect.x) == middle
    assert layout.hands[1][0].bottom < layout.middle.top < layout.middle.bottom < layout.hands[0][0].top
    assert all(game.shows(cards.back(rect.width), rect) for rect in layout.hands[1])
    assert all(game.shows_face(table.seats[0].hand[slot], layout.hands[0][slot]) for slot in (0, 2, 3, 4))
    counts = [[text for text, rect in game.app.ui.words if stock.contains(rect)] for stock in layout.stocks]
    assert counts == [["14"], ["15"]]


def test_the_bar_shows_cards_left_the_time_and_in_a_match_the_rounds(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    game.press("1")
    game.wait(1_200)
    assert game.says("0:01.2 19 You 20 Easy")
    assert not game.says("Rounds")
    match = launch(decks.SURE_WIN, rules="classic")
    match.wait(1_500)
    match.run_out_the_stock()
    match.press("enter")
    assert match.says("Rounds 1 – 0 20 You 20 Easy")


def test_cards_that_fit_rise_with_a_gold_outline_until_a_top_changes(launch):
    game = launch(decks.BOTH_FIT_LEFT, rules="quick")
    game.wait(400)
    assert golden_slots(game) == [0, 1]
    raised = game.layout.hands[0][1].move(0, round(-RISE * game.layout.card_width))
    assert game.shows_face(game.table.seats[0].hand[1], raised)
    game.drag(game.card(0), game.pile(1))
    game.wait(400)
    assert golden_slots(game) == []


def test_with_highlights_off_a_nudge_comes_after_five_seconds_and_no_card_is_played_for_you(launch):
    game = launch(decks.ONE_EACH, rules="quick", settings={"highlights": False})
    game.wait(4_900, 350)
    assert golden_slots(game) == []
    assert not game.says("One of your cards fits")
    game.wait(1_200, 100)
    assert game.says("One of your cards fits")
    assert (game.sounds.count("nudge"), game.table.seats[0].cards_left) == (1, 20)
    game.press("1")
    assert not game.says("One of your cards fits")


def test_a_played_card_counts_and_shows_at_once_while_its_picture_flies_and_the_next_slides_in(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    game.wait(400)
    played, slot = game.table.seats[0].hand[0], game.layout.hands[0][0]
    between = (slot.right, (slot.top + game.layout.piles[0].bottom) // 2)
    felt = game.picture.get_at(between)
    game.frame(key("1"))
    assert game.table.tops[0] == played
    assert game.picture.get_at(game.layout.piles[0].move(0, 4).midtop)[:3] == PAPER
    assert game.picture.get_at(between) != felt
    drawn = game.table.seats[0].hand[0]
    assert not game.shows_face(drawn, slot)
    game.wait(400)
    assert game.shows_face(drawn, slot)
    assert game.shows_face(played, game.layout.piles[0])


def test_no_animation_holds_up_a_card_still_sliding_in_or_several_presses_in_one_frame(launch):
    game = launch(decks.SURE_WIN, rules="quick")
    game.frame(*(key(name) for name in "1234512"))
    assert game.table.seats[0].cards_left == 13


def test_the_opponents_card_flies_and_the_pile_shows_it_from_the_moment_that_it_counts(launch):
    game = launch(decks.ONLY_THEIRS, rules="quick")
    game.wait(400)
    flight, old_top = game.table.seats[1].flight, game.table.tops[1]
    slot, pile = game.layout.hands[1][0], game.layout.piles[1]
    game.wait(flight.lands_ms - game.table.now_ms - 100)
    assert not game.shows(cards.back(slot.width), slot)
    assert game.shows_face(old_top, pile)
    game.frame(ms=100)
    assert game.table.tops[1] != old_top
    assert game.shows_face(game.table.tops[1], pile)


def test_a_card_that_lost_the_race_goes_back(launch):
    game = launch(COLLISION, two_players=True)
    game.wait(400)
    fives = [seat.hand[0] for seat in game.table.seats]
    game.frame(key("1"), key("6"))
    loser = 1 - fives.index(game.table.tops[0])
    slot = game.layout.hands[loser][0]
    assert not game.shows_face(fives[loser], slot)
    game.wait(500)
    assert game.shows_face(fives[loser], slot)
    assert "race_lost" in game.sounds


def test_with_reduced_motion_cards_are_in_place_in_the_frame_of_the_press(launch):
    game = launch(decks.ONE_EACH, rules="quick", settings={"reduced_motion": True})
    game.frame(key("1"))
    assert game.shows_face(game.table.tops[0], game.layout.piles[0])
    assert game.shows_face(game.table.seats[0].hand[0], game.layout.hands[0][0])


def count_shown(game):
    gap = game.layout.piles[0].union(game.layout.piles[1]).inflate(-2 * game.layout.piles[0].width, 0)
    return "".join(text for text, rect in game.app.ui.words if gap.contains(rect))


def test_classic_rules_count_one_two_three_before_each_flip_and_the_cards_turn_on_three(launch):
    game = launch(decks.STUCK, rules="classic")
    seen = []
    for _ in range(60):
        game.frame(ms=50)
        now = (count_shown(game), game.table.pile_sizes)
        seen += [now] * (now not in seen[-1:])
    assert seen == [("1", (0, 0)), ("2", (0, 0)), ("3", (1, 1)), ("1", (1, 1)), ("2", (1, 1)), ("3", (2, 2))]
    assert [name for name in game.sounds if name in ("count", "go")] == ["count", "count", "go"] * 2


def test_quick_rules_flip_after_a_moment_with_nothing_pressed_and_no_count(launch):
    game = launch(decks.STUCK, rules="quick")
    game.wait(690)
    assert (game.rank_on(0), count_shown(game)) == (6, "")
    game.wait(10)
    assert (game.rank_on(0), game.rank_on(1), count_shown(game)) == (4, 8, "")


def test_a_reshuffle_can_be_seen(launch):
    game = launch(ODD_CARD, rules="quick")
    game.wait_until(lambda: game.table.seats[0].moves)
    game.press("1")
    game.wait_until(lambda: game.says("Reshuffle"))
    assert game.table.seats[0].side_pile == 4
    assert game.table_screen.motion.trips


def test_a_flip_from_the_stocks_can_be_seen(launch):
    game = launch(DEAD_TABLE, rules="classic")
    game.wait_until(lambda: game.says("a flip from the stocks"), frame_ms=300)
    assert [seat.stock for seat in game.table.seats] == [14, 14]


def test_a_round_and_then_the_match_show_their_result_and_time_and_one_key_plays_again(launch):
    game = launch(decks.SURE_WIN, rules="classic", seed=1, size=(480, 360))
    game.wait(1_500)
    game.run_out_the_stock()
    assert game.says("You win the round! 0:01.7 Round time 1 – 0 Rounds")
    while game.table.phase != "over":
        game.press("space")
        game.play_round(frame_ms=200)
    assert game.says(f"You win the match! 0:{game.table.now_ms // 100 / 10:04.1f} Time 2 – 0 Rounds")
    game.press("enter")
    assert (game.table.round, game.table.phase, game.table_screen.result) == (0, "pause", None)


def test_a_draw_shows_its_time_and_one_click_plays_again_but_a_late_tap_does_not(launch):
    game = launch(DEAD_TABLE, rules="quick")
    game.wait_until(lambda: game.table_screen.result)
    game.click("Play again")
    assert game.says("A draw 0:04.2 Time")
    game.wait(400)
    game.click("Play again")
    assert game.table.now_ms == 0
    assert [record.result for record in game.app.records.games()] == ["draw"]


def test_new_game_deals_afresh_at_any_time_even_after_a_chosen_seed(launch):
    game = launch(seed=3)
    deals = [(game.table.seats[0].hand, game.table.tops)]
    assert deals[0] == (launch(seed=3).table.seats[0].hand, game.table.tops)
    for start_again in (lambda: game.click("New game"), lambda: game.press("p", "n")):
        game.wait(300)
        start_again()
        deals.append((game.table.seats[0].hand, game.table.tops))
        assert (game.table.now_ms, game.table_screen.is_paused) == (0, False)
    assert len(set(deals)) == 3
    assert game.app.records.games() == []


@pytest.mark.parametrize("size", [*SIZES, (360, 360), (2560, 400), (360, 1400), (900, 900)])
def test_cards_fit_the_window_as_it_is_resized_and_can_still_be_tapped(launch, size):
    game = launch(decks.ONE_EACH, rules="quick")
    game.resize(size)
    layout = game.layout
    spots = [*layout.hands[0], *layout.hands[1], *layout.piles, *layout.side_piles, *layout.stocks]
    rects = spots + [control.rect for control in game.controls.values()]
    assert all(pygame.Rect((0, 0), size).contains(rect) for rect in rects)
    assert [rect for rect in rects if len(rect.collidelistall(rects)) > 1] == []
    used = spots[0].unionall(spots)
    assert max(used.width / size[0], used.height / size[1]) > 0.72
    game.tap(game.card(0))
    assert game.rank_on(0) == 5


def test_a_window_squeezed_to_nothing_comes_back(launch):
    game = launch()
    game.app.window.minimum_size = (1, 1)
    for size in ((1, 1), (800, 600)):
        game.resize(size)
    assert game.says("Play")


def test_f11_fills_the_screen_and_gives_the_window_back(launch):
    game = launch(rules="quick", size=(500, 400))
    small = game.layout.card_width
    game.press("f11")
    game.send(*pygame.event.get(pygame.WINDOWSIZECHANGED))
    assert game.picture.size == pygame.display.get_desktop_sizes()[0]
    assert game.layout.card_width > small
    game.press("f11")
    assert game.layout.card_width == small


def test_the_four_colour_deck_is_a_setting(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    club, slot = game.table.seats[0].hand[2], game.layout.hands[0][2]
    for name in ("Menu", "Settings", "Four-colour deck", "Back", "Resume"):
        game.click(name)
    game.wait(400)
    assert game.shows_face(club, slot, four_colour=True)
    assert not game.shows_face(club, slot)
