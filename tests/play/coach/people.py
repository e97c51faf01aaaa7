"""Simulated people. They sit in a person's seat of a `WindowGame`, and throw cards as a hand would."""

import math
import random
from dataclasses import dataclass

from speed_env.reflexes import LOGNORMAL_CAP, Reflexes
from speed_env.rules import PRESETS
from speed_env.table import rank_of
from speed_play.storage.opponents import Opponent
from speed_play.window.game_options import GameOptions
from speed_play.window.table.game import TICK_MS, WindowGame

OVERLOOKED_MS = 4_000
"""How long a card that the person is blind to lies there before they see it."""


def long_tailed(reaction_ms, chain_share=0.7, jitter=0.3):
    return Reflexes(reaction_ms, round(reaction_ms * chain_share), jitter, "lognormal")


@dataclass(frozen=True)
class Person:
    reflexes: Reflexes
    weakness: str | None = None
    """One of "left pile", "right pile", "king-ace" and "flips"."""
    slowdown: float = 1.5
    scans: bool = False
    """Each fitting card is noticed after a delay of its own and the first is played, as opposed to one
    being picked at once. Such a person is quicker when more cards fit."""

    def plan(self, table, cue, rng):
        """The delay and the move."""
        moves = table.seats[0].moves
        if self.scans:
            return min((self._delay(table, move, cue, rng), move) for move in moves)
        move = rng.choice([move for move in moves if not self._overlooks(table, move)] or moves)
        return self._delay(table, move, cue, rng), move

    def _overlooks(self, table, move):
        ranks = {rank_of(table.seats[0].hand[move.slot]), rank_of(table.tops[move.pile])}
        return self.weakness == "king-ace" and ranks == {1, 13}

    def _delay(self, table, move, cue, rng):
        body = self.reflexes
        ms = body.chain_ms if cue == "chain" and body.chain_ms is not None else body.reaction_ms
        if self._overlooks(table, move):
            ms = OVERLOOKED_MS
        elif self.weakness in (("left pile", "right pile")[move.pile], cue):
            ms *= self.slowdown
        if body.spread == "lognormal":
            variance = math.log1p(body.jitter**2)
            ms *= min(rng.lognormvariate(-variance / 2, math.sqrt(variance)), LOGNORMAL_CAP)
        else:
            ms *= rng.uniform(1 - body.jitter, 1 + body.jitter)
        return max(1, round(ms / TICK_MS)) * TICK_MS


def new_game(opponent, seed, rules="quick"):
    opponent = Opponent(opponent) if isinstance(opponent, str) else opponent
    return WindowGame(GameOptions(rules, PRESETS[rules], opponent, seed))


def play(person, game, seed):
    """Play the game out. A card that was covered is still thrown if the table would take that as too late."""
    rng, plan, cue = random.Random(seed), None, "reply"
    while game.table.phase != "over":
        game.next_round()
        for event in game.take_events():
            if event.kind in ("deal", "flip", "stock_flip"):
                plan, cue = None, "flips"
            elif event.kind == "land" and event.seat == 0:
                cue = "chain"
            elif event.kind == "land" and plan and plan[2]:
                plan = None  # A card that has not been seen does not keep them from a new one.
        table = game.table
        if plan is None and table.seats[0].moves:
            delay, move = person.plan(table, cue, rng)
            plan = (table.now_ms + delay - TICK_MS, move, person._overlooks(table, move))
        cue = "reply"
        if plan and plan[0] == table.now_ms:
            move, plan = plan[1], None
            if move in table.seats[0].moves or game.judge.missed_move(table.now_ms, 0, move.slot):
                game.play(0, move)
            _run_to(game, table.now_ms + TICK_MS)
        else:
            _run_to(game, _next_stop(table, plan and plan[0]))
    return game


def _next_stop(table, throw_ms):
    flight = table.seats[1].flight
    stops = [ms for ms in (throw_ms, table.flip_ms, flight and flight.lands_ms) if ms is not None]
    return min(stops, default=table.now_ms + TICK_MS)


def _run_to(game, ms):
    game.advance(ms - game.clock_ms)
