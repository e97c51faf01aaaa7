"""One game as an object, which can be played on, copied and printed."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from speed_env.engine import game_steps
from speed_env.engine.games import Games
from speed_env.engine.reading import winner_of
from speed_env.engine.state import NEVER, SIGHT
from speed_env.errors import InputError, StateError, shown, whole_number
from speed_env.reflexes import INSTANT, Reflexes, reflexes_of_seats
from speed_env.replay.record import Contestant, Replay
from speed_env.replay.transcript import table_text
from speed_env.rules import Rules
from speed_env.support.seats import AGENTS
from speed_env.table import WAIT, Move, Table, action_of
from speed_env.view import View, views_of

ReflexesLike = str | Reflexes


class Game:
    """The PettingZoo env's game for a seed, from one choice to the next. It opens at the first choice.

    `reflexes` is one value for both seats, or a pair. Without it a card lands on the next tick.
    """

    def __init__(
        self,
        rules: str | Rules = "classic",
        reflexes: ReflexesLike | Sequence[ReflexesLike] | Mapping[str, ReflexesLike] | None = None,
        seed: int | None = None,
        *,
        tick_ms: int = 10,
        deck: Sequence[int] | None = None,
    ) -> None:
        self._games = Games(1, rules, tick_ms)
        if isinstance(reflexes, list | tuple):
            if len(reflexes) != 2:
                raise InputError(f"reflexes must be one value or one for each seat, not {shown(reflexes)}")
            reflexes = dict(zip(AGENTS, reflexes, strict=True))
        self._reflexes = reflexes_of_seats(self.rules, INSTANT if reflexes is None else reflexes)
        self._games.set_reflexes(self._reflexes)
        self._games.key(seed, deck)
        self._throws: tuple[tuple[int, int, int, int], ...] = ()  # A tuple, which copies can share.
        self._asked: tuple[int, ...] = ()
        game_steps.start(self._games.rows, self._games.deck)
        self._run_to_ask()

    @property
    def rules(self) -> Rules:
        return self._games.rules

    @property
    def reflexes(self) -> tuple[Reflexes, Reflexes]:
        return self._reflexes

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
        game_steps.look_from(self._games.rows, whole_number("seat", seat, 0, 1), sights)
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
        self._run_to_ask()

    def copy(self) -> Self:
        """The same game, with the same hidden cards and the same future chance."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._games = self._games.copy()
        return twin

    __copy__ = copy

    def replay(self) -> Replay:
        """The game so far."""
        return Replay.of_game(self._games, 0, self._throws, list(map(Contestant, AGENTS, self._reflexes)))

    def __str__(self) -> str:
        return table_text(self.table, ("seat 0", "seat 1"))

    def _check_goes_on(self) -> None:
        if self._is_over:
            raise StateError("the game is over")

    def _answer(self, seat: int, action: int) -> None:
        now, lands_at = game_steps.answer(self._games.rows, seat, action)
        if lands_at != NEVER:
            self._throws += ((now, seat, action, lands_at),)
        self._asked = tuple(other for other in self._asked if other != seat)

    def _run_to_ask(self) -> None:
        is_asked = game_steps.run_to_ask(self._games.rows)
        self._asked = tuple(seat for seat in (0, 1) if is_asked[seat])
        self._is_over = not self._asked
