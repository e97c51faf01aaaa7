import copy
import pickle

import numpy as np
import pytest

from speed_env import BatchEnv, InputError
from speed_env.engine.state import GAME
from speed_env.support import slices
from tests import games


def run(batch, steps, info):
    outcomes = []
    for _ in range(steps):
        outcomes.append(batch.step(games.lowest_play(info["action_mask"])))
        info = outcomes[-1][4]
    return outcomes


def history(count, seed=1, **options):
    batch = BatchEnv(count, "hard", rules="quick", tick_ms=50, **options)
    return run(batch, 600, batch.reset(seed=seed)[1])


def test_a_seed_gives_the_same_games_in_a_batch_of_any_size_on_any_number_of_threads():
    small, large = history(3), history(40, threads=3)
    assert sum(outcome[2][:3].sum() for outcome in small) >= 6
    for one, other in zip(small, large, strict=True):
        for part in range(4):
            assert np.array_equal(one[part], other[part][:3])


@pytest.mark.parametrize(("count", "sizes"), [(5, [5]), (250, [125, 125]), (1000, [333, 333, 334])])
def test_a_batch_takes_only_as_many_threads_as_it_can_keep_busy(count, sizes, monkeypatch):
    monkeypatch.setattr(slices, "MIN_GAMES_A_THREAD", 100)
    assert [part.stop - part.start for part in slices.cut(count, threads=3)] == sizes


def test_neighbouring_seeds_share_no_deal():
    deals = [BatchEnv(1024, rules="quick").reset(seed=seed)[0] for seed in (1, 2)]
    assert len({deal.tobytes() for deal in np.concatenate(deals)}) == 2048


def test_every_card_is_as_likely_in_every_place():
    batch = BatchEnv(26_000)
    batch.reset(seed=0)
    counts = np.array([np.bincount(place, minlength=52) for place in batch._games.rows["deck"].T])
    chi_squared = ((counts - 500) ** 2 / 500).sum()
    assert 2400 < chi_squared < 2900  # About 2,650, with a standard deviation of 74.


def test_a_game_that_ends_is_dealt_again_in_the_same_step():
    observations, rewards, ended, cut_off, info = next(step for step in history(8) if step[2].any())
    game = ended[:, 0].argmax()
    assert (observations.shape, rewards.shape, ended.shape, cut_off.any()) == (
        (8, 2, 139),
        (8, 2),
        (8, 2),
        False,
    )
    assert observations[game, :, 0].tolist() == [1, 1]
    assert info["final_obs"][game][rewards[game].argmax(), 0] == 0
    assert (
        [final is not None for final in info["final_obs"]]
        == info["_final_obs"].tolist()
        == ended[:, 0].tolist()
    )


@pytest.mark.parametrize("count", [4, 5_000])
def test_arrays_that_a_step_gave_are_never_written_again(count):
    batch = BatchEnv(count, rules="quick")
    kept = run(batch, 3, batch.reset(seed=0)[1])
    copies = copy.deepcopy(kept)
    row, row_copy = (seen := run(batch, 1, kept[-1][4])[0][0])[1], seen[1].copy()
    del seen
    run(batch, 6, kept[-1][4])
    np.testing.assert_equal(kept, copies)
    assert np.array_equal(row, row_copy)


def test_writing_to_a_mask_leaves_the_batchs_own_alone():
    batch = BatchEnv(4)
    batch.reset(seed=1)[1]["action_mask"][:] = 0
    assert batch.action_masks()[..., 0].all()


def test_a_reset_of_some_games_is_refused_and_changes_nothing():
    batch = BatchEnv(2)
    batch.reset(seed=1, options={"reset_mask": np.array([True, True])})
    before = batch.state()
    with pytest.raises(InputError, match="reset_mask is not supported"):
        batch.reset(options={"reset_mask": np.array([True, False])})
    assert np.array_equal(batch.state(), before)


def test_a_fixed_deck_opens_every_game_once():
    batch = BatchEnv(4, rules="quick")
    fixed = batch.reset(seed=0, options={"deck": games.COLLISION})[0]
    assert len({game.tobytes() for game in fixed}) == 1
    assert len({game.tobytes() for game in batch.reset()[0]}) == 4


def test_any_integer_array_serves_as_actions():
    wide = np.ones((2, 4), np.int64)
    frozen = np.ones((4, 2), np.int64)
    frozen.flags.writeable = False
    for actions in (wide.T, frozen, frozen.astype(np.uint8), frozen.astype(">i8"), frozen.tolist()):
        batch = BatchEnv(4, rules="quick")
        batch.reset(options={"deck": games.TWO_RUNS})
        assert batch.step(actions)[0][:, 0, 0] == pytest.approx([0.95] * 4)


def test_a_batch_on_threads_can_be_pickled_in_mid_game():
    batch = BatchEnv(6, "hard", threads=2, rules="quick")
    info = run(batch, 100, batch.reset(seed=0)[1])[-1][4]
    twin = pickle.loads(pickle.dumps(batch))
    np.testing.assert_equal(run(twin, 50, info)[-1][:4], run(batch, 50, info)[-1][:4])


def test_a_games_state_is_under_512_bytes():
    assert GAME.itemsize < 512
