"""The part of a model that chooses, as one torch module from observations to scores."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from stable_baselines3.common.torch_layers import FlattenExtractor, MlpExtractor
from torch import Tensor, nn

from speed_agents.policies.function import FunctionPolicy
from speed_agents.policies.model_input import ModelInput
from speed_agents.policies.network import MAX_LAYERS, MAX_WIDTH, Network
from speed_agents.policies.sb3_model import HeldModel
from speed_env.encodings import Encoding
from speed_env.errors import InputError
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array
from speed_env.user_text import printable
from speed_train.learning.actor_critic import MODULES

Module = TypeVar("Module", bound=nn.Module)


class Remembering(nn.Module):
    """A stage that also takes and gives the memory, which starts as zeros."""

    memory_size: int


class Actor(nn.Module):
    """It takes and gives what an ONNX policy does."""

    def __init__(
        self,
        model_input: ModelInput,
        stages: Sequence[nn.Module],
        masked: bool,
        reflexes: Reflexes | None = None,
        held: Callable[[Array, Array, Array], tuple[Array, Array]] | None = None,
    ) -> None:
        """`held` is the model's own way of choosing, where the stages are our copy of it."""
        super().__init__()
        self.input, self.stages = model_input, nn.Sequential(*stages)
        self.masked, self.reflexes, self.held = masked, reflexes, held

    def forward(self, observations: Tensor, masks: Any = None, state: Any = None) -> Any:
        values, stacks, memory = self.input.prepare(torch, observations, masks, state)
        for stage in self.stages:
            values, memory = (
                stage(values, memory) if isinstance(stage, Remembering) else (stage(values), memory)
            )
        return (values, torch.cat([*stacks, memory], 1)) if self.input.state_size else values

    def examples(self, rows: int) -> dict[str, Tensor]:
        """Zeros for each input that it takes."""
        encoding = self.input.encoding
        masks = encoding.actions if self.input.is_dict else 0
        sizes = {"observations": encoding.size, "masks": masks, "state": self.input.state_size}
        return {name: torch.zeros(rows, size) for name, size in sizes.items() if size}


class Lstm(Remembering):
    """One step of an `nn.LSTM`, which does not itself export with a free number of rows."""

    def __init__(self, layers: Sequence[Sequence[Tensor]]) -> None:
        """Each layer's input and hidden weights, and their biases."""
        super().__init__()
        self.cells = nn.ModuleList(
            linear(torch.cat([weight, hidden_weight], 1), bias + hidden_bias)
            for weight, hidden_weight, bias, hidden_bias in layers
        )
        self.units = layers[0][1].shape[1]
        self.memory_size = 2 * len(layers) * self.units

    def forward(self, values: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        old, new = state.split(self.units, 1), []  # type: ignore[no-untyped-call]
        for layer, hidden, cell in zip(self.cells, old[::2], old[1::2], strict=True):
            enter, forget, candidate, leave = layer(torch.cat([values, hidden], 1)).split(self.units, 1)
            cell = forget.sigmoid() * cell + enter.sigmoid() * candidate.tanh()
            values = leave.sigmoid() * cell.tanh()
            new += [values, cell]
        return values, torch.cat(new, 1)


class _MeanOfQuantiles(nn.Module):
    def __init__(self, quantiles: int, actions: int) -> None:
        super().__init__()
        self.shape = (quantiles, actions)

    def forward(self, values: Tensor) -> Tensor:
        return values.reshape(-1, *self.shape).mean(1)


class _FirstOutput(nn.Module):
    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, observations: Tensor) -> Any:
        return self.module(observations)[0]


class _FromZeros(Remembering):
    """A file's state starts as zeros, so it holds the difference from the module's first one."""

    def __init__(self, module: nn.Module, initial: Tensor) -> None:
        super().__init__()
        self.module, self.initial, self.memory_size = module, nn.Buffer(initial), initial.numel()

    def forward(self, observations: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        scores, after = self.module(observations, state.reshape(-1, *self.initial.shape) + self.initial)
        return scores, (after - self.initial).reshape(-1, self.memory_size)


def linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    layer.load_state_dict({"weight": weight.detach().float(), "bias": bias.detach().float()}, assign=True)
    return layer


def actor_of_model(model: Any, env: Any) -> Actor:
    """A Stable-Baselines3 model, with what its env does to observations."""
    held, policy = HeldModel(model, env), getattr(model, "policy", model)
    if hasattr(policy, "q_net"):
        stages = [policy.q_net.features_extractor, policy.q_net.q_net]
    elif hasattr(policy, "quantile_net"):
        net = policy.quantile_net
        mean = _MeanOfQuantiles(net.n_quantiles, held.input.encoding.actions)
        stages = [net.features_extractor, net.quantile_net, mean]
    elif hasattr(policy, "mlp_extractor"):
        hidden = [*_lstm_of(policy), _actors_half(policy.mlp_extractor)]
        stages = [policy.pi_features_extractor, *hidden, policy.action_net]
    elif hasattr(policy, "action_net"):  # As ARS has it.
        stages = [policy.features_extractor, policy.action_net]
    else:
        raise InputError(
            f"the layers of a {type(policy).__name__} are not known here: "
            "export a torch module that gives its scores"
        )
    return Actor(held.input, list(_own_copy(nn.Sequential(*stages))), held.masked, held.reflexes, held)


def _lstm_of(policy: Any) -> list[nn.Module]:
    if not hasattr(policy, "lstm_actor"):
        return []
    layers = [
        [*weights, *[torch.zeros_like(weights[0][:, 0])] * (4 - len(weights))]
        for weights in policy.lstm_actor.all_weights
    ]
    return [Lstm(layers)]


class _ForwardActor(nn.Module):
    def __init__(self, extractor: Any) -> None:
        super().__init__()
        self.extractor = extractor

    def forward(self, features: Tensor) -> Any:
        return self.extractor.forward_actor(features)


def _actors_half(extractor: Any) -> Any:
    return extractor.policy_net if type(extractor) is MlpExtractor else _ForwardActor(extractor)


def actor_of_module(module: nn.Module, encoding: Encoding, initial_state: Any) -> Actor:
    if isinstance(initial_state, Tensor):
        initial_state = initial_state.detach().cpu()
    module, state = _own_copy(module), FunctionPolicy(module, encoding, "", initial_state).initial_state
    given = [
        torch.zeros(2, encoding.size),
        *([] if state is None else [torch.tensor(np.stack([state] * 2)).float()]),
    ]
    wanted = (
        "module(observations) must give scores"
        if state is None
        else "module(observations, state) must give (scores, state)"
    )
    try:
        with torch.no_grad():
            results = module(*given)
    except Exception as error:
        raise InputError(
            f"{wanted} for the {encoding.name} encoding, but: {printable(str(error))}"
        ) from error
    outputs = results if isinstance(results, tuple | list) else [results]
    scores, *others = shapes = [getattr(each, "shape", None) for each in outputs] or [None]
    # A critic's value may come with the scores. Anything larger may be a memory, which must not be dropped.
    are_values = all(
        each is None or shape in ((2,), (2, 1)) for each, shape in zip(outputs[1:], others, strict=True)
    )
    if scores != (2, encoding.actions) or not (are_values if state is None else others == [given[1].shape]):
        found = " and ".join("no tensor" if shape is None else str(tuple(shape)) for shape in shapes)
        advice = ". If it has a memory, give initial_state" if state is None and others else ""
        raise InputError(
            f"{wanted}, with {encoding.actions} scores a game, but for two games it gave {found}{advice}"
        )
    if state is not None:
        return Actor(ModelInput(encoding, memory_size=state.size), [_FromZeros(module, given[1][0])], True)
    return Actor(ModelInput(encoding), [_FirstOutput(module) if outputs is results else module], True)


def _own_copy(module: Module) -> Module:
    """The user's goes on training as it was, on its own device."""
    held = [value for part in module.modules() for value in vars(part).values() if isinstance(value, Tensor)]
    detached = {
        id(each): each.detach().clone() for each in held if not each.is_leaf
    }  # torch won't copy these.
    try:
        return copy.deepcopy(module, detached).cpu().eval()
    except (RuntimeError, TypeError) as error:
        raise InputError(
            f"export works on a copy of the module, which failed: {printable(str(error))}"
        ) from error


def plain_network(actor: Actor) -> Network | None:
    """The actor as an `.npz` file holds it, if it is only linear layers with one activation between them."""
    leaves = [
        each
        for each in _in_order(actor.stages)
        if type(each) not in (FlattenExtractor, nn.Flatten, nn.Identity, nn.Dropout)
    ]
    layers: list[Any] = leaves[::2]
    between = {repr(each).replace("inplace=True", "").replace(", )", ")") for each in leaves[1::2]}
    names = [name for name, kind in MODULES.items() if between <= {repr(kind())}]
    if (
        not names
        or actor.input.steps
        or len(leaves) % 2 == 0
        or any(type(each) is not nn.Linear or each.bias is None for each in layers)
    ):
        return None
    if len(layers) > MAX_LAYERS or max(each.out_features for each in layers) > MAX_WIDTH:
        return None
    arrays = [(each.weight.detach().float().numpy(), each.bias.detach().float().numpy()) for each in layers]
    return Network(arrays, actor.input.encoding, names[0], actor.masked)


def _in_order(module: nn.Module) -> Iterator[nn.Module]:
    if type(module) is nn.Sequential:
        for inner in module:
            yield from _in_order(inner)
    else:
        yield module
