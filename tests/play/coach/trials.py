"""Runs of games by simulated people, shared by the tests and by benchmarks/coach.py."""

from collections import namedtuple

from speed_agents.evaluation import evaluate
from speed_agents.players import load
from speed_play.coach.coach import next_speeds
from speed_play.storage.opponents import EVEN, Opponent
from speed_play.storage.saved_games import chances_of
from speed_play.storage.settings import EVEN_FIRST_MS
from tests.play.coach.people import new_game, play

Stored = namedtuple("Stored", "record saved")


def saved_games(person, opponent, count, run=0, rules="quick"):
    """The record and the saved game of each of `count` games. Runs share no seed."""
    seeds = range(run * 10_000, run * 10_000 + count)
    return [
        Stored(*reversed(play(person, new_game(opponent, seed, rules), seed).to_store())) for seed in seeds
    ]


def chances(person, opponent, count, run=0, rules="quick"):
    return chances_of(saved for _, saved in saved_games(person, opponent, count, run, rules))


def even_speeds(person, count, run=0, rules="quick"):
    """The level's speed after each of a new player's first games against it."""
    records, saved, speeds = [], [], []
    even_ms = dict.fromkeys(("quick", "classic"), EVEN_FIRST_MS)
    for seed in range(run * 10_000, run * 10_000 + count):
        game = Stored(
            *reversed(play(person, new_game(Opponent(EVEN, even_ms=even_ms), seed, rules), seed).to_store())
        )
        records.append(game.record)
        saved.append(game.saved)
        even_ms = next_speeds(records, saved, even_ms, rules)
        speeds.append(even_ms[rules])
    return speeds


def even_level(ms):
    return Opponent(EVEN, even_ms={"quick": ms, "classic": ms})


def true_win_rate(person, even_ms, rules="quick", games=10_000):
    """Of a person with no weakness, who is the `easy` bot with other reflexes: that runs far quicker."""
    assert person.weakness is None
    assert not person.scans
    rounds_to_win = 1 if rules == "quick" else 2
    level = even_level(even_ms).player(rules)
    stand_in = load("easy").at(person.reflexes)
    return evaluate(stand_in, level, games=games, rules=rules, rounds_to_win=rounds_to_win, seed=99).win_rate


def played_win_rate(person, even_ms, games, run=0):
    """Of anybody, by playing."""
    seeds = range(run * 10_000 + 5_000, run * 10_000 + 5_000 + games)
    results = [play(person, new_game(even_level(even_ms), seed), seed).table.winner for seed in seeds]
    return (results.count(0) + results.count(None) / 2) / games
