"""Lets a policy that is not ours think on a thread of its own, so that it never holds up a live game."""

import queue
import threading
import traceback
from concurrent.futures import Future

from speed_agents.driver.batch import ask, close_chooser
from speed_agents.driver.loop import FORFEIT
from speed_agents.policy import Chooser, Policy, Question
from speed_env.errors import InputError

Answer = int | str
"""An action, or what went wrong."""


class Thinker:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._chooser: Chooser | None = None
        self._questions: queue.SimpleQueue[tuple[Question, Future[Answer]] | None] = queue.SimpleQueue()
        if not policy.is_ours:
            # A daemon, unlike an executor's thread: a policy that never returns must not block the exit.
            threading.Thread(target=self._serve, name="speed-policy", daemon=True).start()

    def ask(self, question: Question) -> Future[Answer]:
        answer: Future[Answer] = Future()
        if self._policy.is_ours:
            answer.set_result(self._answer(question))
        else:
            self._questions.put((question, answer))
        return answer

    def close(self) -> None:
        self._questions.put(None)
        if self._chooser is not None:
            close_chooser(self._chooser)

    def _serve(self) -> None:
        while (work := self._questions.get()) is not None:
            work[1].set_result(self._answer(work[0]))
        self.close()  # Once more, for a chooser that was still being made.

    def _answer(self, question: Question) -> Answer:
        try:
            self._chooser = self._chooser or self._policy.chooser()
            action = int(ask(self._chooser, question)[0])
        except InputError as error:
            return str(error)
        except BaseException as error:  # SystemExit too: nothing that a policy does may end the game.
            return "".join(traceback.format_exception_only(error)).strip()
        return "it gave up the game" if action == FORFEIT else action
