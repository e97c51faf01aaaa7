"""Players made of a batched function."""

from typing import Any

from speed_agents.policies.function import BatchFunction, FunctionPolicy
from speed_agents.policy import CODE_REFLEXES, Player
from speed_env.encodings import encoding_named
from speed_env.errors import InputError, shown


def from_function(
    function: BatchFunction, encoding: str = "slots", *, name: str | None = None, initial_state: Any = None
) -> Player:
    """A player from `function(observations, masks) -> actions`, each an array with a row for each game.

    With `initial_state`, which is one game's row, it is `function(observations, masks, state)` and returns
    `actions, new_state`. Each game starts from `initial_state`, and gets back what was last returned for it.
    """
    if not callable(function):
        raise InputError(f"from_function takes a function of observations and masks, not {shown(function)}")
    name = name or str(getattr(function, "__name__", type(function).__name__))
    return Player(
        name, FunctionPolicy(function, encoding_named(encoding), name, initial_state), CODE_REFLEXES
    )
