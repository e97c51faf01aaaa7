"""Lets a policy that is not ours think on a thread of its own, so that it never holds up a live game."""

import contextlib
from collections.abc import Callable
from concurrent.futures import Future

from speed_agents.policy import FORFEIT, Chooser, Policy, Question, ask
from speed_env.support.background import BackgroundThread, Result, reason

Answer = int | str
"""An action, or what went wrong."""


class Thinker:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._chooser: Chooser | None = None
        self._thread = None if policy.is_ours else BackgroundThread()

    def ask(self, question: Question) -> Future[Answer]:
        return self._do(lambda: self._answer(question))

    def prepare(self) -> Future[None]:
        return self._do(self._prepare)

    def close(self) -> None:
        self._close_chooser()
        if self._thread is not None:
            self._thread.submit(self._close_chooser)  # Once more, for a chooser that was still being made.
            self._thread.close()

    def _do(self, work: Callable[[], Result]) -> Future[Result]:
        if self._thread is not None:
            return self._thread.submit(work)
        done: Future[Result] = Future()
        done.set_result(work())
        return done

    def _prepare(self) -> None:
        with contextlib.suppress(Exception):  # It comes again with the first question, as a forfeit.
            self._chooser = self._chooser or self._policy.chooser()
            self._chooser.prepare()

    def _close_chooser(self) -> None:
        if self._chooser is not None:
            self._chooser.close()

    def _answer(self, question: Question) -> Answer:
        try:
            self._chooser = self._chooser or self._policy.chooser()
            action = int(ask(self._chooser, question)[0])
        except BaseException as error:  # SystemExit too: nothing that a policy does may end the game.
            return reason(error)
        return "it gave up the game" if action == FORFEIT else action
