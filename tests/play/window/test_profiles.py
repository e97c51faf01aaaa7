"""Several people at one computer, and deleting what they have played."""

import contextlib
import sqlite3

import pygame
import pytest

from speed_env import InputError, Reflexes
from speed_env.painter import font_files, fonts
from speed_env.painter.theme import TEXT
from speed_env.support.files import CHOSEN_PROFILE, data_folder
from speed_env.support.saved_reflexes import write_me
from speed_play.storage.database import FILE_NAME
from speed_play.storage.profiles import all_profiles
from tests import SAMPLES
from tests.agents.helpers import refusal, speed
from tests.play.window import decks
from tests.play.window.pressers import Honest, play_out


def add_profile(game, name):
    game.click("Profiles")
    game.click("New profile")
    game.type(name)
    game.press("enter")


def names():
    return [profile.name for profile in all_profiles()]


def finish_a_game(game):
    game.click("Play")
    play_out(game, [Honest(500, 0)], seed=1)
    game.settle()
    game.press("escape")


def test_each_profile_has_its_own_records_even_settings_and_me(launch):
    game = launch(settings={"four_colour": True, "window_width": 900})
    finish_a_game(game)
    learnt_ms = game.app.records.settings().even_quick_ms
    write_me(Reflexes(700), 12, 0)
    add_profile(game, "Ann =1+1")
    assert (game.app.records.games(), game.app.records.settings().even_quick_ms != learnt_ms) == ([], True)
    assert (game.app.settings.four_colour, launch().says("Ann =1+1")) == (False, True)
    assert game.app.records.settings().window_width == 900
    with pytest.raises(InputError, match="more games"):
        Reflexes.parse("me")
    assert "No games yet" in speed("stats").out
    assert "quick-easy" in speed("stats", "--profile", "profile 1").out
    assert "choose from Profile 1, Ann =1+1" in refusal("stats", "--profile", "Bob")
    game.click("Profiles")
    game.click("Profile: Profile 1")
    assert (len(game.app.records.games()), game.app.records.settings().even_quick_ms) == (1, learnt_ms)
    assert Reflexes.parse("me") == Reflexes(700)


def test_a_game_that_is_left_for_another_profile_stays_with_the_first(launch):
    game = launch(decks.ONE_EACH, rules="quick")
    first = game.app.records
    game.press("1", "escape")
    game.click("Profiles")
    game.click("Profiles")
    game.click("New profile")
    game.press("enter")
    assert (len(first.saved_games()), game.app.records.saved_games()) == (1, [])
    assert names() == ["Profile 1", "Profile 2"]


def test_typing_a_name_sets_off_no_shortcut_and_a_taken_name_is_refused(launch):
    game = launch()
    add_profile(game, " profile 1\0 ")
    assert game.says("There is a profile called Profile 1 already")
    game.press("m", "space", "backspace", "backspace")
    game.type("é" * 30)
    game.press("enter")
    assert (names(), game.app.settings.sound) == (["Profile 1", "profile " + "é" * 12], True)


@pytest.mark.parametrize("way", [("Records", "Show: Games", "Delete game 1"), ("Profiles", "Reset")])
def test_deleting_a_game_or_a_reset_asks_and_then_takes_back_all_that_it_taught(launch, way):
    game = launch(settings={"four_colour": True, "card_back": "blue"})
    finish_a_game(game)
    write_me(Reflexes(700), 12, 0)
    for name in way:
        game.click(name)
    game.press("enter")
    assert len(game.app.records.games()) == 1
    game.click(way[-1])
    game.click(way[-1].split()[0])
    game.close()
    after = launch().app
    assert (after.records.games(), after.records.saved_games(), after.coach.own_reflexes()) == ([], [], 10)
    assert (after.settings.even_quick_ms, after.settings.four_colour) == (1_200, True)
    assert after.prize("card_back").name == ("red" if "Reset" in way else "blue")


def test_any_profile_but_the_last_can_be_deleted_and_the_others_stay_whole(launch):
    game = launch()
    add_profile(game, "Ann")
    finish_a_game(game)
    for name in ("Profiles", "Profile: Profile 1", "Profiles", "Delete", "Delete"):
        game.click(name)
    assert "Delete" not in game.controls
    game.close()
    assert (names(), len(launch().app.records.games())) == (["Ann"], 1)


@pytest.mark.parametrize("text", ["", "7", "../..", "²", "9" * 999])
def test_a_damaged_choice_of_profile_opens_the_first(launch, text):
    (data_folder() / CHOSEN_PROFILE).write_text(text)
    assert launch().app.profile.folder == data_folder()


def rows_of(path, table, columns="*"):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return connection.execute(f"SELECT {columns} FROM {table}").fetchall()


def test_records_of_version_1_become_the_first_profile_whole(launch):
    path = data_folder() / FILE_NAME
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript((SAMPLES / "records-v1.sql").read_text())
    file, before = path.read_bytes(), {name: rows_of(path, name) for name in ("games", "replays", "settings")}
    assert ("hard" in speed("stats").out, path.read_bytes()) == (True, file)

    game = launch()
    game.press("m")
    for name, rows in before.items():
        assert set(rows) <= {row[: len(rows[0])] for row in rows_of(path, name)}
    assert (game.says("Profile 1"), game.says("New? Start here")) == (True, False)
    for name in ("Records", "Show: Games", "Game 3", "Back", "Delete game 3", "Delete"):
        game.click(name)
    assert (rows_of(path, "games", "id"), rows_of(path, "replays")) == ([(2,), (3,)], [])


@pytest.mark.parametrize("is_first", [False, True])
def test_a_profile_that_another_window_deleted_stays_deleted_and_gives_its_game_to_nobody(launch, is_first):
    one = launch(decks.SURE_WIN)
    add_profile(one, "Ann")
    if is_first:
        one.click("Profiles"), one.click("Profile: Profile 1")
    two = launch(decks.SURE_WIN, rules="quick")
    for name in ("Profiles", "Delete", "Delete", "Back"):
        one.click(name)
    add_profile(one, "Bo")
    two.run_out_the_stock()
    two.settle()
    assert two.says("deleted in another window")
    two.press("enter")
    assert (two.app.profile.name, len(two.app.screens)) == ("Bo", 1)
    two.close()
    assert names() == ["Ann" if is_first else "Profile 1", "Bo"]
    assert (one.app.records.games(), list(data_folder().rglob("me.json"))) == ([], [])


def test_two_windows_that_ask_for_a_new_profile_at_once_make_two(launch):
    windows = {"Ann": launch(), "Bob": launch()}
    for window in windows.values():
        window.click("Profiles"), window.click("New profile")
    for name, window in windows.items():
        window.type(name), window.press("enter")
    assert names()[-2:] == ["Ann", "Bob"]


def test_two_windows_agree_on_the_adaptive_opponents_speed(launch):
    one, two = launch(), launch()
    finish_a_game(one)
    two.click("Level: Adaptive"), two.click("Play")
    assert two.game.match.players[1].reflexes.reaction_ms == one.app.records.settings().even_quick_ms < 700


@pytest.mark.parametrize("name", ["さくら", "李明", "محمد", "민준"])
def test_a_name_in_another_script_is_drawn_in_a_font_that_has_it(launch, name):
    if not font_files.system_font(name):
        pytest.skip("it needs the Noto fonts")
    game = launch()
    add_profile(game, name)
    assert game.says(name)
    # Boxes would all look alike.
    letters = [fonts.lettering(char, 20, "Semibold", TEXT) for char in {*name, "\U0010fffd"}]
    assert len({pygame.image.tobytes(letter, "RGBA") for letter in letters}) == len(letters)
    if name == "محمد":  # Joined letters have other shapes.
        assert fonts.width_of(name, 40, "Semibold") != sum(
            fonts.width_of(char, 40, "Semibold") for char in name
        )


def test_a_character_that_no_font_has_is_refused_with_the_reason(launch, monkeypatch):
    monkeypatch.setattr(fonts, "system_font", lambda text: None)
    game = launch()
    game.click("Profiles"), game.click("Rename")
    game.type("Zoë"), game.type("さ")
    assert game.says("No font on this computer has that character. Zoë OK")
