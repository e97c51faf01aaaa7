"""A learner with a memory: PPO with a GRU, in plain torch, which comes back as an ONNX player."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn

import speed_train
from speed_agents import benchmark

GAMES, STEPS, BATCHES, UNITS, LAMBDA = 1_024, 32, 8, 64, 0.8


class Agent(nn.Module):
    def __init__(self, inputs, actions, remembers):
        super().__init__()
        self.remembers = remembers
        self.see, self.memory = nn.Sequential(nn.Linear(inputs, UNITS), nn.ReLU()), nn.GRUCell(UNITS, UNITS)
        self.heads = nn.Sequential(nn.Linear(2 * UNITS, UNITS), nn.ReLU(), nn.Linear(UNITS, actions + 1))

    def run(self, observations, starts, state):
        """Scores and values for a stretch of steps, and the state after it."""
        seen, states = self.see(4 * observations), []
        for features, start in zip(seen.unbind(), starts.unbind(), strict=True):
            states.append(state := self.memory(features, state * (1 - start[:, None]) * self.remembers))
        outputs = self.heads(torch.cat([seen, torch.stack(states)], -1))
        return outputs[..., :-1], outputs[..., -1], state

    def forward(self, observations, state):
        scores, _, state = self.run(observations[None], torch.zeros_like(state[None, :, 0]), state)
        return scores[0], state


def log_chances(scores, masks):
    return scores.masked_fill(~masks, -1e4).log_softmax(-1)


def train(env, agent, updates):
    """Yields the decisions so far and the recent win rate."""
    optimiser = torch.optim.Adam(agent.parameters())
    seen, start, state = torch.tensor(env.reset()), torch.ones(GAMES), torch.zeros(GAMES, UNITS)
    for update in range(updates):
        first_state, steps, wins = state, [], []
        with torch.no_grad():
            for _ in range(STEPS):
                mask = torch.tensor(env.action_masks())
                (scores,), (value,), state = agent.run(seen[None], start[None], state)
                logs = log_chances(scores, mask)
                action = (logs.exp() / torch.empty_like(logs).exponential_()).argmax(-1, keepdim=True)
                after, reward, ended, infos = env.step(action[:, 0].numpy())
                steps.append(
                    (seen, start, mask, action, logs.gather(-1, action), value, torch.tensor(reward))
                )
                seen, start = torch.tensor(after), torch.tensor(ended).float()
                wins += [(1 + infos[game]["result"]) / 2 for game in ended.nonzero()[0]]
            observations, starts, masks, actions, old_logs, values, rewards = map(
                torch.stack, zip(*steps, strict=True)
            )
            gains, gain, value, ends = (
                torch.zeros_like(values),
                0,
                agent.run(seen[None], start[None], state)[1][0],
                start,
            )
            for step in reversed(range(STEPS)):
                gains[step] = gain = rewards[step] - values[step] + (1 - ends) * (value + LAMBDA * gain)
                value, ends = values[step], starts[step]
        left = 1 - update / updates
        optimiser.param_groups[0]["lr"] = 4e-3 * left
        for games in torch.randperm(GAMES).chunk(
            BATCHES
        ):  # Whole stretches, so that gradients pass through time.
            scores, predicted, _ = agent.run(observations[:, games], starts[:, games], first_state[games])
            logs, gain = log_chances(scores, masks[:, games]), gains[:, games]
            ratio, advantage = (
                (logs.gather(-1, actions[:, games]) - old_logs[:, games]).exp()[..., 0],
                (gain - gain.mean()) / gain.std(),
            )
            loss = -torch.min(ratio * advantage, ratio.clamp(0.8, 1.2) * advantage).mean()
            loss += 0.5 * (predicted - values[:, games] - gain).square().mean()
            loss += 0.02 * left * (logs.exp() * logs).sum(-1).mean()
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
            optimiser.step()
        yield (update + 1) * GAMES * STEPS, np.mean(wins)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("decisions", type=int, nargs="?", default=10_000_000)
    parser.add_argument("--task", default="memory")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--forget", action="store_true", help="wipe the memory at each step, as a control")
    parser.add_argument(
        "--out", type=Path, default=Path("recurrent"), help="a folder for the policy and its curve"
    )
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    env = speed_train.make_vec_env(GAMES, task=args.task, shaping=0.2, seed=args.seed)
    agent = Agent(env.observation_space.shape[0], int(env.action_space.n), remembers=not args.forget)
    curve = list(train(env, agent, updates=-(-args.decisions // (GAMES * STEPS))))
    path = speed_train.export(
        agent,
        args.out / "policy",
        encoding=env.encoding,
        reflexes=env.reflexes,
        initial_state=np.zeros(UNITS),
        overwrite=True,
    )
    np.savetxt(args.out / "curve.csv", curve, "%g", ",", header="steps,training_win_rate", comments="")
    print(*benchmark(path, args.task, games=min(50_000, 2 * (args.decisions // 80))).values())
