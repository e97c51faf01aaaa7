"""The viewer, for replays and for matches between policies."""

import functools
import threading

import pygame
import pytest

from speed_agents import Bot, load
from speed_agents.driver.live import LiveMatch
from speed_env.painter.layout import lay_out
from speed_env.painter.scene import Mark
from speed_env.painter.theme import BLUE
from speed_env.replay import Replay
from speed_play import cli
from speed_play.window.app import App
from speed_play.window.footage import Footage
from speed_play.window.screens import viewer
from speed_play.window.screens.viewer import ViewerScreen
from tests import SAMPLES
from tests.play.window import decks
from tests.play.window.driver import key


@functools.cache
def finished_replay():
    match = LiveMatch([load("hard"), load("normal")], "classic", seed=1)
    while match.table.phase != "over":
        match.advance_to(match.now_ms + 60_000)
    return match.replay()


@pytest.fixture
def game(launch, tmp_path):
    game = launch()
    finished_replay().save(tmp_path / "game.json")
    game.drop(tmp_path / "game.json")
    return game


def test_the_viewer_says_when_a_card_that_was_thrown_ahead_lands(launch):
    game, replay = launch(), Replay.load(SAMPLES / "replay-v3.json")
    landing = next(each for each in replay.timeline().events if each.is_ahead and each.kind == "land")
    game.drop(SAMPLES / "replay-v3.json")
    game.wait(landing.at_ms - 100)
    assert not game.says("Thrown ahead, and it fits")
    game.wait(200)
    assert game.says("Thrown ahead, and it fits")


def test_a_replay_plays_with_both_hands_open(game, monkeypatch):
    layouts = []
    monkeypatch.setattr(viewer, "lay_out", lambda area: layouts.append(lay_out(area)) or layouts[-1])
    game.wait(1_000)
    table = finished_replay().timeline().table_at(1_000)
    assert game.says("0:01.0")
    assert all(
        game.shows_face(table.seats[s].hand[n], layouts[-1].hands[s][n]) for s in range(2) for n in range(5)
    )


@pytest.mark.parametrize(
    ("pause", "forward", "back"),
    [("space", "right", "left"), ("Play or pause", "Step forward", "Step back")],
    ids=["keys", "buttons"],
)
def test_it_pauses_and_steps_from_one_happening_to_the_next_and_back(game, pause, forward, back):
    use = game.press if pause == "space" else game.click
    times = sorted({event.at_ms for event in finished_replay().timeline().events if event.kind != "throw"})
    use(pause)
    stopped = game.screen.now_ms
    game.wait(1_000)
    assert game.screen.now_ms == stopped
    visited = []
    for control in [forward] * 4 + [back] * 2:
        use(control)
        visited.append(game.screen.now_ms)
    assert visited == [times[place] for place in (1, 2, 3, 4, 3, 2)]


def test_it_runs_in_slow_motion_and_faster(game):
    game.press("down", "down", "home")
    game.wait(1_000)
    assert (game.screen.now_ms, game.says("0.25×")) == (250, True)
    for _ in range(3):
        game.click("Faster")
    game.press("home")
    game.wait(1_000)
    assert game.screen.now_ms == 2_000


def test_the_timeline_scrubs_and_the_end_names_the_winner(game):
    line, end_ms = game.controls["Timeline"].rect, finished_replay().end_ms
    game.drag(line.midleft, line.center, "touch")
    assert game.screen.now_ms == pytest.approx(end_ms / 2, rel=0.01)
    game.press("end")
    game.wait(100)
    assert game.says("Match to Hard")
    game.press("space")
    assert (game.screen.now_ms, game.screen.is_playing) == (0, True)


def test_a_rounds_result_stays_up_for_a_moment(game):
    round_ms = next(
        event.at_ms for event in finished_replay().timeline().events if event.kind == "round_over"
    )
    game.app.open(ViewerScreen(game.app, Footage.of(finished_replay()), at_ms=round_ms - 50))
    game.press("space")
    game.wait(1_000)
    assert game.says("Round to Hard")
    game.wait(1_000)
    assert not game.says("Round to")


def test_it_opens_paused_at_a_moment_with_marked_cards_and_a_caption(game):
    marks = [Mark(0, 2, 1, "Missed")]
    game.app.open(ViewerScreen(game.app, Footage.of(finished_replay()), 3_000, marks, "You had the 7♥ here."))
    game.wait(500)
    assert game.says("0:03.0")
    assert game.says("You had the 7♥ here.")
    assert game.has_colour(BLUE, game.picture.get_rect())
    game.press("right")
    assert not game.says("Missed")


def test_your_own_game_can_be_watched_from_its_result(launch):
    game = launch(decks.SURE_WIN, rules="quick")
    game.run_out_the_stock()
    game.click("Watch")
    game.press("home", "right")
    assert game.says("You play A♣ on the left")
    game.press("escape")
    assert game.says("You win!")


def test_the_viewer_waits_for_a_slow_policy_and_says_so(launch):
    asked, stop = threading.Event(), threading.Event()

    class Sleeper(Bot):
        def choose(self, view):
            asked.set()
            stop.wait()

    match = LiveMatch([load(Sleeper), load("easy")], "classic", deck=decks.ONE_EACH, patience_s=None)
    game, footage = launch(), Footage.starting(match)
    filming = threading.Thread(target=footage.film, args=(match, stop))
    filming.start()
    asked.wait()
    game.app.open(ViewerScreen(game.app, footage))
    game.wait(3_000)
    stop.set()
    filming.join()
    match.close()
    assert game.says("Waiting for a player")
    assert game.screen.now_ms <= 1_500


def test_speed_watch_shows_the_same_match_as_its_text_form(monkeypatch, tmp_path):
    real_frame, words = App.frame, []

    def skip_to_the_end_and_close(app, elapsed_ms, events=()):
        is_complete = app.top.footage.is_complete
        real_frame(app, elapsed_ms, [key("end")])
        if is_complete:
            words.extend(text for text, _ in app.ui.words)
            real_frame(app, 0, [pygame.Event(pygame.QUIT)])

    monkeypatch.setattr(App, "frame", skip_to_the_end_and_close)
    for name, options in (("window", []), ("text", ["--text"])):
        assert (
            cli.main(["watch", "hard", "normal", "--seed", "1", "--save", str(tmp_path / name), *options])
            == 0
        )
    assert Replay.load(tmp_path / "window") == Replay.load(tmp_path / "text")
    assert "Match to Hard" in words
