"""Which games count: presses, pauses, hints and changes of level, and the Strict setting."""

import csv
from pathlib import Path

import pygame
import pytest

from speed_env.painter import cards
from speed_env.support.saved_reflexes import me_path
from speed_play.coach.daily import streak
from speed_play.coach.presses import LOCK_MS
from speed_play.storage.ladder import climbed
from speed_play.storage.opponents import Opponent
from speed_play.storage.records import standings
from speed_play.storage.saved_games import Presses
from tests.agents.helpers import speed
from tests.games import COLLISION
from tests.play.window import decks
from tests.play.window.driver import key, mouse
from tests.play.window.pressers import METHODS, ORDERS, Honest, Masher, play_out

SMALL = (360, 360)


def wrong_presses(count):
    return lambda game: game.frame(*[key("5")] * count)


def pause(game):
    game.press("p", "p")


AIDS = {
    "hints": (lambda game: game.press("h"), "you took a hint"),
    "pauses": (
        lambda game: (pause(game), game.wait(50), game.press("f1", "escape")),
        "paused more than once",
    ),
    "level": (lambda game: (game.app.choose(Opponent("hard")), game.send()), "the opponent changed"),
    "mashing": (wrong_presses(7), "more than one press in four"),
}


@pytest.mark.parametrize("reason", AIDS)
def test_a_practice_game_says_why_is_kept_and_teaches_nothing(launch, reason):
    game, (aid, why) = launch(decks.SURE_WIN, rules="quick"), AIDS[reason]
    game.wait(300)
    aid(game)
    game.run_out_the_stock()
    game.settle()
    assert game.says("A practice game")
    assert game.says(why)
    records, (saved,) = game.app.records.games(), game.app.records.saved_games()
    assert (standings(records), saved.chances, me_path().exists()) == ({}, None, False)
    assert game.app.records.settings().even_quick_ms == 1_200
    game.press("r")
    game.click("Figures")
    game.press("end")
    assert game.says("Advice from 0 of your plays")
    (row,) = csv.DictReader(stats_csv())
    assert (row["is_standard"], row["practice"], row["result"]) == ("0", reason, "won")
    assert "left out: 1" in speed("stats").out


def stats_csv():
    speed("stats", "--csv", "games.csv")
    return Path("games.csv").read_text("utf-8-sig").splitlines()


def test_six_slips_in_twenty_cards_and_one_interruption_still_count(launch):
    game = launch(decks.SURE_WIN, rules="quick")
    wrong_presses(6)(game)
    game.press("p", "f1", "escape", "escape")
    game.click("Resume")
    game.run_out_the_stock()
    assert game.says("76% Accuracy A new best time")
    game.press("r")
    game.click("Figures")
    assert game.says("6 of 26 presses did not fit")


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda game: game.frame(ms=2_000),
        lambda game: game.send(pygame.Event(pygame.WINDOWFOCUSLOST)),
        lambda game: game.press("n"),
    ],
    ids=["a freeze", "another window", "a question"],
)
def test_a_pause_that_nobody_asked_for_hides_the_cards_and_costs_no_rung(launch, interrupt):
    game = launch(decks.SURE_WIN, settings={"reduced_motion": True})
    game.click("Ladder"), game.click("Play")
    for slot in range(3):
        game.press(str(slot + 1))
        seen = game.picture.copy()
        interrupt(game)
        for rect in (*game.layout.hands[0], *game.layout.piles) if game.screen is game.table_screen else ():
            assert game.shows(cards.back(rect.width), rect)
        assert pygame.transform.average_color(game.picture, game.layout.hands[0][4])[2] < 100
        assert pygame.transform.average_color(seen, game.layout.hands[0][4])[2] > 140
        game.press("enter")
    game.press(*"45", *"12345" * 3)
    assert (game.game.practice, climbed(game.app.records.games())) == ("", 1)


def test_pauses_with_no_card_to_play_are_no_study(launch):
    game = launch(decks.SURE_WIN, rules="classic", settings={"rounds_to_win": 1})
    for _ in range(3):
        pause(game)
    game.wait(1_500)
    game.run_out_the_stock()
    assert game.app.records.games()[0].practice == ""


def test_a_lost_race_is_no_wrong_press_nor_is_the_rest_of_the_run_but_a_later_one_is(launch):
    game = launch(COLLISION, two_players=True, rules="quick")
    game.press("6")
    game.wait(500)
    game.press("1", "2")
    assert game.game.judge.presses == [Presses(0, 0), Presses(1, 0)]
    assert (game.says("Too late"), game.says("First!")) == (True, True)
    assert {"race_lost", "race_won"} <= set(game.sounds)
    game.wait(500)
    game.press("1")
    assert game.game.judge.presses[0] == Presses(0, 1)


def test_a_slow_drag_of_a_card_that_fitted_when_it_was_picked_up_lost_a_race(launch):
    game = launch(COLLISION, two_players=True, rules="quick")
    game.send(mouse("down", game.card(0)), mouse("move", game.pile(0)))
    game.press("6")
    game.wait(1_000)
    game.send(mouse("up", game.pile(0)))
    assert game.game.judge.presses[0] == Presses(0, 0)


def test_choosing_a_card_or_putting_it_back_is_no_press(launch):
    game = launch(decks.ONE_EACH, rules="quick", settings={"tap_style": "choose"})
    game.tap(game.card(3))
    game.drag(game.card(4), (game.card(4)[0] + 150, game.card(4)[1]))
    assert game.game.judge.presses[0] == Presses(0, 0)


@pytest.mark.parametrize(("method", "order"), list(zip(METHODS, [*ORDERS] * 2, strict=False)))
def test_a_blind_masher_takes_no_rung_and_an_honest_player_who_slips_is_counted(launch, method, order):
    game = launch(size=SMALL)
    game.click("Ladder")
    game.click("Play")
    mashed = play_out(game, [Masher(150, order, method)], seed=1).record()
    assert (mashed.result, mashed.practice) == ("won", "mashing")
    assert climbed(game.app.records.games()) == 0
    game.press("n")
    assert play_out(game, [Honest(600, 0.1, method)], seed=1).practice == ""
    assert climbed(game.app.records.games()) == 1


def test_with_strict_a_wrong_press_locks_only_that_hand_visibly_and_a_pause_does_not_run_it_out(launch):
    game = launch(decks.SEVEN_EACH, two_players=True, rules="quick", settings={"strict": True})
    game.wait(400)
    card, slot = game.table.seats[0].hand[4], game.layout.hands[0][4]
    game.press("2", "1")
    assert game.says("That card does not fit")
    assert not game.shows_face(card, slot)
    game.press("6", "p")
    game.wait(2 * LOCK_MS)
    game.press("p")
    game.count_in()
    game.press("1")
    assert [seat.cards_left for seat in game.table.seats] == [20, 19]
    game.wait(LOCK_MS)
    assert game.shows_face(card, slot)
    game.press("1")
    assert (game.table.seats[0].cards_left, game.game.judge.presses[0]) == (19, Presses(1, 1))


def test_mashing_beats_honest_play_only_without_strict(launch):
    winners = {}
    for strict in (False, True):
        for seed in range(3):
            game = launch(two_players=True, seed=seed, size=SMALL, settings={"strict": strict})
            winners.setdefault(strict, []).append(
                play_out(game, [Masher(60), Honest(700)], seed).table.winner
            )
    assert winners == {False: [0, 0, 0], True: [1, 1, 1]}


def test_a_new_game_asks_before_it_throws_one_away(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    game.press("1", "n")
    assert game.says("Leave this game?")
    game.press("enter")
    assert game.table.seats[0].cards_left == 19
    game.press("n")
    game.click("New game")
    assert game.table.seats[0].cards_left == 20


def test_a_card_that_fitted_when_it_was_chosen_lost_a_race_however_slowly_its_pile_is_tapped(launch):
    game = launch(COLLISION, two_players=True, rules="quick", settings={"tap_style": "choose"})
    game.tap(game.card(0))
    game.press("6")
    game.wait(1_000)
    game.tap(game.pile(0))
    assert game.game.judge.presses[0] == Presses(0, 0)


def test_a_lost_race_excuses_no_mashing(launch):
    game = launch(COLLISION, two_players=True, rules="quick")
    game.press("6", "1", "2", "1", "2")
    assert game.game.judge.presses[0] == Presses(0, 2)


def test_practice_builds_no_streak(launch):
    game = launch(decks.SURE_WIN, rules="quick")
    for _ in range(3):
        game.run_out_the_stock()
        game.press("enter", "h")
    assert [each.practice for each in game.app.records.saved_games()] == ["", "hints", "hints"]
    counted, practised, _ = (each._replace(daily="2026-12-25") for each in game.app.records.games())
    assert (streak([counted], "2026-12-26"), streak([practised], "2026-12-26")) == (1, 0)


def test_the_level_hard_replaces_the_command_lines_hard(launch):
    game = launch(opponent="hard", rules="quick")
    for name in ("Level", "Level: hard", "Done"):
        game.click(name)
    game.send()
    assert game.says("Hard 0.47 s")
