"""Simulated players who reach the game only through key, mouse and finger events."""

import itertools
import random
from dataclasses import dataclass

import pygame

from speed_play.window.app import STALL_MS
from tests.play.window.driver import key, mouse

METHODS = ("keys", "taps", "touches", "drags", "flicks", "choose")
"""With "choose", a card is tapped and then a pile."""
ORDERS = {
    "along": lambda rng: itertools.cycle(range(5)),
    "to and fro": lambda rng: itertools.cycle([0, 1, 2, 3, 4, 3, 2, 1]),
    "shuffled": lambda rng: (slot for _ in itertools.count() for slot in rng.sample(range(5), 5)),
    "random": lambda rng: (rng.randrange(5) for _ in itertools.count()),
}


def events_of(game, method, slot, pile, seat=0):
    """One try to play a card, all within a frame."""
    card, target = pygame.Vector2(game.card(slot, seat)), game.pile(pile)
    match method:
        case "keys":
            return [key("1234567890"[5 * seat + slot])]
        case "taps":
            return [mouse("down", card), mouse("up", card)]
        case "touches":
            return [*game.finger("down", card), *game.finger("up", card)]
        case "choose":
            return [mouse("down", card), mouse("up", card), mouse("down", target), mouse("up", target)]
        case "flicks":
            return [mouse("down", card), mouse("up", card.lerp(target, 0.5))]
    return [mouse("down", card), mouse("move", target), None, mouse("up", target)]


@dataclass
class Masher:
    """Never looks, but for leaving out empty slots."""

    gap_ms: int
    order: str = "along"
    method: str = "keys"

    def presses(self, game, seat, rng):
        """Yields waits in ms, and slots with piles."""
        for slot in ORDERS[self.order](rng):
            if game.table.seats[seat].hand[slot] is not None:
                yield self.gap_ms * rng.uniform(0.7, 1.3)
                yield slot, rng.randrange(2)


@dataclass
class Honest:
    """Picks a card that fits, and 300 ms before the press can no longer hold it back."""

    reaction_ms: int
    slips: float = 0.1
    method: str = "keys"

    def presses(self, game, seat, rng):
        while True:
            if not (moves := game.table.seats[seat].moves) or game.game.judge.is_locked(game.table, seat):
                yield 50
                continue
            move, delay_ms = rng.choice(moves), self.reaction_ms * rng.lognormvariate(-0.045, 0.3)
            yield max(0, delay_ms - 300)
            if move in game.table.seats[seat].moves:
                yield min(delay_ms, 300)
                held = game.table.seats[seat]
                fitting = {move.slot, *(each.slot for each in held.moves)}
                wrong = [
                    slot for slot, card in enumerate(held.hand) if card is not None and slot not in fitting
                ]
                yield (rng.choice(wrong), move.pile) if wrong and rng.random() < self.slips else move


def play_out(game, players, seed):
    """Play the open game to its end. Only its first frame is drawn, which is what takes the time."""
    rng, screen = random.Random(seed), game.table_screen
    game.app.change(tap_style="choose" if players[0].method == "choose" else "one_tap")
    plans = [player.presses(game, seat, rng) for seat, player in enumerate(players)]
    due_ms = [0.0] * len(players)
    game.app._draw = lambda: None
    while screen.can_resume:
        if screen.result:
            game.game.next_round()
            screen.result = None
        seat = min(range(len(players)), key=due_ms.__getitem__)
        step_ms = min(due_ms[seat], STALL_MS)
        due_ms = [ms - step_ms for ms in due_ms]
        if step_ms:
            game.frame(ms=step_ms)
        while not due_ms[seat] and screen.result is None:
            if isinstance(next_step := next(plans[seat]), tuple):
                *before, last = events_of(game, players[seat].method, *next_step, seat)
                game.frame(*filter(None, before), ms=0)
                game.frame(last, ms=120 * (None in before))  # A drag comes to rest.
            else:
                due_ms[seat] = next_step or 1
    del game.app._draw
    return game.game
