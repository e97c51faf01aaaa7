"""The policy file: a network and the reflexes it was trained with, as an `.npz` without pickle."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from speed_agents.policies.archives import read_arrays, scalar, write_arrays
from speed_agents.policies.network import Layer, Network
from speed_agents.policy import Player
from speed_env.errors import InputError, errors_from
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array
from speed_env.support.formats import Format

FORMAT = Format("speed-policy", "policy file", 1, version_key="format_version")
MAX_BYTES = 64 * 2**20
CHAMPIONS = {
    name: Path(__file__).with_name(f"{name}.npz") for name in ("champion", "champion-2", "champion-3")
}


def save_policy(path: Path, network: Network, reflexes: Reflexes) -> None:
    if (size := network.weight_bytes) > MAX_BYTES - 2**16:
        raise InputError(f"this network takes {size:,} bytes, and the limit for a policy is {MAX_BYTES:,}")
    header = FORMAT.header | {
        "encoding": network.encoding.name,
        "reflexes": str(reflexes),
        "activation": network.activation,
        "masked": network.masked,
    }
    write_arrays(path, header | arrays_of_layers(network.layers))


def load_policy(path: Path) -> Player:
    from speed_agents.policies.policy_headers import NetworkHeader  # Here, since it loads pydantic.
    from speed_env.support.schemas import parsed

    arrays = read_arrays(path, FORMAT.kind, MAX_BYTES)
    with errors_from(f"cannot use the policy file {path}"):
        FORMAT.read(arrays, scalar)
        header = parsed(NetworkHeader, {name: each.item() for name, each in arrays.items() if not each.ndim})
        network = Network(layers_in(arrays), header.encoding, header.activation, header.masked)
        return Player(str(path), network, header.reflexes)


def arrays_of_layers(layers: Sequence[Layer], prefix: str = "") -> dict[str, Array]:
    return {
        f"{prefix}{part}_{depth}": np.ascontiguousarray(array)
        for depth, layer in enumerate(layers)
        for part, array in zip(("weight", "bias"), layer, strict=True)
    }


def layers_in(arrays: Mapping[str, Array], prefix: str = "") -> list[Layer]:
    depths = range(sum(name.startswith(f"{prefix}weight_") for name in arrays))
    try:
        return [(arrays[f"{prefix}weight_{depth}"], arrays[f"{prefix}bias_{depth}"]) for depth in depths]
    except KeyError as error:
        raise InputError(f"it has no {error.args[0]}") from None
