"""Starting from a policy that exists, in place of random weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from speed_agents.players import load
from speed_agents.policies.network import Layer, Network
from speed_agents.policies.spelling import Spelling
from speed_env.encodings import ENCODINGS
from speed_env.errors import InputError, shown
from speed_train.learning.config import Config
from speed_train.learning.symmetry import is_symmetric

GENTLER = {"learning_rate": 0.003, "ent_coef": 0.01}
"""The usual ones would first undo much of what the policy knows."""


def network_to_start_from(spelling: str) -> Network:
    if (
        Spelling.parse(spelling).is_code
        or not isinstance(network := load(spelling).policy, Network)
        or len(network.layers) < 2
    ):
        raise InputError(
            f"init needs a network with a hidden layer, such as champion or a run's best.npz, and "
            f"{shown(spelling)} is none: examples/clone_from_replays.py makes one of any player"
        )
    return network


def new_config(defaults: Config, settings: Mapping[str, Any]) -> Config:
    """With `init`, the network's shape is that policy's, and its encoding unless the settings name one."""
    if settings.get("init") is None:
        return defaults.changed(settings)
    network = network_to_start_from(settings["init"])
    implied = {
        "layers": _widths(network),
        "activation": network.activation,
        "symmetric": is_symmetric(network),
    }
    encoding = {} if settings.get("task") else {"encoding": network.encoding.name}
    config = defaults.changed({**implied, **encoding, **GENTLER, **settings})
    fitted(network, config)
    return config


def fitted(network: Network, config: Config) -> list[Layer]:
    """Its layers for the config's encoding, which may add inputs. Those get no weight at first."""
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
    widened = np.zeros((len(weight), new.size), np.float32)
    for name, part in old.parts.items():
        widened[:, new.parts[name]] = weight[:, part]
    return [(widened, bias), *others]


def _widths(network: Network) -> tuple[int, ...]:
    return tuple(len(bias) for _, bias in network.layers[:-1])
