"""MaskablePPO on whole batches. SB3's update is unchanged; its Python loops over envs are left out."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from stable_baselines3.common.logger import Logger
from torch import Tensor

from speed_agents.driver.learners import LearnerBatch
from speed_env.encodings import ENCODINGS, FITTING_ACTIONS, Encoding
from speed_env.errors import InputError
from speed_env.support.arrays import Array
from speed_env.table import WAIT
from speed_train.learning.actor_critic import ActorCritic
from speed_train.learning.config import Config
from speed_train.learning.devices import find_device, hidden_dtype
from speed_train.learning.muon import Muon
from speed_train.learning.side_thread import SideThread
from speed_train.vec_env import SpeedVecEnv


class BatchBuffer(MaskableRolloutBuffer):
    """Keeps the large arrays on the device, in the network's precision, from one rollout to the next."""

    def __init__(self, *args: Any, dtype: torch.dtype, generator: torch.Generator, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.generator = generator
        *shape, size = self.observations.shape
        del self.observations
        self.inputs = torch.empty((*shape, size), dtype=dtype, device=self.device)
        self.masks = torch.empty((*shape, self.mask_dims), dtype=torch.bool, device=self.device)

    def get(self, batch_size: int | None = None) -> Iterator[MaskableRolloutBufferSamples]:  # type: ignore[override]
        columns = (self.actions, self.values, self.log_probs, self.advantages, self.returns)
        flat = [self.inputs.flatten(0, 1), *(self.to_torch(each.ravel()) for each in columns)]
        flat.append(self.masks.flatten(0, 1))
        order = torch.randperm(len(flat[0]), generator=self.generator).to(self.device)
        for rows in torch.split(order, batch_size or len(order)):
            yield MaskableRolloutBufferSamples(*(each.index_select(0, rows) for each in flat))


class BatchPPO(MaskablePPO):
    policy: ActorCritic
    rollout_buffer: BatchBuffer

    def __init__(self, batch: LearnerBatch, config: Config, seed: int) -> None:
        self.config = config
        # Not torch's global one, which a cluster's worker shares among the jobs on its threads.
        self.generator = torch.Generator().manual_seed(seed)
        device = find_device(config.device)
        dtype, side = hidden_dtype(config.precision, device), SideThread()
        super().__init__(
            ActorCritic,
            SpeedVecEnv(batch),
            learning_rate=lambda remaining: config.learning_rate * remaining,
            n_steps=config.n_steps,
            batch_size=config.batch_size,
            n_epochs=config.n_epochs,
            gamma=config.gamma,
            gae_lambda=config.gae_lambda,
            clip_range=config.clip_range,
            vf_coef=config.vf_coef,
            max_grad_norm=config.max_grad_norm,
            rollout_buffer_class=BatchBuffer,
            rollout_buffer_kwargs={"dtype": dtype, "generator": self.generator},
            policy_kwargs={
                "net_arch": {"pi": list(config.layers), "vf": list(config.value_layers)},
                "encoding": batch.encoding,
                "activation": config.activation,
                "ties_weights": config.ties_weights,
                "dtype": dtype,
                "generator": self.generator,
                "side": side,
                "optimizer_class": Muon,
                "optimizer_kwargs": {"weight_decay": config.weight_decay, "dtype": dtype, "side": side},
            },
            device=device,
        )
        self.set_logger(Logger(None, []))

    def deal(self, batch: LearnerBatch, seed: int) -> None:
        """Start afresh: what follows depends only on the weights, the optimiser and these arguments."""
        self.batch = batch
        self.generator.manual_seed(seed)
        self._unknown = (
            np.random.default_rng(seed).random(self.n_envs) < self.config.league_unknown
        ).nonzero()[0]
        self._see(*self.batch.reset(seed))

    def _see(self, observations: Array, masks: Array) -> None:
        if self._unknown.size:
            observations[self._unknown] = self.batch.as_against_a_person(self._unknown)
        self._observations, self._masks = observations, masks

    def improve(self, remaining: float) -> Array:
        """Play one rollout and learn from it. Gives the results of the games that ended in it."""
        self._current_progress_remaining = remaining
        self.ent_coef = self.config.ent_coef * remaining
        with self.policy.side.running(self.config.threads_in_use > 1 and self.device.type == "cpu"):
            endings = self._play_rollout()
            self.train()
        self.policy.tie_weights()
        if not all(parameter.isfinite().all() for parameter in self.policy.parameters()):
            raise InputError("training diverged (the weights became NaN): try a lower learning_rate")
        return endings

    @torch.no_grad()
    def _play_rollout(self) -> Array:
        buffer, results, endings = self.rollout_buffer, self.batch.step_results, []
        for step in range(self.n_steps):
            inputs = buffer.inputs[step].copy_(torch.from_numpy(self._observations))
            self.policy.side.start(self._note_values, step)
            masks = buffer.masks[step].copy_(torch.from_numpy(self._masks))
            actions, log_probabilities = self._sample(self.policy.log_probabilities(inputs, masks).cpu())
            buffer.actions[step, :, 0], buffer.log_probs[step] = actions, log_probabilities
            is_holding = _is_holding(self.batch.encoding, self._observations, actions)
            costs = self.config.wait_cost * is_holding * _impatience(self._observations)
            self._see(*self.batch.step(actions))
            buffer.rewards[step] = results["reward"] - costs
            buffer.episode_starts[step + 1 : step + 2] = results["ended"]
            endings.append(results[results["ended"]])
        self.policy.side.finish()
        last_values = self.policy.predict_values(torch.from_numpy(self._observations).to(self.device))
        buffer.compute_returns_and_advantage(last_values, results["ended"])
        self.num_timesteps += self.config.rollout
        return np.concatenate(endings)

    def _note_values(self, step: int) -> None:
        buffer = self.rollout_buffer
        buffer.values[step] = self.policy.predict_values(buffer.inputs[step]).cpu().numpy()

    def _sample(self, log_probabilities: Tensor) -> tuple[Array, Array]:
        cumulative = log_probabilities.softmax(0).cumsum(0)
        draws = torch.rand(self.n_envs, generator=self.generator) * cumulative[-1]
        actions = (cumulative < draws).sum(0)
        return actions.numpy(), log_probabilities.gather(0, actions[None])[0].numpy()


def _is_holding(encoding: Encoding, observations: Array, actions: Array) -> Array:
    """A card fits and is kept. A throw ahead in its place counts too, or it would be a free way to stall."""
    if not encoding.plays_ahead:
        return np.asarray(actions == WAIT)
    fits = observations[:, encoding.parts["fits"]] > 0
    return np.asarray(fits.any(axis=1) & ~(fits & (actions[:, None] == FITTING_ACTIONS)).any(axis=1))


def _impatience(observations: Array) -> Array:
    """1 on a table that has just changed, and 1 more for each 250 ms that it has been still.

    A short wait for the opponent's card can pay. A long one only stalls the game until the hold limit.
    """
    squashed_age = np.minimum(*observations[:, ENCODINGS["relative"].parts["top_age"]].T)
    return np.asarray(1 / (1 - squashed_age))
