"""Starting from a policy that exists, in place of random weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from speed_agents.players import load
from speed_agents.policies.network import Layer, Network
from speed_agents.policies.spelling import Spelling
from speed_env.encodings import ENCODINGS, FITTING_ACTIONS
from speed_env.errors import InputError, shown
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array
from speed_env.table import WAIT
from speed_train.learning.config import Config, settings_of_task
from speed_train.learning.symmetry import is_symmetric

GENTLER = {"learning_rate": 0.003, "ent_coef": 0.01}
"""The usual ones would first undo much of what the policy knows."""


def policy_to_start_from(spelling: str) -> tuple[Network, Reflexes]:
    player = None if Spelling.parse(spelling).is_code else load(spelling)
    if player is None or not isinstance(player.policy, Network) or len(player.policy.layers) < 2:
        raise InputError(
            f"init needs a network with a hidden layer, such as champion or a run's best.npz, and "
            f"{shown(spelling)} is none: examples/clone_from_replays.py makes one of any player"
        )
    return player.policy, player.reflexes


def new_config(defaults: Config, settings: Mapping[str, Any]) -> Config:
    """What the policy of `init` records holds, unless the settings or their task say otherwise."""
    if len(set(opponents := settings.get("opponent", ()))) < len(opponents):
        raise InputError("an opponent is listed twice")
    if settings.get("init") is None:
        return defaults.changed(settings)
    network, reflexes = policy_to_start_from(settings["init"])
    recorded = {"reflexes": reflexes, "encoding": network.encoding.name, "activation": network.activation}
    recorded |= {"layers": _widths(network), "symmetric": is_symmetric(network)}
    config = defaults.changed({**recorded, **GENTLER, **settings_of_task(settings.get("task")), **settings})
    fitted(network, config)
    return config


def fitted(network: Network, config: Config) -> list[Layer]:
    """Its layers for the config's encoding. Any inputs that it adds get no weight at first."""
    old, new = network.encoding, ENCODINGS[config.encoding]
    for key, has in (("layers", _widths(network)), ("activation", network.activation)):
        if getattr(config, key) != has:
            raise InputError(
                f"init has {key} {shown(has)}: leave that setting out, and it is taken from there"
            )
    if config.ties_weights and not is_symmetric(network):
        raise InputError("init is not symmetric, and tying its weights would spoil it: leave symmetric out")
    if not old.parts.keys() <= new.parts.keys():
        raise InputError(
            f"init reads the {old.name} encoding, and {new.name} lacks some of that: "
            "start from another policy, or clone this one with examples/clone_from_replays.py"
        )
    (weight, bias), *others = network.layers
    if old.actions != new.actions:
        others[-1] = _with_throws_ahead(*others[-1])
    widened = np.zeros((len(weight), new.size), np.float32)
    for name, part in old.parts.items():
        widened[:, new.parts[name]] = weight[:, part]
    return [(widened, bias), *others]


def _with_throws_ahead(weight: Array, bias: Array) -> Layer:
    """A relative network's last layer for `ahead`. Each new action scores a little less than waiting."""
    rows = np.full(ENCODINGS["ahead"].actions, WAIT)
    rows[FITTING_ACTIONS.reshape(2, 3)[:, ::2].ravel()] = range(1, len(bias))
    return weight[rows], bias[rows] - (rows == WAIT) * (np.arange(len(rows)) != WAIT)


def _widths(network: Network) -> tuple[int, ...]:
    return tuple(len(bias) for _, bias in network.layers[:-1])
