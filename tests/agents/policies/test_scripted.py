import random
from collections import Counter

import gymnasium
import numpy as np
import pytest

from speed_agents import Bot, evaluate, from_function, load
from speed_agents.driver.batch import Driver
from speed_agents.evaluation import play_pairs
from speed_env import Rules
from tests import games
from tests.games import K, deck_of
from tests.referee import Referee

ONE_ROUND = Rules(rounds_to_win=1)


@pytest.mark.parametrize(
    ("name", "reaction_ms", "chain_ms"),
    [
        ("easy", 900, 900),
        ("normal", 500, 500),
        ("hard", 250, 150),
        ("quick-easy", 1500, 1500),
        ("quick-normal", 800, 800),
        ("quick-hard", 470, 470),
    ],
)
def test_each_bots_measured_reaction_is_as_listed(name, reaction_ms, chain_ms):
    """Measured as a spectator would: from the view that offers a play to the one that shows it landed."""
    reactions, chains = [], []
    for game in range(12):
        driver = play_pairs(
            load(name), load("hard@4000ms"), ONE_ROUND, 1, range(game, game + 1), logged=range(1)
        )
        chance_ms = chained = None
        for table, events in driver.replay().timeline():
            mine = [event.kind for event in events if event.seat == 0]
            if "land" in mine:
                (chains if chained else reactions).append(table.now_ms - chance_ms)
            if "land" in mine or "race_lost" in mine or "called_back" in mine:
                chance_ms = None
            if chance_ms is None and table.seats[0].moves:
                chance_ms, chained = table.now_ms, "land" in mine
    assert np.mean(reactions) == pytest.approx(reaction_ms, rel=0.04)
    assert np.mean(chains) == pytest.approx(chain_ms, rel=0.04)

    tally = play_pairs(load(name), load(name), ONE_ROUND, 1, range(2000)).games.states["players"]["tally"]
    assert tally["reaction_ms"].sum() / tally["reactions"].sum() == pytest.approx(reaction_ms, rel=0.002)
    assert tally["chain_ms"].sum() / tally["chains"].sum() == pytest.approx(chain_ms, rel=0.002)


@pytest.mark.parametrize("name", ["hard", "easy", "hard@0ms", "normal@250ms,jitter=0"])
def test_neither_seat_has_an_edge(name):
    played = play_pairs(load(name), load(name), ONE_ROUND, 2, range(20_000)).games.states[::2]
    assert played["winner"].mean() == pytest.approx(0.5, abs=0.011)  # Three standard errors


@pytest.mark.parametrize(
    ("first", "second", "share"),
    [
        ("normal", "easy", 0.953),
        ("hard", "normal", 0.969),
        ("hard", "easy@hard", 0.505),
        ("hard@225ms,chain=135", "hard", 0.580),
        ("hard@0ms", "hard", 0.982),
        ("hard@250ms", "hard@260ms", 0.61),
    ],
)
def test_win_rates_match_those_of_two_independent_models(first, second, share):
    assert evaluate(first, second, games=50_000, seed=3).win_rate == pytest.approx(share, abs=0.01)


def test_a_round_has_about_3_7_flips():
    played = play_pairs(load("hard"), load("hard"), ONE_ROUND, 4, range(5000)).games.states
    assert played["flips"].mean() == pytest.approx(3.7, abs=0.1)


@pytest.mark.parametrize(("name", "share"), [("easy", 0.5), ("normal", 0.75), ("hard", 1)])
def test_how_often_a_bot_picks_the_play_that_keeps_it_going(name, share):
    # On the 4, the 5 lets the 6 follow and the 3 lets nothing.
    deck = np.array(deck_of(hands=([3, 5, 6, K, K], [K, K, 8, 8, 8]), sides=([4], [10])), np.int8)
    driver = Driver(4000, Rules.preset("quick"))
    driver.seat(driver.enrol(load(name)), 0)
    driver.seat(driver.enrol(None), 1)
    driver.games.key(5, deck)
    driver.start(until=0)
    chosen = Counter(driver.games.states["players"]["flight"][:, 0].tolist())
    assert set(chosen) <= {games.action(0, 0), games.action(1, 0)}
    assert chosen[games.action(1, 0)] / 4000 == pytest.approx(share, abs=0.025)


def keep_going(view, rng):
    def keeps_going(move):
        tops = (view.hand[move.slot], view.piles[1 - move.pile])
        return any(
            view.fits(rank, top) for slot, rank in enumerate(view.hand) if slot != move.slot for top in tops
        )

    return rng.choice([move for move in view.moves if keeps_going(move)] or view.moves)


class KeepGoing(Bot):
    def choose(self, view):
        return keep_going(view, self.rng)


class Lowest(Bot):
    def choose(self, view):
        return view.moves[0]


def test_one_strategy_scores_the_same_compiled_as_a_bot_class_and_as_a_learner():
    # One tick of delay, more or less, would move this pairing by ten points.
    body, rival, rounds = "250ms", "hard@260ms", 2000
    compiled = evaluate(f"hard@{body}", rival, games=20_000, seed=6)
    as_class = evaluate(load(KeepGoing).at(body), rival, games=rounds, seed=6)
    env, rng = gymnasium.make("Speed-v0", opponent=rival, reflexes=body, rules=ONE_ROUND), random.Random(0)
    won = 0
    for episode in range(rounds):
        env.reset(seed=None if episode else 6)
        ended = False
        while not ended:
            _, reward, ended, _, _ = env.step(keep_going(env.unwrapped.view(), rng).action)
        won += reward > 0
    assert as_class.win_rate == pytest.approx(compiled.win_rate, abs=0.03)
    assert won / rounds == pytest.approx(compiled.win_rate, abs=0.035)


@pytest.mark.parametrize("opponent", ["normal", Lowest])
def test_a_bot_class_a_function_and_both_gymnasium_envs_play_the_very_same_game(opponent):
    rival, function = load(opponent), from_function(lambda _, masks: games.lowest_play(masks))
    driven = [
        play_pairs(load(me).at("hard"), rival, Rules(), 7, range(8), logged=range(1))
        for me in (Lowest, function)
    ]
    expected = driven[0].games.states[::2]
    assert (driven[0].games.states == driven[1].games.states).all()

    env = gymnasium.make("Speed-v0", opponent=opponent)
    (_, info), ended = env.reset(seed=7), False
    while not ended:
        *_, ended, _, info = env.step(games.lowest_play(info["action_mask"]))
    assert env.unwrapped.replay().throws == driven[0].replay().throws

    vector = gymnasium.make_vec("Speed-v0", 8, opponent=opponent)
    _, info = vector.reset(seed=7)
    results = {}
    while len(results) < 8:
        _, rewards, ended, _, info = vector.step(games.lowest_play(info["action_mask"]))
        results = {**{game: rewards[game] for game in np.flatnonzero(ended)}, **results}
    assert [results[game] for game in range(8)] == (1 - 2 * expected["winner"]).tolist()


def hesitant_choice(now_ms, moves):
    return None if now_ms % 30 else moves[now_ms // 30 % len(moves)]


class Hesitant(Bot):
    def choose(self, view):
        return hesitant_choice(view.now_ms, view.moves)


@pytest.mark.parametrize("game", range(10))
def test_the_driver_asks_on_the_ticks_that_the_referee_does(game):
    players = [load(Hesitant).at(body) for body in ("hard", "300ms,spread=lognormal")]
    played = play_pairs(*players, ONE_ROUND, 8, range(game, game + 1)).games.states[0]
    referee = Referee(vars(ONE_ROUND), [vars(player.reflexes) for player in players], 10, 8, game)
    while not referee.over:
        choices = [None, None]
        for seat in filter(referee.is_asked, (0, 1)):
            choices[seat] = hesitant_choice(referee.now, referee.plays(seat))
            if choices[seat] is None:
                referee.wait(seat)
        referee.tick(choices)
    assert (played["now"], played["winner"]) == (referee.now, referee.winner)
