"""Thinking that costs time, and policies with a memory."""

import json
import pickle
import shutil
import time
from contextlib import closing

import gymnasium
import numpy as np
import pytest

from speed_agents import Bot, evaluate, from_function, load
from speed_agents.driver.live import LiveMatch
from speed_agents.evaluation import play_pairs
from speed_env import Game, InputError, Rules
from tests import SAMPLES, games
from tests.agents.helpers import by_name, refusal, speed, tournament, write_bot

ONE_ROUND = Rules.preset("classic", rounds_to_win=1)


@pytest.fixture
def think(monkeypatch):
    """A clock that moves only when a policy says that it has thought."""
    now = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    return lambda ms: now.__setitem__(0, now[0] + ms / 1_000)


@pytest.mark.parametrize("kind", ["bot", "function"])
def test_charged_thinking_plays_the_games_of_that_much_slower_reflexes(think, kind):
    class Slow(Bot):
        def __init__(self):
            think(500)  # Getting ready is no decision.

        def choose(self, view):
            think(20)
            return view.moves[0]

    def slow(observations, masks):
        think(20 * len(masks))
        return games.lowest_play(masks)

    player = load(Slow) if kind == "bot" else from_function(slow)
    options = {"games": 200, "seed": 1}
    charged = evaluate(player.at("200ms,chain=100,jitter=0"), "hard", charge_thinking=2.5, **options)
    slower = evaluate(player.at("250ms,chain=150,jitter=0"), "hard", **options)
    free = evaluate(player.at("200ms,chain=100,jitter=0"), "hard", **options)
    assert charged.wins == slower.wins < free.wins - 30
    assert "do not repeat exactly" in str(charged)
    assert "repeat" not in str(free)


def test_thinking_that_ends_in_a_wait_is_not_free(think):
    class Sly(Bot):
        has_thought = False

        def choose(self, view):
            if self.has_thought:
                return view.moves[0]
            think(1_000)
            self.has_thought = True
            return None

    players = load(Sly).at("200ms,jitter=0"), load("easy@4000ms,jitter=0")
    replay = play_pairs(*players, ONE_ROUND, 3, range(1), logged=range(1), charge=1).replay()
    first = next(throw for throw in replay.throws if throw.seat == 0)
    assert first.lands_ms - replay.decisions(0)[0][0].now_ms == 1_200


def test_a_tournament_charges_a_hosted_bot_says_so_and_resumes_only_with_the_same_charge(tmp_path):
    bot = f"{write_bot(tmp_path / 'bot.py', 'time.sleep(0.001); return view.moves[0]')}@hard"
    results = tournament(bot, "hard", "--games", 10, "--seed", 1, "--charge-thinking", 200, "--out", "out")
    assert by_name(results)[bot]["reaction_ms"] > 250 + 180
    assert by_name(results)["hard"]["reaction_ms"] < 270
    assert (results["charge_thinking"], "do not repeat exactly" in results["warnings"][0]) == (200, True)
    assert tournament("--resume", "out") == results
    assert "its charge thinking is 200.0, not 1.0" in refusal(
        "tournament", bot, "hard", "--charge-thinking", 1, "--out", "out"
    )
    assert "do not repeat exactly" in speed("check", bot, "--games", 2, "--charge-thinking").out
    assert (
        "do not repeat exactly"
        in speed("handicap", "hard", "easy", "--games", 200, "--workers", 1, "--charge-thinking").out
    )


def test_the_sample_of_a_charged_tournament_resumes_without_playing():
    shutil.copytree(SAMPLES / "tournament-v2", "out")
    ran = speed("tournament", "--resume", "out", "--workers", 1, "--json")
    assert "Resuming after 200 of 200 games" in ran.err
    assert (
        json.loads(ran.out)["pairings"]
        == json.loads((SAMPLES / "tournament-v2/results.json").read_text())["pairings"]
    )


@pytest.mark.parametrize("charge", [-1, float("nan"), "1", None])
def test_a_bad_charge_is_named(charge):
    with pytest.raises(InputError, match="charge_thinking must be a number"):
        evaluate("hard", games=2, charge_thinking=charge)


def counting(observations, masks, state):
    """It waits on every third choice of its game."""
    return games.lowest_play(masks) * (state[:, 0] % 3 != 2), state + 1


class Counting(Bot):
    count = -1

    def choose(self, view):
        self.count += 1
        return view.moves[0] if self.count % 3 != 2 else None


WITH_MEMORY = from_function(counting, initial_state=np.zeros(2, int))


def test_each_game_keeps_its_own_state_in_evaluate_and_against_itself():
    results = [
        evaluate(one, other, games=300, seed=1).wins
        for one, other in ((WITH_MEMORY, "normal"), (Counting, "normal"))
    ]
    assert results[0] == results[1]
    played = [
        play_pairs(each, each, ONE_ROUND, 1, range(50)).games.states for each in (WITH_MEMORY, load(Counting))
    ]
    assert np.array_equal(played[0]["now"], played[1]["now"])


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_an_envs_opponent_starts_each_episode_afresh_and_is_pickled_with_its_state(mode):
    def steps(opponent):
        env = gymnasium.make_vec(
            "speed_agents:Speed-v0", 7, opponent=opponent, rules="quick", autoreset_mode=mode
        )
        for _ in range(2):
            env.reset(seed=1)
            for step in range(100):
                env = pickle.loads(pickle.dumps(env)) if step == 10 and opponent is WITH_MEMORY else env
                yield env.step(games.lowest_play(env.action_masks()))[0].tobytes()

    assert list(steps(WITH_MEMORY)) == list(steps(Counting))


def test_a_state_is_kept_in_the_window_and_in_a_bot():
    expected = (
        play_pairs(load(Counting), load(Counting), ONE_ROUND, 1, range(1), logged=range(1)).replay().throws
    )
    with closing(LiveMatch([WITH_MEMORY] * 2, ONE_ROUND, 1, patience_s=None)) as match:
        match.advance_to(10**6)
    game, bots = Game(ONE_ROUND, "hard", 1), [WITH_MEMORY.bot(1), WITH_MEMORY.bot(1)]
    while not game.is_over:
        for seat in game.asked:
            game.play(seat, bots[seat].choose(game.view(seat)))
        game.advance()
    assert match.replay().throws == game.replay().throws == expected


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda actions, state: actions, r"must return \(actions, new_state\)"),
        (lambda actions, state: (actions, state[0]), r"has shape \(3,\), not \(\d+, 3\)"),
        (lambda actions, state: (actions, state[:, :1]), "a row like initial_state"),
        (lambda actions, state: (actions, state + 0.5), "cannot hold"),
        (lambda actions, state: (actions, None), "one array of numbers"),
    ],
)
def test_a_state_of_the_wrong_shape_or_kind_is_named(answer, message):
    player = from_function(
        lambda _, masks, state: answer(games.lowest_play(masks), state), initial_state=[0, 0, 0]
    )
    with pytest.raises(InputError, match=message):
        evaluate(player, games=20, seed=1)


@pytest.mark.parametrize(
    "state", ["zero", {"h": 0}, [[0], [0, 0]], np.zeros(2**22)], ids=["text", "dict", "ragged", "huge"]
)
def test_a_bad_initial_state_is_named(state):
    with pytest.raises(InputError, match="initial_state"):
        from_function(counting, initial_state=state)


def test_compiling_is_neither_charged_nor_held_against_the_move_timeout(tmp_path):
    top = """
    from numba.core.compiler_lock import global_compiler_lock
    compiled = []
    """
    choose = """
    if not compiled:
        with global_compiler_lock, global_compiler_lock:  # As a first call of `rollouts` holds it.
            compiled.append(time.sleep(1.5))
    return view.moves[0]
    """
    bot = f"{write_bot(tmp_path / 'bot.py', choose, top)}@100ms"
    results = tournament(bot, "hard", "--games", 2, "--seed", 1, "--move-timeout", 0.5, "--charge-thinking")
    assert (results["failures"], by_name(results)[bot]["reaction_ms"] < 130) == ([], True)
