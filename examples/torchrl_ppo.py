"""PPO in TorchRL, on a task's compiled batch. Usage: python torchrl_ppo.py [DECISIONS]

It needs `pip install torchrl`.
"""

import sys

import gymnasium
import torch
from tensordict.nn import TensorDictModule, TensorDictSequential
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import speed_train
from speed_agents import benchmark

GAMES, STEPS, BATCHES = 1_024, 32, 16
updates = -(-(int(sys.argv[1]) if len(sys.argv) > 1 else 4_000_000) // (GAMES * STEPS))
torch.manual_seed(1)

batch = gymnasium.make_vec("speed_agents:SpeedEqual-v0", GAMES, shaping=0.2, autoreset_mode="SameStep")
env = GymWrapper(batch, categorical_action_encoding=True)
env.set_seed(1)


def network(outputs):
    inputs = batch.single_observation_space.shape[0]
    return nn.Sequential(
        nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, outputs)
    )


scores = network(batch.single_action_space.n)
steps = [
    TensorDictModule(scores, ["observation"], ["logits"]),
    TensorDictModule(lambda mask: mask.bool(), ["action_mask"], ["mask"]),
]
actor = ProbabilisticActor(
    TensorDictSequential(*steps),
    ["logits", "mask"],
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(network(1))
advantage = GAE(gamma=1.0, lmbda=0.8, value_network=critic, average_gae=True)
loss = ClipPPOLoss(actor, critic, entropy_coeff=0.005, critic_coeff=0.5)
optimiser = torch.optim.Adam(loss.parameters())

collector = Collector(
    env,
    actor,
    auto_register_policy_transforms=False,
    frames_per_batch=GAMES * STEPS,
    total_frames=updates * GAMES * STEPS,
)
for update, rollout in enumerate(collector):
    optimiser.param_groups[0]["lr"] = 4e-3 * (1 - update / updates)
    with torch.no_grad():
        decisions = advantage(rollout).reshape(-1)
    for rows in torch.randperm(len(decisions)).chunk(BATCHES):
        parts = loss(decisions[rows])
        optimiser.zero_grad()
        (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
        optimiser.step()
collector.shutdown()

path = speed_train.export(scores, "torchrl.npz", encoding="relative", reflexes="hard", overwrite=True)
print(benchmark(path, "equal", games=min(50_000, 500 * updates))["equal"])
