"""What stands between an env and a network. It computes with NumPy to play, and with torch to export."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from speed_env.encodings import Encoding

OBSERVATION, MASK = "observation", "action_mask"
"""The parts of a `DictObservation`. Any other env has only the first."""


@dataclass(frozen=True)
class Normalise:
    part: str
    statistics: Any
    """The wrapper's own running `mean`, `var` and `count`, which change while the model trains on."""
    epsilon: float
    limit: float = math.inf


@dataclass(frozen=True)
class Stack:
    part: str
    frames: int
    repeats_first: bool = False
    """What comes before a game's first frame: that frame again, or zeros."""


Step = Normalise | Stack


@dataclass(frozen=True)
class ModelInput:
    """A game's state starts as zeros. It holds each stack's frames, and then the network's memory."""

    encoding: Encoding
    steps: tuple[Step, ...] = ()
    """From the game outward."""
    shapes: Mapping[str, tuple[int, ...]] = field(default_factory=lambda: {OBSERVATION: (-1,)})
    """Of one game's parts, as the network takes them."""
    memory_size: int = 0

    @property
    def is_dict(self) -> bool:
        return MASK in self.shapes

    @property
    def state_size(self) -> int:
        widths, size = {OBSERVATION: self.encoding.size, MASK: self.encoding.actions}, self.memory_size
        for step in self.steps:
            if isinstance(step, Stack):
                widths[step.part] *= step.frames
                size += 1 + widths[step.part]
        return size

    def prepare(self, xp: Any, observations: Any, masks: Any, state: Any) -> tuple[Any, list[Any], Any]:
        """What the network takes, the stacks' new states, and its memory. `xp` is numpy or torch."""
        parts, stacks = {OBSERVATION: observations, MASK: masks}, []
        for step in self.steps:
            values = parts[step.part]
            if isinstance(step, Normalise):
                parts[step.part] = _normalised(xp, step, values)
            else:
                size = 1 + step.frames * values.shape[1]
                stacks.append(_stacked(xp, step, values, state[:, :size]))
                parts[step.part], state = stacks[-1][:, 1:], state[:, size:]
        rows = observations.shape[0]
        given = {part: parts[part].reshape(rows, *shape) for part, shape in self.shapes.items()}
        return given if self.is_dict else given[OBSERVATION], stacks, state


def _normalised(xp: Any, step: Normalise, values: Any) -> Any:
    # In float64, as Stable-Baselines3 does it: an input that never varied is divided by almost nothing.
    mean, spread = (
        xp.asarray(each.ravel(), dtype=xp.float64)
        for each in (step.statistics.mean, (step.statistics.var + step.epsilon) ** 0.5)
    )
    return xp.asarray((values - mean) / spread, dtype=xp.float32).clip(-step.limit, step.limit)


def _stacked(xp: Any, step: Stack, values: Any, state: Any) -> Any:
    """A flag that the game has begun, and then its frames, oldest first."""
    has_begun, frames = state[:, :1], state[:, 1:]
    if step.repeats_first:
        frames = xp.where(has_begun > 0, frames, xp.concatenate([values] * step.frames, 1))
    return xp.concatenate([xp.ones_like(has_begun), frames[:, values.shape[1] :], values], 1)
