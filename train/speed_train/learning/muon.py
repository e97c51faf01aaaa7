"""The optimiser: Muon for the hidden layers' weights, AdamW for the rest."""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM, _SQUARES_MOMENTUM = 0.9, 0.99
_NARROW = 11  # Such an output layer is left to Adam. That of `ahead` is wider, and does as well under Muon.
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)


class Muon(torch.optim.Optimizer):
    """Muon gives every direction of a weight's update the same size, so rare positions are learnt too.

    torch's own takes no biases, and always works in bfloat16, which is very slow on most CPUs.
    """

    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype):
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for parameter in group["params"]:
            state = self.state[parameter]
            if not state:
                state["step"] = torch.zeros(())
                state["exp_avg"], state["exp_avg_sq"] = (
                    torch.zeros_like(parameter),
                    torch.zeros_like(parameter),
                )
            state["step"] += 1
            state["exp_avg"].lerp_(parameter.grad, 1 - _MOMENTUM)
            if parameter.ndim == 2:
                parameter.mul_(1 - group["lr"] * group["weight_decay"])
            is_hidden = parameter.ndim == 2 and min(parameter.shape) > _NARROW
            update = self._muon(parameter.grad, state) if is_hidden else self._adam(parameter.grad, state)
            parameter.sub_(update, alpha=group["lr"])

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
