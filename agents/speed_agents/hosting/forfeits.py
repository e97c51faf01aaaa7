"""A hosted bot whose failure costs it the one game in which it failed, though it plays many at once."""

import math

import numpy as np

from speed_agents.hosting.host import BotError
from speed_agents.hosting.policy import HostedChooser
from speed_agents.hosting.pool import HostPool
from speed_agents.hosting.timing import TimeLimits
from speed_agents.policies.bot_file import BotFile
from speed_agents.policy import FORFEIT, Chooser, Policy, Question
from speed_env.support.arrays import Array


class ForfeitingChooser(HostedChooser, Policy):
    """For one game at each seat, so it is its own policy. After `max_failures` it forfeits all the rest.

    When a host dies, the other games' instances die with it. New ones are shown all that the old ones
    saw, which brings back their notes and the state of their `rng`.
    """

    def __init__(
        self,
        bot: BotFile,
        pool: HostPool,
        limits: TimeLimits,
        max_failures: int,
        *,
        plays_ahead: bool,
        steady_chance: bool = False,
    ) -> None:
        super().__init__(bot, pool, limits, steady_chance)
        self.failures: list[tuple[int, BotError]] = []
        """With the row of each."""
        self.forfeits = 0
        self._max_failures, self._plays_ahead = max_failures, plays_ahead
        self._answered: list[Question] = []
        self._orphans: set[int] = set()  # seats whose host has died

    @property
    def plays_ahead(self) -> bool:
        return self._plays_ahead

    @property
    def games_at_once(self) -> int | None:
        """Under a game timeout few at first, or a slow bot would use up a hundred budgets before it fails."""
        if self._bot.program:
            return 1
        if math.isinf(self._limits.game_s):
            return None
        return 1 if self.failures else 1 + 3 * len(self._seated)

    def chooser(self) -> Chooser:
        return self

    def __call__(self, question: Question) -> Array:
        actions = np.full(len(question.seats), FORFEIT)
        rows = np.arange(len(actions))
        while rows.size and len(self.failures) < self._max_failures:
            rest = question if len(rows) == len(actions) else _rows_of(question, rows)
            answered, failed_seat = self._try(rest)
            actions[rows[: len(answered)]] = answered
            if len(answered):
                self._answered.append(_rows_of(rest, slice(len(answered))))
            if failed_seat is None:
                break
            rows = rows[len(answered) :]
            rows = rows[question.seats[rows] != failed_seat]
        self.forfeits += int(np.count_nonzero(actions == FORFEIT))
        return actions

    def _try(self, question: Question) -> tuple[Array, int | None]:
        """The actions for the first rows, and the seat whose failure stopped it there."""
        seated = self._seated
        lost = (
            list(self._orphans.intersection(question.seats.tolist()) - seated.keys()) if self._orphans else []
        )
        whole = self._with_past(question, lost) if lost else question
        past = len(whole.seats) - len(question.seats)
        failure: BotError | None
        try:
            answers = self._ask(whole)
            actions, failure, row = answers.actions[past:], answers.failure, len(answers.actions)
        except BotError as error:
            actions, failure = b"", error.with_traceback(None)
            row = error.row
            self._orphans |= seated.keys()
        if failure is None:
            return np.frombuffer(actions, np.uint8), None
        if row < past:  # They have caught up only in part, and must start again.
            for seat in lost:
                self._seated.pop(seat, None)
        failed_seat = int(whole.seats[min(row, len(whole.seats) - 1)])
        self.failures.append((failed_seat // 2, failure))
        return np.frombuffer(actions, np.uint8), failed_seat

    def _with_past(self, question: Question, seats: list[int]) -> Question:
        parts = [_rows_of(earlier, np.isin(earlier.seats, seats)) for earlier in self._answered] + [question]
        return Question(
            question.rules,
            np.concatenate([part.sights for part in parts]),
            np.concatenate([part.seats for part in parts]),
            np.concatenate([part.streams for part in parts]),
        )


def _rows_of(question: Question, rows: Array | slice) -> Question:
    return Question(question.rules, question.sights[rows], question.seats[rows], question.streams[rows])
