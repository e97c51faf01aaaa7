"""The policy file: a network and the reflexes it was trained with, as an `.npz` without pickle."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from speed_agents.policies.archives import read_arrays, scalar, write_arrays
from speed_agents.policies.network import Layer, Network
from speed_agents.policy import Player
from speed_env.encodings import ENV_VERSION, encoding_named
from speed_env.errors import InputError, shown
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array

FORMAT, FORMAT_VERSION = "speed-policy", 1
MAX_BYTES = 64 * 2**20
CHAMPION = Path(__file__).with_name("champion.npz")


def save_policy(path: Path, network: Network, reflexes: Reflexes) -> None:
    if (size := sum(weight.nbytes + bias.nbytes for weight, bias in network.layers)) > MAX_BYTES - 2**16:
        raise InputError(f"this network takes {size:,} bytes, and the limit for a policy is {MAX_BYTES:,}")
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "env_version": ENV_VERSION,
        "encoding": network.encoding.name,
        "reflexes": str(reflexes),
        "activation": network.activation,
        "masked": network.masked,
    }
    write_arrays(path, header | arrays_of_layers(network.layers))


def load_policy(path: Path) -> Player:
    arrays = read_arrays(path, "policy file", MAX_BYTES)
    check_header(arrays, path, "policy file", FORMAT, FORMAT_VERSION)
    try:
        for name in ("encoding", "reflexes", "activation", "masked"):
            if scalar(arrays, name) is None:
                raise InputError(f"it gives no {name}")
        encoding = encoding_named(scalar(arrays, "encoding"))
        network = Network(layers_in(arrays), encoding, scalar(arrays, "activation"), scalar(arrays, "masked"))
        return Player(str(path), network, Reflexes.parse(scalar(arrays, "reflexes")))
    except InputError as error:
        raise InputError(f"cannot use the policy file {path}: {error}") from None


def check_header(arrays: Mapping[str, Array], path: Path, kind: str, name: str, version: int) -> None:
    """Refuse an archive of another format, of another version of it, or for another env version."""
    if (found := scalar(arrays, "format")) != name:
        what = "names no format" if found is None else f"has the format {shown(found)}, not {name!r}"
        raise InputError(f"{path} is not a {kind}: it {what}")
    if (found := scalar(arrays, "format_version")) != version:
        raise InputError(
            f"{path} has version {shown(found)} of the {kind} format, and this Speed reads version {version}"
        )
    if (found := scalar(arrays, "env_version")) != ENV_VERSION:
        raise InputError(f"{path} was made for env version {shown(found)}, and this Speed has v{ENV_VERSION}")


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
