"""Two people at one screen."""

import pytest

from speed_env.painter.theme import HEADING, TEXT
from tests.play.window import decks
from tests.play.window.driver import key

CHOOSE = {"tap_style": "choose"}


def test_both_hands_are_face_up_and_the_far_seat_is_upside_down_unless_set_upright(launch):
    game = launch(decks.ONE_EACH, two_players=True)
    game.wait(400)
    ace, slot = game.table.seats[1].hand[3], game.layout.hands[1][3]
    assert game.shows_face(game.table.seats[0].hand[3], game.layout.hands[0][3])
    assert game.shows_face(ace, slot, upside_down=True)
    assert game.shows_upside_down("Player 2", HEADING, TEXT)
    assert not game.shows_upside_down("Player 1", HEADING, TEXT)
    for name in ("Menu", "Settings", "Far seat upright", "Back", "Resume"):
        game.click(name)
    assert game.shows_face(ace, slot)
    assert not game.shows_upside_down("Player 2", HEADING, TEXT)


def test_two_fingers_drag_two_cards_at_the_same_moment(launch):
    game = launch(decks.SEVEN_EACH, two_players=True)
    sevens = [seat.hand[0] for seat in game.table.seats]
    game.frame(*game.finger("down", game.card(0, 0), 0), *game.finger("down", game.card(0, 1), 1))
    for phase in ("move", "up"):
        game.frame(*game.finger(phase, game.pile(0), 1), *game.finger(phase, game.pile(1), 0))
    assert list(game.table.tops) == sevens[::-1]
    assert len({throw.lands_ms for throw in game.game.match.replay().throws}) == 1


def test_a_second_finger_cannot_take_a_card_that_is_held(launch):
    game = launch(decks.SEVEN_EACH, two_players=True)
    game.frame(*game.finger("down", game.card(0), 0), *game.finger("down", game.card(0), 1))
    game.frame(*game.finger("up", game.pile(0), 1))
    assert game.table.seats[0].cards_left == 20
    game.frame(*game.finger("up", game.pile(1), 0))
    assert (game.rank_on(0), game.rank_on(1)) == (6, 7)


def test_the_far_seat_flicks_towards_the_middle(launch):
    game = launch(decks.ONLY_THEIRS, two_players=True)
    x, y = game.card(0, 1)
    game.drag((x, y), (x, y + game.layout.card_width * 0.55), "touch", flick=True)
    assert game.rank_on(1) == 11


def test_when_both_have_chosen_a_card_each_taps_their_own_end_of_a_pile(launch):
    game = launch(decks.SEVEN_EACH, two_players=True, settings=CHOOSE)
    sevens = [seat.hand[0] for seat in game.table.seats]
    for seat in range(2):
        game.tap(game.card(0, seat), "touch")
    game.tap(game.layout.piles[0].move(0, 10).midtop, "touch")
    game.tap(game.pile(1), "touch")
    assert list(game.table.tops) == sevens[::-1]


def test_a_tap_on_ones_own_half_of_a_pile_never_plays_the_others_card(launch):
    game = launch(decks.SEVEN_EACH, two_players=True, settings=CHOOSE)
    game.tap(game.card(0, 1), "touch")
    game.tap(game.layout.piles[0].move(0, -10).midbottom, "touch")
    assert [seat.cards_left for seat in game.table.seats] == [20, 20]


@pytest.mark.parametrize(("piles", "order"), [(("a", "right"), 1), (("d", "left"), -1)])
def test_one_keyboard_serves_both_with_the_screens_left_and_right(launch, piles, order):
    game = launch(decks.SEVEN_EACH, two_players=True, settings=CHOOSE)
    sevens = [seat.hand[0] for seat in game.table.seats]
    game.frame(key("1"), key("6"))
    game.frame(*(key(name) for name in piles))
    assert list(game.table.tops) == sevens[::order]


def test_the_keys_are_shown_by_the_cards(launch):
    game = launch(decks.SEVEN_EACH, two_players=True, settings=CHOOSE)
    game.press("p")

    def keys_by(rect, end):
        edge = rect.move_to(height=rect.width * 0.7).move_to(center=getattr(rect, end))
        return "".join(text for text, place in game.app.ui.words if edge.contains(place) and len(text) == 1)

    layout = game.layout
    assert [keys_by(rect, "midbottom") for rect in (*layout.hands[0], *layout.piles)] == list("12345AD")
    assert [keys_by(rect, "midtop") for rect in (*layout.hands[1], *layout.piles)] == list("67890←→")


def test_a_two_player_game_names_its_winner_to_both_sides_and_leaves_no_record(launch):
    game = launch(decks.SURE_WIN, two_players=True)
    game.run_out_the_stock()
    assert game.words.count("Player 1 wins") == 2
    assert game.app.records.games() == []
