"""The part of a model that chooses, as one torch module from observations to scores."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.torch_layers import FlattenExtractor, MlpExtractor
from torch import Tensor, nn

from speed_agents.policies.function import FunctionPolicy
from speed_agents.policies.network import MAX_LAYERS, MAX_WIDTH, Network
from speed_agents.policies.sb3_model import model_policy
from speed_env.encodings import Encoding
from speed_env.errors import InputError, printable
from speed_env.reflexes import NAMED, Reflexes
from speed_train.learning.actor_critic import MODULES


@dataclass(frozen=True)
class Actor:
    module: nn.Module
    """`module(observations)` gives scores. With a state, it takes and gives that too, from zeros on."""
    encoding: Encoding
    masked: bool
    reflexes: Reflexes
    doubt: str = ""
    """Why the reflexes are a guess, if they are."""
    state_size: int = 0
    held: FunctionPolicy | None = None
    """The model's own way of choosing, where `module` is our copy of it."""


class Stateful(nn.Module):
    state_size: int


class Chain(Stateful):
    """Stages in a row, of which some have their own stretch of the state."""

    def __init__(self, stages: Sequence[nn.Module]) -> None:
        super().__init__()
        self.stages = nn.ModuleList(stages)
        self.state_size = sum(stage.state_size for stage in stages if isinstance(stage, Stateful))

    def forward(self, values: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        used, states = 0, []
        for stage in self.stages:
            if isinstance(stage, Stateful):
                values, own = stage(values, state[:, used : used + stage.state_size])
                used += stage.state_size
                states.append(own)
            else:
                values = stage(values)
        return values, torch.cat(states, 1)


def chained(stages: Sequence[nn.Module]) -> tuple[nn.Module, int]:
    """With the size of its state."""
    chain = Chain(stages)
    return chain if chain.state_size else nn.Sequential(*stages), chain.state_size


class Lstm(Stateful):
    """One step of an `nn.LSTM`, which does not itself export with a free number of rows."""

    def __init__(self, layers: Sequence[Sequence[Tensor]]) -> None:
        """Each layer's input and hidden weights, and their biases."""
        super().__init__()
        self.cells = nn.ModuleList(
            linear(torch.cat([weight, hidden_weight], 1), bias + hidden_bias)
            for weight, hidden_weight, bias, hidden_bias in layers
        )
        self.units = layers[0][1].shape[1]
        self.state_size = 2 * len(layers) * self.units

    def forward(self, values: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        old, new = state.split(self.units, 1), []  # type: ignore[no-untyped-call]
        for layer, hidden, cell in zip(self.cells, old[::2], old[1::2], strict=True):
            enter, forget, candidate, leave = layer(torch.cat([values, hidden], 1)).split(self.units, 1)
            cell = forget.sigmoid() * cell + enter.sigmoid() * candidate.tanh()
            values = leave.sigmoid() * cell.tanh()
            new += [values, cell]
        return values, torch.cat(new, 1)


class _FrameStack(Stateful):
    def __init__(self, frames: int, width: int) -> None:
        super().__init__()
        self.width, self.state_size = width, frames * width

    def forward(self, values: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        stacked = torch.cat([state[:, self.width :], values], 1)
        return stacked, stacked


class _Normalise(nn.Module):
    def __init__(self, normaliser: Any) -> None:
        super().__init__()
        statistics, self.limit = normaliser.obs_rms, float(normaliser.clip_obs)
        # In float64, as there: an input that never varied is divided by almost nothing.
        self.mean, self.spread = (
            nn.Buffer(torch.tensor(each))
            for each in (statistics.mean, np.sqrt(statistics.var + normaliser.epsilon))
        )

    def forward(self, values: Tensor) -> Tensor:
        return ((values.double() - self.mean) / self.spread).float().clamp(-self.limit, self.limit)


class _MeanOfQuantiles(nn.Module):
    def __init__(self, quantiles: int, actions: int) -> None:
        super().__init__()
        self.shape = (quantiles, actions)

    def forward(self, values: Tensor) -> Tensor:
        return values.reshape(-1, *self.shape).mean(1)


class _FromZeros(nn.Module):
    """A file's state starts as zeros, so it holds the difference from the module's first one."""

    def __init__(self, module: nn.Module, initial: Tensor) -> None:
        super().__init__()
        self.module, self.initial = module, nn.Buffer(initial)

    def forward(self, observations: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        scores, after = self.module(observations, state.reshape(-1, *self.initial.shape) + self.initial)
        return scores, (after - self.initial).reshape(-1, self.initial.numel())


def linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    layer.load_state_dict({"weight": weight.detach().float(), "bias": bias.detach().float()}, assign=True)
    return layer


def actor_of_model(model: Any, env: Any) -> Actor:
    """A Stable-Baselines3 model, with what its env does to observations."""
    held, reflexes, doubt = model_policy(model, env)
    predictor: Any = held.function
    policy, stages, width = getattr(model, "policy", model), list[nn.Module](), held.encoding.size
    for step in predictor.steps:
        stages.append(_FrameStack(step, width) if isinstance(step, int) else _Normalise(step))
        width *= step if isinstance(step, int) else 1
    if hasattr(policy, "q_net"):
        stages += [policy.q_net.features_extractor, policy.q_net.q_net]
    elif hasattr(policy, "quantile_net"):
        net = policy.quantile_net
        stages += [
            net.features_extractor,
            net.quantile_net,
            _MeanOfQuantiles(net.n_quantiles, held.encoding.actions),
        ]
    elif hasattr(policy, "mlp_extractor"):
        stages += [
            policy.pi_features_extractor,
            *_lstm_of(policy),
            _actors_half(policy.mlp_extractor),
            policy.action_net,
        ]
    else:
        raise InputError(
            f"the layers of a {type(policy).__name__} are not known here: "
            "export a torch module that gives its scores"
        )
    module, state_size = chained(stages)
    return Actor(_own_copy(module), held.encoding, predictor.takes_masks, reflexes, doubt, state_size, held)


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
    shapes = [getattr(each, "shape", None) for each in (results if isinstance(results, tuple) else [results])]
    if shapes != [(2, encoding.actions), *(each.shape for each in given[1:])]:
        found = " and ".join("no tensor" if shape is None else str(tuple(shape)) for shape in shapes)
        raise InputError(
            f"{wanted}, with {encoding.actions} scores a game, but for two games it gave {found}"
        )
    if state is not None:
        module = _FromZeros(module, given[1][0])
    return Actor(
        module,
        encoding,
        True,
        NAMED["hard"],
        "a torch module does not tell them",
        0 if state is None else state.size,
    )


def _own_copy(module: nn.Module) -> nn.Module:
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
        for each in _in_order(actor.module)
        if type(each) not in (FlattenExtractor, nn.Flatten, nn.Identity, nn.Dropout)
    ]
    layers: list[Any] = leaves[::2]
    between = {repr(each).replace("inplace=True", "").replace(", )", ")") for each in leaves[1::2]}
    names = [name for name, kind in MODULES.items() if between <= {repr(kind())}]
    if (
        not names
        or len(leaves) % 2 == 0
        or any(type(each) is not nn.Linear or each.bias is None for each in layers)
    ):
        return None
    if len(layers) > MAX_LAYERS or max(each.out_features for each in layers) > MAX_WIDTH:
        return None
    arrays = [(each.weight.detach().float().numpy(), each.bias.detach().float().numpy()) for each in layers]
    return Network(arrays, actor.encoding, names[0], actor.masked)


def _in_order(module: nn.Module) -> Iterator[nn.Module]:
    if type(module) is nn.Sequential:
        for inner in module:
            yield from _in_order(inner)
    else:
        yield module
