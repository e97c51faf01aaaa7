"""Players made of a batched function or of a Stable-Baselines3 model held in Python."""

import inspect
from collections.abc import Callable
from typing import Any

from gymnasium import spaces

from speed_agents.policy import Chooser, Player, Policy, Question
from speed_env.encodings import Encoding, encoding_named, encoding_of_spaces
from speed_env.errors import InputError, shown
from speed_env.reflexes import NAMED, Reflexes
from speed_env.support.arrays import Array

USERS_REFLEXES = NAMED["normal"]

BatchFunction = Callable[[Array, Array], Any]


class FunctionPolicy(Policy):
    def __init__(self, function: BatchFunction, encoding: Encoding, name: str) -> None:
        self.function, self.encoding, self.name = function, encoding, name

    def chooser(self) -> Chooser:
        return self._choose

    def _choose(self, question: Question) -> Array:
        observations, masks = self.encoding.encode(question.sights)
        actions = self.function(observations, masks.view(bool))
        return self.encoding.decode(question.sights, actions, f"the actions that {self.name} returned")


def from_function(function: BatchFunction, encoding: str = "slots", *, name: str | None = None) -> Player:
    """A player from `function(observations, masks) -> actions`, each an array with a row for each game."""
    if not callable(function):
        raise InputError(f"from_function takes a function of observations and masks, not {shown(function)}")
    name = name or str(getattr(function, "__name__", type(function).__name__))
    return Player(name, FunctionPolicy(function, encoding_named(encoding), name), USERS_REFLEXES)


def is_model(value: object) -> bool:
    return hasattr(value, "predict") and hasattr(value, "observation_space")


def from_model(model: Any) -> Player:
    """A player that takes a Stable-Baselines3 model's likeliest action. Its spaces tell the encoding."""
    space = model.action_space
    is_plain = isinstance(space, spaces.Discrete) and space.start == 0
    encoding = encoding_of_spaces(model.observation_space.shape, space.n if is_plain else space)
    return from_function(_Predictor(model), encoding.name, name=type(model).__name__).at(
        _trained_reflexes(model)
    )


def _trained_reflexes(model: Any) -> Reflexes:
    """Those of the learner in the model's env, if it still has one of ours."""
    env = getattr(model, "env", None)
    try:
        reflexes = env.get_attr("reflexes", 0)[0] if env is not None and env.has_attr("reflexes") else None
    except AttributeError:  # SuperSuit's vector env has neither method.
        reflexes = None
    return reflexes if isinstance(reflexes, Reflexes) else USERS_REFLEXES


class _Predictor:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._takes_masks = "action_masks" in inspect.signature(model.predict).parameters

    def __call__(self, observations: Array, masks: Array) -> Any:
        extra = {"action_masks": masks} if self._takes_masks else {}
        return self._model.predict(observations, deterministic=True, **extra)[0]
