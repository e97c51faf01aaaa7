"""The encodings of a view as numbers, with their spaces and the checks on their actions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, cast

import numpy as np
from gymnasium import spaces

from speed_env.engine import encode as compiled
from speed_env.errors import InputError, one_of, shown
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, WAIT, Move
from speed_env.user_text import printable
from speed_env.view import View, sight_of

PLAIN_INTEGERS = (int, np.int64, np.int32)
"""The usual types of an action, which a step checks by itself to save a call."""
FITTING_ACTIONS = np.array([13, 1, 2, 26, 14, 15])
"""The action of `ahead` for each entry of its `fits`: on each pile, one rank below, the same, one above."""


@dataclass(frozen=True)
class Encoding:
    name: str
    code: int
    actions: int
    size: int = field(init=False)
    parts: Mapping[str, slice] = field(compare=False, repr=False)
    """Where each part of an observation lies."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", max(part.stop for part in self.parts.values()))

    @property
    def plays_ahead(self) -> bool:
        """A policy or a learner opts in through its encoding."""
        return self.code == compiled.AHEAD

    def observation_space(self) -> spaces.Box:
        return spaces.Box(0, 1, (self.size,), np.float32)

    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self.actions)

    def encode(self, sights: Array) -> tuple[Array, Array]:
        """Observations and masks for an array of the engine's `Sight` records."""
        observations = np.empty((len(sights), self.size), np.float32)
        masks = np.empty((len(sights), self.actions), np.int8)
        compiled.encode_all(np.ascontiguousarray(sights), self.code, observations, masks)
        return observations, masks

    def decode(self, sights: Array, actions: object, whose: str) -> Array:
        """Check one action for each sight, and give the slot actions that they stand for."""
        decoded = self.check_actions(actions, sights.shape, whose).copy()
        compiled.decode_all(np.ascontiguousarray(sights), self.code, decoded)
        return decoded

    def check_action(self, action: object, whose: str) -> int:
        is_scalar_array = getattr(action, "shape", None) == ()  # NumPy's, torch's or JAX's
        value = cast(Any, action).item() if is_scalar_array else action
        if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) < self.actions:
            raise InputError(
                f"{whose} must be a whole number from 0 to {self.actions - 1}, not {shown(action)}"
            )
        return int(value)

    def check_actions(self, actions: Any, shape: tuple[int, ...], whose: str = "actions") -> Array:
        """The actions as the one kind of array that compiled code takes."""
        try:
            array = np.asarray(actions)
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"{whose} must be an array of shape {shape}: {error}") from None
        if array.shape != shape:
            raise InputError(f"{whose} must have shape {shape}, not {array.shape}")
        valid = f"{whose} must be whole numbers from 0 to {self.actions - 1}"
        if array.dtype.kind not in "iu":
            raise InputError(f"{valid}, not of type {array.dtype}")
        checked = (
            array if array.dtype == np.int64 and array.flags.carray else array.astype(np.int64, order="C")
        )
        unsigned = checked.view(np.uint64)  # A negative number is then a huge one: one pass finds both.
        if unsigned.size and unsigned.max() >= self.actions:
            place = tuple(np.argwhere(unsigned >= self.actions)[0].tolist())
            raise InputError(f"{valid}, but the one at {list(place)} is {array[place]}")
        return checked


_COMMON, _FROM_TOPS = compiled.COMMON_PARTS, compiled.RELATIVE_ACTIONS
_UNCOUNTED = {name: part for name, part in _COMMON.items() if name != "opponent_drawn"}
_RELATIVE = _COMMON | compiled.RELATIVE_PARTS
_WITH_REFLEXES = _RELATIVE | compiled.REFLEX_PARTS
ENCODINGS = {
    encoding.name: encoding
    for encoding in (
        Encoding("slots", compiled.SLOTS, ACTIONS, _COMMON | compiled.SLOTS_PARTS),
        Encoding("relative", compiled.RELATIVE, _FROM_TOPS, _RELATIVE),
        Encoding("relative+reflexes", compiled.WITH_REFLEXES, _FROM_TOPS, _WITH_REFLEXES),
        Encoding(
            "relative-memory", compiled.WITHOUT_MEMORY, _FROM_TOPS, _UNCOUNTED | compiled.NO_MEMORY_PARTS
        ),
        Encoding("ahead", compiled.AHEAD, compiled.AHEAD_ACTIONS, _WITH_REFLEXES | compiled.AHEAD_PARTS),
    )
}


def encoding_named(name: object) -> Encoding:
    return ENCODINGS[one_of("encoding", name, ENCODINGS)]


def encoding_of_spaces(shape: object, actions: object) -> Encoding:
    """The one that a model was trained with, by its observations' shape and its number of actions."""
    for encoding in ENCODINGS.values():
        if shape in ((encoding.size,), [encoding.size]) and str(actions) == str(encoding.actions):
            return encoding
    known = " or ".join(f"({each.size},) with {each.actions}" for each in ENCODINGS.values())
    raise InputError(
        f"the model was trained on another env: it takes observations of shape {shown(shape)} with "
        f"{printable(str(actions))[:40]} actions, and Speed has {known}"
    )


def encode(view: View, encoding: str = "slots") -> tuple[Array, Array]:
    """The observation and the action mask that an env with that encoding gives for this view."""
    observations, masks = encoding_named(encoding).encode(sight_of(view))
    return observations[0], masks[0]


def decode(view: View, action: int, encoding: str = "slots") -> Move | None:
    """The move that an env with that encoding makes for this action. None is a wait."""
    used = encoding_named(encoding)
    (chosen,) = used.decode(sight_of(view), [used.check_action(action, "the action")], "the action").tolist()
    move = Move.from_action(chosen)
    return None if chosen == WAIT or view.in_flight or view.hand[move.slot] is None else move
