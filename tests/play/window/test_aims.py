"""The guided game, the ladder, the daily deal, and playing a deal again."""

import dataclasses
import itertools
from pathlib import Path

import numpy as np
import pygame
import pytest
from PIL import Image

from speed_agents import evaluate, load
from speed_env import Replay, Rules
from speed_env.painter import cards
from speed_env.support.saved_reflexes import me_path
from speed_play.coach import daily
from speed_play.common import animals
from speed_play.storage.deals import daily_seed
from speed_play.storage.ladder import RUNGS, prize_for
from speed_play.storage.opponents import Opponent
from speed_play.storage.records import GameRecord
from speed_play.window.game_options import ladder_game
from speed_play.window.screens.viewer import ViewerScreen
from speed_play.window.table.flourishes import ANIMAL_WIDTH
from tests.agents.helpers import speed, write_bot
from tests.play.coach.people import long_tailed
from tests.play.window import decks
from tests.play.window.driver import key
from tests.play.window.pressers import Honest, play_out

SMALL = (480, 360)


@pytest.mark.parametrize("pace_ms", [800, 2_000])
def test_the_guided_game_tells_every_rule_in_under_a_minute_and_leaves_no_record(launch, pace_ms):
    game, said = launch(size=SMALL), set()
    assert game.says("New? Start here")
    game.click("Guided game")
    game.wait(8_000, 400)
    assert [seat.cards_left for seat in game.table.seats] == [20, 20]
    assert game.says("tap it, or press")
    while not game.table_screen.result:
        game.wait_until(lambda: said.update(game.words) or game.table.seats[0].moves, 400)
        game.wait(pace_ms, 400)
        said.update(game.words)
        game.press(*(str(move.slot + 1) for move in game.table.seats[0].moves[:1]))
    for rule in ("up or down", "refills", "flip", "King and ace", "No turns", "Shed every"):
        assert rule in " ".join(said)
    assert (game.table.winner, game.table.now_ms - 8_000 < 60_000) == (0, True)
    game.press("enter")
    assert (game.says("Sloth"), game.app.records.saved_games()) == (True, [])


def test_the_guided_game_can_be_skipped_and_options_go_straight_to_the_table(launch):
    assert launch(rules="quick").table_screen.options.kind == "free"
    game = launch()
    game.click("Guided game")
    game.click("Skip")
    assert game.says("Easy")
    assert not launch().says("New? Start here")


def test_a_win_takes_a_rung_and_names_the_next_while_the_rest_stay_shut(launch):
    game = launch(decks.SURE_WIN, settings={"wrap": False})
    game.click("Ladder")
    for name in ("Tortoise", "Play", "blue cards"):
        game.click(name)
    assert (game.says("1. Sloth"), game.app.prize("card_back").name) == (True, "red")
    game.click("Play")
    assert "Level" not in game.controls
    game.run_out_the_stock()
    assert game.says(RUNGS[0].excuse)
    assert game.says("Rung 1 of 12 is yours. You win the blue cards. Next: Tortoise")
    game.press("enter")
    game.wait(400)
    assert game.says("Tortoise")
    slot = game.layout.hands[1][4]
    assert game.shows(cards.back(slot.width, prize_for(1).colours[0]), slot)
    again = launch()
    again.click("Ladder")
    assert again.says("1 of 12 beaten 2. Tortoise As steady as a clock Play Tortoise")
    again.click("red cards")
    assert again.app.prize("card_back").name == "red"
    assert again.app.opponent.source == "easy"
    assert "Ladder: 1 of 12" in speed("stats").out


def test_the_top_of_the_ladder_has_no_next(launch):
    game = launch(decks.SURE_WIN)
    game.app.records.add(GameRecord("2026-01-01", "classic", RUNGS[-2].spelling, "won", 1, 1, True))
    game.click("Ladder")
    game.click("Play")
    game.run_out_the_stock()
    assert game.says("The top of the ladder! You win the gold cards. Play again")


def test_each_rung_is_an_even_match_for_a_person_one_fifth_quicker_than_the_last():
    rules = Rules.preset("quick", hold_limit_ms=10_000)
    for number, rung in enumerate(RUNGS):
        person = load("normal").at(long_tailed(round(2_385 * 0.8025**number)))
        assert 0.44 < evaluate(person, rung.player(), games=1_000, rules=rules, seed=1).win_rate < 0.56, rung


def test_a_days_deal_never_changes():
    assert daily_seed("2026-12-25") == 277177100975810


def test_only_the_first_try_at_the_daily_deal_counts_and_it_gives_a_line_to_share(launch, monkeypatch):
    copied, deals = [], []
    monkeypatch.setattr(pygame.scrap, "put_text", copied.append)
    game = launch(size=SMALL, settings={"rules": "classic", "wrap": False})
    for day, answer in (("2026-12-31", "Play"), ("2026-12-31", "Practise"), ("2027-01-01", "Play")):
        monkeypatch.setattr(daily, "today", lambda day=day: day)
        game.click("Daily deal")
        game.click(answer)
        deals.append(game.table.seats[0].hand)
        play_out(game, [Honest(400, 0)], seed=1)
        game.wait(400)
        if answer == "Play":
            game.click("Copy the result")
        last_words = " ".join(game.words)
        game.press("escape")
    assert deals[0] == deals[1] != deals[2]
    first, second, third = game.app.records.games()
    assert (first.daily, first.is_standard, first.rules, first.opponent) == (
        "2026-12-31",
        1,
        "quick",
        "quick-normal",
    )
    assert (second.daily, second.practice, third.daily) == (None, "repeat", "2027-01-01")
    assert "2 days in a row" in last_words
    time = f"0:{first.time_ms // 100 / 10:04.1f}"
    assert copied[0] == f"Speed daily deal 2026-12-31: won by {first.margin} cards in {time}, accuracy 100%"


def test_a_daily_deal_that_was_seen_and_left_is_used_up_even_in_another_window(launch):
    game, other = launch(), launch()
    game.click("Daily deal")
    game.click("Play")
    other.click("Daily deal")
    assert other.says("You have had your try")


def test_the_same_deal_again_is_practice(launch):
    game = launch(rules="quick", size=SMALL)
    hand = game.table.seats[0].hand
    game.play_round()
    game.wait(400)
    game.click("Same deal")
    assert (game.table.seats[0].hand, game.says("Practice")) == (hand, True)
    game.play_round()
    assert [record.practice for record in game.app.records.games()] == ["", "repeat"]
    game.press("enter")
    assert (game.table.seats[0].hand != hand, game.game.practice) == (True, "")


def open_a_costly_moment(game):
    play_out(game, [Honest(1_500, 0)], seed=2)
    game.send()
    game.press("r")
    place = len(game.screen.side.analysis.slips) - 1
    review, slip = game.screen.review, game.screen.side.analysis.slips[place]
    game.click("Figures")
    game.click(f"Moment {place + 1}")
    return review.replay, slip.at_ms


@pytest.mark.parametrize(
    ("opponent", "rules"),
    [("even", "quick"), ("hard@600ms,lag=200", "classic"), ("champion-2@700ms", "quick")],
)
def test_playing_on_from_a_costly_moment_starts_paused_on_that_very_table(launch, opponent, rules):
    game = launch(opponent=opponent, rules=rules)
    replay, at_ms = open_a_costly_moment(game)
    game.click("Play on from here")
    then = replay.timeline().table_at(at_ms)
    assert game.table_screen.is_paused
    assert (game.table.now_ms, game.table.tops) == (at_ms, then.tops)
    assert [seat.hand for seat in game.table.seats] == [seat.hand for seat in then.seats]
    game.press("p")
    play_out(game, [Honest(300, 0)], seed=3)
    saved = game.app.records.saved_games()[-1]
    again = Replay.from_json(game.app.records.replay_of(saved))
    before = tuple(throw for throw in replay.throws if throw.chosen_ms < at_ms)
    assert again.throws[: len(before)] == before
    assert (again.players, saved.practice) == (replay.players, "repeat")


def test_playing_on_never_runs_a_program_unasked(launch):
    game = launch(opponent=str(write_bot(Path("mine.py"), "return view.moves[0]")), rules="quick")
    open_a_costly_moment(game)
    game.app.guests.clear()
    game.click("Play on from here")
    assert game.says("is not run unasked")
    assert isinstance(game.screen, ViewerScreen)


def test_a_replay_and_a_gif_are_saved_from_the_result_and_the_review_and_overwrite_nothing(launch):
    game = launch(decks.SURE_WIN, rules="quick")
    game.run_out_the_stock()
    for answer in ("Replay", "Replay", "GIF"):
        game.click("Save")
        game.click(answer)
        game.press(*"r" * (game.screen is game.table_screen))
    assert [Replay.load(path).winner for path in Path("Downloads").glob("*.json")] == [0, 0]
    (gif,) = Path("Downloads").glob("*.gif")
    with Image.open(gif) as picture:
        assert picture.n_frames > 2
    assert f"Saved as {gif.resolve()}" in game.app.notices.waiting


def test_a_game_that_cannot_be_saved_says_why(launch):
    Path("Downloads").touch()
    game = launch(decks.SURE_WIN, rules="quick")
    game.run_out_the_stock()
    game.click("Save")
    game.click("Replay")
    assert game.says("The game was not saved")


def test_a_deal_that_was_never_shown_does_not_use_up_the_daily_try(launch):
    game, seed = launch(), daily_seed(daily.today())
    game.click("Daily deal")
    game.frame(key("enter"), key("escape"))
    game.settle()
    assert not game.app.records.has_seen(seed)
    game.click("Resume")
    assert (game.app.records.has_seen(seed), game.game.practice) == (True, "")


def test_a_seed_counts_once_even_if_its_game_was_left_or_deleted(launch):
    first = launch(rules="quick", seed=7, size=SMALL)
    first.play_round()
    first.settle()
    learnt = me_path().read_text()
    second = launch(rules="classic", seed=7, size=SMALL)
    assert second.says("Practice")
    play_out(second, [Honest(300, 0)], seed=1)
    second.settle()
    assert ([each.practice for each in second.app.records.games()], me_path().read_text()) == (
        ["", "repeat"],
        learnt,
    )
    second.app.delete_game(None)
    left = launch(rules="quick", size=SMALL).game.match.seed
    assert [launch(seed=seed).game.practice for seed in (7, left, 8)] == ["repeat", "repeat", ""]


def test_bots_are_watched_from_the_menu_and_their_deal_is_then_seen(launch):
    game = launch(size=SMALL)
    for name in ("Watch", "Bottom: Expert", "Watch"):
        game.click(name)
    game.screen.filming.result(60)
    game.press("end")
    assert game.screen.footage.names == ("Expert", "Champion 2")
    assert game.says("Round to") or game.says("A draw")
    assert launch(seed=game.screen.footage.seed).game.practice == "repeat"


def test_the_guide_says_that_nobody_can_play_only_while_that_is_so(launch):
    game, phases = launch(size=SMALL), set()
    game.click("Guided game")
    while not game.says("Nobody could play"):
        game.press(*(str(move.slot + 1) for move in game.table.seats[0].moves[:1]))
        game.wait(300)
        phases |= {game.table.phase} if game.says("Nobody can play") else set()
    assert phases == {"pause"}


def test_an_animal_cries_out_and_its_face_follows_the_game(launch):
    game = launch(decks.SURE_LOSS)
    game.app.start(
        dataclasses.replace(
            ladder_game("quick", RUNGS[1]), opponent=Opponent(RUNGS[1].spelling, loaded=load(decks.Runner))
        )
    )
    game.settle()

    def shown_moods():
        side, plate = round(game.layout.card_width * ANIMAL_WIDTH), game.layout.plates[1]
        rect = pygame.Rect(0, 0, side, side).move_to(
            center=(plate.centerx, round(plate.centery + side * 0.78))
        )
        middle = pygame.Rect(0, 0, side, side).inflate(-side // 3, -side // 3)
        faces = {mood: animals.face("Tortoise", mood, side).subsurface(middle) for mood in animals.MOODS}
        return [mood for mood, face in faces.items() if game.shows(face, middle.move(rect.topleft))]

    assert shown_moods() == ["calm"]
    while not game.says(RUNGS[1].cry):
        game.send()
    assert shown_moods() == ["pleased"]
    while not game.table_screen.result:
        game.wait(100)
    assert game.says(RUNGS[1].boast)


def test_no_two_neighbours_on_the_ladder_have_the_same_rhythm():
    def rhythm(rung):
        own = rung.reflexes
        return np.array([np.log2((own.chain_ms or own.reaction_ms) / own.reaction_ms), own.jitter])

    assert min(np.abs(rhythm(a) - rhythm(b)).max() for a, b in itertools.pairwise(RUNGS)) >= 0.8
