"""Two people at one screen."""

import pytest

from speed_env.painter import cards
from speed_env.painter.theme import HEADING, TEXT
from speed_play.coach.analysis import analyse
from speed_play.storage.profiles import all_profiles
from speed_play.storage.saved_games import Presses
from speed_play.window.game_options import played_on
from tests.play.window import decks
from tests.play.window.driver import key

CHOOSE = {"tap_style": "choose"}


@pytest.mark.parametrize(
    ("by", "setting", "is_turned"),
    [
        ("touch", "Auto", True),
        ("mouse", "Auto", False),
        ("touch", "Upright", False),
        ("mouse", "Upside down", True),
    ],
)
def test_both_hands_are_face_up_and_the_far_seat_is_upside_down_on_a_touch_screen(
    launch, by, setting, is_turned
):
    game = launch(decks.ONE_EACH)
    for name in ("Two players", f"Far seat: {setting}", "Start"):
        game.click(name, by)
    game.count_in()
    game.wait(400)
    assert game.shows_face(game.table.seats[0].hand[3], game.layout.hands[0][3])
    assert game.shows_face(game.table.seats[1].hand[3], game.layout.hands[1][3], upside_down=is_turned)
    assert game.shows_upside_down("Player 2", HEADING, TEXT) == is_turned
    assert not game.shows_upside_down("Player 1", HEADING, TEXT)


def test_nobody_sees_or_plays_a_card_until_the_count_is_done_also_after_a_pause(launch):
    game = launch(decks.SEVEN_EACH)
    game.click("Two players"), game.click("Start")
    for left, presses in ((20, "1"), (19, "2")):
        before_ms, counts = game.table.now_ms, []
        for _ in range(3):
            game.wait(400)
            counts += [
                text for text, rect in game.app.ui.words if rect.collidepoint(game.layout.middle.center)
            ]
            assert game.shows(cards.back(game.layout.card_width), game.layout.hands[0][4])
            game.frame(key(presses), ms=100)
            game.frame(ms=100)
        assert (counts, game.table.now_ms, game.table.seats[0].cards_left) == (list("321"), before_ms, left)
        game.press("1", "p", "p")


def test_profiles_give_the_names_and_rematches_keep_a_score(launch):
    game = launch(decks.SURE_WIN, settings={"profile_name": "hard"})
    game.click("Two players"), game.click("New profile")
    game.type("Zoë")
    game.press("enter"), game.click("Start")
    for wins in (1, 2):
        game.count_in()
        game.run_out_the_stock()
        assert game.says(f"Games won: hard {wins}, Zoë 0.")
        game.press("enter" if wins == 1 else "r")
    assert (game.screen.review is not None, "Player: hard" in game.controls) == (True, True)
    game.press("escape", "escape")
    game.click("Records"), game.click("Show: Games")
    assert game.words.count("hard beat Zoë") == 2
    game.press("escape"), game.click("Two players"), game.click("Handicap: Zoë"), game.click("Start")
    assert (game.game.duel.wins, game.app.profile.name) == ((2, 0), "hard")
    game.press("escape"), game.click("Two players"), game.click("Reset"), game.click("Start")
    assert game.game.duel.wins == (0, 0)


def test_a_game_that_is_taken_up_again_leaves_the_score_as_it_was(launch):
    game = launch(decks.SURE_WIN, two_players=True)
    game.run_out_the_stock()
    (saved,) = game.app.records.saved_games()
    game.app.start(played_on(game.app, saved, game.game.replay(), 0))
    game.settle(), game.press("p"), game.count_in()
    game.run_out_the_stock()
    assert game.says("Games won: Player 1 1, Player 2 0.")


def test_both_players_have_seen_the_deal_but_only_once_its_cards_are_shown(launch):
    game = launch()
    game.click("Two players"), game.click("New profile"), game.type("Bo"), game.press("enter")
    game.click("Start")
    seed, both = game.game.match.seed, [game.app.records_in(each.folder) for each in all_profiles()]
    assert [records.has_seen(seed) for records in both] == [False, False]
    game.count_in(), game.wait(100)
    assert [records.has_seen(seed) for records in both] == [True, True]


def test_a_handicapped_card_lands_late_and_can_be_beaten(launch):
    game = launch(decks.SEVEN_EACH)
    for name in ("Two players", "Handicap: Player 1", "By: 2 s", "Start"):
        game.click(name)
    game.count_in()
    game.press("1", "2", "2")
    game.wait(1_900)
    assert (game.table.seats[0].cards_left, game.game.judge.presses[0]) == (20, Presses(1, 0))
    game.press("6")
    game.wait(200)
    assert ([seat.cards_left for seat in game.table.seats], game.says("Too late")) == ([20, 19], True)
    assert [slip for slip in analyse(game.game.replay().timeline(), 0).slips if slip.kind == "missed"] == []


def test_a_handicapped_card_is_timed_without_its_delay(launch):
    game = launch(decks.SURE_WIN, two_players=True, settings={"slowed_seat": 0, "handicap_ms": 500})
    for slot in "12":
        game.frame(key(slot), ms=0)
        game.wait(700)
    (play,) = analyse(game.game.replay().timeline(), 0).plays
    assert (game.table.seats[0].cards_left, play.ms) == (18, 210)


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
    game = launch(decks.SURE_WIN, two_players=True, settings={"far_seat_upright": False})
    game.run_out_the_stock()
    assert game.words.count("Player 1 wins") == 2
    assert game.app.records.games() == []
