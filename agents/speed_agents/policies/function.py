"""A policy that is a function of batches of observations, with or without a memory."""

from collections.abc import Callable
from typing import Any

import numpy as np

from speed_agents.policies.thinking_clock import THINKING_CLOCK
from speed_agents.policy import Chooser, Policy, Question
from speed_env.encodings import Encoding
from speed_env.errors import InputError, shown
from speed_env.support.arrays import Array

BatchFunction = Callable[..., Any]
MAX_STATE_BYTES = 2**24
MAX_BATCH_STATE_BYTES = 2**32


class FunctionPolicy(Policy):
    def __init__(
        self, function: BatchFunction, encoding: Encoding, name: str, initial_state: Any = None
    ) -> None:
        self.function, self.encoding, self.name = function, encoding, name
        self.initial_state = (
            None if initial_state is None else _numbers(initial_state, "initial_state").copy()
        )
        if self.initial_state is not None and self.initial_state.nbytes > MAX_STATE_BYTES:
            raise InputError(f"initial_state is one game's, and has {MAX_STATE_BYTES:,} bytes at most")

    @property
    def plays_ahead(self) -> bool:
        return self.encoding.plays_ahead

    def chooser(self) -> Chooser:
        return _FunctionChooser(self)


class _FunctionChooser(Chooser):
    def __init__(self, policy: FunctionPolicy) -> None:
        self._policy = policy
        self._states = None if policy.initial_state is None else policy.initial_state[None][:0]
        self._streams = np.zeros(0, np.uint64)  # of the game that each seat's state belongs to

    def __call__(self, question: Question) -> Array:
        policy = self._policy
        observations, masks = policy.encoding.encode(question.sights)
        states: list[Array] = [] if self._states is None else [self._states_of(question, self._states)]
        started = THINKING_CLOCK.now()
        answer = policy.function(observations, masks.view(bool), *states)
        self.thinking_s = THINKING_CLOCK.now() - started
        if self._states is not None:
            answer, self._states[question.seats] = self._checked(answer, *states)
        return policy.encoding.decode(question.sights, answer, f"the actions that {policy.name} returned")

    def _states_of(self, question: Question, states: Array) -> Array:
        if (missing := int(question.seats.max()) + 1 - len(states)) > 0:
            size = np.asarray(self._policy.initial_state).nbytes
            if (len(states) + missing) * size > MAX_BATCH_STATE_BYTES:
                raise InputError(
                    f"{self._policy.name} has a state of {size:,} bytes, and a batch may keep 4 GiB: "
                    f"play at most {MAX_BATCH_STATE_BYTES // size // 2:,} games at once, or make it smaller"
                )
            more = max(missing, len(states))
            states = self._states = np.concatenate(
                [states, np.zeros((more, *states.shape[1:]), states.dtype)]
            )
            self._streams = np.concatenate([self._streams, np.zeros(more, np.uint64)])
        states[question.seats[self._streams[question.seats] != question.streams]] = self._policy.initial_state
        self._streams[question.seats] = question.streams
        return np.asarray(states[question.seats])

    def _checked(self, answer: object, old: Array) -> tuple[Any, Array]:
        name = self._policy.name
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise InputError(f"{name} has an initial_state, so it must return (actions, new_state)")
        new = _numbers(answer[1], f"the state that {name} returned")
        if new.shape != old.shape:
            raise InputError(
                f"the state that {name} returned has shape {new.shape}, not {old.shape}: "
                f"a row like initial_state for each of the {len(old)} games"
            )
        if not np.can_cast(new.dtype, old.dtype, "same_kind"):
            raise InputError(
                f"{name} returned a state of {new.dtype}, which an initial_state of {old.dtype} cannot hold"
            )
        return answer[0], new


def _numbers(value: Any, what: str) -> Array:
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{what} must be one array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must be one array of numbers, not {shown(value)}")
    return array
