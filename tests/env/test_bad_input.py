"""Each mistake raises an error that names the cause and the valid values, and leaves the game as it was."""

import contextlib
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import speed_env
from speed_env import BatchEnv, InputError, Reflexes, Rules, StateError, parallel_env
from speed_env.wrappers import ObservationDelay, ReactionDelay, SkipIdle, to_aec
from tests import games

NAN = float("nan")
BAD_ACTIONS = [
    11,
    -1,
    2**70,
    1.0,
    NAN,
    True,
    None,
    "1",
    [1],
    np.array([1]),
    np.int64(11),
    np.uint64(2**64 - 1),
]


@contextlib.contextmanager
def refused(env, message, error=InputError):
    before = env.replay(), env.state().tolist()
    with pytest.raises(error, match=message):
        yield
    assert (env.replay(), env.state().tolist()) == before


@pytest.mark.parametrize("bad", BAD_ACTIONS, ids=repr)
def test_an_action_outside_the_space_is_refused_before_the_other_seats_is_taken(bad):
    env = games.dealt(games.TWO_RUNS)
    with refused(env, "player_1's action must be a whole number from 0 to 10"):
        games.step(env, games.action(0, 0), bad)


@pytest.mark.parametrize("good", [1, np.int32(1), np.uint8(1), np.int64(1), np.array(1)], ids=repr)
def test_any_kind_of_integer_is_an_action(good):
    env = games.dealt(games.TWO_RUNS)
    games.step(env, good)
    assert env.view("player_0").cards_left == 19


def test_the_relative_encoding_has_five_actions():
    env = games.dealt(games.TWO_RUNS, encoding={"player_0": "relative", "player_1": "slots"})
    with refused(env, "player_0's action must be a whole number from 0 to 4, not 5"):
        games.step(env, 5, 5)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"player_0": 1}, "no action for player_1"),
        ({"player_0": 1, "player_1": 0, "player_2": 0}, "unknown agent 'player_2'.*player_0, player_1"),
        ({0: 1, 1: 0}, "unknown agent 0"),
        ([1, 0], "must be a dict"),
        (np.array([1, 0]), "must be a dict"),
        (None, "must be a dict"),
    ],
)
def test_a_missing_or_unknown_agent_is_refused(actions, message):
    env = games.dealt(games.TWO_RUNS)
    with refused(env, message):
        env.step(actions)


@pytest.mark.parametrize("method", ["view", "observation_space", "action_space"])
def test_an_unknown_agent_is_named(method):
    with pytest.raises(InputError, match="unknown agent 'player1' \\(did you mean 'player_1'"):
        getattr(games.dealt(None), method)("player1")


@pytest.mark.parametrize(
    ("deck", "message"),
    [
        (list(range(51)), "has 51 cards"),
        ([0, *range(51)], "card 0 is in this one 2 times"),
        (list(range(1, 53)), "holds 52"),
        ([-1, *range(1, 52)], "holds -1"),
        ([float(card) for card in range(52)], "holds 0.0"),
        (np.arange(52).reshape(4, 13), "has 4 cards"),
        ("x" * 52, "in a list"),
        (set(range(52)), "in a list"),
    ],
)
def test_a_deck_that_is_not_52_different_cards_is_refused(deck, message):
    env = games.dealt(games.TWO_RUNS)
    games.step(env, 1)
    with refused(env, f"52 card numbers 0 to 51, each once.*{message}"):
        env.reset(seed=9, options={"deck": deck})


@pytest.mark.parametrize("seed", [-1, 2**64, 1.5, "1", True])
def test_a_bad_seed_is_refused(seed):
    env = games.dealt(games.TWO_RUNS)
    with refused(env, "seed must be a whole number from 0 to"):
        env.reset(seed=seed)


@pytest.mark.parametrize(
    "call",
    [
        lambda: parallel_env().step(games.WAIT),
        lambda: parallel_env().view("player_0"),
        lambda: parallel_env().state(),
        lambda: parallel_env().replay(),
        lambda: parallel_env(render_mode="ansi").render(),
        lambda: SkipIdle(games.dealt(None)).step(games.WAIT),
        lambda: speed_env.env().step(0),
        lambda: speed_env.env().last(),
        lambda: speed_env.env().agent_iter(),
        lambda: BatchEnv(1).action_masks(),
        lambda: speed_env.env().observe("player_0"),
        lambda: BatchEnv(1).step([[0, 0]]),
    ],
)
def test_a_call_before_reset_says_to_reset(call):
    with pytest.raises(StateError, match=r"call reset\(\) before"):
        call()


def test_a_step_after_the_end_says_to_reset():
    env = games.dealt(games.DEAD_TABLE)
    games.wait_until(env, 4200)
    with refused(env, r"has ended: call reset\(\)", StateError):
        games.step(env)


def test_the_aec_form_refuses_a_bad_action_on_the_turn_it_is_given():
    env = speed_env.env(max_cycles=1)
    env.reset(seed=0)
    with pytest.raises(InputError, match="player_0's action"):
        env.step(11)
    assert env.agent_selection == "player_0"
    env.step(0)
    env.step(0)
    with pytest.raises(InputError, match="must be None"):
        env.step(0)
    env.step(None)
    env.step(None)
    with pytest.raises(StateError, match="has ended"):
        env.step(None)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        (np.zeros(3, int), "shape (3, 2), not (3,)"),
        (np.zeros((2, 3), int), "shape (3, 2), not (2, 3)"),
        (np.zeros((3, 2)), "0 to 10, not of type float64"),
        (np.ones((3, 2), bool), "not of type bool"),
        ([[1, 1], [0, 11], [0, 0]], "the one at [1, 1] is 11"),
        (np.array([[1, 1], [0, 0], [-1, 0]], np.int8), "the one at [2, 0] is -1"),
        (np.full((3, 2), 2**64 - 1, np.uint64), "is 18446744073709551615"),
        ([[0, 0], [0], [0, 0]], "must be an array of shape (3, 2)"),
    ],
)
def test_the_batch_refuses_a_bad_array_and_stays_as_it_was(actions, message):
    batch = BatchEnv(3)
    batch.reset(seed=0)
    before = batch._games.rows.copy()
    with pytest.raises(InputError, match=re.escape(message)):
        batch.step(actions)
    assert (batch._games.rows == before).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: parallel_env("clasic"), "did you mean 'classic'?); choose from classic, quick"),
        (lambda: parallel_env({"wrap": False}), "Rules.preset('quick', wrap=False)"),
        (lambda: parallel_env(tick_ms=0), "tick_ms must be a whole number from 1 to 1,000, not 0"),
        (lambda: parallel_env(tick_ms=NAN), "tick_ms must be"),
        (lambda: parallel_env(render_mode="text"), "choose from human, rgb_array, ansi"),
        (lambda: parallel_env(encoding="onehot"), "choose from slots, relative"),
        (lambda: parallel_env(max_cycles=0), "max_cycles must be"),
        (lambda: parallel_env(shaping=NAN), "shaping must be a number from 0 to 100"),
        (lambda: parallel_env().reset(options=[1]), "options must be a dict"),
        (lambda: Rules(flip_pause_ms=-1), "flip_pause_ms must be a whole number from 0 to 60,000, not -1"),
        (lambda: Rules(hold_limit_ms=NAN), "hold_limit_ms must be"),
        (lambda: Rules(rounds_to_win=0), "rounds_to_win must be a whole number from 1 to 50"),
        (lambda: Rules(wrap="no"), "wrap must be true or false"),
        (lambda: Rules.preset("quick", warp=False), "did you mean 'wrap'"),
        (lambda: Reflexes(-1), "reaction_ms must be a number from 0 to 60,000, not -1"),
        (lambda: Reflexes(NAN), "not nan"),
        (lambda: Reflexes(10**5000), "reaction_ms must be"),
        (lambda: Reflexes(100, chain_ms=float("inf")), "chain_ms must be"),
        (lambda: Reflexes(100, jitter=20), "jitter must be a number from 0 to 1"),
        (lambda: Reflexes(100, spread="normal"), "choose from uniform, lognormal"),
        (lambda: Reflexes.parse("0.4min"), "the reaction time must be a number, as in 400ms"),
        (lambda: Reflexes.parse("400ms,chian=1"), "did you mean 'chain'"),
        (lambda: Reflexes.parse("400ms,chain=1,chain=2"), "given twice"),
        (lambda: ReactionDelay(parallel_env(), "fast"), "choose from easy, normal, hard"),
        (lambda: ReactionDelay(parallel_env(), 400), "Reflexes(...) or text such as '400ms'"),
        (lambda: ReactionDelay(parallel_env(), {"player_0": "hard"}), "no reflexes for player_1"),
        (lambda: ReactionDelay(speed_env.env(), "hard"), "then call to_aec()"),
        (lambda: to_aec("env"), "takes a speed_env.parallel_env(), not str"),
        (lambda: ObservationDelay(parallel_env(), -10), "delay_ms must be a number from 0 to 60,000"),
        (lambda: ObservationDelay(parallel_env(), NAN), "delay_ms must be"),
        (lambda: BatchEnv(0), "num_games must be a whole number from 1 to 1,000,000"),
        (lambda: BatchEnv(10**12), "num_games must be"),
        (lambda: BatchEnv(2, threads=0), "threads must be a whole number from 1 to 256"),
    ],
)
def test_a_bad_setting_is_named_with_its_valid_values(make, message):
    with pytest.raises(InputError, match=re.escape(message)):
        make()


@pytest.mark.filterwarnings("ignore:.*for seconds write")
@given(
    st.floats(0, 60_000),
    st.none() | st.floats(0, 60_000),
    st.floats(0, 1),
    st.sampled_from(["uniform", "lognormal"]),
)
def test_reflexes_read_back_from_their_spelling(reaction_ms, chain_ms, jitter, spread):
    reflexes = Reflexes(reaction_ms, chain_ms, jitter, spread)
    assert Reflexes.parse(str(reflexes)) == reflexes
