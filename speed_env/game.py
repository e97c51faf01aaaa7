"""One game as an object, which can be played on, copied and printed."""

import bisect
import functools
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np

from speed_env.engine import game_steps, sampling
from speed_env.engine.games import Games
from speed_env.engine.reading import winner_of
from speed_env.engine.state import NEVER, SIGHT
from speed_env.errors import InputError, StateError, shown, whole_number
from speed_env.painter.text import table_text
from speed_env.reflexes import INSTANT, NAMED, Reflexes, ReflexesLike, reflexes_of_seats
from speed_env.replay.contents import Throw
from speed_env.replay.record import Contestant, Replay
from speed_env.replay.timeline import dealt_games
from speed_env.rules import Rules, check_tick
from speed_env.support.arrays import Array
from speed_env.support.seats import AGENTS, by_agent, seats_that_play_ahead
from speed_env.table import WAIT, Move, Table, action_of
from speed_env.view import View, sight_of, views_of


class Game:
    """The PettingZoo env's game for a seed, from one choice to the next. It opens at the first choice.

    `reflexes` is one value for both seats, or a pair. Without it a card lands on the next tick. So is
    `plays_ahead`, which counts only under the rule `play_ahead`.
    """

    def __init__(
        self,
        rules: str | Rules = "classic",
        reflexes: ReflexesLike | Sequence[ReflexesLike] | Mapping[str, ReflexesLike] | None = None,
        seed: int | None = None,
        *,
        tick_ms: int = 10,
        deck: Sequence[int] | None = None,
        plays_ahead: bool | Sequence[bool] | Mapping[str, bool] = True,
    ) -> None:
        games = Games(1, rules, tick_ms)
        by_seat = reflexes_of_seats(
            games.rules, INSTANT if reflexes is None else by_agent("reflexes", reflexes)
        )
        games.set_reflexes(by_seat)
        games.let_play_ahead(seats_that_play_ahead(plays_ahead))
        games.key(seed, deck)
        game_steps.start(games.rows, games.lags, games.deck)
        self._take_over(games, tuple(map(Contestant, AGENTS, by_seat)), NEVER)

    @classmethod
    def from_view(cls, view: View, rng: random.Random, *, tick_ms: int = 10) -> Self:
        """A world that agrees with the view, with the viewer in seat 0 and all hidden things drawn afresh."""
        games, players, _ = sampled_world(view, rng, tick_ms)
        return object.__new__(cls)._take_over(games, players, 0)

    def _take_over(self, games: Games, players: Sequence[Contestant], until: int) -> Self:
        self._games, self._players = games, players
        self._throws: tuple[tuple[int, int, int, int], ...] = ()  # A tuple, which copies can share.
        self._asked: tuple[int, ...] = ()
        self._now = 0
        self._run_on(until)
        return self

    @property
    def rules(self) -> Rules:
        return self._games.rules

    @property
    def reflexes(self) -> tuple[Reflexes | None, ...]:
        """Each seat's. A game from a replay has None for a person."""
        return tuple(player.reflexes for player in self._players)

    @property
    def seed(self) -> int | None:
        return self._games.seed

    @property
    def asked(self) -> tuple[int, ...]:
        """The seats that have a choice now, and have not answered yet."""
        return self._asked

    @property
    def is_over(self) -> bool:
        return self._is_over

    @property
    def winner(self) -> int | None:
        """The seat that won. None for a draw, and while the game goes on."""
        return winner_of(self._games.rows[0]) if self._is_over else None

    @property
    def table(self) -> Table:
        """Everything on the table, both hands included: for drawing, never for a policy."""
        return self._games.table()

    def view(self, seat: int) -> View:
        """What that seat knows."""
        sights = np.empty(1, SIGHT)
        game_steps.look_from(self._games.rows, self._games.lags, whole_number("seat", seat, 0, 1), sights)
        return views_of(sights, self.rules)[0]

    def play(self, seat: int, move: Move | None) -> None:
        """Answer for a seat that is asked: throw a card, which lands after its delay, or wait with None."""
        seat, action = whole_number("seat", seat, 0, 1), action_of(move, "the move is")
        self._check_goes_on()
        if seat not in self._asked:
            raise StateError(f"seat {seat} has no choice just now: game.asked is {self._asked}")
        self._answer(seat, action)

    def advance(self) -> None:
        """Run the clock until a seat is asked or the game is over. A seat that gave no answer waits."""
        self._check_goes_on()
        for seat in self._asked:
            self._answer(seat, WAIT)
        self._run_on(NEVER)

    def copy(self) -> Self:
        """The same game, with the same hidden cards and the same future chance."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._games = self._games.copy()
        return twin

    __copy__ = copy

    def replay(self) -> Replay:
        """The game so far."""
        if self.seed is None:
            raise StateError("a world from Game.from_view has no past, and so no replay")
        return Replay.of_game(self._games, 0, self._throws, self._players)

    def __str__(self) -> str:
        return table_text(self.table, ("seat 0", "seat 1"))

    def _check_goes_on(self) -> None:
        if self._is_over:
            raise StateError("the game is over")

    def _answer(self, seat: int, action: int, lands_at: int | None = None) -> None:
        """A replay gives `lands_at`."""
        if lands_at is None:
            lands_at = game_steps.answer(self._games.rows, self._games.lags, seat, action)
        else:
            game_steps.throw_card(self._games.rows, self._games.lags, seat, action, lands_at)
        if lands_at != NEVER:
            self._throws += ((self._now, seat, action, lands_at),)
        self._asked = tuple(other for other in self._asked if other != seat)

    def _run_on(self, until: int) -> None:
        self._now, self._is_over, *is_asked = game_steps.run_on(self._games.rows, self._games.lags, until)
        self._asked = tuple(seat for seat in (0, 1) if is_asked[seat] and not self._is_over)

    def _play_back(self, replay: Replay, until: int) -> Iterator[tuple[int, Move | None]]:
        """Gives each choice before `until`, while the game is still as the seat found it."""
        for tick in sorted({*(throw.chosen_ms for throw in replay.throws if throw.chosen_ms < until), until}):
            self._run_on(tick)
            while self._now < tick and not self._is_over:
                yield from self._take_choices({})
                self._run_on(tick)
            if tick < until:
                first = bisect.bisect_left(replay.throws, (tick,))
                yield from self._take_choices(
                    {t.seat: t for t in replay.throws[first : first + 2] if t.chosen_ms == tick}
                )

    def _take_choices(self, throws: Mapping[int, Throw]) -> Iterator[tuple[int, Move | None]]:
        for seat in sorted({*throws, *self._asked}):
            move = Move(throws[seat].slot, throws[seat].pile) if seat in throws else None
            yield seat, move
            self._answer(seat, move.action if move else WAIT, throws[seat].lands_ms if move else None)


def game_at(replay: Replay, time_ms: float) -> Game:
    game = object.__new__(Game)._take_over(dealt_games(replay), replay.players, 0)
    for _ in game._play_back(replay, int(min(time_ms, replay.end_ms)) // replay.tick_ms * replay.tick_ms):
        pass
    return game


def decisions(replay: Replay, seat: int) -> list[tuple[View, Move | None]]:
    """A person is never asked, so never waits. Nor is it a wait when the round or the replay has ended."""
    game, can_wait = game_at(replay, 0), replay.players[seat].reflexes is not None
    return [
        (game.view(seat), move)
        for chooser, move in game._play_back(replay, replay.end_ms + 1)
        if chooser == seat
        and (move or (can_wait and game._now < replay.end_ms and game.table.phase != "round_over"))
    ]


def sampled_world(view: View, rng: random.Random, tick_ms: int) -> tuple[Games, Sequence[Contestant], Array]:
    """A world for the view, its players, and the view as a sight. A person gets the other seat's reflexes."""
    if not isinstance(rng, random.Random):
        raise InputError(f"rng must be a random.Random, such as a Bot's self.rng, not {shown(rng)}")
    sight = sight_of(view)
    own = view.reflexes or view.opponent_reflexes or NAMED["normal"]
    blank, players = _blank_world(view.rules, check_tick(tick_ms), own, view.opponent_reflexes or own)
    games = blank.copy()
    if view.plays_ahead:
        games.let_play_ahead((True, False))
    if problem := sampling.make_world(games.rows, games.histories, sight, rng.getrandbits(63)):
        raise InputError(f"no game gives this view: {sampling.PROBLEMS[problem]}")
    return games, players, sight


@functools.lru_cache(256)
def _blank_world(rules: Rules, tick_ms: int, *by_seat: Reflexes) -> tuple[Games, Sequence[Contestant]]:
    games = Games(1, rules, tick_ms)
    games.set_reflexes(by_seat)
    return games, tuple(map(Contestant, AGENTS, by_seat))
