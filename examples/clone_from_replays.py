"""Clone a player from its replays: a network learns to make the moves that it made.

Without replays of your own, it first records some of the champion's.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn

import speed_agents
import speed_train
from speed_env import Game, Rules, encode
from speed_env.replay import Replay


def recorded(player, seed):
    bots = [player.bot(seed), speed_agents.load("hard").bot(seed)]
    game = Game(rules=Rules(rounds_to_win=1), reflexes="hard", seed=seed)
    while not game.is_over:
        for seat in game.asked:
            game.play(seat, bots[seat].choose(game.view(seat)))
        game.advance()
    return game.replay()


def examples_in(replay, seat):
    """Observation, mask and action, wherever there was more than one card or pile to choose from."""
    for view, move in replay.decisions(seat):
        observation, mask = encode(view, "relative")
        if move in view.moves and mask[1:].sum() > 1:
            is_up = view.hand[move.slot] == view.piles[move.pile] % 13 + 1
            yield observation, mask, 1 + 2 * move.pile + is_up


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("replays", nargs="*", type=Path, help="replay files")
parser.add_argument("--seat", type=int, default=0, help="whose moves to learn")
parser.add_argument("--record", type=int, default=3_000, help="rounds to record if there are no files")
parser.add_argument("--out", default="clone.npz")
args = parser.parse_args()

champion = speed_agents.load("champion")
replays = (
    map(Replay.load, args.replays) if args.replays else (recorded(champion, n) for n in range(args.record))
)
rows = [example for replay in replays for example in examples_in(replay, args.seat)]
observations, masks, actions = (torch.tensor(np.array(column)) for column in zip(*rows, strict=True))

torch.manual_seed(1)
network = nn.Sequential(nn.Linear(observations.shape[1], 64), nn.ReLU(), nn.Linear(64, 5))
optimiser = torch.optim.AdamW(network.parameters(), 1e-2, weight_decay=0.05)
updates = min(3_000, len(rows) // 4)
for step in range(updates):
    optimiser.param_groups[0]["lr"] = 1e-2 * (1 - step / updates)
    some = torch.randint(len(rows), (256,))
    scores = network(observations[some]).masked_fill(masks[some] == 0, -1e4)
    optimiser.zero_grad()
    nn.functional.cross_entropy(scores, actions[some]).backward()
    optimiser.step()

path = speed_train.export(network, args.out, encoding="relative", reflexes="hard", overwrite=True)
print(f"Learnt from {len(rows):,} choices")
print(speed_agents.benchmark(path, "equal", games=min(50_000, 2 * len(rows)))["equal"])
