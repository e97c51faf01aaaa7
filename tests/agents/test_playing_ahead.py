"""Opting in, for each kind of player and on each path."""

import csv
import json
import random
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

from speed_agents import Bot, Move, evaluate, from_function, load, rollouts
from speed_agents.driver.live import LiveMatch
from speed_agents.hosting import load_hosted
from speed_agents.policies.rollouts import Plan, roll_out
from speed_agents.policies.search import SearchAhead
from speed_env import Game, InputError, Reflexes, Replay, Rules
from speed_env.game import sampled_world
from tests import ROOT, games
from tests.agents.helpers import refusal, speed, tournament, write_bot

RULES = Rules(1, play_ahead=True)
RULE = ("--house-rules", "play_ahead=true")
EXAMPLE = ROOT / "examples" / "ahead_bot.py"
PROGRAM = """
import json, sys
for line in sys.stdin:
    view = json.loads(line)["view"]
    piles = sorted((0, 1), key=view["changed_ago_ms"].__getitem__)
    ahead = [[view["hand"].index(view["piles"][p]), p] for p in piles if view["piles"][p] in view["hand"]]
    moves = sorted(view["moves"], key=lambda move: piles.index(move[1])) or ahead or [None]
    print(json.dumps(moves[0]), flush=True)
"""


def program(more="plays_ahead = true"):
    """It plays as the example does."""
    Path("program").mkdir(exist_ok=True)
    Path("program/bot.py").write_text(PROGRAM)
    Path("program/bot.toml").write_text(f"command = {json.dumps([sys.executable, 'bot.py'])}\n{more}")
    return "program"


class First(Bot):
    def choose(self, view):
        assert not view.plays_ahead
        return view.moves[0]


def test_players_that_do_not_opt_in_play_as_without_the_rule():
    for player in (First, "champion-2", "expert"):
        with_it, without = (evaluate(player, rules=each, games=200, seed=1) for each in (RULES, Rules(1)))
        assert (with_it.wins, with_it.interval) == (without.wins, without.interval)


def test_a_class_a_hosted_file_and_a_program_opt_in_alike():
    players = (runpy.run_path(str(EXAMPLE))["AheadBot"], EXAMPLE, load_hosted(EXAMPLE), program())
    results = [evaluate(player, rules=RULES, games=100, seed=1) for player in players]
    assert len({(each.wins, each.interval, each.plays_ahead) for each in results}) == 1
    assert results[0].wins > evaluate(program(""), rules=RULES, games=100, seed=1).wins


def test_a_function_opts_in_through_its_encoding():
    offered = []

    def first(observations, masks):
        offered.append(masks[:, 1:].sum(axis=1).mean())
        return games.lowest_play(masks)

    for rules, is_offered_more in ((RULES, True), (Rules(1), False)):
        offered.clear()
        evaluate(from_function(first, "ahead"), rules=rules, games=20, seed=1)
        assert (np.mean(offered) > 5) == is_offered_more


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"plays_ahead": "yes"}, "must be true or false"),
        ({"play_ahead": True}, "a bot sets plays_ahead"),
        ({"__init__": lambda self: setattr(self, "plays_ahead", True)}, "in the class"),
    ],
)
def test_a_bot_that_opts_in_wrongly_is_refused(members, message):
    with pytest.raises(InputError, match=message):
        evaluate(type("Mine", (First,), members), rules=RULES, games=2)


@pytest.mark.parametrize(
    ("line", "message"),
    [('plays_ahead = "true"', "true or false"), ("play_ahead = true", "mean 'plays_ahead'")],
)
def test_a_program_that_opts_in_wrongly_is_refused(line, message):
    with pytest.raises(InputError, match=message):
        load(program(line))


def test_a_tournament_counts_throws_ahead_apart_from_misplays():
    blind = write_bot(Path("blind.py"), "return self.rng.choice([Move(4, 0), *view.moves])")
    results = tournament(EXAMPLE, program(), blind, "hard", *RULE, "--games", 20, "--seed", 1, "--out", "out")
    players = {Path(each["name"]).name: each for each in results["players"]}
    for name in ("ahead_bot.py", "program"):
        assert min(players[name]["landed_ahead"], players[name]["missed_ahead"]) > 20
        assert players[name]["misplays"] == 0
    assert players["blind.py"]["misplays"] > players["blind.py"]["landed_ahead"] > 0
    assert players["blind.py"]["missed_ahead"] == players["hard"]["landed_ahead"] == 0
    with Path("out/players.csv").open() as file:
        assert {row["name"]: int(row["missed_ahead"]) for row in csv.DictReader(file)} == {
            each["name"]: each["missed_ahead"] for each in results["players"]
        }
    assert "landed ahead" in Path("out/report.html").read_text("utf-8")
    assert tournament(EXAMPLE, program(), blind, "hard", "--out", "out")["players"] == results["players"]
    assert "play_ahead" in refusal("tournament", "--out", "out", "--house-rules", "play_ahead=false")


def test_the_check_lets_only_a_bot_that_opted_in_throw_ahead():
    ran = speed("check", EXAMPLE, *RULE, "--games", 4, "--seed", 1)
    assert (ran.status, "cards ahead, and" in ran.out) == (0, True)
    assert "that rule is off" in speed("check", EXAMPLE, "--games", 4).out
    ran = speed("check", write_bot(Path("blind.py"), "return Move(0, 0)"), *RULE, "--games", 2)
    assert (ran.status, "opt in with plays_ahead" in ran.out) == (1, True)


def test_a_watched_match_shows_throws_ahead_and_its_replay_says_who_played_ahead():
    ran = speed("watch", EXAMPLE, "hard", *RULE, "--seed", 3, "--text", "--save", "g.json")
    assert ", thrown ahead (" in ran.out
    replay, bot = Replay.load("g.json"), load(EXAMPLE).bot()
    assert [player.plays_ahead for player in replay.players] == [bot.plays_ahead, False] == [True, False]
    assert all(bot.choose(view) == move for view, move in replay.decisions(0))


def test_a_persons_card_must_still_fit_when_it_is_played():
    quick = load("hard").at(Reflexes(100, jitter=0))
    match = LiveMatch([None, quick], Rules.preset("quick", play_ahead=True), 1, games.AHEAD)
    match.advance_to(90)
    match.play_late(0, Move(0, 0), match.snapshot(), 90, 150)
    kinds = [(event.kind, event.seat) for event in match.advance_to(150)]
    assert ("land", 1) in kinds
    assert ("misplay", 0) in kinds


def test_a_bot_that_does_not_play_ahead_waits_when_a_game_asks_it_with_nothing_that_fits():
    view = Game(Rules.preset("quick", play_ahead=True), deck=games.AHEAD).view(0)
    assert from_function(lambda observations, masks: np.ones(len(masks), int)).bot().choose(view) is None


def test_rollouts_weigh_any_moves_and_find_the_throw_ahead():
    view = Game(Rules.preset("quick", play_ahead=True), ["300ms", "250ms"], deck=games.AHEAD).view(0)
    same_rank, far_off = Move(0, 0), Move(2, 0)
    options = {"strategy": "expert-2", "opponent": "hard", "horizon": 4, "catch_up": True}
    leads = rollouts(view, 2_000, random.Random(1), moves=[same_rank, far_off, None], **options)
    assert leads[same_rank] > leads[None] > leads[far_off]
    with pytest.raises(InputError, match="moves holds"):
        rollouts(view, 1, random.Random(1), moves=[(7, 7)])


def test_the_judging_commands_say_whether_the_rule_was_on():
    for command in ("compare", "handicap", "tournament"):
        arguments = (command, "expert-2", "hard", "--games", 100, "--workers", 1, "--seed", 1)
        off, on = speed(*arguments), speed(*arguments, *RULE)
        assert "expert-2 could play ahead, but the rule play_ahead is off" in off.out + off.err
        assert "rules with playing ahead" in on.out
        assert "could play" not in on.out + on.err


def test_they_also_say_so_of_a_python_bot():
    for command in ("tournament", "compare"):
        ran = speed(command, EXAMPLE, "hard", "--games", 2, "--workers", 1)
        assert "ahead_bot.py could play ahead, but the rule play_ahead is off" in ran.out + ran.err


def test_the_search_ends_under_any_lag_and_pause(monkeypatch):
    monkeypatch.setattr(SearchAhead, "worlds", 2)
    rng, long_lags = random.Random(1), 0
    for seed in range(25):
        rules, (own, other), tick_ms = games.random_setting(rng, lags=True, play_ahead=seed % 4 > 0)
        players = load("search-2", reflexes=own), load("hard", reflexes=other)
        assert (
            evaluate(*players, rules=rules, rounds_to_win=1, tick_ms=tick_ms, games=2, seed=seed).games == 2
        )
        long_lags += own.lag_ms > rules.flip_pause_ms
    assert long_lags > 3


def cards_played_unseen(view):
    """By the opponent, in each of some worlds that have caught up."""
    worlds, _, sight = sampled_world(view, random.Random(1), 10)
    trial, no_moves = worlds.copy(), Plan(0, 0, (0, 0))
    for key in range(40):
        arrays = worlds.rows, worlds.histories, trial.rows, trial.histories
        roll_out(*arrays, sight, 40 * view.now_ms + key, 1, True, no_moves, np.zeros(11, np.int64))
        yield view.opponent_cards_left - worlds.rows["players"]["cards_left"][0, 1]


def test_sampled_worlds_know_how_often_the_opponent_has_played_unseen():
    guessed, real = [], []
    for seed in range(40):
        game = Game(RULES, ["hard,lag=100", "hard"], seed, plays_ahead=(True, False))
        bots = [load(name).bot(seed) for name in ("expert-2", "hard")]
        while not game.is_over:
            for seat in game.asked:
                view = game.view(seat)
                if seat == 0:
                    guessed.append(np.mean([*cards_played_unseen(view)]))
                    real.append(view.opponent_cards_left - game.table.seats[1].cards_left)
                game.play(seat, bots[seat].choose(view))
            game.advance()
    assert np.mean(guessed) == pytest.approx(np.mean(real), abs=0.05)
    assert np.corrcoef(guessed, real)[0, 1] > 0.5
