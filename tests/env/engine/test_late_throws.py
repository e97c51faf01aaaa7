"""An answer that comes after its question, as from a slow policy in the window."""

import copy
import random
from collections import Counter

import numpy as np
import pytest

from speed_agents import Player
from speed_agents.driver import loop
from speed_agents.driver.batch import Driver
from speed_agents.policies.scripted import Scripted
from speed_env import Move, Reflexes, Rules
from tests import games
from tests.referee import Referee


class LateGame:
    """Nobody is asked by the loop: the test answers for both seats, whenever it likes."""

    def __init__(self, rules, both_reflexes, tick_ms=10, seed=0, deck=None):
        self.driver = Driver(1, rules, tick_ms)
        for seat, reflexes in enumerate(both_reflexes):
            self.driver.seat(self.driver.enrol(Player("late", Scripted(loop.NOT_ASKED), reflexes)), seat)
        self.driver.games.key(seed, deck)
        self.driver.log_rows(range(1))
        self.driver.start(until=0)

    def snapshot(self):
        return self.driver.games.copy()

    def run_to(self, time_ms):
        self.driver.advance(self.driver.all_rows, until=time_ms)

    def answer(self, seat, choice, then):
        action = np.array([games.action(*choice) if choice else 0])
        self.driver.advance(self.driver.all_rows, seat, action, until=0, asked_in=then)

    def view(self, seat):
        return self.driver.question(self.driver.all_rows, seat).views()[0]

    def outcomes(self):
        events = self.driver.replay().timeline().events
        return [(event.kind, event.seat, event.at_ms) for event in events if event.card is not None]


def play_late(rng):
    (rules, both_reflexes, tick_ms), seed = (
        games.random_setting(rng, lags=rng.random() < 0.5, play_ahead=rng.random() < 0.3),
        rng.getrandbits(64),
    )
    game = LateGame(rules, both_reflexes, tick_ms, seed)
    referee, thinking = Referee(vars(rules), list(map(vars, both_reflexes)), tick_ms, seed), {}
    while not referee.over:
        for seat in (0, 1):
            if seat not in thinking and (referee.is_asked(seat) or rng.random() < 0.03):
                choice = rng.choice([None, (rng.randrange(5), 0), *referee.plays(seat) * 4])
                due = referee.now + tick_ms * rng.choice([1, 2, 5, 20])
                then = copy.copy(referee)
                then.changes = list(referee.changes)
                then.people, then.piles = copy.deepcopy(referee.people), copy.deepcopy(referee.piles)
                thinking[seat] = due, choice, then, game.snapshot()
            elif seat in thinking and thinking[seat][0] <= referee.now:
                _, choice, then, snapshot = thinking.pop(seat)
                referee.answer_late(seat, choice, then)
                game.answer(seat, choice, snapshot)
                assert vars(game.view(seat)).items() >= referee.view(seat).items(), f"seed {seed}"
        referee.tick([None, None])
        game.run_to(referee.now)
    replay = game.driver.replay()
    assert (replay.winner, replay.end_ms) == (referee.winner, referee.now)
    assert replay.timeline().table_at(replay.end_ms) == game.driver.games.table()
    return referee.notes


def test_engine_referee_and_replay_agree_on_answers_of_any_lateness():
    rng, notes = random.Random(1), Counter()
    for _ in range(60):
        notes.update(play_late(rng))
    assert min(notes[note] for note in ("late", "fits no longer", "void", "forced")) >= 50


@pytest.mark.parametrize(("answers_ms", "comes_back_ms"), [(150, 300), (700, 710)])
def test_a_card_that_fitted_when_chosen_loses_the_race_and_is_no_misplay(answers_ms, comes_back_ms):
    rules = Rules.preset("quick", flip_pause_ms=2_000)
    game = LateGame(rules, [Reflexes(300, jitter=0), Reflexes(100, jitter=0)], deck=games.COLLISION)
    then = game.snapshot()
    game.answer(1, Move(0, 0), then)
    game.run_to(answers_ms)
    game.answer(0, Move(0, 0), then)
    game.run_to(1_000)
    assert game.outcomes()[-2:] == [("land", 1, 100), ("race_lost", 0, comes_back_ms)]
