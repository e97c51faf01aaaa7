import itertools
import random
import re
import sqlite3
import statistics
import threading
from contextlib import closing

import pytest

from speed_agents import load
from speed_agents.policy import PolicyBot
from speed_env import Reflexes, Replay
from speed_env.support.clock_text import seconds_text
from speed_env.support.files import data_folder
from speed_env.support.saved_reflexes import me_path, write_me
from speed_play.coach import coach
from speed_play.coach.fit import fit_reflexes
from speed_play.coach.review import KINDS_OF_PLAY, review_of
from speed_play.storage.database import FILE_NAME
from speed_play.storage.records import Records, standings
from speed_play.storage.saved_games import chances_of
from speed_play.window.screens.review import ReviewScreen
from speed_play.window.screens.viewer import ViewerScreen
from tests import SAMPLES
from tests.play.coach import trials
from tests.play.coach.people import Person, long_tailed, play
from tests.play.window.driver import SIZES, Driver, key
from tests.play.window.test_every_screen import random_events

PERSON = Person(long_tailed(900), "right pile")


@pytest.fixture
def launch(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    drivers = []

    def start(*args, **options):
        while drivers:
            drivers.pop().close()
        drivers.append(Driver(*args, **options))
        return drivers[0]

    yield start
    while drivers:
        drivers.pop().close()


@pytest.fixture(scope="module")
def history():
    # Not run 0: its game 1 is the very one that `finished` plays, and may even end in the same second.
    return trials.saved_games(PERSON, "normal", 20, run=1)


def store(games):
    saved = Records(data_folder(), pytest.fail)
    for game in games:
        saved.add(*game)


def finish(driver, person=PERSON):
    play(person, driver.game, 1)
    driver.settle()
    driver.wait(400)
    return driver


def finished(launch, size=(800, 600), opponent="quick-normal", **options):
    return finish(launch(size, opponent=opponent, **{"rules": "quick", "seed": 1, **options}))


def test_the_review_leads_with_the_advice_and_one_moment_and_has_the_figures_a_press_away(launch, history):
    store(history)
    driver = finished(launch, (420, 860))
    driver.press("r")
    side = driver.screen.side
    assert driver.says("Watch Save All the figures You take")
    assert driver.says("as long on the right pile as on the left")
    longest = max((slip for slip in side.analysis.slips if slip.kind != "lost"), key=lambda slip: slip.ms)
    assert re.findall(r"[\d.]+ s\b", " ".join(driver.words)) == [seconds_text(longest.ms)]
    driver.click("Figures")
    assert {"Cards left", *KINDS_OF_PLAY, seconds_text(side.analysis.median_ms())} <= set(driver.words)
    assert driver.app.records.games()[-1].reaction_ms == side.analysis.median_ms()
    assert driver.says("in 21 games")
    driver.click("Figures"), driver.click("Try it again")
    assert (driver.table.now_ms, driver.game.practice) == (longest.at_ms, "repeat")


def test_with_no_weak_spot_to_name_the_review_compares_the_game_with_ones_usual_speed(launch, history):
    store(history[:2])
    driver = finish(launch(opponent="quick-normal", rules="quick", seed=1), Person(long_tailed(400)))
    driver.press("r")
    usual = seconds_text(round(sum(game.record.reaction_ms for game in history[:2]) / 2))
    assert driver.says(f"a card, quicker than your usual {usual}")


@pytest.mark.parametrize("by", ["mouse", "touch", "keyboard", "chart"])
def test_a_costly_moment_opens_in_the_viewer_with_the_card_and_the_champions_choice(launch, by):
    driver = finished(launch)
    driver.click("Review", "touch" if by == "touch" else "mouse")
    review = driver.screen
    driver.click("Figures")
    if by == "keyboard":
        driver.press("down", "down", "down", "down", "enter")
    else:
        driver.click("Chart: 1" if by == "chart" else "Moment 1", "touch" if by == "touch" else "mouse")
    assert isinstance(driver.screen, ViewerScreen)
    assert (driver.screen.now_ms, driver.screen.is_playing) == (review.side.analysis.slips[0].at_ms, False)
    assert {"Missed", "Late", "Slow"} & set(driver.words)
    driver.press("escape")
    assert driver.screen is review


def test_each_marked_card_and_each_choice_of_the_champion_fits_at_its_moment(launch):
    driver = finished(launch, opponent="hard", rules="classic")
    driver.press("r")
    side, timeline = driver.screen.side, driver.screen.review.replay.timeline()
    assert len(side.analysis.slips) > 5
    assert any(side.better_moves)
    for slip, choice in zip(side.analysis.slips, side.better_moves, strict=True):
        seat = timeline.table_at(slip.at_ms).seats[0]
        assert seat.hand[slip.move.slot] == slip.card
        assert slip.move in seat.moves
        assert choice in {*seat.moves, None} - {slip.move}


def test_the_coach_asks_champion_2_at_the_persons_own_speed(launch, monkeypatch):
    asked, choose = [], PolicyBot.choose
    driver = finished(launch)
    monkeypatch.setattr(PolicyBot, "choose", lambda bot, view: asked.append(view) or choose(bot, view))
    driver.press("r")
    side, champion = driver.screen.side, load("champion-2").bot()
    pairs = zip(asked, side.analysis.slips, side.better_moves, strict=True)
    assert {choose(champion, view) in (better or slip.move, None) for view, slip, better in pairs} == {True}
    assert {view.reflexes for view in asked} == {fit_reflexes(side.analysis.chances)}


@pytest.mark.parametrize("aid", [("h",), ("p", "p"), ("f1", "escape")])
def test_plays_after_a_hint_a_pause_or_the_help_are_not_timed(launch, aid):
    driver = launch((420, 860), opponent="hard@4000ms,jitter=0", rules="quick", seed=1)
    while driver.table_screen.result is None:
        if moves := driver.table.seats[0].moves:
            driver.press(*aid)
            driver.frame(key("12345"[moves[0].slot]))
        else:
            driver.frame(ms=400)
    assert driver.table.seats[0].cards_left < 10
    assert driver.app.records.games()[-1].reaction_ms is None


def test_two_people_each_have_a_review_and_leave_the_statistics_alone(launch):
    driver = launch(two_players=True, rules="quick", seed=3)
    driver.play_round((0, 1), frame_ms=400)
    driver.press("r")
    first = driver.screen.side
    driver.click("Player: Player 2"), driver.click("Figures"), driver.press("pagedown")
    assert driver.says("only games against the computer add up")
    assert [first, driver.screen.side] == driver.screen.review.sides
    assert driver.screen.side.analysis.plays != first.analysis.plays
    assert (driver.app.records.games(), me_path().exists()) == ([], False)


def test_a_game_left_unfinished_is_kept_once_a_card_has_been_played(launch):
    driver = launch(opponent="easy", rules="quick", seed=1)
    driver.wait_until(lambda: driver.table.seats[0].moves)
    driver.press("12345"[driver.table.seats[0].moves[0].slot], "n", "right", "enter", "n")
    (saved,) = driver.app.records.saved_games()
    assert (saved.result, Replay.from_json(driver.app.records.replay_of(saved)).ending) == (
        "unfinished",
        "unfinished",
    )
    assert driver.app.records.games() == []


def test_every_replay_is_kept(history):
    stored, (record, saved) = Records(data_folder(), pytest.fail), history[0]
    stored.add(record, saved)
    with closing(sqlite3.connect(data_folder() / FILE_NAME)) as connection, connection:
        columns = "played_at, rules, result, replay, aided_ms, chances"
        for _ in range(10):
            connection.execute(f"INSERT INTO replays ({columns}) SELECT {columns} FROM replays")
    stored.add(*history[1])
    assert (len(stored.saved_games()), stored.replay_of(stored.saved_games()[0])) == (1_025, saved.replay)


def test_an_old_game_is_reviewed_from_the_records_with_the_advice_of_its_day(launch, history):
    store(history)
    driver = launch()
    driver.click("Records")
    driver.press("tab", "right")
    assert driver.says(f"you win {sum(game.record.result == 'won' for game in history[-10:]) / 10:.0%}")
    assert driver.says(
        f"You take {seconds_text(statistics.median(g.record.reaction_ms for g in history[-10:]))}"
    )
    driver.press("right", "up", "up", "up", "enter")
    assert driver.screen.review.replay.to_json() == history[0].saved.replay
    assert "too few plays" in driver.screen.side.advice.sentence


@pytest.mark.parametrize("column", ["replay", "aided_ms", "chances"])
def test_a_damaged_kept_game_costs_at_most_its_own_review(launch, history, column):
    store(history)
    with closing(sqlite3.connect(data_folder() / FILE_NAME)) as connection, connection:
        connection.execute(f"UPDATE replays SET {column} = '[[1, 2' WHERE id = 20")
    driver = finished(launch)
    assert Reflexes.parse("me").reaction_ms > 900
    driver.press("escape")
    for name in ("Records", "Show: Games", "Game 2"):
        driver.click(name)
    assert isinstance(driver.screen, ReviewScreen) == (column == "chances")
    assert driver.says("cannot be reviewed") == (column != "chances")


def test_with_no_disk_the_review_opens_and_even_match_still_moves(launch, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SPEED_DATA_DIR", str(tmp_path / "file" / "data"))
    driver = finish(launch(opponent="even", rules="quick", seed=1), Person(long_tailed(500)))
    driver.press("r")
    assert driver.screen.side.analysis.plays
    assert driver.app.records.settings().even_quick_ms < 700
    assert len(driver.app.notices.waiting) == 1


def test_even_match_changes_its_speed_only_between_games(launch):
    driver = launch(settings={"rules": "classic"})
    driver.click("Level: Adaptive")
    driver.click("Play")
    assert {"Adaptive", "your speed"} <= set(driver.words)
    finish(driver, Person(long_tailed(500)))
    replay = driver.game.match.replay()
    assert replay.players[1].reflexes == Reflexes(1_200, jitter=0.5)
    assert all(600 <= throw.lands_ms - throw.chosen_ms <= 1_800 for throw in replay.throws if throw.seat)
    driver.press("enter")
    speed = driver.game.match.players[1].reflexes.reaction_ms
    assert speed < 600
    driver = launch()
    driver.click("Play")
    assert driver.game.match.players[1].reflexes.reaction_ms == speed


def test_even_match_plays_as_a_scripted_bot_which_sees_no_hidden_card():
    level = trials.even_level(700).player("quick")
    assert (level.policy, level.reflexes) == (load("normal").policy, Reflexes(700, jitter=0.5))


def test_the_window_lives_while_the_coach_thinks_and_the_next_game_waits_for_it(launch, monkeypatch):
    may_go_on, learn = threading.Event(), coach.next_speeds
    monkeypatch.setattr(coach, "next_speeds", lambda *args: may_go_on.wait(30) and learn(*args))
    driver = launch(opponent="even", rules="quick", seed=1)
    play(Person(long_tailed(500)), driver.game, 1)
    driver.frame()
    assert driver.says("Play again")
    driver.frame(key("n"))
    assert driver.game is None
    may_go_on.set()
    driver.settle()
    assert driver.game.match.players[1].reflexes.reaction_ms < 700


def test_quitting_at_the_result_still_saves_what_was_learnt(launch):
    driver = launch(opponent="even", rules="quick", seed=1)
    play(Person(long_tailed(500)), driver.game, 1)
    driver.frame()
    assert launch().app.settings.even_quick_ms < 700
    assert me_path().exists()


def test_a_slow_even_match_plays_under_a_short_hold_limit(launch):
    launch(settings={"even_quick_ms": 4_000})
    assert (
        launch(opponent="even", house_rules={"hold_limit_ms": 3_000})
        .game.match.players[1]
        .reflexes.reaction_ms
        == 4_000
    )


def test_the_champion_at_my_speed_is_recorded_by_its_numbers(launch):
    mine = Reflexes(793, 563, 0.291, "lognormal")
    write_me(mine, 24, 0)
    driver = finished(launch, opponent="champion@me")
    assert driver.app.records.games()[0].opponent == f"champion@{mine}"
    assert "@me" not in driver.game.replay().to_json()


def test_an_opponent_at_my_speed_keeps_up_with_me_and_has_one_row_in_the_records(launch, history):
    driver = launch()
    for name in ("More opponents", "Player: champion-2", "Speed: Your speed"):
        driver.click(name)
    assert driver.says("takes about 10 more games")
    write_me(Reflexes(2_000), 24, 0)
    driver.click("Speed: Your speed")
    store(history)
    driver, speeds = launch(), []
    assert driver.says("Champion 2 at your speed")
    for reaction_ms in (250, 600):
        speeds.append(Reflexes.parse("me"))
        driver.click("Play")
        assert driver.game.match.players[1].reflexes == speeds[-1]
        finish(driver, Person(long_tailed(reaction_ms))).press("escape")
    assert speeds[0] != speeds[1]
    rows = standings(driver.app.records.games()[-2:])
    assert [(contest.opponent, row.played) for contest, row in rows.items()] == [("champion-2@me", 2)]


@pytest.mark.parametrize("size", SIZES)
def test_no_words_overlap_or_are_cut_short(launch, history, size):
    def check():
        for (first, here), (second, there) in itertools.combinations(driver.app.ui.words, 2):
            assert not here.colliderect(there), (first, second)
        assert [text for text in driver.words if text.endswith("…")] == []

    store(history[:8])
    driver = finished(launch, size, "even", rules="classic")
    driver.press("r"), check()
    driver.click("Figures"), check()
    driver.press("end"), check()
    driver.press("escape", "escape")
    for name in ("Records", "Show: Progress", "Show: Games"):
        driver.click(name)
        check()


def test_a_monkey_among_reviews_and_costly_moments_breaks_nothing(launch, history):
    store(history)
    driver, rng, visited = launch((420, 860)), random.Random(1), set()
    driver.click("Records")
    records_screen = driver.screen
    for frame in range(200):
        if frame % 25 == 0:
            driver.app.close(records_screen)
            driver.app.open(records_screen)
            driver.resize((rng.randint(360, 1_000), rng.randint(360, 900)))
            driver.click("Show: Games")
            driver.click(f"Game {rng.randint(1, 8)}")
        if driver.screen is not driver.app.screens[0]:
            driver.send(*random_events(rng, driver))
            visited.add(type(driver.screen))
    assert visited >= {ReviewScreen, ViewerScreen}
    assert not any("cannot be reviewed" in notice for notice in driver.app.notices.waiting)


def test_the_kept_game_in_the_sample_of_version_1_is_reviewed_and_pooled():
    with closing(sqlite3.connect(data_folder() / FILE_NAME)) as connection:
        connection.executescript((SAMPLES / "records-v1.sql").read_text())
    (game,) = (stored := Records(data_folder(), pytest.fail)).saved_games()
    (side,) = review_of(game._replace(replay=stored.replay_of(game)), []).sides
    assert side.analysis.median_ms() == game.reaction_ms
    assert chances_of([game]) == [side.analysis.chances]


def test_the_progress_and_games_tabs_say_what_to_do_when_there_are_no_games(launch):
    driver = launch()
    driver.click("Records")
    for tab in ("Show: Progress", "Show: Games"):
        driver.click(tab)
        assert driver.says("No games yet")
