import numpy as np
import pytest
import torch

from speed_env.engine.encode import HALF_SCALE_MS, TOP_AGE
from speed_env.table import WAIT
from speed_train.learning.muon import Muon
from speed_train.learning.side_thread import SideThread
from speed_train.learning.trainer import Trainer
from tests.train.helpers import plan


def rollout(**settings):
    trainer = Trainer(plan(precision="float32", **settings))
    trainer.model.deal(trainer.opponents.seat(1), 1)
    trainer.model._play_rollout()
    return trainer.model.rollout_buffer, trainer.model.policy


def test_a_rollout_holds_legal_actions_with_the_chances_that_the_update_will_see():
    buffer, policy = rollout()
    (batch,) = buffer.get()
    actions = batch.actions.long()
    values, log_probabilities, _ = policy.evaluate_actions(batch.observations, actions, batch.action_masks)
    assert batch.action_masks.gather(1, actions[:, None]).all()
    assert torch.allclose(log_probabilities, batch.old_log_prob, atol=1e-5)
    assert torch.allclose(values, batch.old_values, atol=1e-5)


def test_no_return_reaches_across_the_end_of_a_round():
    buffer, _ = rollout(shaping=0, wait_cost=0, gae_lambda=1)
    for table in range(buffer.n_envs):
        rewards = buffer.rewards[:, table]
        first_end, second_end = rewards.nonzero()[0][:2]
        assert np.allclose(buffer.returns[: first_end + 1, table], rewards[first_end], atol=1e-4)
        assert np.allclose(
            buffer.returns[first_end + 1 : second_end + 1, table], rewards[second_end], atol=1e-4
        )


def test_only_waits_cost_and_they_cost_more_the_longer_the_table_is_still():
    (free, _), (costly, _) = rollout(wait_cost=0), rollout(wait_cost=0.01)
    squashed = costly.inputs[..., TOP_AGE : TOP_AGE + 2].numpy().min(axis=-1)
    still_ms = HALF_SCALE_MS * squashed / (1 - squashed)
    waited = costly.actions[..., 0] == WAIT
    assert still_ms[waited].max() >= 250
    assert np.allclose(free.rewards - costly.rewards, 0.01 * waited * (1 + still_ms / 250), atol=1e-5)


@pytest.mark.parametrize("shape", [(16, 40), (40, 16), (5, 40)], ids=str)
def test_the_optimiser_moves_weights_as_torchs_muon_does_and_output_layers_as_adamw_does(shape):
    generator = torch.Generator().manual_seed(1)
    start = torch.randn(shape, generator=generator)
    ours, theirs = start.clone().requires_grad_(), start.clone().requires_grad_()
    settings = {"lr": 0.01, "weight_decay": 0.1}
    if min(shape) == 5:
        reference = torch.optim.AdamW([theirs], betas=(0.9, 0.99), **settings)
    else:
        reference = torch.optim.Muon([theirs], momentum=0.9, adjust_lr_fn="match_rms_adamw", **settings)
    optimiser = Muon([ours], dtype=torch.float32, side=SideThread(), **settings)
    for _ in range(5):
        ours.grad = theirs.grad = torch.randn(shape, generator=generator)
        optimiser.step()
        reference.step()
    assert (ours - theirs).norm() < 0.05 * (theirs - start).norm()
