"""The title and its screens."""

import collections

import pygame
import pytest

from speed_agents.driver.live import LiveMatch
from speed_env import Reflexes, Rules
from speed_env.painter.theme import GOLD
from speed_play.common.help_pictures import EXAMPLES, card_numbers
from speed_play.window.screens.menu import MenuScreen
from speed_play.window.screens.settings import SettingsScreen
from tests.games import deck_of
from tests.play.window import decks
from tests.play.window.decks import Runner
from tests.play.window.driver import key, mouse


def opponent_of(game):
    return game.game.match.players[1]


@pytest.mark.parametrize("by", ["mouse", "touch"])
def test_one_click_on_the_first_launch_starts_quick_rules_against_easy(launch, by):
    game = launch()
    game.click("Play", by)
    assert (game.table.rules, opponent_of(game).name) == (Rules.preset("quick"), "quick-easy")
    assert len(game.app.screens) == 2


@pytest.mark.parametrize(
    ("rules", "bots", "speeds"),
    [
        (
            "Quick",
            ["quick-easy", "quick-normal", "quick-hard"],
            ["1.5 s", "0.8 s", "0.47 s", "One tap plays a card."],
        ),
        ("Classic", ["easy", "normal", "hard"], ["0.9 s", "0.5 s", "0.25 s", "Tap a card, then its pile."]),
    ],
)
def test_each_level_shows_its_speed_and_seats_the_bot_of_the_rule_set(launch, rules, bots, speeds):
    game = launch()
    game.click(f"Rules: {rules}")
    assert set(speeds) <= set(game.words)
    for level, bot in zip(("Easy", "Normal", "Hard"), bots, strict=True):
        game.click(f"Level: {level}")
        game.click("New game" if "Resume" in game.controls else "Play")
        assert (game.table.rules, opponent_of(game).name) == (Rules.preset(rules.lower()), bot)
        game.press("escape")


def test_a_later_launch_remembers_the_last_choice(launch):
    first = launch()
    first.click("Rules: Classic")
    first.click("Level: Hard")
    first.close()
    second = launch()
    second.press("enter")
    assert (second.table.rules, opponent_of(second).name) == (Rules(), "hard")


def test_the_slider_sets_any_speed_and_reset_gives_back_the_players_own(launch):
    game = launch()
    game.click("More opponents")
    slider = game.controls["Reaction time"].rect
    game.drag(slider.center, (slider.right + 50, slider.centery))
    assert game.says("0.1 s")
    game.click("Speed: Its own speed")
    assert game.says("1.5 s")
    game.press("tab", "left", "left")
    game.click("Done")
    game.click("Play")
    assert opponent_of(game).reflexes == Reflexes(1_600)


def test_two_players_start_from_the_menu(launch):
    game = launch()
    game.click("Two players")
    game.press("enter")
    assert game.game.match.players == [None, None]


def read_chapter(game, chapter):
    game.click(f"Chapter: {chapter}")
    lines = list(game.words)
    for _ in range(8):
        game.press("pagedown")
        lines += game.words
    return " ".join(lines)


def test_how_to_play_covers_the_rules_learning_questions_spit_and_every_tip(launch):
    game = launch()
    game.click("How to play")
    assert game.has_colour(GOLD, game.picture.get_rect(left=400, width=400)), (
        "no picture of a highlighted card"
    )
    topics = {
        "Rules": ["hand of five", "one rank above or below", "The flip"],
        "Learn": ["1. See what fits", "5. Play a classic match"],
        "FAQ": ["Why is there no flip?", "How does Spit differ?"],
        "Tips": [
            "both piles",
            "near end",
            "king–ace",
            "pair",
            "next card",
            "before a flip",
            "Look again",
            "paused",
        ],
    }
    for chapter, expected in topics.items():
        text = read_chapter(game, chapter)
        assert [topic for topic in expected if topic not in text] == []


def test_how_to_play_describes_the_controls_and_house_rules_in_force(launch):
    game = launch()
    game.press("f1")
    assert "Tapping: One tap" in read_chapter(game, "Controls")
    game.press("escape")
    game.click("Rules: Classic")
    game.click("Same rank fits: 7 on 7")
    game.press("f1")
    assert "Tapping: Choose" in read_chapter(game, "Controls")
    assert "its own rank" in read_chapter(game, "Rules")


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_helps_pictures_highlight_what_the_engine_says_fits(name):
    example = EXAMPLES[name]
    hand, tops = ([card % 13 + 1 for card in card_numbers(text)] for text in (example.hand, example.tops))
    match = LiveMatch([None, None], "quick", deck=deck_of(hands=(hand, []), sides=(tops[:1], tops[1:])))
    assert match.table.seats[0].moves == example.moves


def test_records_show_games_played_and_won_the_best_time_and_the_fastest_round(launch):
    game = launch(decks.SURE_WIN)
    game.click("Play")
    game.wait(500)
    game.run_out_the_stock()
    assert game.says("A new best time")
    game.press("enter")
    game.run_out_the_stock()
    best = f"0:00.{game.table.now_ms // 100}"
    game.press("enter")
    game.wait(800)
    game.run_out_the_stock()
    assert game.says(f"Your best is {best}")
    game.close()
    later = launch()
    later.click("Records")
    assert later.says(f"3 Played 3 Won {best} Fastest round")
    assert later.says(f"Easy 3 3 {best} Normal 0 0 –")


def test_a_lost_game_counts_as_played_and_sets_no_best_time(launch):
    game = launch(decks.SURE_LOSS, rules="quick", opponent=Runner)
    game.wait_until(lambda: game.table_screen.result, frame_ms=300)
    assert game.says("Runner wins")
    game.press("escape")
    game.click("Records")
    assert game.says("Runner 1 0 –")


@pytest.mark.parametrize("route", ["table", "menu"])
def test_a_level_changed_in_mid_game_plays_on_as_practice(launch, route):
    game = launch(decks.SURE_WIN, rules="quick")
    before = game.table.seats[0].hand
    for name in {"table": ["Level", "Level: normal", "Done"], "menu": ["Menu", "Level: Normal", "Resume"]}[
        route
    ]:
        game.click(name)
    game.send()
    assert (opponent_of(game).name, game.table.seats[0].hand) == ("quick-normal", before)
    game.run_out_the_stock()
    assert game.says("A practice game, since the opponent changed")
    game.press("escape")
    game.click("Records")
    assert game.says("Normal 0 0 –")
    assert game.game.replay().players[1].name == "Easy, then Normal"


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"settings": {"flip_pause_ms": 300}}, "house rules"), ({"seed": 5}, "a chosen deal")],
)
def test_no_best_time_comes_from_house_rules_or_a_chosen_seed(launch, options, cause):
    game = launch(decks.SURE_WIN, rules="quick", **options)
    game.run_out_the_stock()
    assert game.says(f"No best time from a game with {cause}")
    game.press("escape")
    game.click("Records")
    assert game.says("Easy 1 1 –")


def test_same_rank_is_on_the_menu_and_has_best_times_of_its_own(launch):
    game = launch(decks.SURE_WIN)
    for wait_ms in (0, 1_000):
        game.click("New game" if "Resume" in game.controls else "Play")
        game.wait(wait_ms)
        game.run_out_the_stock()
        assert (game.table.rules.same_rank, game.says("A new best time")) == (wait_ms > 0, True)
        game.press("escape")
        game.click("Same rank fits: 7 on 7")
    game.click("Records")
    assert game.says("Quick Played Won Best time Easy 1 1 0:00.")
    game.press("end")
    assert game.says("Quick, same rank Played Won Best time Easy 1 1 0:01.")


@pytest.mark.parametrize("rules", ["quick", "classic"])
def test_no_two_opponents_on_the_list_read_alike(launch, rules):
    game = launch(size=(420, 860), settings={"rules": rules})
    game.click("More opponents")
    assert len([name for name in game.controls if name.startswith(("Level: ", "Player: "))]) == 6
    assert len(set(game.words)) == len(game.words)


def test_house_rules_reach_the_next_game_and_can_be_reset(launch):
    game = launch()
    game.click("Settings")
    for name in (
        "King and ace are neighbours",
        "Rounds to win: 3",
        "Pause before a flip: 3 s",
    ):
        game.click(name)
    game.press("escape")
    assert game.says("with house rules")
    game.click("Play")
    chosen = {"wrap": False, "rounds_to_win": 3, "flip_pause_ms": 3_000}
    assert game.table.rules == Rules.preset("quick", **chosen)
    game.press("escape")
    game.click("Settings")
    game.click("Reset the house rules")
    game.press("escape", "escape", "n")
    assert game.table.rules == Rules.preset("quick")


@pytest.mark.parametrize("page", [None, "More opponents", "Settings", "How to play", "Records"])
def test_tab_reaches_every_widget_and_brings_it_into_view(launch, page):
    game = launch()
    if page:
        game.click(page)
    wanted = {name for name, control in game.controls.items() if control.takes_focus}
    reached = set()
    for _ in wanted:
        game.press("tab")
        control = game.controls[game.screen.controls.focus]
        assert not control.scrolls or game.screen.controls.scroll.viewport.contains(control.rect)
        reached.add(control.name)
    assert reached == wanted


def test_the_keyboard_alone_changes_a_setting_and_goes_back(launch):
    game = launch()
    while game.screen.controls.focus != "Settings":
        game.press("down")
    game.press("enter")
    assert isinstance(game.screen, SettingsScreen)
    while game.screen.controls.focus != "Tap style":
        game.press("down")
    game.press("right", "down", "space")
    assert (game.app.settings.tap_style, game.app.settings.highlights) == ("choose", False)
    game.send(key("tab", pygame.KMOD_SHIFT))
    assert game.screen.controls.focus == "Tap style"
    game.press("escape", "escape")
    assert isinstance(game.screen, MenuScreen)


def test_a_held_arrow_keeps_moving_a_slider_until_it_is_let_go(launch, monkeypatch):
    game, held = launch(), collections.defaultdict(bool, {pygame.K_RIGHT: True})
    game.click("More opponents")
    monkeypatch.setattr(pygame.key, "get_pressed", lambda: held)
    game.press("tab", "right")
    game.wait(600)
    held.clear()
    game.wait(600)
    assert game.app.opponent.reaction_ms == 1_500 - 4 * 50


def test_a_touch_switches_a_setting_once_though_it_also_comes_as_a_mouse_event(launch):
    game = launch()
    game.click("Settings", "touch")
    game.click("Highlights", "touch")
    assert game.app.settings.highlights is False


def test_a_finger_scrolls_a_page_without_pressing_what_it_began_on(launch):
    game = launch()
    game.click("Settings", "touch")
    start = game.controls["Sound"].rect.center
    game.drag(start, (start[0], start[1] - 150), "touch")
    assert game.controls["Sound"].rect.centery == pytest.approx(start[1] - 150, abs=2)
    assert game.app.settings.sound


def test_a_button_looks_different_at_rest_hovered_and_pressed_and_lets_a_press_slide_off(launch):
    game = launch()
    spot = game.controls["Play"].rect.move(20, 0).midleft
    colours = [tuple(game.picture.get_at(spot))]
    for phase in ("move", "down"):
        game.send(mouse(phase, spot))
        colours.append(tuple(game.picture.get_at(spot)))
    game.send(mouse("up", (5, 5)))
    assert len(set(colours)) == 3
    assert isinstance(game.screen, MenuScreen)


def test_quit_and_the_windows_close_button_end_the_program(launch):
    for end in (lambda game: game.click("Quit"), lambda game: game.send(pygame.Event(pygame.QUIT))):
        game = launch()
        end(game)
        assert game.app.screens == []


def test_the_menu_says_how_friends_and_phones_can_join(launch, monkeypatch):
    monkeypatch.setenv("SPEED_COMMAND", "speed")
    game = launch()
    game.click("Friends")
    assert game.says("run “speed serve --lan” in a terminal")
