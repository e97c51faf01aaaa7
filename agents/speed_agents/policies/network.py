"""A trained policy that runs on NumPy alone: a multi-layer perceptron that takes its likeliest action."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from speed_agents.policies.function import FunctionPolicy
from speed_agents.policy import Chooser, Policy
from speed_env.encodings import Encoding
from speed_env.errors import InputError, flag, one_of
from speed_env.support.arrays import Array

MAX_LAYERS = 16
MAX_WIDTH = 16_384

ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "relu": lambda x: np.maximum(x, 0, out=x),
    "tanh": lambda x: np.tanh(x, out=x),
    "leaky_relu": lambda x: np.maximum(x, np.float32(0.01) * x),
    "elu": lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
    "silu": lambda x: x / (1 + np.exp(-x)),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}

Layer = tuple[Array, Array]
"""A weight, shaped (outputs, inputs) as in torch, and a bias."""


class Network(Policy):
    """With `masked` off it may choose a card that does not fit, as a model trained without masks does."""

    is_ours = is_quick = True

    def __init__(
        self, layers: Sequence[Layer], encoding: Encoding, activation: str = "relu", masked: bool = True
    ) -> None:
        self.layers = _checked(layers, encoding)
        self.encoding = encoding
        self.activation = one_of("activation", activation, ACTIVATIONS)
        self.masked = flag("masked", masked)

    @property
    def weight_bytes(self) -> int:
        return sum(weight.nbytes + bias.nbytes for weight, bias in self.layers)

    @property
    def plays_ahead(self) -> bool:
        return self.encoding.plays_ahead

    @property
    def fingerprint(self) -> str:
        hashed = hashlib.sha256(f"{self.encoding.name} {self.activation} {self.masked}".encode())
        for weight, bias in self.layers:
            hashed.update(weight.astype("<f4").tobytes() + bias.astype("<f4").tobytes())
        return hashed.hexdigest()

    def scores(self, observations: Array) -> Array:
        """For each observation, a score for each action."""
        values = observations
        with np.errstate(all="ignore"):
            for depth, (weight, bias) in enumerate(self.layers):
                values = (ACTIVATIONS[self.activation](values) if depth else values) @ weight.T
                values += bias
        return values

    def actions(self, observations: Array, masks: Array) -> Array:
        return best_actions(self.scores(observations), masks if self.masked else None)

    def chooser(self) -> Chooser:
        return FunctionPolicy(self.actions, self.encoding, "the network").chooser()


def best_actions(scores: Array, masks: Array | None) -> Array:
    best: Array = (scores if masks is None else np.where(masks, scores, -np.inf)).argmax(axis=1)
    return best


def _checked(layers: Sequence[Layer], encoding: Encoding) -> list[Layer]:
    """Copies of the layers, as float32 and in the memory order that multiplies fastest."""
    if not 1 <= len(layers) <= MAX_LAYERS:
        raise InputError(f"a network has 1 to {MAX_LAYERS} layers, not {len(layers)}")
    copies, inputs = [], encoding.size
    for depth, (weight, bias) in enumerate(layers):
        if weight.dtype.kind != "f" or bias.dtype.kind != "f":
            raise InputError(f"layer {depth} must hold floating-point numbers")
        if bias.ndim != 1 or weight.shape != (len(bias), inputs):
            raise InputError(
                f"layer {depth} gets {inputs} inputs, which does not suit its weight of shape "
                f"{weight.shape} and bias of shape {bias.shape}"
            )
        if len(bias) > MAX_WIDTH:
            raise InputError(f"layer {depth} has {len(bias):,} units, and the limit is {MAX_WIDTH:,}")
        with np.errstate(all="ignore"):
            copies.append((np.array(weight, np.float32, order="F"), np.array(bias, np.float32)))
        if not all(np.isfinite(part).all() for part in copies[-1]):
            raise InputError(f"layer {depth} has weights that are NaN or infinite")
        inputs = len(bias)
    if inputs != encoding.actions:
        raise InputError(
            f"the last layer has {inputs} outputs, but the {encoding.name} encoding has "
            f"{encoding.actions} actions"
        )
    return copies
