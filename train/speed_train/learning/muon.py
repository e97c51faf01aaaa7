"""The optimiser: Muon for the hidden layers' weights, AdamW for the rest."""

from collections.abc import Iterable

import torch
from torch import Tensor

from speed_train.learning.side_thread import SideThread

_MOMENTUM, _SQUARES_MOMENTUM = 0.9, 0.99
_NARROW = 11  # Such an output layer is left to Adam. That of `ahead` is wider, and does as well under Muon.
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)


class Muon:
    """Muon gives every direction of a weight's update the same size, so rare positions are learnt too.

    torch's own takes no biases, and always works in bfloat16, which is very slow on most CPUs. And its base
    class imports torch's compiler, which takes over a second.
    """

    def __init__(
        self,
        parameters: Iterable[Tensor],
        lr: float,
        weight_decay: float,
        dtype: torch.dtype,
        side: SideThread,
    ):
        self.param_groups = [{"lr": lr}]  # Stable-Baselines3 sets it here.
        self.state = {
            each: {
                "step": torch.zeros(()),
                "exp_avg": torch.zeros_like(each),
                "exp_avg_sq": torch.zeros_like(each),
            }
            for each in parameters
        }
        self._weight_decay, self._dtype, self._side = weight_decay, dtype, side

    def zero_grad(self) -> None:
        for parameter in self.state:
            parameter.grad = None

    @torch.no_grad()
    def step(self) -> None:
        by_size = sorted(self.state, key=Tensor.numel)
        self._side.start(self._move, by_size[::2])
        self._move(by_size[1::2])
        self._side.finish()

    def _move(self, parameters: list[Tensor]) -> None:
        rate = self.param_groups[0]["lr"]
        for parameter in parameters:
            state, gradient = self.state[parameter], parameter.grad
            assert gradient is not None
            state["step"] += 1
            state["exp_avg"].lerp_(gradient, 1 - _MOMENTUM)
            if parameter.ndim == 2:
                parameter.mul_(1 - rate * self._weight_decay)
            is_hidden = parameter.ndim == 2 and min(parameter.shape) > _NARROW
            parameter.sub_((self._muon if is_hidden else self._adam)(gradient, state), alpha=rate)

    def _muon(self, gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
        ahead = gradient.lerp(state["exp_avg"], _MOMENTUM).to(self._dtype)
        # The factor makes the update as large as Adam's usually is, so that one learning rate serves both.
        return _orthogonalised(ahead).float().mul_(0.2 * max(gradient.shape) ** 0.5)

    def _adam(self, gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
        steps = float(state["step"])
        squares = state["exp_avg_sq"].lerp_(gradient * gradient, 1 - _SQUARES_MOMENTUM)
        spread = (squares / (1 - _SQUARES_MOMENTUM**steps)).sqrt_().add_(1e-8)
        return state["exp_avg"].div(spread).div_(1 - _MOMENTUM**steps)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values brought near to one."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    first, third, fifth = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(square, square, square, beta=third, alpha=fifth), matrix, beta=first
        )
    return matrix
