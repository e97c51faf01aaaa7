import numpy as np
import pytest

from speed_agents import Player, evaluate, load
from speed_agents.driver.batch import Driver
from speed_agents.driver.learners import LearnerBatch
from speed_agents.policies.network import Network
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.tasks import task_named
from speed_env import Game, InputError, Rules, decode, encode
from speed_env.encodings import ENCODINGS
from speed_train.learning import symmetry
from speed_train.learning.config import Config
from speed_train.learning.plan import Purpose
from speed_train.learning.ppo import _is_holding
from speed_train.learning.start import fitted
from speed_train.learning.trainer import Trainer
from tests.games import AHEAD
from tests.train.helpers import STAGE, plan

RELATIVE = ENCODINGS["relative"]


@pytest.fixture(scope="module")
def trained():
    sizes = {"n_envs": 1_024, "n_steps": 16, "batch_size": 1_024, "layers": 64, "value_layers": 32}
    trainer = Trainer(plan(steps=700_000, games=2_000, **sizes))
    while trainer.progress < 1:
        trainer.train_stage()
    return trainer


@pytest.fixture(scope="module")
def sights():
    """Positions in mid-game."""
    driver = Driver(200, Rules())
    for seat in (0, 1):
        driver.seat(driver.enrol(SCRIPTED["hard"]), seat)
    driver.games.key(1, numbers=driver.all_rows)
    driver.start(until=6_000)
    return driver.question(driver.all_rows, 0).sights


def mirrored(sights):
    """The same positions with the ranks reversed, made without the encoding."""
    result = sights.copy()
    for name in ("hand", "tops"):
        result[name] = np.where(sights[name] < 0, sights[name], 12 - sights[name])
    result["seen"] = sights["seen"][:, ::-1]
    for name in ("opponent_lacked", "fitting"):
        result[name] = sum((sights[name] >> rank & 1) << 12 - rank for rank in range(13))
    return result


def swapped(sights):
    result = sights.copy()
    for name in ("tops", "top_by", "top_age", "fitting"):
        result[name] = sights[name][:, ::-1]
    on_left = 0b01010101010
    result["legal"] = 1 | (sights["legal"] & on_left) << 1 | (sights["legal"] >> 1) & on_left
    for name in ("flight", "came_back"):
        result[name] = np.where(sights[name], ((sights[name] - 1) ^ 1) + 1, 0)
    return result


@pytest.mark.parametrize("change", [mirrored, swapped])
def test_a_trained_policy_plays_a_mirrored_or_swapped_position_as_it_plays_the_original(
    change, trained, sights
):
    (observations, masks), (changed, changed_masks) = RELATIVE.encode(sights), RELATIVE.encode(change(sights))
    actions = getattr(symmetry.of_actions(RELATIVE), change.__name__)
    assert np.array_equal(
        changed, observations[:, getattr(symmetry.of_observations(RELATIVE), change.__name__)]
    )
    assert np.array_equal(changed_masks, masks[:, actions])
    scores = trained.latest().actor.scores
    assert np.allclose(scores(changed), scores(observations)[:, actions], atol=1e-2)
    assert not np.allclose(scores(changed), scores(observations), atol=0.1)


@pytest.mark.parametrize("change", [mirrored, swapped])
def test_the_ahead_encoding_has_the_same_symmetries(change):
    batch, ahead = LearnerBatch(256, **task_named("late").settings([])), ENCODINGS["ahead"]
    _, masks = batch.reset(1)
    for _ in range(12):
        _, masks = batch.step((np.random.default_rng(1).random(masks.shape) * masks).argmax(axis=1))
    sights = batch.driver.question(batch.driver.all_rows, 0).sights
    (observations, masks), (changed, changed_masks) = ahead.encode(sights), ahead.encode(change(sights))
    assert all(observations[:, ahead.parts[name]].any() for name in ("lost_race", "missed", "fits"))
    assert np.array_equal(changed, observations[:, getattr(symmetry.of_observations(ahead), change.__name__)])
    assert np.array_equal(changed_masks, masks[:, getattr(symmetry.of_actions(ahead), change.__name__)])
    assert symmetry.is_symmetric(load("champion-3").policy)


def test_a_relative_policy_that_starts_an_ahead_run_chooses_as_before():
    champion, config = load("champion-2"), plan(task="ahead", layers=(160, 96, 64)).config
    widened = Player("widened", Network(fitted(champion.policy, config), ENCODINGS["ahead"]), "hard")
    before, after = (
        evaluate(each, games=400, seed=1, rules=config.round_rules) for each in (champion, widened)
    )
    assert abs(before.wins - after.wins) <= 2  # A near tie may fall the other way.


def test_keeping_a_card_that_fits_costs_as_much_by_a_throw_ahead_as_by_a_wait():
    game, ahead = Game(Rules.preset("quick", play_ahead=True), deck=AHEAD), ENCODINGS["ahead"]
    for seat in (0, 1):
        view = game.view(seat)
        observation, mask = encode(view, "ahead")
        for action in np.flatnonzero(mask):
            is_holding = _is_holding(ahead, observation[None], np.array([action]))[0]
            assert is_holding == (seat == 1 and decode(view, action, "ahead") not in view.moves)


def test_a_few_seconds_of_training_beat_hard_at_equal_reflexes(trained):
    player = Player("trained", trained.choose().actor, trained.reflexes)
    assert evaluate(player, "hard", games=10_000, seed=99).interval[0] > 0.52


def test_the_score_of_a_match_does_not_move_a_policy_trained_on_single_rounds(trained, sights):
    observations, _ = RELATIVE.encode(sights)
    with_score = observations.copy()
    with_score[:, RELATIVE.parts["score"]] = 0.5
    scores = trained.latest().actor.scores
    assert np.array_equal(scores(with_score), scores(observations))


def test_training_selection_and_report_share_no_seed_even_between_runs():
    trainers = [Trainer(plan(seed=seed)) for seed in (1, 2)]
    seeds = [
        each.plan.seed(purpose, stage) for each in trainers for purpose in Purpose for stage in range(50)
    ]
    assert len(set(seeds)) == len(seeds)


def test_a_stage_that_is_cut_short_gives_no_training_win_rate():
    trainer = Trainer(plan(steps=STAGE * 3 // 2))
    (whole, _), (cut_short, _) = trainer.train_stage(), trainer.train_stage()
    assert (0 < whole < 1, np.isnan(cut_short), trainer.progress) == (True, True, 1)


def test_another_seed_gives_other_weights():
    first, second = (Trainer(plan(seed=seed)).latest().actor.layers[0][0] for seed in (1, 2))
    assert not np.array_equal(first, second)


@pytest.mark.parametrize("settings", [{}, {"symmetric": False, "n_epochs": 2}], ids=str)
def test_any_number_of_threads_gives_the_same_weights_and_results(settings):
    runs = []
    for threads in (1, 2, 5):
        trainer = Trainer(plan(threads=threads, games=5_000, **settings))
        trainer.train_stage()
        layers = [*trainer.latest().actor.layers, *trainer.latest().critic]
        weights = [array.tobytes() for layer in layers for array in layer]
        runs.append((weights, trainer.measure(trainer.latest(), "it", also_at_equal_reflexes=False)))
    assert runs[0] == runs[1] == runs[2]


@pytest.mark.parametrize(("cores", "given", "used"), [(1, None, 1), (2, None, 2), (64, None, 4), (2, 8, 8)])
def test_a_run_takes_the_cores_that_help(cores, given, used, monkeypatch):
    monkeypatch.setattr("speed_train.learning.config.cores", lambda: cores)
    assert Config(threads=given).threads_in_use == used


def test_a_lucky_early_policy_loses_the_run_off_and_a_better_one_wins_it(trained):
    untrained = Trainer(trained_plan := plan(**trained.config.settings()))
    best, trained.best = trained.best, untrained.latest()
    try:
        assert trained.choose().steps == trained.steps
    finally:
        trained.best = best
    relapsed = Trainer(trained_plan)
    relapsed.best = trained.latest()
    assert relapsed.choose().steps == trained.steps


@pytest.mark.parametrize(
    "settings",
    [{"encoding": "slots"}, {"symmetric": False, "layers": 7}, {"precision": "float32", "n_epochs": 2}],
    ids=str,
)
def test_other_networks_train_too(settings):
    trainer = Trainer(plan(**settings))
    before = trainer.latest().actor.layers[0][0]
    trainer.train_stage()
    assert trainer.steps == STAGE
    assert not np.array_equal(trainer.latest().actor.layers[0][0], before)


def test_a_run_that_diverges_says_so():
    trainer = Trainer(plan())
    trainer.model.policy.value_net.bias.data.fill_(np.nan)
    with pytest.raises(InputError, match="lower learning_rate"):
        trainer.train_stage()
