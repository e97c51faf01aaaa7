"""The reference from above: a search that sees both hands, the real table and the card in flight.

It breaks the rule that no policy sees a hidden card, so it lives here and is no player. It is asked when a
fair player would be, and knows neither the order of the stocks and side piles nor any delay.
"""

from unittest import mock

import numba
import numpy as np

from speed_agents import Player, benchmark
from speed_agents.benchmarking import PEEKING
from speed_agents.driver.batch import Driver
from speed_agents.policies.rollouts import Plan, try_each
from speed_agents.policies.strategies import EXPERT_AHEAD, KEEP_GOING, ranks_apart
from speed_agents.policy import Chooser, Policy
from speed_env.engine import cards, sampling
from speed_env.engine.chance import mix, shuffle
from speed_env.engine.state import GAME, NONE
from speed_env.table import ACTIONS, WAIT

WORLDS, HORIZON = 64, 10


@numba.njit(_nrt=False)
def redeal(game, stocks, sides, key):
    """Those piles exchange their cards at random."""
    count = 0
    for is_dealt in (False, True):
        if is_dealt:
            shuffle(key, game.deck, count)
        count = 0
        for player in game.players:
            for pile, size in (
                (player.stock[:], player.stock_size * stocks),
                (player.side_pile[:], game.side_size * sides),
            ):
                for depth in range(size):
                    if is_dealt:
                        pile[depth] = game.deck[count]
                    game.deck[count] = pile[depth]
                    count += 1


@numba.njit(_nrt=False)
def worth_trying(game, seat):
    player, actions = game.players[seat], 1 << WAIT
    for action in range(1, ACTIONS):
        card, top = (
            cards.rank(player.hand[cards.slot_of(action)]),
            cards.rank(game.tops[cards.pile_of(action)]),
        )
        is_near = player.plays_ahead and NONE not in (card, top) and ranks_apart(card, top) <= 2
        actions |= (is_near or cards.fits(game, player, action)) << action
    return actions


@numba.njit(_nrt=False)
def weigh(real, history, seat, worlds, trials, trial_history, leads):
    strategies = (KEEP_GOING, EXPERT_AHEAD) if seat else (EXPERT_AHEAD, KEEP_GOING)
    plan = Plan(worth_trying(real[0], seat), HORIZON, strategies)
    for action in range(ACTIONS):
        leads[action] = int(action != WAIT) if plan.actions >> action & 1 else -(10**9)
    for world in range(WORLDS if plan.actions > 1 else 0):
        worlds[0] = real[0]
        game, key = worlds[0], mix(mix(real[0].round_key, 1_000 + real[0].now), world)
        game.round_key, opponent = key, game.players[1 - seat]
        redeal(game, True, not game.reshuffled, mix(key, -1))
        redeal(game, False, True, mix(key, -2))
        if opponent.flight != WAIT:
            fitted = opponent.flight_fitted
            sampling.put_in_flight(
                game, 1 - seat, opponent.flight, opponent.chosen_at, opponent.flight_is_chain, key
            )
            opponent.flight_fitted = fitted
        try_each(worlds, history, trials, trial_history, seat, plan, leads)


class Peeking(Policy, Chooser):
    plays_ahead = True

    def open_driver(self, *arguments):
        self.driver = Driver(*arguments)
        return self.driver

    def chooser(self):
        return self

    def __call__(self, question):
        games, actions = self.driver.games, []
        room = np.zeros(1, GAME), np.zeros(1, GAME), games.histories[0].copy(), np.zeros(ACTIONS, np.int64)
        for row, seat in (divmod(each, 2) for each in question.seats.tolist()):
            weigh(games.states[row : row + 1], games.histories[row], seat, *room)
            actions.append(room[-1].argmax())
        return np.array(actions)


def peeking_benchmark(tasks, games):
    policy = Peeking()
    with mock.patch("speed_agents.evaluation.Driver", policy.open_driver):
        return benchmark(Player(PEEKING, policy, "hard"), tasks, games=games)
