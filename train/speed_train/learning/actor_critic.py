"""The networks that `speed train` trains: SB3's MLP policy, with scaled inputs and tied weights."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn
from torch.nn import functional

from speed_agents.policies.network import Layer
from speed_env.encodings import Encoding
from speed_train.learning import symmetry
from speed_train.learning.side_thread import SideThread

_RULED_OUT = -1e4
_TIE_BREAK = 1e-3
MODULES: dict[str, type[nn.Module]] = {
    "relu": nn.ReLU,
    "tanh": nn.Tanh,
    "leaky_relu": nn.LeakyReLU,
    "elu": nn.ELU,
    "silu": nn.SiLU,
    "sigmoid": nn.Sigmoid,
}
"""torch's forms of a policy file's activations."""


class ActorCritic(MaskableActorCriticPolicy):
    """Whatever is added here folds away: `plain_layers` are those of a stock MLP."""

    def __init__(
        self,
        *args: Any,
        encoding: Encoding,
        activation: str,
        ties_weights: bool,
        dtype: torch.dtype,
        generator: torch.Generator,
        side: SideThread,
        **kwargs: Any,
    ):
        kwargs.update(activation_fn=MODULES[activation], ortho_init=False)
        super().__init__(*args, **kwargs)
        self.hidden_dtype = dtype
        self._activate = torch.relu_ if activation == "relu" else MODULES[activation]()
        self.actor, self.critic = actor_and_critic(self)
        self.centre: Tensor
        self.scale: Tensor
        for name, values in zip(("centre", "scale"), _scaling(encoding), strict=True):
            self.register_buffer(name, values, persistent=False)
        self._ties: list[_Tie] = []
        for layers, last_gain in ((self.actor, 0.01), (self.critic, 0.3)):
            for layer in layers:
                # Averaging four tied weights halves their spread.
                gain = (last_gain if layer is layers[-1] else 1) * (2 if ties_weights else 1)
                nn.init.orthogonal_(layer.weight, gain, generator)
                nn.init.zeros_(layer.bias)
            if ties_weights:
                self._ties += _ties_of(layers, encoding)
        self.tie_weights()
        self.side = side
        # The actor's first layer gets its gradient last, and the critic's must be in by then.
        self.actor[0].weight.register_post_accumulate_grad_hook(lambda _: self.side.finish())  # type: ignore[no-untyped-call]

    @torch.no_grad()
    def tie_weights(self) -> None:
        """Tied gradients keep the weights tied, but for rounding, which this takes out again."""
        for tie in self._ties:
            tie.parameter.copy_(tie.averaged(tie.parameter))

    def log_probabilities(self, observations: Tensor, masks: Tensor) -> Tensor:
        """Shaped (actions, batch): torch's softmax is many times slower along a short last axis.

        For the probabilities take their `softmax`, since `exp` is slow on those that are ruled out.
        """
        return torch.where(masks.T, self._run(self.actor, observations), _RULED_OUT).log_softmax(0)

    def predict_values(self, obs: Any) -> Tensor:
        return self._run(self.critic, obs)[0]

    def evaluate_actions(self, obs: Tensor, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, ...]:  # type: ignore[override]
        predicted: list[Tensor] = []
        self.side.start(lambda: predicted.append(self.predict_values(obs)))
        log_probabilities = self.log_probabilities(obs, action_masks)
        entropy = -(log_probabilities.softmax(0) * log_probabilities).sum(0)
        chosen = log_probabilities.gather(0, actions[None])[0]
        self.side.finish()
        # Cut loose from the loss, the critic takes its gradient back on the side thread too.
        values = predicted[0].detach().requires_grad_()
        values.register_hook(functools.partial(self.side.start, predicted[0].backward))  # type: ignore[no-untyped-call]
        return values, chosen, entropy

    @torch.no_grad()
    def plain_layers(self) -> tuple[list[Layer], list[Layer]]:
        """The actor's and the critic's."""
        actor, critic = (
            [
                (weight.cpu().numpy().copy(), bias.cpu().numpy().copy())
                for weight, bias in self._folded(layers)
            ]
            for layers in (self.actor, self.critic)
        )
        # In a symmetric position two actions tie, and rounding would let torch and NumPy choose differently.
        _, last_bias = actor[-1]
        last_bias += _TIE_BREAK * np.arange(len(last_bias))
        return actor, critic

    @torch.no_grad()
    def set_actor(self, layers: Sequence[Layer]) -> None:
        """The reverse of `plain_layers`."""
        for module, (weight, bias) in zip(self.actor, layers, strict=True):
            module.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})
        first = self.actor[0]
        first.bias.add_(first.weight @ self.centre)
        first.weight.copy_(torch.where(self.scale > 0, first.weight / self.scale, 0))
        self.tie_weights()

    def _folded(self, layers: Sequence[nn.Linear]) -> list[tuple[Tensor, Tensor]]:
        first, *others = layers
        weight = first.weight * self.scale
        return [(weight, first.bias - weight @ self.centre), *((each.weight, each.bias) for each in others)]

    def _run(self, layers: Sequence[nn.Linear], observations: Tensor) -> Tensor:
        *hidden, (last_weight, last_bias) = self._folded(layers)
        values = observations.to(self.hidden_dtype)
        for weight, bias in hidden:
            values = self._activate(functional.linear(values, weight.to(values.dtype), bias.to(values.dtype)))
        # The differences between outputs are what is learnt, and too fine for bfloat16.
        return torch.addmm(last_bias[:, None], last_weight, values.float().T)


def actor_and_critic(policy: MaskableActorCriticPolicy) -> tuple[list[nn.Linear], list[nn.Linear]]:
    actor = [*policy.mlp_extractor.policy_net, policy.action_net]
    critic = [*policy.mlp_extractor.value_net, policy.value_net]
    return [each for each in actor if isinstance(each, nn.Linear)], [
        each for each in critic if isinstance(each, nn.Linear)
    ]


def _scaling(encoding: Encoding) -> tuple[Tensor, Tensor]:
    """Centres and scales that make one card in hand count as much as any flag."""
    centre, scale, parts = torch.zeros(encoding.size), torch.ones(encoding.size), encoding.parts
    centre[parts["cards_left"]], scale[parts["cards_left"]] = 0.5, 4
    centre[parts["side_pile"]], scale[parts["side_pile"]] = 0.2, 3
    # Single rounds never show a score. Its untrained weights would disturb the later rounds of a match.
    scale[parts["score"]] = 0
    if "hand_from_top" in parts:
        scale[parts["hand_from_top"]] = 4
    if "unseen_from_top" in parts:
        centre[parts["unseen_from_top"]] = 0.45
    for name in parts.keys() & {"reflexes", "opponent_reflexes"}:
        times = slice(parts[name].start, parts[name].start + 2)  # The reaction and the chain.
        scale[parts[name]], centre[times], scale[times] = 2, 0.6, 4
    return centre, scale


class _Tie:
    """Keeps a parameter the same under both symmetries, by averaging its gradient over them."""

    def __init__(self, parameter: Tensor, *axes: symmetry.Reordering) -> None:
        self.parameter = parameter
        places = np.arange(parameter.numel()).reshape(parameter.shape)
        self._orders = [
            torch.from_numpy(places[np.ix_(*orders)].ravel())
            for orders in ([axis.mirrored for axis in axes], [axis.swapped for axis in axes])
        ]
        parameter.register_hook(self.averaged)  # type: ignore[no-untyped-call]

    def averaged(self, values: Tensor) -> Tensor:
        flat = values.reshape(-1)
        for order in self._orders:
            flat = flat + flat.index_select(0, order.to(flat.device))
        return (flat / symmetry.GROUP_SIZE).view_as(values)


def _ties_of(layers: Sequence[nn.Linear], encoding: Encoding) -> list[_Tie]:
    reorderings = symmetry.of_layers(encoding, [layer.out_features for layer in layers])
    return [
        tie
        for layer, (inputs, outputs) in zip(layers, reorderings, strict=True)
        for tie in (_Tie(layer.weight, outputs, inputs), _Tie(layer.bias, outputs))
    ]
