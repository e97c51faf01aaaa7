"""Seeded games with random presses on the Python engine, in the form in which the page plays them again."""

import itertools
import random

import numpy as np

from speed_agents import load
from speed_agents.driver.live import LiveMatch
from speed_agents.policies.network import ACTIVATIONS, Network
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policy import Player
from speed_env import Move, Reflexes, Rules
from speed_env.encodings import ENCODINGS
from speed_env.rules import stored_form
from speed_play.page.players import Cast
from tests.games import COLLISION, DEAD_TABLE, ODD_CARD, TWO_RUNS
from tests.play.page.in_node import plain, usual_data

LONGEST_MS = 150_000


def random_rules(rng):
    return Rules(
        rounds_to_win=rng.choice([1, 1, 1, 1, 2, 3]),
        wrap=rng.random() < 0.6,
        same_rank=rng.random() < 0.3,
        flip_pause_ms=rng.choice([0, 14, 15, 305, 700, 1_500]),
        hold_limit_ms=rng.choice([1_501, 1_800, 5_000]),
        countdown=rng.random() < 0.5,
        dead_table=rng.choice(["stocks", "draw"]),
    )


def random_reflexes(rng):
    spread, chain_ms = rng.choice(["uniform", "lognormal"]), rng.choice([None, 0, 95.5, 150])
    return Reflexes(rng.choice([0, 25, 250, 333.3, 500]), chain_ms, rng.choice([0, 0.2, 1]), spread)


def random_networks():
    """Every encoding and activation. They wait, and without masks they throw cards that do not fit."""
    rng, networks = np.random.default_rng(1), []
    for place, activation in enumerate([*ACTIVATIONS, *ACTIVATIONS]):
        encoding = [*ENCODINGS.values()][place % len(ENCODINGS)]
        sizes = [encoding.size, *[12] * (place % 3), encoding.actions]
        layers = [
            (rng.normal(size=(outputs, inputs)) / 2, rng.normal(size=outputs) / 2)
            for inputs, outputs in itertools.pairwise(sizes)
        ]
        networks.append(Player("net.npz", Network(layers, encoding, activation, place < 6), Reflexes(250)))
    return networks


def scripted_players():
    return list(SCRIPTED.values())


def trained_players():
    return [*map(load, ("champion", "champion-2", "champion-3")), *random_networks()]


class TwinGames:
    def __init__(self):
        self._cast = Cast()
        self.games, self.expected = [], []

    @property
    def data(self):
        return usual_data() | {"players": self._cast.players, "policies": self._cast.policies}

    def add_random(self, seed, opponents):
        """One in four is between two people."""
        rng = random.Random(seed)
        opponent = rng.choice(opponents).at(random_reflexes(rng)) if rng.random() < 0.75 else None
        deck = rng.choice([COLLISION, DEAD_TABLE, ODD_CARD, TWO_RUNS]) if rng.random() < 0.1 else None
        return self.add([None, opponent], random_rules(rng), rng.getrandbits(48), deck, rng)

    def add(self, players, rules, seed, deck=None, rng=None):
        match = LiveMatch(players, rules, seed, deck, patience_s=None)
        people, events, presses = [seat for seat in (0, 1) if players[seat] is None], [], []
        while match.now_ms < LONGEST_MS and (table := match.table).phase != "over":
            for seat in people:
                moves = table.seats[seat].moves
                if rng.random() < (0.8 if moves else 0.15):
                    fits = moves and rng.random() < 0.85
                    move = rng.choice(moves) if fits else Move(rng.randrange(5), rng.randrange(2))
                    presses.append([match.now_ms, seat, *move])
                    match.play(seat, move)
            events += match.advance_to(_next_press_ms(table, rng) if people else LONGEST_MS)
        ids = [player and self._cast.add(player, "Bot") for player in players]
        deal = {"rules": stored_form(match.rules), "seed": seed, "deck": deck}
        self.games.append(deal | {"players": ids, "presses": presses, "end": match.now_ms})
        told = [
            (each.kind, each.at_ms, each.seat, each.move, each.card)
            for each in events
            if each.kind != "throw"
        ]
        replay = match.replay()
        self.expected.append(plain({"events": told, "throws": replay.throws, "winner": match.table.winner}))
        return replay


def _next_press_ms(table, rng):
    """Often on the tick before a flip or the other's card, where the coin and the calling back are."""
    coming = [seat.flight.lands_ms for seat in table.seats if seat.flight] + [table.flip_ms or 0]
    if (last_ms := max(coming) - 10) > table.now_ms and rng.random() < 0.4:
        return last_ms
    return table.now_ms + rng.choice([10, 10, 50, 200, 400, 700, 2_000])
