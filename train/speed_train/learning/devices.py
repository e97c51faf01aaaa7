"""Where the networks run, and in what precision."""

import torch
from torch import Tensor
from torch.nn import functional

from speed_agents.policies.network import Network
from speed_env.errors import InputError
from speed_env.support.arrays import Array


def find_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    found = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": torch.backends.mps.is_available()}
    if (device.index or 0) >= found[device.type]:
        raise InputError(f"torch {torch.__version__} finds no device {name}; use --device cpu")
    return device


def hidden_dtype(precision: str, device: torch.device) -> torch.dtype:
    """bfloat16 is over twice as fast on a CPU that has instructions for it, and far slower on any other."""
    has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    if precision == "bfloat16" or (precision == "auto" and device.type == "cpu" and has_bfloat16()):
        return torch.bfloat16
    return torch.float32


def on_device(network: Network, device: torch.device) -> Network:
    """Beside a GPU, a past self in NumPy would take most of the time."""
    return network if device.type == "cpu" else _TorchNetwork(network, device)


class _TorchNetwork(Network):
    def __init__(self, network: Network, device: torch.device) -> None:
        super().__init__(network.layers, network.encoding, network.activation, network.masked)
        self._device = device
        self._tensors = [[torch.tensor(part, device=device) for part in layer] for layer in self.layers]

    def scores(self, observations: Array) -> Array:
        values: Tensor = torch.from_numpy(observations).to(self._device)
        for depth, (weight, bias) in enumerate(self._tensors):
            values = functional.linear(
                getattr(functional, self.activation)(values) if depth else values, weight, bias
            )
        return values.cpu().numpy()
